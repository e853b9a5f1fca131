"""A text file of any compression and encoding as a stream of UTF-8 lines."""

import codecs
import contextlib
import io
import itertools
import json
import lzma
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.corpus import json_documents
from pnm_ray.corpus.discover import InputFile
from pnm_ray.errors import PnmError

CHUNK_BYTES = 1 << 20
MAX_ROW_BYTES = 256 << 20


def open_lines(file: InputFile) -> tuple[Iterator[bytes], bool]:
    """The file's chunks, and whether they are its stored bytes, which can be read again at any offset."""
    chunks = stored_chunks(file)
    if file.encoding != "utf-8":
        chunks = transcode(chunks, file.encoding, file.name)
    head = next(chunks, b"")
    chunks = itertools.chain([head], chunks)
    check_not_wide(head, file.name)
    if file.format in ("json", "jsonl") and _is_json_document(head, file.format):
        return _json_items(chunks, file.name, file.format == "json"), False
    if b"\n" not in head.rstrip(b"\n") and b"\r" in head.rstrip(b"\r\n"):
        return (chunk.replace(b"\r", b"\n") for chunk in chunks), False
    return chunks, file.compression is None and file.encoding == "utf-8"


def check_not_wide(head: bytes, name: str) -> None:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or head[:64].count(0) > len(head[:64]) // 3 + 1:
        raise PnmError(f"{name} is not UTF-8 text; if it is UTF-16, give --encoding utf-16")


def decompressed(stream: IO[bytes], compression: str) -> Any:
    return lzma.LZMAFile(stream) if compression == "xz" else pa.CompressedInputStream(stream, compression)


def stored_chunks(file: InputFile) -> Iterator[bytes]:
    with contextlib.ExitStack() as stack:
        if file.size <= CHUNK_BYTES:
            stream = io.BytesIO(storage.read_bytes(file.url))
        else:
            stream = stack.enter_context(storage.open_read(file.url))  # type: ignore[assignment]
        if file.compression:
            stream = decompressed(stream, file.compression)
        try:
            while chunk := stream.read(CHUNK_BYTES):
                yield chunk
        except (OSError, EOFError, lzma.LZMAError) as error:
            if not file.compression or storage.is_outage(error):
                raise
            raise PnmError(f"{file.name} is not a whole {file.compression} file: {error}") from None


def stored_range(file: InputFile, start: int, end: int) -> tuple[int, Iterator[bytes]]:
    """The lines that begin between two offsets, and the offset of the first."""

    def next_line_start(offset: int) -> int:
        if offset == 0 or offset >= file.size:
            return min(offset, file.size)
        for position in range(offset - 1, file.size, 1 << 16):
            found = storage.read_bytes(file.url, position, min(position + (1 << 16), file.size)).find(b"\n")
            if found >= 0:
                return position + found + 1
        return file.size

    start, end = next_line_start(start), next_line_start(end)
    step = 8 * CHUNK_BYTES
    return start, (storage.read_bytes(file.url, at, min(at + step, end)) for at in range(start, end, step))


def transcode(chunks: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    return (text.encode() for text in _decode(chunks, encoding, name))


def _decode(chunks: Iterator[bytes], encoding: str, name: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(chunks, encoding)
    except UnicodeError as error:
        shown = encoding.removesuffix("-sig").upper()
        raise PnmError(f"{name} is not {shown} text ({error}); name its encoding with --encoding") from None


def _is_json_document(head: bytes, file_format: str) -> bool:
    """Whether values may span lines: an array, or indented objects, as opposed to JSON Lines."""
    head = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if file_format == "jsonl":
        return bool(re.match(rb"\[\s*\{", head))
    return bool(re.match(rb"\[|\{[ \t]*\r?\n", head)) or json_documents.may_be_table(head)


def _json_items(chunks: Iterator[bytes], name: str, may_be_table: bool) -> Iterator[bytes]:
    """Each item of a JSON array on a line of its own, so that "line N" is its Nth item."""
    texts = _decode(chunks, "utf-8-sig", name)
    scan = json.JSONDecoder(strict=False).raw_decode
    skip = re.compile(r"[\s,]*").match
    text, count, ended = next(texts, "").lstrip(), 0, False
    in_array = text.startswith("[")
    position = int(in_array)
    while True:
        items: list[str] = []
        try:
            while True:
                position = skip(text, position).end()  # type: ignore[union-attr]
                value, end = scan(text, position)
                if not ended and skip(text, end).end() == len(text):  # type: ignore[union-attr]
                    break
                is_whole_file = may_be_table and not (in_array or count or items or text[end:].strip())
                rows = json_documents.table_rows(value) if is_whole_file else None
                if rows is None:
                    items.append(text[position:end].replace("\n", " ") + "\n")
                else:
                    items += [json.dumps(row) + "\n" for row in rows]
                position = end
        except ValueError:
            # The next item is cut short, or broken.
            pass
        except RecursionError:
            raise PnmError(f"{name}: item {count + len(items) + 1} is nested too deeply to read") from None
        count += len(items)
        yield "".join(items).encode()
        text, position = text[position:], 0
        if ended and text.strip() == ("]" if in_array else ""):
            return
        if ended or len(text) > MAX_ROW_BYTES:
            raise PnmError(f"{name} is not valid JSON after item {count}, near {text[:40]!r}")
        more = "".join(itertools.islice(texts, len(text) // CHUNK_BYTES + 1))
        text, ended = text + more, not more


def cut_blocks(chunks: Iterator[bytes], size: int, last_boundary: Callable[[bytes], int], name: str) -> Iterator[bytes]:
    """Regroup chunks into blocks of about `size` bytes that end where `last_boundary` allows (0: nowhere)."""
    buffer, wanted = bytearray(), size
    for chunk in chunks:
        buffer += chunk
        while len(buffer) > wanted:
            window = bytes(memoryview(buffer)[:wanted])
            if cut := last_boundary(window):
                yield window[:cut]
                del buffer[:cut]
                wanted = size
            elif wanted >= MAX_ROW_BYTES:
                raise PnmError(f"{name} has a row of over {MAX_ROW_BYTES >> 20} MB; break it into lines")
            else:
                wanted = min(2 * wanted, MAX_ROW_BYTES)
    if buffer:
        yield bytes(buffer)


def last_line_end(data: bytes) -> int:
    return data.rfind(b"\n") + 1
