"""Append-only arrays, and the index arithmetic of lists stored end to end."""

from collections.abc import Callable, Iterable, Sequence
from operator import truth
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, DTypeLike

from pnm_ray.buffers import int_array, string_array


class Growing:
    """An array that can be extended along its first axis in amortised constant time."""

    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._store = np.empty((0, *row_shape), dtype)
        self.values = self._store

    def extend(self, rows: ArrayLike) -> None:
        new = np.asarray(rows, self._store.dtype).reshape(-1, *self._store.shape[1:])
        size, needed = len(self.values), len(self.values) + len(new)
        if needed > len(self._store):
            self._store = np.empty((needed * 3 // 2, *self._store.shape[1:]), self._store.dtype)
            self._store[:size] = self.values
        self._store[size:needed] = new
        self.values = self._store[:needed]

    @property
    def nbytes(self) -> int:
        return self._store.nbytes


class Columns:
    """What functions say of each item of a growing list."""

    def __init__(self, items: list[Any]) -> None:
        self._items = items
        self._columns: dict[Callable[..., ArrayLike], Growing] = {}

    def __call__(self, describe: Callable[[list[Any]], ArrayLike]) -> np.ndarray:
        column = self._columns.get(describe)
        done = 0 if column is None else len(column.values)
        if column is None or done < len(self._items):
            rows = np.asarray(describe(self._items[done:]))
            column = self._columns.setdefault(describe, Growing(rows.dtype, *rows.shape[1:]))
            column.extend(rows)
        return column.values


class Spans(Growing):
    """The offsets of lists that are stored end to end."""

    def __init__(self) -> None:
        super().__init__(np.int32)
        self.extend([0])

    def add(self, lengths: ArrayLike) -> None:
        self.extend(np.cumsum(lengths) + self.values[-1])

    def lengths(self, lists: np.ndarray) -> np.ndarray:
        return self.values[1:].take(lists) - self.values.take(lists)

    def items(self, lists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the items of `lists`, in order, and the offset at which each list begins among them."""
        first = self.values.take(lists)
        lengths = self.values[1:].take(lists) - first
        offsets = offsets_of(lengths)
        return np.repeat(first - offsets[:-1], lengths) + np.arange(offsets[-1], dtype=np.int32), offsets


class Strings:
    """A growing list of strings that Arrow reads without a copy."""

    def __init__(self) -> None:
        self._spans = Spans()
        self._data = Growing(np.uint8)

    def extend(self, strings: Sequence[str]) -> None:
        encoded = [string.encode() for string in strings]
        self._spans.add([len(item) for item in encoded])
        self._data.extend(np.frombuffer(b"".join(encoded), np.uint8))

    def extend_ended(self, text: str, counts: np.ndarray) -> None:
        """Add strings that are each made of the next `counts` parts of `text`. A NUL ends each part, and is dropped."""
        data = np.frombuffer(text.encode(), np.uint8)
        nuls = np.flatnonzero(data == 0)
        ends = np.concatenate([[0], nuls - np.arange(len(nuls))])
        self._spans.add(np.diff(ends[offsets_of(counts)]))
        self._data.extend(np.frombuffer(data.tobytes().replace(b"\0", b""), np.uint8))

    @property
    def nbytes(self) -> int:
        return self._spans.nbytes + self._data.nbytes

    def take(self, indices: np.ndarray) -> pa.Array:
        return string_array(self._spans.values, self._data.values).take(int_array(indices))


def truths(values: Iterable[object]) -> np.ndarray:
    """Whether each value is true. With `map`, this runs no Python for an item."""
    return np.frombuffer(bytearray(map(truth, values)), bool)


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    return offsets
