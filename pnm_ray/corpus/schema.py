"""One schema for a corpus whose files, or parts of files, disagree."""

import base64
import json
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from pnm_ray.columns import column_key, is_text

# For nested values that no single Arrow type holds. JSON Lines output writes them back as they came.
JSON = pa.json_()
_MAX_STRUCT_FIELDS = 256


def json_default(value: Any) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=json_default)


def is_storable(kind: pa.DataType) -> bool:
    """False for structs that Parquet cannot hold (no fields) or that are really maps (very many)."""
    if pa.types.is_struct(kind):
        return 0 < kind.num_fields <= _MAX_STRUCT_FIELDS and all(is_storable(field.type) for field in kind)
    return is_storable(kind.value_type) if pa.types.is_list(kind) else True


def _targets(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each name, the known column that it is: itself, or one that differs only by case and spacing."""
    names, known = list(names), list(known)
    free = {column_key(name): name for name in reversed(known) if name not in names}
    return {name: name if name in known else free.pop(column_key(name), name) for name in names}


def unify(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Every column in order of first appearance, with a type that holds all its values."""
    types: dict[str, pa.DataType] = {}
    for schema in schemas:
        for field, target in zip(schema, _targets(schema.names, types).values(), strict=True):
            types[target] = _common_type(types.get(target, field.type), field.type)
    return pa.schema(types)


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    first, second = (kind.value_type if pa.types.is_dictionary(kind) else kind for kind in (first, second))
    if {first, second} == {pa.int64(), pa.uint64()}:
        return pa.string()
    try:
        pair = [pa.schema([("value", kind)]) for kind in (first, second)]
        common = pa.unify_schemas(pair, promote_options="permissive").field(0).type
        return common if is_storable(common) else JSON
    except pa.ArrowException:
        nested = any(pa.types.is_nested(kind) or kind == JSON for kind in (first, second))
        return JSON if nested and not is_text(first) and not is_text(second) else pa.string()


def conform(columns: Mapping[str, pa.Array | pa.ChunkedArray], length: int, schema: pa.Schema) -> list[pa.Array]:
    """The columns in the order and types of `schema`, with nulls for those that are missing."""
    by_target = {target: columns[name] for name, target in _targets(columns, schema.names).items()}
    return [
        _cast(by_target[field.name], field.type) if field.name in by_target else pa.nulls(length, field.type)
        for field in schema
    ]


def _cast(column: pa.Array, kind: pa.DataType) -> pa.Array:
    if column.type == kind:
        return column
    if pa.types.is_null(column.type):
        return pa.nulls(len(column), kind)
    if kind == JSON:
        return pa.array([_json_or_null(value) for value in column.to_pylist()], JSON)
    if kind == pa.string() and pa.types.is_nested(column.type):
        return pa.array([_json_or_null(value) for value in column.to_pylist()], kind)
    return column.cast(kind)


def _json_or_null(value: Any) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False, default=json_default)
