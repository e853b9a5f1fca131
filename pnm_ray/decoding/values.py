"""Phones and logits that a Python caller holds."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.corpus.trials.containers import as_numpy
from pnm_ray.corpus.trials.padding import is_time_major
from pnm_ray.run.api import apply_to_values
from pnm_ray.task import Task


def decode_values(task: Task, data: Any, lengths: Any = None) -> Any:
    """A dict holds several decoders' rows, by name. `lengths` are the real frames of each trial of a batch."""
    named = data if isinstance(data, dict) else {task.column_names()[0]: data}
    found = {name: _rows(value, getattr(task, "time_major", None), lengths) for name, value in named.items()}
    if len({len(rows) for rows, _ in found.values()}) > 1:
        raise ValueError("each decoder must have a row for every trial")
    table = pa.table({name: _column(rows) for name, (rows, _) in found.items()})
    return apply_to_values(judged(task, table), table, all(single for _, single in found.values()))


def judged(task: Task, table: pa.Table) -> Task:
    """The task after a look at its first rows, as a job's is."""
    return task.bind(table.schema).sampled(iter([table]))


def _rows(data: Any, time_major: bool | None, lengths: Any) -> tuple[list[Any], bool]:
    """The rows of `data`, and whether it is just one."""
    rows, single = _padded_rows(as_numpy(data) if hasattr(data, "detach") else data, time_major, lengths)
    if lengths is None:
        return rows, single
    counts = as_numpy(lengths).ravel().astype(int).tolist()
    if len(counts) != len(rows):
        raise ValueError(f"there are {len(counts)} lengths for {len(rows)} trials")
    return [row[:count] for row, count in zip(rows, counts, strict=True)], single


def _padded_rows(data: Any, time_major: bool | None, lengths: Any) -> tuple[list[Any], bool]:
    if isinstance(data, str):
        return [data], True
    if getattr(data, "ndim", 0) == 3:
        batch = as_numpy(data)
        if time_major is None:
            fits = [lengths is not None and size == as_numpy(lengths).size for size in batch.shape[:2]]
            time_major = fits[1] if sum(fits) == 1 else is_time_major(batch)
        return list(batch.swapaxes(0, 1) if time_major else batch), False
    if getattr(data, "ndim", 0) == 2 and as_numpy(data).dtype.kind == "f":
        return [data], True
    items = [as_numpy(item) if hasattr(item, "detach") else item for item in data]
    first = next((item for item in items if item is not None), "")
    if isinstance(first, str):
        return items, False
    sample = np.asarray(first)
    # A row's items are ids or frames; ids are whole numbers, and never negative.
    is_frame = sample.ndim == 1 and sample.dtype.kind == "f" and bool(np.any(sample != abs(sample).round()))
    return ([items], True) if sample.ndim == 0 or is_frame else (items, False)


def _column(rows: list[Any]) -> pa.Array:
    if all(row is None or isinstance(row, str) for row in rows):
        return pa.array(rows, pa.string())
    arrays = [row if row is None or isinstance(row, str) else as_numpy(row) for row in rows]
    arrays = [row.reshape(-1, row.shape[2]) if np.ndim(row) == 3 and 1 in row.shape[:2] else row for row in arrays]  # type: ignore[union-attr,arg-type]
    frames = [array for array in arrays if isinstance(array, np.ndarray) and array.ndim == 2 and array.size]
    if len(frames) < len(rows):
        # Rows of several kinds share a column as they would in a CSV file.
        cells = [json.dumps(row.tolist(), ensure_ascii=False) if isinstance(row, np.ndarray) else row for row in arrays]
        return pa.array(cells, pa.string())
    lengths, widths = np.array([array.shape for array in frames]).T
    values = pa.array(np.concatenate([array.ravel() for array in frames], dtype=np.float32))
    inner = pa.LargeListArray.from_arrays(np.append(0, np.repeat(widths, lengths).cumsum()), values)
    return pa.LargeListArray.from_arrays(np.append(0, lengths.cumsum()), inner)
