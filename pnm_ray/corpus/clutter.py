"""The files in an input folder that are not part of the corpus."""

import re
from collections.abc import Iterable

from pnm_ray import storage

# Records of pnm, Spark, Delta and archivers, and hidden files. Nobody expects them to be read.
_BOOKKEEPING = re.compile(
    r"(^|/)("
    r"\.|_[^/]*\.pnm/|_[^/.]*$|_(job|summary|files|export)\.json$|dataset_infos?\.json$"
    r"|_(shards|written|export|temporary|delta_log|spark_metadata|_MACOSX)/"
    r")"
)
_DOCUMENTS = re.compile(
    r"(^|/)(read_?me|licen[cs]e|copying|notice|changelog|authors|citation|requirements)([-_.]\w{2,3})?(\.txt)?$", re.I
)


def is_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.search(name))


def is_document(name: str) -> bool:
    return bool(_DOCUMENTS.search(name))


def earlier_outputs(entries: Iterable[storage.StoredFile]) -> set[str]:
    """The files and folders that pnm wrote, as the records among `entries` show."""
    outputs = set()
    for entry in entries:
        if match := re.fullmatch(r"(.*)/(?:_([^/]*)\.pnm/_job\.json|\.([^/]*)\.pnm)", entry.url):
            outputs.add(f"{match[1]}/{match[2] or match[3]}")
        elif entry.url.endswith(("/_job.json", "/_export.json")):
            outputs.add(entry.url.rpartition("/")[0])
    return outputs


def lies_in_any(url: str, places: set[str]) -> bool:
    while places and url:
        if url in places:
            return True
        url = url.rpartition("/")[0]
    return False
