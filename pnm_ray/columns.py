"""Choosing a job's input column."""

from collections.abc import Sequence

import pyarrow as pa

from pnm_ray.errors import PnmError

TEXT_NAMES = ("text", "text_line", "sentence", "transcript", "transcription", "sentence_label", "utterance", "content")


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


def find_column(schema: pa.Schema, chosen: str | None, usual: Sequence[str], flag: str) -> str:
    """The column that the user chose with `flag`, else the first with a usual name, else the only text column."""
    found = match_column(schema, [chosen] if chosen else usual)
    if found is not None:
        return found
    listing = ", ".join(repr(name) for name in schema.names)
    if chosen:
        raise PnmError(f"the input has no column {chosen!r}; its columns are {listing}")
    texts = [field.name for field in schema if is_text(field.type)]
    if len(texts) != 1:
        raise PnmError(f"choose the input column with {flag}; the columns are {listing}")
    return str(texts[0])


def text_values(table: pa.Table, name: str) -> pa.Array:
    """A column as one array of `pa.string()`, whichever way its source stored it."""
    return table.column(name).cast(pa.string()).combine_chunks()
