"""A row for each trial. Ids, sentences and labels become columns, logits references, and features are left out."""

import functools
import glob
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.corpus.trials.arrays import possible_lengths
from pnm_ray.corpus.trials.containers import (
    ENDINGS,
    LOGITS,
    Stored,
    is_neural,
    natural_order,
    open_tree,
    unreadable_as_value_error,
)
from pnm_ray.corpus.trials.padding import is_time_major
from pnm_ray.errors import PnmError
from pnm_ray.task import IGNORED_FILES

FILE_COLUMN = "logits_file"
_READ_ERROR = "__error"
_TABLE_ENDINGS = (".jsonl", ".csv", ".tsv", ".parquet")
# Beside array files, these are what a job on text reads.
_TEXT_FILE = re.compile(r"(?!readme|licen[cs]e).*\.(txt|json|ndjson|arrow|gz|bz2|xz|zst)", re.IGNORECASE)
# Arrays of these names hold the codes of characters.
_CODES = re.compile(r"transcript|sentence|text")
_SIDECAR = re.compile(r"(^|[/_])(lengths|lens)\.\w+$")
# An array that is at least this wide each way is features, whatever its name.
_FEATURE_WIDTH = 256
_LONGEST_LABELS = 10_000

Row = dict[str, Any]


def list_trials(source: str, time_major: bool | None = None, needs_logits: bool = False) -> pa.Table | None:
    """None unless `source` is array files, or a folder of them. A folder that has a table file is read as tables."""
    url = storage.absolute(source)
    single = storage.stat(url)
    entries = [single] if single else storage.list_files(url)
    if not entries and glob.has_magic(url):
        entries = [entry for entry in storage.expand_glob(url) if not isinstance(entry, str)]
    urls = [entry.url for entry in entries if single or not entry.url.rpartition("/")[2].startswith((".", "_"))]
    arrays = sorted((url for url in urls if url.lower().endswith(ENDINGS)), key=natural_order)
    if not arrays or any(url.lower().endswith(_TABLE_ENDINGS) for url in urls):
        return None
    if not needs_logits and any(_TEXT_FILE.fullmatch(url.rpartition("/")[2]) for url in urls):
        return None
    arrays = [url for url in arrays if not _SIDECAR.search(url)]
    found = storage.map_io(functools.partial(_file_rows, time_major=time_major), arrays, url)
    rows = [row for own in found for row in own]
    if len({row["name"] for row in rows}) < len(rows):
        for file, own in zip(arrays, found, strict=True):
            for row in own:
                row["name"] = f"{file.removeprefix(url + '/').rpartition('.')[0]}/{row['name']}"
    if not rows:
        raise PnmError(f"{source} holds no trials: no logits of frames x classes, and no sentences or labels")
    names = dict.fromkeys(name for row in rows for name in row)
    if needs_logits and list(names) == ["name", _READ_ERROR]:
        names[FILE_COLUMN] = None
    if list(names) == ["name", _READ_ERROR]:
        raise PnmError(rows[0][_READ_ERROR])
    table = pa.table({name: _column([row.get(name) for row in rows]) for name in names})
    ignored = [url.rpartition("/")[2] for url in urls if not url.lower().endswith(ENDINGS)]
    return table.replace_schema_metadata({IGNORED_FILES: json.dumps(ignored)})


def _column(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string() if all(value is None for value in values) else None)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        return pa.array([None if value is None else str(value) for value in values], pa.string())


def _file_rows(url: str, time_major: bool | None) -> list[Row]:
    stem = url.rpartition("/")[2].rpartition(".")[0]
    try:
        with open_tree(url) as tree, unreadable_as_value_error():
            return list(_TrialFile(url, stem, time_major).rows(tree, "", {}))
    except ValueError as error:
        return [{"name": stem, _READ_ERROR: f"unreadable file: {url}: {error}"}]


def _is_logits(name: str, item: Any, dimensions: int) -> bool:
    if not isinstance(item, Stored) or len(item.shape) != dimensions or "mask" in name or _CODES.search(name):
        return False
    is_wide = item.shape[-1] >= _FEATURE_WIDTH and item.shape[-2] not in range(40, 43)
    return item.kind == "f" and (bool(LOGITS.search(name)) or (item.shape[-1] > 1 and not is_wide and "id" not in name))


class _TrialFile:
    def __init__(self, url: str, stem: str, time_major: bool | None) -> None:
        self._url, self._stem, self._time_major = url, stem, time_major

    def rows(self, group: dict[str, Any], path: str, inherited: Row) -> Iterator[Row]:
        """A group holds other groups, a batch, an array for each trial, or one trial."""
        items = {name: item for name, item in group.items() if not is_neural(name) or isinstance(item, dict)}
        shared = inherited | {name: value for name in items if (value := _scalar(name, items[name])) is not None}
        inner = {name: item for name, item in items.items() if isinstance(item, dict)}
        for name, item in items.items():
            if isinstance(item, list):
                inner |= {f"{name}/{at}": one for at, one in enumerate(item) if isinstance(one, dict)}
        batches = [name for name, item in items.items() if self._is_batch(name.lower(), item)]
        arrays = [name for name, item in items.items() if _is_logits(name.lower(), item, 2)]
        if inner and not batches and not arrays:
            for name in sorted(inner, key=natural_order):
                yield from self.rows(inner[name], f"{path}{name}/", shared)
        elif len(batches) > 1 and not any(LOGITS.search(name.lower()) for name in batches):
            for name in batches:
                yield from self._batch(items, [name], path, shared)
        elif batches or (not arrays and any(map(_is_texts, items.values()))):
            yield from self._batch(items, batches, path, shared)
        elif len(arrays) > 1 and (not path or not any(LOGITS.search(name.lower()) for name in arrays)):
            columns = _columns({name: item for name, item in items.items() if name not in arrays}, len(arrays))
            for at, name in enumerate(arrays):
                own = {column: values[at] for column, values in columns.items()}
                yield {"name": path + name, FILE_COLUMN: self._reference(path + name)} | shared | own
        else:
            yield from self._trial(items, arrays, path, shared)

    @staticmethod
    def _is_batch(name: str, item: Any) -> bool:
        if isinstance(item, list):
            return any(_is_logits(name, one, 2) or _is_logits(name, one, 3) for one in item[:8])
        return _is_logits(name, item, 3)

    def _reference(self, key: str) -> str:
        return f"{self._url}#{key}" if key else self._url

    def _trial(self, items: dict[str, Any], arrays: list[str], path: str, shared: Row) -> Iterator[Row]:
        labels = {name: _sequence(name, item) for name, item in items.items() if name not in shared}
        row = {FILE_COLUMN if len(arrays) == 1 else name: self._reference(path + name) for name in arrays}
        row |= shared | {name: value for name, value in labels.items() if value is not None}
        pickled = [item for item in items.values() if isinstance(item, Stored) and item.kind == "O"]
        if pickled and not arrays:
            pickled[0].read()
        if list(items) == [""] and not arrays:
            # Loading it then gives the row its error.
            row = {FILE_COLUMN: self._url}
        own_name = next((name for name in arrays if not LOGITS.search(name.lower())), "")
        if row:
            yield {"name": path.rstrip("/") or own_name or self._stem} | _trimmed(row)

    def _batch(self, items: dict[str, Any], batches: list[str], path: str, shared: Row) -> Iterator[Row]:
        others = {name: item for name, item in items.items() if name not in batches}
        references = {name: self._batch_references(items, name, path) for name in batches}
        counts = [len(own) for own in references.values()] or [_count(next(filter(_is_texts, others.values())))]
        if len(set(counts)) > 1:
            raise ValueError(f"{' and '.join(batches)} hold different numbers of trials")
        columns = {FILE_COLUMN if len(batches) == 1 else name: own for name, own in references.items()}
        columns |= _columns(others, counts[0])
        label = path + (batches[0] if batches else "") or self._stem
        for at in range(counts[0]):
            own = {name: values[at] for name, values in columns.items()}
            yield {"name": f"{label}[{at}]"} | _trimmed(own | {key: shared[key] for key in shared if key not in own})

    def _batch_references(self, items: dict[str, Any], name: str, path: str) -> list[str]:
        item, axis = items[name], 0
        if isinstance(item, Stored):
            sizes = {_count(other) for other in items.values() if _is_texts(other)}
            sizes |= {len(array) for array in possible_lengths(items, self._url).values() if array.ndim}
            told = [size in sizes for size in item.shape[:2]]
            if self._time_major is not None:
                axis = int(self._time_major)
            else:
                axis = told.index(True) if sum(told) == 1 else int(is_time_major(item.read()))
        count = item.shape[axis] if isinstance(item, Stored) else len(item)
        return [f"{self._url}#{path}{name}[{':,' * axis}{at}]" for at in range(count)]


def _count(item: Any) -> int:
    return len(item) if isinstance(item, list) else item.shape[0] if isinstance(item, Stored) and item.shape else -1


def _is_texts(item: Any) -> bool:
    if isinstance(item, list):
        return len(item) > 0 and all(isinstance(one, str | bytes) for one in item)
    return isinstance(item, Stored) and item.kind in "SU" and len(item.shape) == 1


def _columns(items: dict[str, Any], count: int) -> dict[str, list[Any]]:
    """Those of the items that have a value for each of `count` trials."""
    columns = {}
    for name, item in items.items():
        if _count(item) != count or "mask" in name.lower():
            continue
        if isinstance(item, Stored):
            if item.kind not in "biufSU" or len(item.shape) > 2 or _is_logits(name.lower(), item, 2):
                continue
            item = [Stored.of(np.asarray(one)) for one in item.read()]
        values = [value if (value := _scalar(name, one)) is not None else _sequence(name, one) for one in item]
        if any(value is not None for value in values):
            columns[name] = values
    return columns


def _scalar(name: str, item: Any) -> Any:
    if isinstance(item, Stored):
        if item.kind not in "biufSU" or item.shape not in ((), (1,)):
            return None
        item = item.read().item()
    if isinstance(item, float) and item.is_integer():
        # MATLAB's numbers are all floats.
        return int(item)
    item = item.decode(errors="replace") if isinstance(item, bytes) else item
    return item.rstrip("\0 ") if isinstance(item, str) else item if isinstance(item, int | float) else None


def _sequence(name: str, item: Any) -> Any:
    """Whole numbers without their padding, as a list or as the text that they spell."""
    if isinstance(item, list) and all(isinstance(one, int) for one in item):
        item = Stored.of(np.array(item, np.int64))
    if (
        not isinstance(item, Stored)
        or len(item.shape) != 1
        or item.kind not in "iuf"
        or item.shape[0] > _LONGEST_LABELS
    ):
        return None
    values = item.read()
    if not (np.isfinite(values).all() and (values == values.round()).all()):
        return None
    numbers = np.trim_zeros(values.astype(np.int64).clip(0), "b").tolist()
    return "".join(map(chr, numbers)).strip() if _CODES.search(name.lower()) and "id" not in name.lower() else numbers


def _trimmed(row: Row) -> Row:
    """The competition's labels end at `seq_len`."""
    if isinstance(row.get("seq_class_ids"), list) and isinstance(row.get("seq_len"), int):
        row["seq_class_ids"] = row["seq_class_ids"][: row["seq_len"]]
    return row
