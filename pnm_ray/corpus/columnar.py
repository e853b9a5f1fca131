"""Parquet and Arrow files, as runs of rows that can be read on their own."""

import contextlib
from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from pnm_ray.corpus import storage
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
                stream = pa.BufferReader(pa.CompressedInputStream(stream, file.compression).read())
            yield stream
    except (pa.ArrowInvalid, OSError) as error:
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
    return schema, [(rows, weight(rows, size)) for rows, size in sizes]


def read_group(file: InputFile, group: int) -> Iterator[pa.RecordBatch]:
    import pyarrow.parquet as pq

    with _open(file) as stream:
        if file.format == "arrow":
            yield from _arrow_batches(stream)[1]
            return
        parquet = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        sizes = parquet.metadata.row_group(group)
        rows = max(1, sizes.num_rows * _BATCH_BYTES // max(1, weight(sizes.num_rows, sizes.total_byte_size)))
        yield from parquet.iter_batches(rows, row_groups=[group], use_threads=False)
