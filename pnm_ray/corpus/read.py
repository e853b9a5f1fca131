"""Reading a shard's rows."""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.buffers import int_array, strings_of
from pnm_ray.corpus import columnar, streams, tar
from pnm_ray.corpus.delimited import Dialect, parse_delimited
from pnm_ray.corpus.discover import InputFile, discover
from pnm_ray.corpus.jsonl import parse_jsonl
from pnm_ray.corpus.lines import Rows, parse_text
from pnm_ray.corpus.plan import MAX_SHARD_BYTES, make_shards, survey_files, survey_table
from pnm_ray.corpus.schema import conform
from pnm_ray.corpus.survey import Piece, terminated
from pnm_ray.corpus.trials.listing import list_trials
from pnm_ray.errors import PnmError
from pnm_ray.task import SOURCE_FILE, SOURCE_LINE

READ_ERROR = "__error"
# How an error names the row's file, ready for its number: "a.txt, line" or "a.parquet, row".
SOURCE_PLACE = "__place"
SOURCE_FIELDS = [
    pa.field(SOURCE_FILE, pa.dictionary(pa.int32(), pa.string())),
    pa.field(SOURCE_LINE, pa.int64()),
    pa.field(SOURCE_PLACE, pa.dictionary(pa.int32(), pa.string())),
    pa.field(READ_ERROR, pa.string()),
]


class _Cursor:
    """Reads ranges of a stream that cannot seek. Going forward continues, so a worker passes over it once."""

    def __init__(self, key: tuple[str, int | None], parts: Iterator[Any]) -> None:
        self.key, self.position = key, 0
        self._parts = parts
        self._held: Any = None

    def read(self, start: int, end: int) -> list[Any]:
        found = []
        while self.position < end:
            part = next(self._parts, None) if self._held is None else self._held
            if part is None:
                break
            used = min(len(part), end - self.position)
            if self.position + used > start:
                found.append(part[max(0, start - self.position) : used])
            self._held = part[used:] if used < len(part) else None
            self.position += used
        return found


class ShardReader:
    """Gives rows in the corpus's schema, followed by `SOURCE_FIELDS`."""

    def __init__(self, schema: pa.Schema, text_columns: tuple[str, ...] = ()) -> None:
        self._schema = schema
        self._full_schema = pa.schema([*schema, *SOURCE_FIELDS])
        self._text_columns = text_columns
        self._cursor: _Cursor | None = None

    def read(self, pieces: Sequence[Piece]) -> pa.Table:
        tables = []
        for (file_format, dialect, _), group in itertools.groupby(
            pieces, lambda piece: (piece.file.format, piece.dialect, piece.file.constants)
        ):
            run = list(group)
            if file_format in ("parquet", "arrow", "tar"):
                tables += [self.to_table(self._read_rows(piece), [piece]) for piece in run]
                continue
            stored = [piece for piece in run if piece.stored]
            fetched = iter(storage.map_io(self._read_block, stored, run[0].file.url))
            blocks = [next(fetched) if piece.stored else self._read_block(piece) for piece in run]
            # Small files are parsed as one block, unless an open quote could run from one into the next.
            apart = dialect is not None and any(block.count(b'"') % 2 for block in blocks)
            for part in [slice(at, at + 1) for at in range(len(run))] if apart else [slice(None)]:
                tables.append(self.to_table(self._parse(b"".join(blocks[part]), file_format, dialect), run[part]))
        return pa.concat_tables(tables) if tables else self._full_schema.empty_table()

    def _parse(self, block: bytes, file_format: str, dialect: Dialect | None) -> Rows:
        if dialect:
            return parse_delimited(block, dialect)
        return parse_text(block) if file_format == "text" else parse_jsonl(block, self._text_columns)

    def _read_stream(self, piece: Piece) -> list[Any]:
        key = (piece.file.url, piece.group)
        # Dropped while in use, so that a failed read never leaves a broken stream behind.
        cursor, self._cursor = self._cursor, None
        if cursor is None or cursor.key != key or cursor.position > piece.start:
            cursor = _Cursor(key, _parts_of(piece))
        found = cursor.read(piece.start, piece.end)
        self._cursor = cursor
        return found

    def _read_block(self, piece: Piece) -> bytes:
        if piece.stored:
            block = storage.read_bytes(piece.file.url, piece.start, piece.end)
        else:
            block = b"".join(self._read_stream(piece))
        if zlib.crc32(block) != piece.checksum:
            raise _changed(piece.file)
        return terminated(block)

    def _read_rows(self, piece: Piece) -> Rows:
        if piece.payload is not None:
            table = pa.ipc.open_stream(piece.payload).read_all()
        elif storage.stat(piece.file.url) != (piece.file.url, piece.file.size, piece.file.version):
            raise _changed(piece.file)
        elif piece.file.format == "tar" and piece.stored:
            return tar.parse(storage.read_bytes(piece.file.url, piece.start, piece.end))
        elif piece.file.format == "tar":
            return tar.parse(b"".join(self._read_stream(piece)))
        else:
            table = pa.Table.from_batches(self._read_stream(piece))
        columns = dict(zip(table.column_names, table.columns, strict=True))
        return Rows(columns, np.arange(len(table)))

    def to_table(self, rows: Rows, pieces: Sequence[Piece]) -> pa.Table:
        """Parsed rows of consecutive `pieces`, each with its own file and line."""
        length = len(rows.lines)
        for name, value in pieces[0].file.constants:
            rows.columns.setdefault(name, pa.repeat(value, length))
        starts = np.cumsum([0] + [piece.lines for piece in pieces[:-1]])
        owner = np.searchsorted(starts, rows.lines, side="right") - 1
        lines = rows.lines + (np.array([piece.line for piece in pieces]) - starts)[owner]
        indices = int_array(owner)
        errors = pa.array(map(rows.errors.get, range(length)), pa.string()) if rows.errors else None
        source = [
            pa.DictionaryArray.from_arrays(indices, strings_of([piece.file.url for piece in pieces])),
            int_array(lines, np.int64),
            pa.DictionaryArray.from_arrays(indices, strings_of([_place(piece.file) for piece in pieces])),
            errors or pa.nulls(length, pa.string()),
        ]
        if pieces[0].payload is not None:
            for at, field in enumerate(SOURCE_FIELDS):
                source[at] = rows.columns[field.name].cast(field.type) if field.name in rows.columns else source[at]
        try:
            columns = conform(rows.columns, length, self._schema)
        except pa.ArrowInvalid as error:
            raise PnmError(
                f"{pieces[0].file.name} has a column that cannot be joined with the others: {error}"
            ) from None
        return pa.Table.from_arrays([*columns, *source], schema=self._full_schema)


def _parts_of(piece: Piece) -> Iterator[Any]:
    """The stream of bytes or of record batches in which the piece's `start` and `end` count."""
    if piece.group is not None:
        return columnar.read_group(piece.file, piece.group)
    return streams.stored_chunks(piece.file) if piece.file.format == "tar" else streams.open_lines(piece.file)[0]


def _place(file: InputFile) -> str:
    unit = {"parquet": "row", "arrow": "row", "json": "item", "tar": "sample"}.get(file.format, "line")
    return f"{file.name.encode(errors='backslashreplace').decode()}, {unit}"


def _changed(file: InputFile) -> PnmError:
    return PnmError(f"{file.name} changed while the job ran; rerun with --overwrite once it is complete")


def read_corpus(
    source: str,
    wanted: tuple[str, ...] = (),
    encoding: str = "utf-8",
    input_format: str | None = None,
    header: bool = True,
) -> Iterator[pa.Table]:
    """Any corpus as tables, in order, for work that isn't row by row. An unreadable row has `READ_ERROR` set."""
    if not input_format and (trials := list_trials(source)) is not None:
        corpus = survey_table(trials, storage.absolute(source), MAX_SHARD_BYTES)
    else:
        corpus = survey_files(discover(source, input_format, encoding, header=header).files, MAX_SHARD_BYTES, wanted)
    reader = ShardReader(corpus.schema)
    return (reader.read(shard.pieces) for shard in make_shards(corpus.pieces, MAX_SHARD_BYTES))


def refuse_unreadable(table: pa.Table) -> None:
    """For work in which a row that `read_corpus` could not read would falsify the result."""
    if table.column(READ_ERROR).null_count < len(table):
        row = table.filter(table.column(READ_ERROR).is_valid()).slice(0, 1).to_pylist()[0]
        raise PnmError(f"{row[READ_ERROR]} ({row[SOURCE_PLACE]} {row[SOURCE_LINE]})")
