"""A job's shards. They depend on the input and the options alone, never on the workers."""

import dataclasses
import functools
import hashlib
import itertools
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.corpus import columnar, delimited
from pnm_ray.corpus.discover import InputFile
from pnm_ray.corpus.schema import unify
from pnm_ray.corpus.survey import TEXT_SCHEMA, Piece, Span, Survey, group_spans, survey_spans

MAX_SHARD_BYTES = 8 << 20
_MAX_SHARD_PIECES = 4096

OrderedMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass(frozen=True, slots=True)
class Shard:
    index: int
    pieces: tuple[Piece, ...]

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)


@dataclass(frozen=True)
class Corpus:
    schema: pa.Schema
    pieces: list[Piece]


def survey_files(
    files: list[InputFile], piece_bytes: int, wanted: tuple[str, ...], ordered_map: OrderedMap = map
) -> Corpus:
    groups = group_spans(files)
    surveys: Iterable[Survey] = ordered_map(functools.partial(_survey_patiently, piece_bytes, wanted), groups)
    pieces: list[Piece] = []
    schemas = []
    lines_before = 0
    for spans, survey in zip(groups, surveys, strict=True):
        schemas += survey.schemas
        for span, found in zip(spans, survey.pieces, strict=True):
            lines_before = lines_before if span.start else 0
            for piece in found:
                piece.file, piece.line = span.file, piece.line + lines_before
            lines_before += sum(piece.lines for piece in found)
            pieces += found
    _refuse_missing_headers(pieces)
    schema = unify(schemas)
    return Corpus(schema if len(schema) else TEXT_SCHEMA, pieces)


def _refuse_missing_headers(pieces: list[Piece]) -> None:
    """Among files with a known header, one without would lose its first row."""
    doubtful = [(piece.file, piece.dialect) for piece in pieces if piece.dialect and not piece.dialect.sure]
    if doubtful and any(piece.dialect and piece.dialect.sure for piece in pieces):
        file, dialect = doubtful[0]
        raise delimited.doubtful_header(file.name, dialect.delimiter.join(dialect.names))


def _survey_patiently(piece_bytes: int, wanted: tuple[str, ...], spans: list[Span]) -> Survey:
    return storage.outlast_outage(lambda: survey_spans(piece_bytes, wanted, spans))


def survey_table(table: pa.Table, source: str, piece_bytes: int) -> Corpus:
    """A corpus of rows that are already in memory; `source` is where they were listed from.

    Columns named as a reader's own (`read.SOURCE_FIELDS`) say where each row came from, and what is wrong with it.
    """
    # Only the rows count for a rerun, not what the listing says of other files.
    table = table.replace_schema_metadata(None)
    file = InputFile(source, source.rpartition("/")[2], table.nbytes, "", "arrow")
    step = max(1, len(table) * piece_bytes // max(1, columnar.weight(len(table), table.nbytes)))
    pieces = []
    for start in range(0, len(table), step):
        part = table.slice(start, step)
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(part)
        payload = sink.getvalue().to_pybytes()
        size = columnar.weight(len(part), part.nbytes)
        pieces.append(Piece(file, 0, len(part), size, start + 1, len(part), zlib.crc32(payload), payload=payload))
    return Corpus(pa.schema([field for field in table.schema if not field.name.startswith("__")]), pieces)


def make_shards(pieces: Iterable[Piece], shard_bytes: int) -> list[Shard]:
    """Split large row groups and join small pieces. An empty corpus is one empty shard, which keeps the schema."""
    shards: list[Shard] = []
    current: list[Piece] = []
    size = 0
    for piece in itertools.chain.from_iterable(_split_group(piece, shard_bytes) for piece in pieces):
        if current and (size + piece.size > shard_bytes or len(current) >= _MAX_SHARD_PIECES):
            shards.append(Shard(len(shards), tuple(current)))
            current, size = [], 0
        current.append(piece)
        size += piece.size
    return [*shards, Shard(len(shards), tuple(current))]


def _split_group(piece: Piece, shard_bytes: int) -> Iterator[Piece]:
    if piece.group is None or piece.size <= shard_bytes:
        yield piece
        return
    count = min(piece.lines, -(-piece.size // shard_bytes))
    for start, end in itertools.pairwise(piece.lines * part // count for part in range(count + 1)):
        size = piece.size * (end - start) // piece.lines
        yield dataclasses.replace(piece, start=start, end=end, size=size, line=piece.line + start, lines=end - start)


def fingerprint(schema: pa.Schema, shards: list[Shard]) -> str:
    """Changes when any row, or the shard that it falls in, may have changed."""
    digest = hashlib.sha256(repr([(field.name, str(field.type)) for field in schema]).encode())
    for shard in shards:
        for piece in shard.pieces:
            names = piece.dialect and piece.dialect.names
            digest.update(repr((shard.index, piece.file.name, piece.line, piece.size, piece.checksum, names)).encode())
    return digest.hexdigest()
