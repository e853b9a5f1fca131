"""Inputs that are not tables, listed as tables."""

import itertools
import json
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.alignment.inputs.cues import CUES_TYPE
from pnm_ray.corpus.read import READ_ERROR, SOURCE_PLACE
from pnm_ray.errors import PnmError
from pnm_ray.task import IGNORED_FILES, SOURCE_LINE

_TEXT = pa.string()
_FIELDS = [
    ("id", _TEXT),
    ("recording_id", _TEXT),
    ("audio_filepath", _TEXT),
    ("offset", pa.float64()),
    ("duration", pa.float64()),
    ("channel", pa.int32()),
    ("text", _TEXT),
    ("original_text", _TEXT),
    ("speaker", _TEXT),
    ("gender", _TEXT),
    ("language", _TEXT),
    ("split", _TEXT),
    ("cues", CUES_TYPE),
    ("custom", pa.json_()),
    (SOURCE_LINE, pa.int64()),
    (SOURCE_PLACE, _TEXT),
    (READ_ERROR, _TEXT),
]
_ALWAYS = ("id", "audio_filepath", "text", SOURCE_LINE, SOURCE_PLACE, READ_ERROR)
_ROWS_AT_ONCE = 1 << 16

Row = dict[str, Any]


def listed_row(name: str, line: int, problem: str | None = None, **columns: Any) -> Row:
    """A row that `line` of the file `name` gave. With a `problem` it fails, and keeps what could be read."""
    return {**columns, SOURCE_PLACE: f"{name}, line", SOURCE_LINE: line, READ_ERROR: problem}


def to_table(rows: Iterable[Row], unused_files: Sequence[str] = ()) -> pa.Table:
    """Without the columns that no row fills. The summary names the `unused_files`."""
    rows, schema, batches = iter(rows), pa.schema(_FIELDS), []
    while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        batches.append(pa.record_batch([[row.get(name) for row in batch] for name in schema.names], schema=schema))
    table = pa.Table.from_batches(batches, schema).replace_schema_metadata({IGNORED_FILES: json.dumps(unused_files)})
    return table.select([name for name in schema.names if name in _ALWAYS or table[name].null_count < len(table)])


def decode_text(data: bytes, encoding: str) -> str:
    """Raises `UnicodeError`. UTF-16 without its mark is valid UTF-8, but for the zero bytes."""
    text = data.decode(encoding).removeprefix("\ufeff")
    if "\0" in text:
        raise UnicodeError
    return text


def wrong_encoding(encoding: str) -> str:
    return f"not {encoding.upper()}: name the file's encoding with --encoding"


def read_text(url: str, encoding: str) -> str:
    try:
        return decode_text(storage.read_bytes(url), encoding)
    except UnicodeError:
        raise PnmError(f"{url} is {wrong_encoding(encoding)}") from None


class PathFinder:
    """Kaldi and Lhotse count a relative path from where their recipe ran: a folder above the manifest, or here."""

    def __init__(self, folder: str, audio_root: str | None) -> None:
        self._roots = [audio_root or folder]
        if not audio_root:
            while self._roots[-1].count("/") > (2 if storage.is_remote(folder) else 1):
                self._roots.append(self._roots[-1].rpartition("/")[0])
            self._roots += [] if storage.is_remote(folder) else [storage.absolute(".")]
        self._root_of: dict[str, str] = {}

    def __call__(self, path: str) -> str:
        from pnm_ray.audio.clip import join_path

        if "://" in path or path.startswith("/") or path.endswith("|"):
            return path
        top = path.rpartition("/")[0]
        if top not in self._root_of:
            root = next((root for root in self._roots if storage.stat(join_path(root, path))), None)
            if root is None:
                return join_path(self._roots[0], path)
            self._root_of[top] = root
        return join_path(self._root_of[top], path)
