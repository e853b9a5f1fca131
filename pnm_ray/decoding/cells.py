"""The cells of the input columns, whether they hold phones, logits or a reference to a file, as the search's slots."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.columns import column_key, is_text
from pnm_ray.corpus.trials.arrays import REFERENCE, ArrayFiles, file_of
from pnm_ray.decoding.classes import ClassList, likeliest_order, named_classes, own_classes
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import RowError
from pnm_ray.lang.base import Language
from pnm_ray.search.frames import FrameReader, Heard
from pnm_ray.search.sounds import SoundModel
from pnm_ray.task import SOURCE_FILE

_JUDGED_ROWS = 32
# A column that says how many of a row's frames are real.
_LENGTHS = re.compile(r"((logits?|frames?|input|output|adjusted)_?len(gth)?s?|n(um)?_?frames|lengths|lens)")


class CellReader:
    def __init__(self, task: DecodeTask, language: Language) -> None:
        self._task, self._language, self._phones = task, language, language.phone_reader
        self._own_classes = own_classes(task.classes, self._phones) if task.classes else None
        usual = self._phones.boundary + 1
        self.widths = (len(self._own_classes.ids),) if self._own_classes else (usual, usual - 1)

    def rows(self, table: pa.Table) -> list[list[Heard] | RowError]:
        """For each row, what each decoder heard."""
        rows: list[list[Heard] | RowError] = []
        for values in self.values(table):
            try:
                rows.append([self._heard(value, at) for at, value in enumerate(values)])
            except RowError as error:
                rows.append(error)
        return rows

    def values(self, table: pa.Table) -> Iterator[list[Any]]:
        """For each row and column: an array of frames, phones as they are written, or a `RowError`."""
        columns = [_cells(table.column(name)) for name in self._task.required_columns()]
        counts = [f.name for f in table.schema if _LENGTHS.fullmatch(column_key(f.name)) and not is_text(f.type)]
        lengths = table.column(counts[0]).to_pylist() if len(counts) == 1 == len(columns) else [None] * len(table)
        with contextlib.closing(ArrayFiles()) as files:
            for manifest, length, *cells in zip(_manifests(table), lengths, *columns, strict=True):
                yield [self._value(cell, files, manifest, length) for cell in cells]

    def _value(self, cell: Any, files: ArrayFiles, manifest: str, length: Any) -> Any:
        try:
            if isinstance(cell, str) and "." in cell:
                if reference := REFERENCE.fullmatch(cell.strip()):
                    cell = files.load(reference, manifest)
                elif cell.lstrip().startswith("[") and "'" not in cell and '"' not in cell:
                    cell = json.loads(cell)
            elif isinstance(cell, str) and cell.startswith("[["):
                cell = json.loads(cell)
            if isinstance(cell, list) and cell and isinstance(cell[0], list | float):
                cell = np.array(cell, np.float64)
        except RowError as error:
            return error
        except (ValueError, TypeError):
            return RowError("unreadable logits: the cell is not a list of frames, each with a number for every class")
        if not isinstance(cell, np.ndarray):
            return cell
        if cell.ndim == 1 and cell.dtype.kind in "fiu" and (cell == np.clip(cell.round(), 0, self.widths[0] - 1)).all():
            # Ids turn into floats when a table pads or mixes them.
            return cell.astype(np.int64).tolist()
        try:
            return self.frames(cell)[: length if isinstance(length, int) and length >= 0 else None]
        except RowError as error:
            return error

    def frames(self, array: np.ndarray) -> np.ndarray:
        """As frames x classes."""
        frames = array
        if frames.ndim == 3 and 1 in frames.shape[:2]:
            frames = frames.reshape(-1, frames.shape[2])
        if frames.ndim == 1:
            frames = next((frames.reshape(-1, width) for width in self.widths if len(frames) % width == 0), frames)
        if frames.ndim == 2 and frames.shape[1] not in self.widths:
            frames = frames.T
        if frames.ndim != 2 or frames.shape[1] not in self.widths or frames.dtype.kind not in "fiu":
            found = f"{' x '.join(map(str, array.shape)) or 'one value'} of {array.dtype}"
            advice = "" if self._own_classes else "; list other classes with --classes"
            raise RowError(f"wrong shape: logits must be numbers, frames x {self.widths[0]}, not {found}{advice}")
        return frames

    def classes(self, width: int, order: str) -> ClassList:
        return self._own_classes or named_classes(self._task.class_order or order, len(self._phones.phones), width)

    def judge_order(self, trials: Sequence[np.ndarray]) -> str | None:
        is_given = self._own_classes or self._task.class_order
        return likeliest_order(trials, _sound_model(self._language)) if trials and not is_given else None

    def _heard(self, value: Any, column: int) -> Heard:
        if isinstance(value, RowError):
            raise value
        if not isinstance(value, np.ndarray):
            return Heard.of_phones(self._ids(value), self._phones.boundary)
        # Rows from a pipe or a Ray dataset cannot be looked at beforehand.
        judged = self._task.judged_orders[column : column + 1]
        classes = self.classes(value.shape[1], (judged and judged[0]) or self.judge_order([value]) or "")
        reader = FrameReader(classes.size, classes.marks_words, len(value))
        reader.feed(classes.logits(value))
        return reader.finish()

    def _ids(self, value: Any) -> bytes:
        if self._own_classes and isinstance(value, list) and all(isinstance(item, int) for item in value):
            if not all(0 <= item < self.widths[0] for item in value):
                raise RowError(f"unknown phone: --classes has ids from 0 to {self.widths[0] - 1}")
            value = self._own_classes.ids[value].tolist()
        return self._phones.read(value)


@cache
def _sound_model(language: Language) -> SoundModel:
    entries = list(language.dictionary.values())
    sample = [language.inventory.unmarked(entry.partition("|")[0]) for entry in entries[:: len(entries) // 20_000 + 1]]
    return SoundModel.of_words(list(map(language.phone_reader.word, sample)), language.phone_reader.boundary)


def survey_cells(task: DecodeTask, shards: Iterator[pa.Table]) -> tuple[bool, tuple[str | None, ...]]:
    """From the first rows: whether they name array files, and each column's order of classes."""
    reader, columns = CellReader(task, task.default_language()), task.required_columns()
    rows: list[list[Any]] = []
    names_arrays = False
    for shard in shards:
        head = shard.slice(0, _JUDGED_ROWS)
        rows += reader.values(head)
        names_arrays = names_arrays or bool(named_arrays(head, columns))
        if len(rows) >= _JUDGED_ROWS:
            break
    trials = [[row[at] for row in rows if isinstance(row[at], np.ndarray)] for at in range(len(columns))]
    return names_arrays, tuple(map(reader.judge_order, trials))


def named_arrays(table: pa.Table, columns: Sequence[str]) -> list[str]:
    """The files that the rows refer to."""
    files: dict[tuple[str, str], str] = {}
    for name in columns:
        cells = table.column(name).to_pylist() if is_text(table.schema.field(name).type) else ()
        for cell, manifest in zip(cells, _manifests(table), strict=False):
            found = cell and "." in cell and len(cell) < 4096 and REFERENCE.fullmatch(cell.strip())
            if found and (found["path"], manifest) not in files:
                files[found["path"], manifest] = file_of(found, manifest)
    return list(files.values())


def _manifests(table: pa.Table) -> list[str]:
    return list(table.column(SOURCE_FILE).to_pylist()) if SOURCE_FILE in table.column_names else [""] * len(table)


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _cells(column: pa.ChunkedArray) -> list[Any]:
    """Python values, but NumPy arrays for logits, which would be slow as lists."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        if pa.types.is_struct(kind.storage_type):
            # A tensor of variable shape.
            return _cells(pa.chunked_array([chunk.storage.field("data") for chunk in column.chunks]))
        return _cells(pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type))
    if _is_list(kind) and _is_list(kind.value_type):
        return [_nested(cell.values) if cell.is_valid else None for cell in column]
    if _is_list(kind) and pa.types.is_floating(kind.value_type):
        return [cell.values.to_numpy(zero_copy_only=False) if cell.is_valid else None for cell in column]
    return list(column.to_pylist())


def _nested(frames: pa.Array) -> Any:
    if pa.types.is_floating(frames.type.value_type) and not frames.null_count:
        widths = frames.value_lengths().to_numpy()
        if len(widths) and (widths == widths[0]).all():
            return frames.flatten().to_numpy(zero_copy_only=False).reshape(len(widths), -1)
    return frames.to_pylist()
