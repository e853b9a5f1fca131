"""Parquet and Arrow files, as runs of rows that can be read on their own."""

import contextlib
import json
import lzma
from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.corpus import streams
from pnm_ray.corpus.discover import InputFile
from pnm_ray.errors import PnmError

_BATCH_BYTES = 4 << 20
# Dictionary pages make repeated values look free, yet each row costs work.
_MIN_ROW_BYTES = 40


@contextlib.contextmanager
def _open(file: InputFile) -> Iterator[IO[bytes]]:
    try:
        with storage.open_read(file.url) if storage.is_remote(file.url) else pa.OSFile(file.url) as stream:
            if file.compression:
                stream = pa.BufferReader(streams.decompressed(stream, file.compression).read())
            yield stream
    except (pa.ArrowInvalid, OSError, EOFError, lzma.LZMAError) as error:
        if storage.is_outage(error) or getattr(error, "errno", None) or isinstance(error, FileNotFoundError):
            raise
        raise PnmError(f"{file.name} is not a whole {file.format.title()} file: {error}") from None


def _arrow_batches(stream: IO[bytes]) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    is_file_format = stream.read(6) == b"ARROW1"
    stream.seek(0)
    if not is_file_format:
        reader = pa.ipc.open_stream(stream)
        return reader.schema, iter(reader)
    reader = pa.ipc.open_file(stream)
    return reader.schema, map(reader.get_batch, range(reader.num_record_batches))


def weight(rows: int, size: int) -> int:
    return max(size, rows * _MIN_ROW_BYTES)


def describe(file: InputFile) -> tuple[pa.Schema, list[tuple[int, int]]]:
    """The schema, and the rows and bytes of each row group. An Arrow file is one group."""
    import pyarrow.parquet as pq

    with _open(file) as stream:
        if file.format == "parquet":
            parquet = pq.ParquetFile(stream)
            schema = parquet.schema_arrow
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            sizes = [(group.num_rows, group.total_byte_size) for group in groups]
        else:
            schema, batches = _arrow_batches(stream)
            sizes = [(sum(map(len, batches)), file.size)]
    if len(set(schema.names)) < len(schema):
        raise PnmError(f"{file.name} has two columns of one name: {', '.join(schema.names)}")
    if index := _pandas_index(schema, sum(rows for rows, _ in sizes)):
        schema = schema.append(pa.field(index[0], pa.int64()))
    return schema, [(rows, weight(rows, size)) for rows, size in sizes]


def _pandas_index(schema: pa.Schema, rows: int) -> tuple[str, range] | None:
    """The name and values of an index that pandas stored only as a range, unless it just counts from 0."""
    try:
        (index,) = json.loads(schema.metadata[b"pandas"])["index_columns"]
        name, values = index["name"], range(index["start"], index["stop"], index["step"])
    except (TypeError, KeyError, ValueError):
        return None
    if len(values) != rows or (name is None and values == range(rows)) or str(name or "index") in schema.names:
        return None
    return str(name or "index"), values


def read_group(file: InputFile, group: int) -> Iterator[pa.RecordBatch]:
    import pyarrow.parquet as pq

    with _open(file) as stream:
        if file.format == "arrow":
            schema, batches = _arrow_batches(stream)
            if b"pandas" in (schema.metadata or {}) and (index := _pandas_index(schema, describe(file)[1][0][0])):
                batches = _with_index(batches, *index)
            yield from batches
            return
        parquet = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        sizes = parquet.metadata.row_group(group)
        rows = max(1, sizes.num_rows * _BATCH_BYTES // max(1, weight(sizes.num_rows, sizes.total_byte_size)))
        batches = parquet.iter_batches(rows, row_groups=[group], use_threads=False)
        if index := _pandas_index(parquet.schema_arrow, parquet.metadata.num_rows):
            first = sum(parquet.metadata.row_group(earlier).num_rows for earlier in range(group))
            batches = _with_index(batches, index[0], index[1][first:])
        yield from batches


def _with_index(batches: Iterator[pa.RecordBatch], name: str, values: range) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch.append_column(name, pa.array(values[: len(batch)], pa.int64()))
        values = values[len(batch) :]
