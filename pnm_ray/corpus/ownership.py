"""The rule against data loss, for every path that any command writes.

pnm replaces only what it wrote and nobody has changed since, never anything that the job reads, and only once the
new job is known to be able to run. So a command builds an `OwnedFile` or `OwnedFolder` first, which may refuse and
touches nothing, then loads and checks all that it needs, and writes or clears last.

What pnm wrote is known from receipts. A receipt is stored before its file, so that a killed run leaves no file of
pnm's that looks like somebody else's.
"""

import contextlib
import hashlib
import io
import json
import os
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, BinaryIO

from pnm_ray import storage
from pnm_ray.errors import PnmError

FORMAT_VERSION = 1
RECEIPTS = "_written"

# The paths that a job reads. None, "-" and names that are no path, such as a hub model's, are passed over.
Reads = Iterable[str | os.PathLike[str] | None]


def stamp_of_bytes(data: bytes | memoryview) -> str:
    """What a receipt says of a file's content: its size and CRC-32."""
    return f"{len(data)}:{zlib.crc32(data):08x}"


def stamp_of_stream(stream: IO[bytes]) -> str:
    size = crc = 0
    while chunk := stream.read(8 << 20):
        size, crc = size + len(chunk), zlib.crc32(chunk, crc)
    return f"{size}:{crc:08x}"


class StampingSink(io.RawIOBase, BinaryIO):
    """Passes bytes on to a file, and knows their stamp."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size, self._crc = file, 0, 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._file.write(data)
        self._size, self._crc = self._size + len(data), zlib.crc32(data, self._crc)
        return len(data)

    def tell(self) -> int:
        return self._size

    @property
    def stamp(self) -> str:
        return f"{self._size}:{self._crc:08x}"


def is_unchanged(entry: storage.StoredFile, stamps: Iterable[str]) -> bool:
    """Whether the file has the content of one of `stamps`. An empty file, as a power cut leaves, holds no work."""
    same_size = {stamp for stamp in stamps if stamp.startswith(f"{entry.size}:")}
    if not same_size:
        return entry.size == 0
    with storage.open_read(entry.url) as stream:
        return stamp_of_stream(stream) in same_size


def refusal(url: str, changed: bool) -> PnmError:
    cause = "was changed after pnm wrote it" if changed else "exists, and pnm has no record of writing it"
    return PnmError(f"{url} {cause}, so pnm will not replace it; move or delete it, or write somewhere else")


def refuse_overlap(destination: str, reads: Reads) -> None:
    """Raise if `destination` is, or is a folder that holds, something that the job reads, by whatever name."""
    storage.refuse_read_only(destination)
    for read in reads:
        path = os.fspath(read or "-")
        if path == "-" or ("://" in path and not storage.is_remote(path)):
            continue
        if not storage.is_remote(path) and not os.path.exists(os.path.expanduser(path)):
            continue
        if storage.lies_in(storage.absolute(path), storage.absolute(destination)):
            raise PnmError(f"the job reads {path}, so it cannot write to {destination}; choose another place")


def _read_receipt(url: str) -> dict[str, list[str]]:
    """Stamps by file name. A receipt that is missing or damaged vouches for nothing."""
    try:
        return dict(json.loads(storage.read_bytes(url))["files"])
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return {}


def _receipt(stamps: Mapping[str, list[str]]) -> bytes:
    return json.dumps({"format_version": FORMAT_VERSION, "files": stamps}).encode()


@contextlib.contextmanager
def _draft(url: str) -> Iterator[IO[bytes]]:
    """A nameless local file, on the disk that `url` is on if that is local."""
    folder = None if storage.is_remote(url) else os.path.dirname(url)
    if folder:
        os.makedirs(folder, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as draft:
        yield draft


def _stamp_of_draft(draft: IO[bytes]) -> str:
    draft.seek(0)
    return stamp_of_stream(draft)


def _publish(draft: IO[bytes], url: str) -> None:
    draft.seek(0)
    with storage.open_atomic(url) as sink:
        shutil.copyfileobj(draft, sink, 8 << 20)


class OwnedFile:
    """One file that a command writes, such as a picture. Its receipt is the hidden `.NAME.pnm` beside it."""

    def __init__(self, destination: str | os.PathLike[str], reads: Reads = ()) -> None:
        self.url = storage.absolute(destination)
        parent, _, self._name = self.url.rpartition("/")
        self._receipt_url = f"{parent}/.{self._name}.pnm"
        refuse_overlap(self.url, reads)
        self._check()

    def _check(self) -> list[str]:
        """The stamps that the file may have now."""
        if not storage.is_remote(self.url) and os.path.exists(self.url) and not os.path.isfile(self.url):
            raise PnmError(f"{self.url} is a folder or a device; name a file")
        entry = storage.stat(self.url)
        if entry is None:
            return []
        stamps = _read_receipt(self._receipt_url).get(self._name, [])
        if not is_unchanged(entry, stamps):
            raise refusal(self.url, changed=bool(stamps))
        return [stamp for stamp in stamps if stamp.startswith(f"{entry.size}:")][-8:]

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A seekable file. It takes the old one's place when the block ends without an exception."""
        with _draft(self.url) as draft:
            yield draft
            stamps = [*self._check(), _stamp_of_draft(draft)]
            storage.write_bytes(self._receipt_url, _receipt({self._name: stamps}))
            _publish(draft, self.url)

    def write(self, data: bytes) -> None:
        with self.open() as sink:
            sink.write(data)


class OwnedFolder:
    """The files that pnm writes below a folder, named relative to it. Its receipts are in `_written/`.

    Other files may lie among them, and are never touched. Many processes may write at once, under different names.
    """

    def __init__(self, destination: str | os.PathLike[str], reads: Reads = ()) -> None:
        self.url = storage.absolute(destination)
        self._stamps: dict[str, list[str]] | None = None
        refuse_overlap(self.url, reads)
        if storage.stat(self.url):
            raise PnmError(f"{self.url} is a file, where a folder is needed; choose another place")

    def _receipt_urls(self) -> list[str]:
        return [entry.url for entry in storage.list_files(f"{self.url}/{RECEIPTS}") if entry.url.endswith(".json")]

    def _known(self, again: bool = False) -> dict[str, list[str]]:
        if self._stamps is None or again:
            known: dict[str, list[str]] = {}
            for receipt in storage.map_io(_read_receipt, self._receipt_urls(), self.url):
                for name, stamps in receipt.items():
                    known.setdefault(name, []).extend(stamps)
            self._stamps = known
        return self._stamps

    def _present(self) -> dict[str, storage.StoredFile]:
        return {entry.url[len(self.url) + 1 :]: entry for entry in storage.list_files(self.url)}

    def names(self) -> list[str]:
        """The files that pnm wrote and that are still there, changed or not."""
        known = self._known(again=True)
        return [name for name in self._present() if name in known]

    def changed(self) -> list[str]:
        """The files that pnm wrote and somebody has changed since."""
        known = self._known(again=True)
        ours = [(name, entry) for name, entry in self._present().items() if name in known]
        same = storage.map_io(lambda pair: is_unchanged(pair[1], known[pair[0]]), ours, self.url)
        return [name for (name, _), unchanged in zip(ours, same, strict=True) if not unchanged]

    def refuse_changed(self) -> None:
        """Raise what `clear` would raise, touching nothing."""
        if changed := self.changed():
            raise refusal(f"{self.url}/{changed[0]}", changed=True)

    def refuse_replacing(self, names: Iterable[str]) -> None:
        """Raise what writing `names` would raise, touching nothing."""
        names = list(names)
        entries = storage.map_io(storage.stat, [f"{self.url}/{name}" for name in names], self.url)
        for name, entry in zip(names, entries, strict=True):
            if not entry or is_unchanged(entry, self._known().get(name, ())):
                continue
            # Another process may have written it since the receipts were read.
            stamps = self._known(again=True).get(name, [])
            if not is_unchanged(entry, stamps):
                raise refusal(entry.url, changed=bool(stamps))

    def clear(self) -> None:
        """Remove all that pnm wrote; or raise, and remove nothing, if any of it was changed."""
        self.refuse_changed()
        storage.map_io(storage.remove, [f"{self.url}/{name}" for name in self.names()], self.url)
        storage.map_io(storage.remove, self._receipt_urls(), self.url)
        self._stamps = None

    def vouch(self, stamps: Mapping[str, str]) -> None:
        """Store one receipt, for files that the caller is about to write. The same files give the same receipt."""
        self.refuse_replacing(stamps)
        receipt = _receipt({name: [stamp] for name, stamp in stamps.items()})
        storage.write_bytes(f"{self.url}/{RECEIPTS}/{hashlib.sha256(receipt).hexdigest()[:24]}.json", receipt)
        if self._stamps is not None:
            for name, stamp in stamps.items():
                self._stamps.setdefault(name, []).append(stamp)

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write small files, each whole or not at all. One call stores one receipt, so give it many."""
        if files:
            self.vouch({name: stamp_of_bytes(data) for name, data in files.items()})
            storage.map_io(lambda name: self._write_small(f"{self.url}/{name}", files[name]), files, self.url)

    def _write_small(self, url: str, data: bytes) -> None:
        if storage.is_remote(url):
            storage.outlast_outage(lambda: storage.filesystem(url).pipe_file(url, data))
            return
        # Waiting for the disk would take most of the time. A file that a power cut empties can be written again.
        os.makedirs(os.path.dirname(url), exist_ok=True)
        scratch = f"{self.url}/{storage.TEMPORARY_PREFIX}{uuid.uuid4().hex}"
        with open(scratch, "wb") as stream:
            stream.write(data)
        os.replace(scratch, url)

    @contextlib.contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        """A large, seekable file. It appears when the block ends without an exception."""
        with _draft(f"{self.url}/{name}") as draft:
            yield draft
            self.vouch({name: _stamp_of_draft(draft)})
            _publish(draft, f"{self.url}/{name}")

    def copy_from(self, source: str | os.PathLike[str]) -> None:
        """Copy in every file below the folder `source`, such as a model that was saved to scratch space."""
        source = storage.absolute(source)
        stamps = {}
        for entry in storage.list_files(source):
            with storage.open_read(entry.url) as stream:
                stamps[entry.url[len(source) + 1 :]] = stamp_of_stream(stream)
        self.vouch(stamps)
        for name in stamps:
            with storage.open_read(f"{source}/{name}") as stream:
                _publish(stream, f"{self.url}/{name}")
