"""Telling logits from phones in a cell of the input column."""

import json
import math
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.decoding.logits.files import REFERENCE, ArrayFiles
from pnm_ray.errors import RowError
from pnm_ray.phones import ID_SYMBOLS

CLASSES = len(ID_SYMBOLS)


def _is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def cells_of(column: pa.ChunkedArray) -> list[Any]:
    """Python values, but NumPy arrays for logits, which would be slow as lists."""
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        if pa.types.is_struct(kind.storage_type):
            # A tensor of variable shape.
            return cells_of(pa.chunked_array([chunk.storage.field("data") for chunk in column.chunks]))
        return cells_of(pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type))
    if _is_list(kind) and _is_list(kind.value_type):
        return [_frames(cell.values) for cell in column]
    if _is_list(kind) and pa.types.is_floating(kind.value_type):
        return [cell.values.to_numpy(zero_copy_only=False) for cell in column]
    return list(column.to_pylist())


def _frames(frames: pa.Array) -> Any:
    kind = frames.type.value_type
    if pa.types.is_floating(kind) and not frames.null_count:
        widths = frames.value_lengths().to_numpy()
        if len(widths) and (widths == widths[0]).all():
            return frames.flatten().to_numpy(zero_copy_only=False).reshape(len(widths), -1)
    return frames.to_pylist()


def logits_in(value: Any, files: ArrayFiles) -> np.ndarray | None:
    """The logits that a cell holds or names, or None if it holds phones."""
    if isinstance(value, str):
        if "." not in value:
            return None
        if reference := REFERENCE.fullmatch(value.strip()):
            return files.load(reference)
        if not value.lstrip().startswith("["):
            return None
        try:
            value = json.loads(value)
        except ValueError:
            raise RowError("unreadable logits: the cell is not a JSON list of frames") from None
    if isinstance(value, list) and value and isinstance(value[0], list | float):
        try:
            value = np.array(value, np.float64)
        except (ValueError, TypeError):
            raise RowError(f"unreadable logits: each frame must be a list of {CLASSES} numbers") from None
    if not isinstance(value, np.ndarray):
        return None
    if value.ndim == 1:
        # Ids turn into floats when a table pads or mixes them.
        if math.isfinite(value.sum()) and (value == np.clip(value.round(), 0, CLASSES - 1)).all():
            return None
        return value.reshape(-1, CLASSES) if len(value) % CLASSES == 0 else value
    return value
