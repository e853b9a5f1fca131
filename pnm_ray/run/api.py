"""A task applied to values in memory: the body of `pnm_ray.label`, `decode` and `align`."""

import functools
import os
import threading
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.buffers import int_array, strings_of
from pnm_ray.corpus.read import SOURCE_FIELDS
from pnm_ray.errors import RowError
from pnm_ray.run.layout import Layout
from pnm_ray.run.rows import FedStage, RowProcessor
from pnm_ray.run.user_files import local_files, members
from pnm_ray.task import ERROR, Task

# Stages keep caches and scratch arrays, and are shared between calls.
_STAGE_LOCK = threading.RLock()


def apply_to_table(task: Task, data: pa.Table, prefix: str = "") -> pa.Table:
    """The table with the task's columns added."""
    layout = Layout.of(task, data.schema, prefix)
    return layout.join(data, _results(layout, data, "row"))


def text_array(texts: Any) -> pa.Array:
    """A caller's texts. A few plain ones do not repay the import of pandas that `pa.array` makes."""
    is_short_list = isinstance(texts, list) and len(texts) < 1000 and all(type(text) is str for text in texts)
    return strings_of(texts) if is_short_list else pa.array(texts, pa.string())


def apply_to_values(task: Task, table: pa.Table, single: bool) -> Any:
    """Each row's answer: its `line_column`, else a dict of the added columns.

    In a list, a failed row's answer is None, or the dict with its `error`. A `single` row raises `RowError`.
    """
    layout = Layout.of(task, table.schema, keeps_input=False)
    results = _results(layout, table, "" if single else "item")
    if single and results.column(ERROR).null_count == 0:
        raise RowError(results.column(ERROR)[0].as_py())
    name = layout.task.line_column()
    answers = (results if name is None else results.column(name)).to_pylist()
    return answers[0] if single else answers


def _results(layout: Layout, table: pa.Table, place: str) -> pa.Table:
    with _STAGE_LOCK:
        stage = _loaded_stage(layout.task, file_versions(layout.task))
        return RowProcessor(layout, stage)(with_source(table, place))[0]


def with_source(table: pa.Table, place: str) -> pa.Table:
    """`table` as a `ShardReader` would give it. Errors name `place` and the row's number, unless `place` is empty."""
    length = len(table)
    zeros = int_array(np.zeros(length))
    source = [
        # Relative paths in the rows are then relative to the working directory.
        pa.DictionaryArray.from_arrays(zeros, strings_of([f"{os.getcwd()}/-"]), safe=False),
        int_array(np.arange(1, length + 1), np.int64),
        pa.DictionaryArray.from_arrays(zeros, strings_of([place]), safe=False),
        pa.nulls(length, pa.string()),
    ]
    return pa.Table.from_arrays([*table.columns, *source], schema=pa.schema([*table.schema, *SOURCE_FIELDS]))


def file_versions(task: Task) -> tuple[tuple[str, int], ...]:
    files = [file for path in local_files(task).values() for file in members(path)]
    return tuple((str(file.absolute()), file.stat().st_mtime_ns) for file in files)


@functools.lru_cache(maxsize=4)
def _loaded_stage(task: Task, versions: object) -> FedStage:
    return FedStage(task)
