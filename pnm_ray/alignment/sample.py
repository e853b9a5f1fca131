"""What a look at some of a corpus's rows tells before the job starts."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pnm_ray import storage
from pnm_ray.alignment.requests import Request
from pnm_ray.errors import PnmError, RowError
from pnm_ray.run.named_files import find_files

_MAX_ROWS = 200_000
_MAX_S3_FILES = 500
_MAX_EMBEDDED_BYTES = 8 << 20
_MAX_WITNESSES = 16
# Fewer missing files than this are faults of their rows, not a wrong folder.
_FILES_THAT_SHOW_A_WRONG_FOLDER = 50


@dataclass(frozen=True)
class Sample:
    # Whether the rows hold their audio rather than name it.
    embedded: bool
    # A file that the driver can see, from each of the corpus's top folders and buckets.
    witnesses: tuple[str, ...]


def take_sample(requests: Iterable[Request | RowError]) -> Sample:
    from pnm_ray.audio.clip import is_web

    rows = embedded_rows = embedded_bytes = 0
    files: dict[str, None] = {}
    for request in requests:
        if isinstance(request, RowError):
            continue
        rows += 1
        source = request.clip.source
        if not isinstance(source, str):
            embedded_rows += 1
            embedded_bytes += len(source) if isinstance(source, bytes) else source.array.nbytes
        elif not is_web(source):
            files[source] = None
        if rows >= _MAX_ROWS or embedded_bytes > _MAX_EMBEDDED_BYTES:
            break
    remote = [url for url in files if storage.is_remote(url)]
    remote = remote[:: len(remote) // _MAX_S3_FILES + 1]
    local = [url for url in files if not storage.is_remote(url)]
    entries = find_files(local) + find_files(remote)
    if not any(entries):
        refuse_wrong_folder(local + remote)
    witnesses = {tuple(entry.url.split("/")[:3]): entry.url for entry in entries if entry}
    return Sample(2 * embedded_rows > rows, tuple(witnesses.values())[:_MAX_WITNESSES])


def refuse_wrong_folder(files: Sequence[str]) -> None:
    """Raise if `files`, none of which can be read, are too many for that to be chance."""
    if len(files) >= _FILES_THAT_SHOW_A_WRONG_FOLDER:
        raise PnmError(
            f"none of {len(files):,} audio files is there and readable, such as {files[0]}; a relative path starts"
            " from the manifest's folder or from --audio-root, and on a cluster every node must see the audio"
        )


def check_visible(witnesses: Sequence[str]) -> None:
    for url in witnesses:
        if not storage.outlast_outage(lambda url=url: find_files([url])[0]):  # type: ignore[misc]
            raise PnmError(
                f"the worker on {os.uname().nodename} cannot see {url}, though the driver can; audio must be on"
                " shared storage: s3:// or a folder that every node mounts"
            )
