"""Tables as Parquet, JSON, JSON Lines, CSV or TSV."""

from collections.abc import Iterable
from typing import IO

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.corpus.delimited import FORMULA
from pnm_ray.corpus.schema import JSON, json_default

FILE_FORMATS = ("jsonl", "json", "csv", "tsv", "parquet")
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_ROWS_AT_ONCE = 4096


def write_part(table: pa.Table, file_format: str, sink: IO[bytes], first: bool) -> None:
    """A part for `join_parts`. Only the `first` has a header, and a part of a JSON array is JSON Lines."""
    if file_format == "parquet":
        write_parquet([table], table.schema, sink)
    elif file_format in ("jsonl", "json"):
        for batch in table.to_batches(_ROWS_AT_ONCE):
            sink.write(json_lines(batch))
    else:
        delimiter = _DELIMITERS[file_format]
        if first:
            sink.write(_delimited_lines([pa.array([name]) for name in table.column_names], delimiter))
        for batch in table.to_batches(16 * _ROWS_AT_ONCE):
            sink.write(_delimited_lines(batch.columns, delimiter))


def join_parts(parts: Iterable[bytes], file_format: str, sink: IO[bytes]) -> None:
    """One file of the parts of a text format, or of a lone Parquet part."""
    if file_format != "json":
        for part in parts:
            sink.write(part)
        return
    sink.write(b"[")
    for number, part in enumerate(filter(None, parts)):
        sink.write((b",\n" if number else b"\n") + part[:-1].replace(b"\n", b",\n"))
    sink.write(b"\n]\n")


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, sink: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    # Sentences rarely repeat, so dictionaries and statistics of whole text columns only cost time.
    repetitive = [
        path for field in schema if pa.types.is_nested(field.type) for path in _leaves(field.name, field.type)
    ]
    with pq.ParquetWriter(sink, schema, compression="snappy", use_dictionary=repetitive, write_statistics=False) as out:
        for table in tables:
            out.write_table(table)


def _leaves(path: str, kind: pa.DataType) -> list[str]:
    if pa.types.is_struct(kind):
        return [leaf for field in kind for leaf in _leaves(f"{path}.{field.name}", field.type)]
    return _leaves(f"{path}.list.element", kind.value_type) if pa.types.is_list(kind) else [path]


def json_lines(batch: pa.RecordBatch) -> bytes:
    columns = [column.to_pylist() for column in batch.columns]
    for index, field in enumerate(batch.schema):
        if field.type == JSON:
            columns[index] = [value and orjson.Fragment(value) for value in columns[index]]
    names, option = batch.schema.names, orjson.OPT_APPEND_NEWLINE
    rows = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
    return b"".join([orjson.dumps(row, json_default, option) for row in rows])


def _delimited_lines(columns: list[pa.Array], delimiter: str) -> bytes:
    cells = [_cells(column, delimiter) for column in columns]
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*cells, delimiter), "", "\n")
    offsets = np.frombuffer(lines.buffers()[1], np.int32, len(lines) + 1)
    return bytes(lines.buffers()[2][offsets[0] : offsets[-1]]) if len(lines) else b""


def _cells(column: pa.Array, delimiter: str) -> pa.Array:
    kind = column.type
    if pa.types.is_nested(kind):
        values = column.to_pylist()
        column = pa.array(
            [None if value is None else orjson.dumps(value, json_default) for value in values], pa.binary()
        )
    elif pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind):
        column = pa.array([None if value is None else json_default(value) for value in column.to_pylist()], pa.string())
    cells = pc.fill_null(column.cast(pa.string()), "")
    formulas = pc.match_substring_regex(cells, f"(?s)^{FORMULA}")
    if formulas.true_count:
        cells = pc.if_else(formulas, pc.binary_join_element_wise("'", cells, ""), cells)
    special = pc.match_substring_regex(cells, f'["\r\n{delimiter}]')
    if special.true_count:
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        cells = pc.if_else(special, quoted, cells)
    return cells
