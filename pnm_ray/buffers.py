"""Between Arrow and NumPy by their buffers: `pa.array` and `to_numpy` import pandas, a quarter of a second."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


def int_array(values: np.ndarray, kind: type[np.integer] = np.int32) -> pa.Array:
    data = pa.py_buffer(np.ascontiguousarray(values, kind))
    return pa.Array.from_buffers(pa.from_numpy_dtype(kind), len(values), [None, data])


def int_values(array: pa.Array) -> np.ndarray:
    return np.frombuffer(array.buffers()[1], np.int32, len(array), 4 * array.offset)


def string_array(offsets: np.ndarray, data: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(offsets, np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def string_parts(array: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A string array's offsets, counted from its first byte, and its bytes."""
    _, offset_buffer, data_buffer = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(array) + 1, 4 * array.offset)
    return offsets - offsets[0], np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]


def strings_of(values: Sequence[str]) -> pa.Array:
    encoded = [value.encode() for value in values]
    return string_array(np.cumsum([0, *map(len, encoded)]), np.frombuffer(b"".join(encoded), np.uint8))
