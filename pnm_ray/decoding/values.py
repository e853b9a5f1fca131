"""Phones and logits that a Python caller holds."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.run.api import apply_to_values
from pnm_ray.task import Task


def decode_values(task: Task, data: Any) -> Any:
    rows, single = _rows(data)
    return apply_to_values(task, pa.table({task.column_names()[0]: _column(rows)}), single)


def _rows(data: Any) -> tuple[list[Any], bool]:
    """The rows of `data`, and whether it is just one."""
    if isinstance(data, str):
        return [data], True
    items = list(data)
    first = next((item for item in items if item is not None), "")
    if isinstance(first, str):
        return items, False
    sample = np.asarray(first)
    # A row's items are ids or frames; ids are whole numbers, and never negative.
    is_frame = sample.ndim == 1 and sample.dtype.kind == "f" and bool(np.any(sample != abs(sample).round()))
    is_matrix = getattr(data, "ndim", 0) == 2 and sample.dtype.kind == "f"
    return ([data], True) if sample.ndim == 0 or is_frame or is_matrix else (items, False)


def _column(rows: list[Any]) -> pa.Array:
    if all(row is None or isinstance(row, str) for row in rows):
        return pa.array(rows, pa.string())
    arrays = [row if row is None or isinstance(row, str) else np.asarray(row) for row in rows]
    frames = [array for array in arrays if isinstance(array, np.ndarray) and array.ndim == 2 and array.size]
    if len(frames) < len(rows):
        # Rows of several kinds share a column as they would in a CSV file.
        return pa.array(
            [json.dumps(row.tolist()) if isinstance(row, np.ndarray) else row for row in arrays], pa.string()
        )
    lengths, widths = np.array([array.shape for array in frames]).T
    values = pa.array(np.concatenate([array.ravel() for array in frames], dtype=np.float32))
    inner = pa.LargeListArray.from_arrays(np.cumsum([0, *np.repeat(widths, lengths).tolist()]), values)
    return pa.LargeListArray.from_arrays(np.cumsum([0, *lengths.tolist()]), inner)
