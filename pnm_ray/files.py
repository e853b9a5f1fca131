"""Whole-file reads and writes, local or on S3."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from pnm_ray import storage
from pnm_ray.errors import PnmError


def read_bytes(url: str) -> bytes:
    try:
        return storage.read_bytes(storage.absolute(url))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        raise PnmError(f"{url}: no such file") from None


def read_lines(url: str, encoding: str = "utf-8") -> list[str]:
    """The lines of a text file, which may be gzipped or the largest member of a zip."""
    data = read_bytes(url)
    try:
        if url.endswith(".gz"):
            data = gzip.decompress(data)
        elif url.endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                data = archive.read(max(archive.infolist(), key=lambda member: member.file_size))
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise PnmError(f"{url} is not a whole compressed file: {error}") from None
    except UnicodeError:
        raise PnmError(f"{url} is not {encoding} text; name its encoding with --encoding") from None
    except LookupError:
        raise PnmError(f"unknown encoding: {encoding}") from None
    if "\0" in text:
        raise PnmError(f"{url} is not {encoding} text; if it is UTF-16, give --encoding utf-16")
    return text.replace("\ufeff", "").split("\n")


def write_json(url: str, value: Any) -> None:
    storage.write_bytes(storage.absolute(url), orjson.dumps(value, option=orjson.OPT_INDENT_2))


def write_jsonl(url: str, rows: Iterable[Mapping[str, Any]]) -> None:
    lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
    storage.write_bytes(storage.absolute(url), b"".join(lines))


def read_jsonl(url: str) -> list[dict[str, Any]]:
    try:
        return [orjson.loads(line) for line in read_lines(url) if line.strip()]
    except orjson.JSONDecodeError as error:
        raise PnmError(f"{url} is not JSON Lines: {error}") from None
