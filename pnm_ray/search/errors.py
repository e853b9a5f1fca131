"""The error model: how a phone decoder turns what was said into what it writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pnm_ray.search.articulation import articulation

# A phone is inside a word, at its start, at its end, or the whole word.
PLACES = 4
# How much likelier a mistake is for a phone of the same kind, place, manner and voicing.
_LIKENESS = (10.0, 3.5, 3.0, 1.3)


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """Probabilities by id: 0 for nothing, 1 to n for phones, and n + 1 for the word boundary."""

    # [place in the word, said, written].
    placed: np.ndarray
    # [id written before, id written after, phone]: drops and insertions, given their neighbours.
    dropped: np.ndarray
    inserted: np.ndarray

    @classmethod
    def generic(cls, ipa: Sequence[str]) -> Self:
        """For a language without measured errors: about one phone in ten is wrong, mostly for a like one."""
        size, traits = len(ipa) + 2, [articulation(phone) for phone in ipa]
        same = np.array([[[a == b for a, b in zip(one, other, strict=True)] for other in traits] for one in traits])
        weights = np.where(same, _LIKENESS, 1.0).prod(axis=2)
        np.fill_diagonal(weights, 0)
        confusion = np.full((size, size), 1e-4)
        confusion[1:-1, 1:-1] = 0.06 * weights / weights.sum(axis=1, keepdims=True)
        confusion[:, 0], confusion[0] = 0.025, 0.02 / size
        confusion[-1, 0] = confusion[0, -1] = 0.005
        np.fill_diagonal(confusion, 0)
        np.fill_diagonal(confusion, 1 - confusion.sum(axis=1))
        dropped, inserted = (np.broadcast_to(edge, [size] * 3) for edge in (confusion[:, 0], confusion[0]))
        return cls(np.broadcast_to(confusion, [PLACES, size, size]), dropped, inserted)

    @cached_property
    def tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For compiled code, with `placed` as [place, written, said]."""
        tables = self.placed.transpose(0, 2, 1), self.dropped, self.inserted
        placed, dropped, inserted = (np.array(table, np.float32, order="C") for table in tables)
        return placed, dropped, inserted
