"""Which kind of speech corpus INPUT is."""

import glob
import itertools
import json
from collections.abc import Iterator

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.alignment.inputs import lhotse
from pnm_ray.alignment.inputs.folder import folder_rows, transcripts_beside, unused_files
from pnm_ray.alignment.inputs.kaldi import kaldi_rows
from pnm_ray.alignment.inputs.listing import PathFinder, Row, to_table
from pnm_ray.audio.clip import has_audio_ending
from pnm_ray.corpus.discover import InputFile, discover
from pnm_ray.errors import PnmError
from pnm_ray.task import IGNORED_FILES

_KALDI_FILES = ("wav.scp", "text", "segments")
_TABLE_ENDINGS = (".json", ".ndjson", ".csv", ".tsv", ".parquet", ".arrow")


def list_input(url: str, encoding: str, audio_root: str | None) -> pa.Table | None:
    """The rows of a folder of audio, a Kaldi folder or Lhotse manifests. None for a table, which the runner reads."""
    parent, _, name = url.rpartition("/")
    single = storage.stat(url)
    kaldi_folder = parent if single and name in _KALDI_FILES else url
    if storage.stat(f"{kaldi_folder}/wav.scp"):
        return to_table(kaldi_rows(kaldi_folder, encoding, audio_root))
    if single and has_audio_ending(name):
        return to_table(folder_rows(parent, [single, *transcripts_beside(url)], encoding))
    if not single:
        root, entries = _entries(url)
        if _is_audio_folder(entries):
            table = to_table(folder_rows(root, entries, encoding))
            return table.replace_schema_metadata({IGNORED_FILES: json.dumps(unused_files(root, entries))})
    if not any(".json" in entry.url.rpartition("/")[2].lower() for entry in ([single] if single else entries)):
        return None
    files = [file for file in discover(url, None, encoding).files if file.format in ("json", "jsonl")]
    if not files or not lhotse.manifest_kind(files[0]):
        return None
    return to_table(_lhotse_rows(files, encoding, audio_root))


def _entries(url: str) -> tuple[str, list[storage.Entry]]:
    """The folder that names start from, and the files of a folder or glob, less hidden ones and pnm's exports."""
    root, entries = url, storage.list_files(url)
    if not entries and glob.has_magic(url):
        root = "/".join(itertools.takewhile(lambda part: not glob.has_magic(part), url.split("/")))
        matches = storage.expand_glob(url)
        audio = [match.url for match in matches if not isinstance(match, str) and has_audio_ending(match.url)]
        found = [storage.list_files(match) if isinstance(match, str) else [match] for match in matches]
        entries = sorted(set(itertools.chain(*found, *storage.map_io(transcripts_beside, audio, url))))
    hidden = ("/.", "/_export/", ".export/")
    return root, [entry for entry in entries if not any(mark in entry.url[len(root) :] for mark in hidden)]


def _is_audio_folder(entries: list[storage.Entry]) -> bool:
    """Audio with transcripts beside it, or with no manifest that could name them."""
    names = [entry.url.lower() for entry in entries]
    stems = {name.rpartition(".")[0] for name in names if has_audio_ending(name)}
    if any(name.endswith(".trans.txt") or (name.endswith((".lab", ".txt")) and name[:-4] in stems) for name in names):
        return bool(stems)
    return bool(stems) and not any(ending in name.rpartition("/")[2] for name in names for ending in _TABLE_ENDINGS)


def _lhotse_rows(files: list[InputFile], encoding: str, audio_root: str | None) -> Iterator[Row]:
    """Cuts repeat the supervisions that they were made from, so a folder of both gives the cuts."""
    kinds = {file: lhotse.manifest_kind(file) for file in files}
    chosen = next(kind for kind in (lhotse.CUTS, lhotse.SUPERVISIONS, lhotse.RECORDINGS) if kind in kinds.values())
    for file in (file for file in files if kinds[file] == chosen):
        find = PathFinder(file.url.rpartition("/")[0], audio_root)
        if chosen == lhotse.CUTS:
            yield from lhotse.cut_rows(file, find)
        elif chosen == lhotse.RECORDINGS:
            yield from lhotse.supervision_rows(_twin(file, chosen, lhotse.SUPERVISIONS, encoding, [])[0], [file], find)
        else:
            others = [other for other in files if kinds[other] == lhotse.RECORDINGS]
            yield from lhotse.supervision_rows(file, _twin(file, chosen, lhotse.RECORDINGS, encoding, others), find)


def _twin(file: InputFile, kind: str, wanted: str, encoding: str, otherwise: list[InputFile]) -> list[InputFile]:
    """The file whose name has `wanted` in the place of `kind`, as Lhotse's recipes write them."""
    folder, _, name = file.url.rpartition("/")
    twin = f"{folder}/{name.replace(kind, wanted)}"
    if kind in name and storage.stat(twin):
        return discover(twin, None, encoding).files
    if not otherwise:
        raise PnmError(
            f"{name} holds Lhotse {kind}, but their {wanted} are not beside it under a like name;"
            " give a folder that holds both, or a manifest of cuts"
        )
    return otherwise
