"""Choosing a job's input column."""

import re
from collections.abc import Sequence

import pyarrow as pa

from pnm_ray.errors import PnmError

TEXT_NAMES = (
    "text",
    "text_line",
    "sentence",
    "transcript",
    "transcription",
    "sentence_label",
    "utterance",
    "content",
    "sentenceText",
    "transcriptions",
)
# Text that describes a row, and is never what a job should read unasked.
_LABEL_NAME = re.compile(r"(.*_)?(id|uuid|key|index|version|lang|language|locale|speaker|split|url|date)|__.*")


def column_key(name: str) -> str:
    """A column's name without the case and spacing that people vary."""
    return "_".join(name.casefold().replace("-", " ").split())


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def match_column(schema: pa.Schema, names: Sequence[str]) -> str | None:
    """The first of `names` that the schema has, as the schema spells it."""
    for name in names:
        if name in schema.names:
            return name
        for candidate in schema.names:
            if column_key(candidate) == column_key(name):
                return str(candidate)
    return None


def nested_fields(schema: pa.Schema | pa.StructType, prefix: str = "") -> list[pa.Field]:
    """The fields inside struct columns, named by their paths: `translation.en`."""
    fields = []
    for outer in schema:
        if pa.types.is_struct(outer.type):
            path = f"{prefix}{outer.name}."
            fields += [field.with_name(path + field.name) for field in outer.type] + nested_fields(outer.type, path)
    return fields


def column_at(table: pa.Table, name: str) -> pa.ChunkedArray:
    """The column `name`, which may be a path into a struct."""
    while name not in table.column_names and any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table.column(name)


def _holds_text(kind: pa.DataType) -> bool:
    inner = (kind.field(number).type for number in range(kind.num_fields))
    return is_text(kind) or kind == pa.json_() or any(map(_holds_text, inner))


def find_column(schema: pa.Schema, chosen: str | None, usual: Sequence[str], flag: str) -> str:
    """The column that the user chose with `flag`, else the first with a usual name, else the only one with text."""
    found = match_column(schema, [chosen] if chosen else usual)
    if found is not None:
        return found
    nested = nested_fields(schema)
    if chosen and (found := match_column(pa.schema(nested), [chosen])):
        return found
    names = [name for name in schema.names if not name.startswith("__")]
    names += [field.name for field in nested if is_text(field.type)]
    listing = ", ".join(map(repr, names[:40]))
    if chosen:
        raise PnmError(f"the input has no column {chosen!r}; its columns are {listing}")
    texts = [field for field in schema if _holds_text(field.type)]
    if len(texts) == 1 and is_text(texts[0].type) and not _LABEL_NAME.fullmatch(column_key(texts[0].name)):
        return str(texts[0].name)
    may_be_csv = all(kind == pa.string() for kind in schema.types) and "column_1" not in names
    hint = " (if those are a CSV file's first row, give --no-header)" if may_be_csv else ""
    raise PnmError(f"choose the input column with {flag}; the columns are {listing}{hint}")


def text_values(table: pa.Table, name: str) -> pa.Array:
    """A column as one array of `pa.string()`, whichever way its source stored it."""
    column = column_at(table, name)
    if pa.types.is_nested(column.type):
        inside = [field.name for field in nested_fields(pa.schema({name: column.type})) if is_text(field.type)]
        way_out = f"name a field of it, such as {inside[0]}" if inside else "choose another column"
        raise PnmError(f"the column {name!r} holds lists or objects, not text; {way_out}")
    return column.cast(pa.string()).combine_chunks()
