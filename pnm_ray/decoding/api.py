"""`pnm_ray.decode`."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa

    from pnm_ray.task import Task


def decode_task(**options: Any) -> "Task":
    """The task for `pnm decode`'s options."""
    from pnm_ray.decoding.task import DecodeTask

    if model := options.pop("model", None):
        from pnm_ray.tuned.tasks import ModelDecodeTask

        return ModelDecodeTask(model=model, **options)
    paths = {name: os.fspath(value) for name, value in options.items() if isinstance(value, os.PathLike)}
    return DecodeTask(**options | paths)


def decode(data: Any, *, prefix: str = "", **options: Any) -> Any:
    """Turn phones or CTC logits into text. `options` are those of `pnm decode`, such as `nbest` and `rescore`.

    One row (a string, a list of ids, or an array of frames x 41) gives its text, a list of rows a list of texts, and
    an Arrow table or a `ray.data.Dataset` the same with the job's columns added. With `nbest`, a row's answer is a
    dict of those columns.
    """
    import pyarrow as pa

    from pnm_ray.run.api import apply_to_table, apply_to_values, is_tabular

    task = decode_task(**options)
    if isinstance(data, pa.Table):
        task = task.bind(data.schema).sampled(iter([data]))
    if is_tabular(data):
        return apply_to_table(task, data, prefix)
    rows, single = _rows(data)
    table = pa.table({options.get("phonemes_column") or "phonemes": _column(rows)})
    return apply_to_values(task.bind(table.schema).sampled(iter([table])), table, single)


def _rows(data: Any) -> tuple[list[Any], bool]:
    """The rows of `data`, and whether it is just one."""
    import numpy as np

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


def _column(rows: list[Any]) -> "pa.Array":
    import numpy as np
    import pyarrow as pa

    if all(row is None or isinstance(row, str) for row in rows):
        return pa.array(rows, pa.string())
    arrays = [row if row is None or isinstance(row, str) else np.asarray(row) for row in rows]
    frames = [array for array in arrays if isinstance(array, np.ndarray) and array.ndim == 2 and array.size]
    if len(frames) < len(rows):
        # Rows of several kinds share a column as they would in a CSV file.
        import json

        return pa.array(
            [json.dumps(row.tolist()) if isinstance(row, np.ndarray) else row for row in arrays], pa.string()
        )
    lengths, widths = np.array([array.shape for array in frames]).T
    values = pa.array(np.concatenate([array.ravel() for array in frames], dtype=np.float32))
    inner = pa.LargeListArray.from_arrays(np.cumsum([0, *np.repeat(widths, lengths).tolist()]), values)
    return pa.LargeListArray.from_arrays(np.cumsum([0, *lengths.tolist()]), inner)
