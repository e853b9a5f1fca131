"""A whole table in one JSON object, as pandas and web services write it."""

import re
from typing import Any

from pnm_ray.columns import TEXT_NAMES, column_key

_WRAPPERS = ("data", "rows", "records", "items")
_COLUMN_NAMES = {*TEXT_NAMES, "phonemes", "phones", "audio", "audio_filepath", "wav"}
_LOOKS_LIKE_ONE = re.compile(rf'\A\{{\s*"[^"]*"\s*:\s*[\[{{]|"({"|".join(_WRAPPERS)})"\s*:\s*\['.encode())


def may_be_table(head: bytes) -> bool:
    """Whether a file that starts so is worth parsing whole: it has one line, which may hold rows."""
    return b"\n" not in head.rstrip() and bool(_LOOKS_LIKE_ONE.search(head))


def table_rows(document: Any) -> list[dict[str, Any]] | None:
    """The rows, or None if the document is one row itself."""
    if not isinstance(document, dict) or not document:
        return None
    values = list(document.values())
    if _all_are(dict, values):
        return _keyed_rows(document)
    if document.keys() - {"index"} == {"columns", "data"} and _all_are(list, [*values, *document["data"]]):
        rows = [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
        return _with_index(rows, document.get("index", ()), "index")
    if _names_columns(document):
        texts = [value for name, value in document.items() if column_key(name) in TEXT_NAMES]
        if texts and _all_are(list, values) and len(set(map(len, values))) == 1:
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        return None
    lists = [document[name] for name in _WRAPPERS if isinstance(document.get(name), list)]
    return lists[0] if len(lists) == 1 and _all_are(dict, lists[0]) else None


def _keyed_rows(document: dict[str, dict[str, Any]]) -> list[dict[str, Any]] | None:
    """Either `{column: {index: value}}`, which is pandas' default, or `{id: {column: value}}`."""
    first = next(iter(document.values()))
    keys = list(dict.fromkeys(key for column in document.values() for key in column))
    same_keys = all(len(column) == len(keys) for column in document.values())
    is_numbered = any(key.isdigit() for key in first)
    if is_numbered or (same_keys and _names_columns(document)):
        rows = [{name: column.get(key) for name, column in document.items()} for key in keys]
        return _with_index(rows, keys, "index")
    if all(map(_names_columns, document.values())):
        return _with_index(list(document.values()), list(document), "index" if "id" in first else "id")
    return None


def _with_index(rows: list[dict[str, Any]], index: Any, name: str) -> list[dict[str, Any]]:
    """An index that only counts from 0 says nothing."""
    if len(index) != len(rows) or all(str(key) == str(number) for number, key in enumerate(index)):
        return rows
    return [{name: key} | row for key, row in zip(index, rows, strict=True)]


def _all_are(kind: type, values: list[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _names_columns(record: dict[str, Any]) -> bool:
    return any(column_key(name) in _COLUMN_NAMES for name in record)
