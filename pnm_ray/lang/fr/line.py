"""A batch's tokens as an array of item ids, which each step of the labeller revises in place."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pnm_ray.lang.fr.items import Item
from pnm_ray.text.pieces import EDGE, Numbering


class Line:
    """`ids[position]` names an `Item` of `table`. Rows, and sentences within a row, do not see each other."""

    def __init__(self, table: Numbering, ids: np.ndarray, rows: np.ndarray) -> None:
        self.table = table
        self.ids = ids
        begins = np.ones(len(ids), bool)
        begins[1:] = (rows[1:] != rows[:-1]) | self.values(_ends_sentence)[:-1]
        self._sentences = np.cumsum(begins)
        self._bounds = np.append(np.flatnonzero(begins), len(ids))

    def values(self, describe: Callable[[list[Item]], Sequence[object]]) -> np.ndarray:
        return self.table.column(describe).take(self.ids, axis=0)  # type: ignore[arg-type]

    def described(self, ids: np.ndarray, describe: Callable[[list[Item]], Sequence[object]], width: int) -> np.ndarray:
        """The `width` numbers that `describe` gives each of `ids`. Unlike `values`, it is asked only about those."""
        distinct, places = np.unique(ids, return_inverse=True)
        rows = np.array(describe([self.table.keys[number] for number in distinct.tolist()]), np.int64)
        return rows.reshape(-1, width)[places.reshape(ids.shape)]

    def window(self, positions: np.ndarray, before: int, after: int) -> np.ndarray:
        """The ids around each position, a row for each, with `EDGE` beyond the sentence."""
        places = positions[:, None] + np.arange(-before, after + 1)
        sentences = self._sentences.take(positions)[:, None]
        inside = (places >= self._bounds.take(sentences - 1)) & (places < self._bounds.take(sentences))
        return np.where(inside, self.ids.take(places, mode="clip"), EDGE)

    def sentences(self, longest: int) -> Iterator[range]:
        for start, end in zip(self._bounds.tolist(), self._bounds[1:].tolist(), strict=False):
            for first in range(start, end, longest):
                yield range(first, min(first + longest, end))

    def put(self, positions: Sequence[int] | np.ndarray, items: Sequence[Item]) -> None:
        if len(items):
            self.ids[positions] = self.table.ids(items)


def _ends_sentence(items: list[Item]) -> list[bool]:
    return [item.written in (".", "!", "?", "…") for item in items]
