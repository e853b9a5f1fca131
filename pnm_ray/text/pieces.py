"""A batch of texts as pieces (words, numbers, punctuation), each named by an id."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from pnm_ray.text.arrays import Columns, offsets_of

# The id of the empty piece, which stands beyond both ends of every row.
EDGE = 0

# A piece's text as the rules want it, and the offsets of what was written in the chunk that was cut.
Cut = tuple[str, int, int]


class Numbering:
    """Numbers keys in order of arrival."""

    def __init__(self, *first: Hashable) -> None:
        self.keys: list[Any] = list(first)
        self._ids = {key: number for number, key in enumerate(first)}
        self._columns = Columns(self.keys)

    def ids(self, keys: Sequence[Hashable], learn: Callable[[list[Any]], None] | None = None) -> np.ndarray:
        """The id of each key. `learn` sees the new keys first; if it raises, they stay unknown."""
        ids = np.fromiter(map(self._ids.get, keys, repeat(-1)), np.int32, len(keys))
        missing = np.flatnonzero(ids < 0)
        if missing.size:
            absent = list(map(keys.__getitem__, missing.tolist()))
            new = list(dict.fromkeys(absent))
            if learn:
                learn(new)
            numbers = range(len(self.keys), len(self.keys) + len(new))
            self._ids.update(zip(new, numbers, strict=True))
            self.keys += new
            repeats = len(new) < len(absent)
            ids[missing] = (
                list(map(self._ids.__getitem__, absent)) if repeats else np.arange(numbers.start, numbers.stop)
            )
        return ids

    def append(self, keys: Sequence[Hashable]) -> np.ndarray:
        """New ids for keys that will never be looked up, which saves hashing them."""
        self.keys += keys
        return np.arange(len(self.keys) - len(keys), len(self.keys), dtype=np.int32)

    def column(self, describe: Callable[[list[Any]], ArrayLike]) -> np.ndarray:
        """`describe(keys)` for every key, indexed by id. Each key is described once, so pass the same function."""
        return self._columns(describe)


@dataclass
class Pieces:
    """The pieces of a batch, row after row. Row `r` holds the positions `offsets[r]` to `offsets[r + 1]`."""

    vocabulary: Numbering
    ids: np.ndarray
    offsets: np.ndarray
    # Each piece's start and end in its row, in characters. Worked out only on demand.
    spans: Callable[[], np.ndarray]
    # The rows that were cut, for rules that read across chunks.
    texts: pa.Array = None

    @classmethod
    def from_lists(cls, rows: Sequence[Sequence[str]]) -> Self:
        vocabulary = Numbering("")
        ids = vocabulary.ids(list(chain.from_iterable(rows)))
        offsets = offsets_of(np.array([len(row) for row in rows]))
        return cls(vocabulary, ids, offsets, lambda: np.zeros((len(ids), 2), np.int32))

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each position."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))

    def values(self, describe: Callable[[list[str]], ArrayLike]) -> np.ndarray:
        """What `describe` says of the piece at each position."""
        return self.vocabulary.column(describe).take(self.ids, axis=0)

    def window(self, positions: np.ndarray, shifts: Sequence[int]) -> np.ndarray:
        """For each shift, the ids of the pieces that far from `positions`, or `EDGE` outside the row."""
        rows = self.rows.take(positions)
        places = positions + np.array(shifts)[:, None]
        inside = (places >= self.offsets.take(rows)) & (places < self.offsets[1:].take(rows))
        return self.ids.take(places, mode="clip") * inside
