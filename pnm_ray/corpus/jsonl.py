"""JSON Lines. Arrow parses a regular block; one with a bad row or mixed types is parsed a line at a time."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from pnm_ray.corpus.lines import Rows, split_lines
from pnm_ray.corpus.schema import JSON, as_text, is_storable

_EXACT_FLOATS = 2**53
# Arrow and Parquet hold little more, and their parsers recurse.
_MAX_DEPTH = 32
_TOO_DEEP = f"nested too deeply: JSON of over {_MAX_DEPTH} levels"
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}\n"))


def parse_jsonl(block: bytes, text_names: tuple[str, ...] = ()) -> Rows:
    """A row for each line that isn't blank. Under `text_names`, a list or object among strings is a row error."""
    lines, errors = split_lines(block)
    lines = pc.ascii_trim_whitespace(lines)
    kept = np.flatnonzero(np.diff(np.frombuffer(lines.buffers()[1], np.int32, len(lines) + 1)))
    if not errors and pc.sum(pc.starts_with(lines, "{")).as_py() == len(kept) and not _may_be_deep(block):
        table = _parse_regular(block)
        if table is not None and len(table) == len(kept):
            return Rows(dict(zip(table.column_names, table.columns, strict=True)), kept)
    texts = lines.to_pylist()
    rows = Rows({}, kept)
    records = []
    for row, line in enumerate(kept.tolist()):
        record, error = _parse_line(texts[line])
        records.append(record)
        if error := errors.get(line, error):
            rows.errors[row] = error
    for name in dict.fromkeys(name for record in records for name in record):
        values = [record.get(name) for record in records]
        rows.columns[name] = column = _to_column(values)
        if name in text_names and column.type == pa.string():
            nested = (row for row, value in enumerate(values) if isinstance(value, list | dict))
            rows.errors.update(dict.fromkeys(nested, f"not text: {name!r} holds a list or an object"))
    return rows


def _may_be_deep(block: bytes) -> bool:
    """Brackets in strings count too, so a true answer only sends the block the slow way."""
    marks = np.frombuffer(b"\n" + block.translate(None, _NOT_BRACKETS), np.uint8)
    line_starts = np.flatnonzero(marks == ord("\n"))
    opens = (marks == ord("[")) | (marks == ord("{"))
    depths = np.cumsum(np.where(opens, 1, np.where(marks == ord("\n"), 0, -1)))
    return bool((np.maximum.reduceat(depths, line_starts) - depths[line_starts]).max() > _MAX_DEPTH)


def _is_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_MAX_DEPTH + 1):
        nested = [item for item in level if isinstance(item, list | dict)]
        if not nested:
            return False
        level = [child for item in nested for child in (item.values() if isinstance(item, dict) else item)]
    return True


def _parse_regular(block: bytes, schema: pa.Schema | None = None) -> pa.Table | None:
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema),
        )
        table.validate(full=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    if not all(is_storable(column.type) and not _lost_digits(column) for column in table.columns):
        return None
    # Arrow takes any string that looks like a date for a timestamp.
    plain = pa.schema([(field.name, _without_timestamps(field.type)) for field in table.schema])
    return table if plain == table.schema else _parse_regular(block, plain)


def _without_timestamps(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _without_timestamps(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_without_timestamps(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def _lost_digits(column: pa.ChunkedArray) -> bool:
    """Whether a float column may hold a long integer id, rounded."""
    if pa.types.is_struct(column.type):
        return any(_lost_digits(child) for child in column.flatten())
    if pa.types.is_list(column.type):
        return _lost_digits(pc.list_flatten(column))
    return pa.types.is_floating(column.type) and (pc.max(pc.abs(column)).as_py() or 0) >= _EXACT_FLOATS


def _parse_line(line: str) -> tuple[dict[str, Any], str | None]:
    try:
        value = json.loads(line, strict=False)
        if "\\ud" in line or "\\uD" in line:
            as_text(value).encode()
    except UnicodeError:
        return {}, f"invalid JSON: half of a surrogate pair in {line[:200]!r}"
    except RecursionError:
        return {}, _TOO_DEEP
    except ValueError as error:
        return {}, f"invalid JSON: {getattr(error, 'msg', error)} in {line[:200]!r}"
    if isinstance(value, str):
        return {"text": value}, None
    if isinstance(value, dict) and line.count("[") + line.count("{") > _MAX_DEPTH and _is_deep(value):
        return {name: item for name, item in value.items() if not _is_deep([item])}, _TOO_DEEP
    return (value, None) if isinstance(value, dict) else ({}, f"not a JSON object: {line[:200]!r}")


def _to_column(values: list[Any]) -> pa.Array:
    kinds = {type(value) for value in values} - {type(None)}
    if len(kinds) <= 1 or kinds == {int, float}:
        try:
            column = pa.array(values)
            # Arrow converts some nested mixtures silently, such as a string among lists.
            if is_storable(column.type) and (not kinds & {list, dict} or _same(column.to_pylist(), values)):
                return column
        except (pa.ArrowException, OverflowError):
            pass
    if kinds & {list, dict} and str not in kinds:
        return pa.array([None if value is None else json.dumps(value, ensure_ascii=False) for value in values], JSON)
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


def _same(stored: Any, value: Any) -> bool:
    if isinstance(stored, dict) and isinstance(value, dict):
        return all(_same(item, value.get(name)) for name, item in stored.items())
    if isinstance(stored, list) and isinstance(value, list):
        return all(map(_same, stored, value))
    return bool(stored == value or value != value) and isinstance(stored, bool) == isinstance(value, bool)
