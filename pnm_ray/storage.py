"""Local, S3 and Hugging Face paths behind one small interface."""

import contextlib
import functools
import glob
import os
import re
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from pnm_ray import stores
from pnm_ray.errors import PnmError

TEMPORARY_PREFIX = "_tmp-"
OUTAGE_SECONDS = 600
_S3_THREADS = 16

Item = TypeVar("Item")
Result = TypeVar("Result")


class StoredFile(NamedTuple):
    url: str
    size: int
    version: str


def is_remote(url: str) -> bool:
    return url.startswith((stores.S3, stores.HUB))


def refuse_read_only(url: str) -> None:
    if url.startswith(stores.HUB):
        raise PnmError(f"pnm only reads from the hub; write to a local folder or S3, and upload that to {url}")


def redact(text: str) -> str:
    """`text` without the credentials that its URLs may hold."""
    text = re.sub(r"(?<=://)[^\s/:@]*(:[^\s@]*)?@", "", text)
    return re.sub(r"(https?://[^\s?'\"]*)\?[^\s'\"]*", r"\1", text)


def absolute(url: str | os.PathLike[str]) -> str:
    """A form of `url` that means the same in every process."""
    url = os.fspath(url)
    if url.startswith(stores.HUB):
        if not re.match(r"hf://((datasets|spaces|buckets)/)?+[^/:@*?]+/[^/*?]+(/|$)", url):
            raise PnmError(f"{redact(url)} names no repository; write hf://datasets/OWNER/NAME/PATH")
        return url.rstrip("/")
    if is_remote(url):
        if "@" in url.split("/")[2] or ":" in url.split("/")[2]:
            raise PnmError("an s3:// URL takes no credentials or port; use the AWS_* environment variables")
        return url.rstrip("/")
    if re.match(r"[a-zA-Z][\w+]+://", url):
        raise PnmError(f"{redact(url)}: only local paths, s3:// and hf:// URLs are supported")
    return os.path.abspath(os.path.expanduser(url))


def lies_in(url: str, place: str) -> bool:
    """Whether `url` is `place` or is below it, through any links. Both are absolute."""
    if f"{url}/".startswith(f"{place}/"):
        return True
    if is_remote(url) or is_remote(place) or not os.path.exists(place):
        return False
    paths = [Path(url), Path(url).resolve()]
    ancestors = [ancestor for path in paths for ancestor in (path, *path.parents)]
    return any(ancestor.exists() and ancestor.samefile(place) for ancestor in ancestors)


def filesystem(url: str) -> Any:
    """The fsspec filesystem of `url`. S3's endpoint and keys come from the usual AWS variables."""
    if is_remote(url):
        return stores.filesystem(url)
    from fsspec.implementations.local import LocalFileSystem

    return LocalFileSystem()


def open_read(url: str) -> IO[bytes]:
    return filesystem(url).open(url, "rb") if is_remote(url) else open(url, "rb")


def read_bytes(url: str, start: int = 0, end: int | None = None) -> bytes:
    if is_remote(url):
        # The hub's files would read ahead of the range.
        exact = {"cache_type": "none"} if url.startswith(stores.HUB) else {}
        return b"" if start == end else bytes(filesystem(url).cat_file(url, start=start or None, end=end, **exact))
    with open(url, "rb") as file:
        file.seek(start)
        return file.read(-1 if end is None else end - start)


def stat(url: str) -> StoredFile | None:
    """The file at `url`, or None for a folder or nothing."""
    if not is_remote(url):
        return _local_entry(url) if os.path.isfile(url) else None
    try:
        info = filesystem(url).info(url)
    except FileNotFoundError:
        return None
    return _remote_entry(url, info) if info["type"] == "file" else None


def checksum(url: str, version: str) -> int:
    """A CRC-32 that follows a file's content. On S3 its version does; a local one is only a time."""
    if is_remote(url):
        return zlib.crc32(version.encode())
    with open(url, "rb") as file:
        return functools.reduce(lambda crc, chunk: zlib.crc32(chunk, crc), iter(lambda: file.read(1 << 20), b""), 0)


def _local_entry(path: str) -> StoredFile:
    status = os.stat(path)
    return StoredFile(path, status.st_size, str(status.st_mtime_ns))


def _remote_entry(asked: str, info: dict[str, Any]) -> StoredFile:
    version = info.get("ETag") or info.get("blob_id") or info.get("xet_hash")
    return StoredFile(f"{asked[:2]}://{info['name']}", info["size"], str(version))


def list_files(folder: str) -> list[StoredFile]:
    """Every file below `folder`, sorted by name."""
    if is_remote(folder):
        try:
            found = filesystem(folder).find(folder, detail=True).values()
        except FileNotFoundError:
            return []
        below = [_remote_entry(folder, info) for info in found if info["type"] == "file"]
        return sorted(entry for entry in below if entry.url.startswith(folder + "/") and not entry.url.endswith("/"))

    def fail(error: OSError) -> None:
        raise error

    if not os.path.isdir(folder):
        return []
    entries = []
    for parent, _, names in os.walk(folder, onerror=fail, followlinks=True):
        for name in names:
            try:
                entries.append(_local_entry(f"{parent}/{name}"))
            except FileNotFoundError:
                # A temporary file may be renamed meanwhile; a broken link is missing input.
                if os.path.islink(f"{parent}/{name}"):
                    raise
    return sorted(entries)


def expand_glob(pattern: str) -> list[StoredFile | str]:
    """The files (as entries) and folders (as URLs) that match, sorted by name."""
    if not is_remote(pattern):
        return [stat(path) or path for path in sorted(glob.glob(pattern, recursive=True))]
    found = sorted(filesystem(pattern).glob(pattern, detail=True).items())
    return [_remote_entry(pattern, info) if info["type"] == "file" else pattern[:5] + name for name, info in found]


@contextlib.contextmanager
def open_atomic(url: str, scratch_folder: str | None = None) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all. A local one is first written in `scratch_folder`, or beside it."""
    if is_remote(url):
        refuse_read_only(url)
        upload = stores.start_upload(url)
        try:
            yield upload
            upload.close()
            upload.commit()
        except BaseException:
            upload.closed = True
            with contextlib.suppress(Exception):
                upload.discard()
            raise
        return
    os.makedirs(os.path.dirname(url), exist_ok=True)
    temporary = f"{scratch_folder or os.path.dirname(url)}/{TEMPORARY_PREFIX}{uuid.uuid4().hex}"
    try:
        with open(temporary, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, url)
    finally:
        remove(temporary)


def write_bytes(url: str, data: bytes) -> None:
    with open_atomic(url) as file:
        file.write(data)


def create_exclusive(url: str, data: bytes) -> None:
    """Write `url`, or raise FileExistsError. Locally the caller holds a lock; S3 decides by a conditional write."""
    if is_remote(url):
        try:
            filesystem(url).pipe_file(url, data, mode="create")
        except OSError:
            # Only AWS words its refusal so that s3fs knows it.
            if stat(url):
                raise FileExistsError(url) from None
            raise
    elif os.path.exists(url):
        raise FileExistsError(url)
    else:
        write_bytes(url, data)


def remove(url: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        filesystem(url).rm_file(url) if is_remote(url) else os.remove(url)


def map_io(function: Callable[[Item], Result], items: Iterable[Item], url: str) -> list[Result]:
    """Map in order; concurrently where `url` is remote, since each request there mostly waits."""
    if not is_remote(url):
        return [function(item) for item in items]
    with ThreadPoolExecutor(_S3_THREADS) as pool:
        return list(pool.map(function, items))


def is_outage(error: BaseException | None) -> bool:
    """Whether `error` means that the store could not be reached, rather than that it refused."""
    while error is not None:
        names = {kind.__name__ for kind in type(error).__mro__}
        if names & {
            "ConnectionError",
            "HTTPClientError",
            "ClientConnectionError",
            "ClientPayloadError",
            "TimeoutError",
            "TransportError",
        }:
            return not isinstance(error, BrokenPipeError)
        if isinstance(response := getattr(error, "response", None), dict):
            return bool(response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500)
        if getattr(response, "status_code", 0) >= 500 or getattr(response, "status_code", 0) == 429:
            return True
        error = error.__cause__
    return False


def outlast_outage(action: Callable[[], Result]) -> Result:
    """Repeat an idempotent action while the store is unreachable, for up to `OUTAGE_SECONDS`."""
    deadline = None
    while True:
        try:
            return action()
        except Exception as error:
            deadline = deadline or time.monotonic() + OUTAGE_SECONDS
            if not is_outage(error) or time.monotonic() > deadline:
                raise
            time.sleep(2)


def is_store_error(error: BaseException) -> bool:
    """Whether a store's client raised `error`: no credentials, no connection and the like."""
    return type(error).__module__.startswith(("botocore", "aiobotocore", "aiohttp", "httpx", "huggingface_hub"))
