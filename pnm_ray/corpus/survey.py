"""The pass before a job: cut each file into pieces at row boundaries, and learn its columns."""

import codecs
import functools
import itertools
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.corpus import columnar, delimited, streams, tar
from pnm_ray.corpus.discover import InputFile
from pnm_ray.corpus.jsonl import parse_jsonl
from pnm_ray.corpus.schema import unify

SPAN_BYTES = 256 << 20
_FILES_PER_SURVEY = 2000
TEXT_SCHEMA = pa.schema([("text", pa.string())])


@dataclass(slots=True)
class Piece:
    """Whole rows of one file: bytes of a text file's line stream or of a tar, or rows of a row group."""

    file: InputFile
    start: int
    end: int
    size: int
    # The number of its first line (or row), from 1, and how many it has.
    line: int
    lines: int
    # CRC-32 of a text piece, or of a row group's whole file.
    checksum: int = 0
    # Whether `start` and `end` are offsets in the stored file.
    stored: bool = False
    dialect: delimited.Dialect | None = None
    group: int | None = None
    # The rows themselves, as an Arrow stream, when they come from memory.
    payload: bytes | None = None


Finding: TypeAlias = Piece | pa.Schema | bytes


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a file that one worker surveys."""

    file: InputFile
    start: int
    end: int


@dataclass
class Survey:
    # A list for each span, with lines numbered from the span's start.
    pieces: list[list[Piece]] = field(default_factory=list)
    schemas: list[pa.Schema] = field(default_factory=list)

    def add_schema(self, schema: pa.Schema) -> None:
        if schema not in self.schemas[-1:]:
            self.schemas.append(schema)


def group_spans(files: list[InputFile]) -> list[list[Span]]:
    """Survey work in even parts: a huge file of lines is split, and small files go together."""
    groups: list[list[Span]] = [[]]
    size = 0
    for file in files:
        splittable = file.format in ("text", "jsonl") and not file.compression and file.encoding == "utf-8"
        step = SPAN_BYTES if splittable else max(file.size, 1)
        for start in range(0, max(file.size, 1), step):
            if size >= SPAN_BYTES or len(groups[-1]) >= _FILES_PER_SURVEY:
                groups.append([])
                size = 0
            groups[-1].append(Span(file, start, min(start + step, file.size)))
            size += groups[-1][-1].end - start
    return groups


def survey_spans(piece_bytes: int, wanted: tuple[str, ...], spans: list[Span]) -> Survey:
    """`wanted` are the column names that mark a CSV header."""
    survey = Survey()
    json_blocks: list[bytes] = []

    def learn_json_columns() -> None:
        # Small files are parsed together: one parse each would cost more than their rows.
        if json_blocks:
            survey.add_schema(parse_jsonl(b"".join(json_blocks)).schema)
            json_blocks.clear()

    pending = 0
    for findings in _scan_all(functools.partial(_scan, piece_bytes, wanted), spans):
        survey.pieces.append([])
        for finding in findings:
            if isinstance(finding, Piece):
                survey.pieces[-1].append(finding)
            elif isinstance(finding, bytes):
                json_blocks.append(finding)
                if (pending := pending + len(finding)) >= 4 << 20:
                    learn_json_columns()
                    pending = 0
            else:
                learn_json_columns()
                survey.add_schema(finding)
    learn_json_columns()
    survey.schemas = [unify(survey.schemas)]
    return survey


def _scan_all(scan: Callable[[Span], Iterable[Finding]], spans: list[Span]) -> Iterator[Iterable[Finding]]:
    """Small files are fetched together; a large one is streamed."""
    for small, run in itertools.groupby(spans, lambda span: span.file.size <= 1 << 16):
        group = list(run)
        yield from (
            storage.map_io(lambda span: list(scan(span)), group, group[0].file.url) if small else map(scan, group)
        )


def _scan(piece_bytes: int, wanted: tuple[str, ...], span: Span) -> Iterator[Finding]:
    """A span's pieces, with its schema or, for JSON, the blocks to learn it from."""
    file = span.file
    yield from _scan_rows(piece_bytes, wanted, span)
    if file.constants:
        yield pa.table({name: [value] for name, value in file.constants}).schema


def _scan_rows(piece_bytes: int, wanted: tuple[str, ...], span: Span) -> Iterator[Finding]:
    file = span.file
    if file.format in ("parquet", "arrow"):
        schema, groups = columnar.describe(file)
        yield schema
        line, checksum = 1, storage.checksum(file.url, file.version)
        for group, (rows, size) in enumerate(groups):
            if rows:
                yield Piece(file, 0, rows, size, line, rows, checksum, group=group)
            line += rows
        return

    if file.format == "tar":
        line, checksum = 1, storage.checksum(file.url, file.version)
        for start, end, rows, schema in tar.survey(file, piece_bytes):
            yield schema
            yield Piece(file, start, end, end - start, line, rows, checksum, stored=not file.compression)
            line += rows
        return

    chunks, stored = streams.open_lines(file)
    head = next(chunks, b"")
    offset, line = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8), 1
    dialect, offset = _find_dialect(file, head, wanted) or (None, offset)
    if span.end - span.start < file.size and stored and not dialect:
        start, chunks = streams.stored_range(file, span.start, span.end)
        if span.start:
            offset = start
        else:
            chunks = itertools.chain([next(chunks, b"")[offset:]], chunks)
    elif span.start:
        return
    else:
        chunks = itertools.chain([head[offset:]], chunks)
    if dialect:
        line += head.count(b"\n", 0, offset)
        yield pa.schema([(name, pa.string()) for name in dialect.names])
    elif file.format == "text":
        yield TEXT_SCHEMA
    boundary = functools.partial(delimited.last_record_end, dialect) if dialect else streams.last_line_end
    for block in streams.cut_blocks(chunks, piece_bytes, boundary, file.name):
        lines = block.count(b"\n") + (not block.endswith(b"\n"))
        yield Piece(file, offset, offset + len(block), len(block), line, lines, zlib.crc32(block), stored, dialect)
        if file.format in ("json", "jsonl"):
            yield terminated(block)
        offset, line = offset + len(block), line + lines


def _find_dialect(file: InputFile, head: bytes, wanted: tuple[str, ...]) -> tuple[delimited.Dialect, int] | None:
    """For a CSV or TSV table, its dialect and the offset of its first row."""
    file_format = file.format
    if file_format == "text" and wanted and not file.format_given and delimited.holds_table(head, wanted):
        file_format = "tsv"
    if file_format not in ("csv", "tsv"):
        return None
    if not file.header:
        return delimited.headerless_dialect(head, file_format), len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
    dialect, offset = delimited.read_header(head, file_format, wanted, file.name)
    if file.format == "text" and not dialect.sure:
        raise delimited.doubtful_header(file.name, "\t".join(dialect.names))
    return dialect, offset


def terminated(block: bytes) -> bytes:
    return block if block.endswith(b"\n") else block + b"\n"
