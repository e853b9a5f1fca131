"""The error model: how a phone decoder turns what was said into what it writes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

PLACES = 4


class Heard(NamedTuple):
    """A row of input, as slots. Ids are 1 to n for phones and n + 1 for the word boundary."""

    # The likeliest id of each slot. 0 marks a slot that probably holds nothing.
    ids: bytes
    # From logits: each slot's probability of each id.
    chances: np.ndarray | None = None

    def part(self, start: int, end: int) -> "Heard":
        return Heard(self.ids[start:end], None if self.chances is None else self.chances[start:end])


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """Probabilities by id, with 0 for nothing."""

    # [said, written]. Column 0 is a dropped phone, and row 0 holds the chance of each insertion in a gap.
    confusion: np.ndarray
    # [`place_in_word`, said, written].
    placed: np.ndarray
    # [id written before, id written after, phone]: drops and insertions, given their neighbours.
    dropped: np.ndarray
    inserted: np.ndarray

    @classmethod
    def generic(cls, phones: Sequence[str], vowels: Iterable[str], similar: Iterable[tuple[str, str]] = ()) -> Self:
        """For a language without measured errors: about one phone in ten is wrong, mostly for one of its kind."""
        size = len(phones) + 2
        is_vowel = np.isin(phones, list(vowels))
        weights = np.where(is_vowel[:, None] == is_vowel, 1.0, 0.1)
        for pair in similar:
            first, second = map(phones.index, pair)
            weights[first, second] = weights[second, first] = 10
        np.fill_diagonal(weights, 0)
        confusion = np.full((size, size), 1e-4)
        confusion[1:-1, 1:-1] = 0.06 * weights / weights.sum(axis=1, keepdims=True)
        confusion[:, 0], confusion[0] = 0.025, 0.02 / size
        confusion[-1, 0] = confusion[0, -1] = 0.005
        np.fill_diagonal(confusion, 0)
        np.fill_diagonal(confusion, 1 - confusion.sum(axis=1))
        dropped, inserted = (np.broadcast_to(edge, [size] * 3) for edge in (confusion[:, 0], confusion[0]))
        return cls(confusion, np.broadcast_to(confusion, [PLACES, size, size]), dropped, inserted)

    @cached_property
    def _kept(self) -> np.ndarray:
        kept = np.array(self.placed.diagonal(axis1=1, axis2=2), np.float32)
        kept[:, 0] = 1
        return kept

    @cached_property
    def _swapped(self) -> np.ndarray:
        """[place, written, said], for substitutions alone."""
        swapped = np.array(self.placed.transpose(0, 2, 1) * (1 - np.eye(len(self.confusion))), np.float32, order="C")
        swapped[:, 0] = swapped[:, :, 0] = 0
        return swapped

    @cached_property
    def _drop_costs(self) -> np.ndarray:
        return _costs(np.array(self.dropped, np.float32, order="C"))

    @cached_property
    def _exact_costs(self) -> np.ndarray:
        return _costs(np.eye(len(self.confusion)))

    def exact_costs(self, heard: Heard) -> tuple[np.ndarray, np.ndarray]:
        """The search's `emit` and `drop` for input that has no errors."""
        ids = np.frombuffer(heard.ids, np.uint8)
        emit = self._exact_costs.take(ids, axis=0) if heard.chances is None else _costs(heard.chances)
        return emit, np.full((len(ids) + 1, len(self.confusion)), np.inf, np.float32)

    def costs(self, heard: Heard, surcharges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The search's `emit` and `drop`, when an error in each slot costs its surcharge more than usual."""
        ids = np.frombuffer(heard.ids, np.uint8)
        chances = np.eye(len(self.confusion), dtype=np.float32)[ids] if heard.chances is None else heard.chances
        edge = [len(self.confusion) - 1]
        written = np.concatenate([edge, ids[ids > 0], edge])
        passed = np.concatenate([[0], np.cumsum(ids > 0)])
        before, after = written[passed], written[passed + 1]
        places = place_in_word(before[:-1], after[1:], edge[0])
        if heard.chances is None:
            wrong = self._swapped[places, ids]
        else:
            wrong = (chances @ self._swapped)[places, np.arange(len(ids))]
        wrong[:, 0] = (chances * self.inserted[before[:-1], after[1:]])[:, 1:].sum(axis=1)
        rates = np.exp(-surcharges)[:, None]
        emit = _costs(chances * (1 - (1 - self._kept[places]) * np.minimum(rates, 1)) + wrong * rates)
        return emit, self._drop_costs[before, after] + np.append(surcharges, surcharges[-1])[:, None]


def place_in_word(before: np.ndarray, after: np.ndarray, boundary: int) -> np.ndarray:
    """From a phone's neighbours: 0 inside a word, 1 at its start, 2 at its end, and 3 if it is the whole word."""
    return np.asarray((before == boundary) + 2 * (after == boundary))


def _costs(chances: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return -np.log(chances, dtype=np.float32)
