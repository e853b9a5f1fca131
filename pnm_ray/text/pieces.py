"""Cutting a batch of texts into pieces (words, numbers, punctuation), each named by an id."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from pnm_ray.buffers import string_parts
from pnm_ray.text.arrays import Growing, Spans, offsets_of
from pnm_ray.text.recent import ShortStringCache

# The id of the empty piece, which stands beyond both ends of every row.
EDGE = 0

# A piece's text as the rules want it, and the offsets of what was written in the chunk that was cut.
Cut = tuple[str, int, int]

# The first three bytes, in UTF-8, of the typographic spaces and line separators.
_WIDE_SPACES = np.array(
    [int.from_bytes(c.encode()) for c in map(chr, [*range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F])]
)


class Numbering:
    """Numbers keys in order of arrival."""

    def __init__(self, *first: Hashable) -> None:
        self.keys: list[Any] = list(first)
        self._ids = {key: number for number, key in enumerate(first)}
        self._columns: dict[Callable[..., ArrayLike], Growing] = {}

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

    def column(self, describe: Callable[[list[Any]], ArrayLike]) -> np.ndarray:
        """`describe(keys)` for every key, indexed by id. Each key is described once, so pass the same function."""
        column = self._columns.get(describe)
        done = 0 if column is None else len(column.values)
        if column is None or done < len(self.keys):
            rows = np.asarray(describe(self.keys[done:]))
            column = self._columns.setdefault(describe, Growing(rows.dtype, *rows.shape[1:]))
            column.extend(rows)
        return column.values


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


class Splitter:
    """Splits texts at white space with arrays, and has `cut` divide each distinct chunk into pieces, once."""

    def __init__(self, cut: Callable[[str], Sequence[Cut]], spaces_only: bool = False) -> None:
        self.vocabulary = Numbering("")
        self.chunks = Numbering()
        self._cut = cut
        self._spaces_only = spaces_only
        self._chunk_ids = ShortStringCache(lambda chunks: self.chunks.ids(chunks, self._learn))
        self._spans = Spans()
        self._piece_ids = Growing(np.int32)
        self._piece_offsets = Growing(np.int32, 2)
        self._chunk_lengths = Growing(np.int32)

    def __call__(self, texts: pa.Array) -> Pieces:
        row_bytes, data = string_parts(texts)
        # A chunk keeps the white space that follows it, so the chunks are a view of the texts' own bytes.
        space = self._ends_space(data)
        begins = np.empty(len(data) + 1, bool)
        np.greater(space[:-1], space[1:], out=begins[1:-1])
        begins[row_bytes] = True
        chunk_bytes = np.flatnonzero(begins)
        chunks = self._chunk_ids(chunk_bytes, data)
        row_chunks = np.searchsorted(chunk_bytes, row_bytes)
        items, chunk_pieces = self._spans.items(chunks)

        def spans() -> np.ndarray:
            characters = offsets_of(self._chunk_lengths.values.take(chunks))
            starts = characters[:-1] - np.repeat(characters[row_chunks[:-1]], np.diff(row_chunks))
            return self._piece_offsets.values.take(items, axis=0) + np.repeat(starts, np.diff(chunk_pieces))[:, None]

        return Pieces(self.vocabulary, self._piece_ids.values.take(items), chunk_pieces[row_chunks], spans, texts)

    def _ends_space(self, data: np.ndarray) -> np.ndarray:
        """Which bytes are the last of a white space character."""
        if self._spaces_only:
            return data == 0x20
        space = data <= 0x20
        leads = np.flatnonzero(data >= 0xC2)
        if not leads.size:
            return space
        first, second, third = (data.take(leads + step, mode="clip").astype(np.int32) for step in range(3))
        space[leads[(first == 0xC2) & (second == 0xA0)] + 1] = True
        space[leads[np.isin(first << 16 | second << 8 | third, _WIDE_SPACES)] + 2] = True
        return space

    def _learn(self, chunks: list[str]) -> None:
        cuts = list(map(self._cut, chunks))
        fields: list[Any] = list(chain.from_iterable(chain.from_iterable(cuts)))
        self._spans.add(list(map(len, cuts)))
        self._piece_ids.extend(self.vocabulary.ids(fields[::3]))
        del fields[::3]
        self._piece_offsets.extend(fields)
        self._chunk_lengths.extend(list(map(len, chunks)))
