"""A lexicon joined to a language model: everything that one search needs but its input."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from pnm_ray.decode.lm.model import UNKNOWN, NgramModel
from pnm_ray.decode.search import kernel
from pnm_ray.decode.search.lexicon import Lexicon

MAX_SLOTS = 320
_NO_OFFERS = np.zeros(0, kernel.OFFER)


class Offer(NamedTuple):
    """A word, from the lexicon or not, for the slots from `start` to `end`. Its cost includes reading them."""

    end: int
    start: int
    lm_word: int
    cost: float
    # None stands for a new word, which is spelt only if it is chosen.
    spelling: str | None


@njit(cache=True, _nrt=False)
def _look_up(trie: np.ndarray, entries: np.ndarray, ids: np.ndarray, boundary: int, guesses: np.ndarray) -> None:
    word, branch = 0, 0
    for phone in ids:
        if phone == boundary:
            known = branch > 0 and trie[branch].first_entry < trie[branch + 1].first_entry
            guesses[word] = entries[trie[branch].first_entry].guess if known else np.inf
            word, branch = word + 1, 0
        elif phone and branch >= 0:
            parent, branch = branch, -1
            for child in range(trie[parent].first_child, trie[parent + 1].first_child):
                if trie[child].phone == phone:
                    branch = child
                    break


class Vocabulary:
    def __init__(self, lexicon: Lexicon, lm: NgramModel, limits: kernel.Limits, word_cost: float = 0.0) -> None:
        self.lexicon, self.lm, self._limits = lexicon, lm, limits
        lm_words = pc.index_in(lexicon.words, pa.array(lm.words, pa.string())).fill_null(UNKNOWN).to_numpy()
        outside = lm_words == UNKNOWN
        self.outside_cost = limits.lm_weight * float(np.log1p(outside.sum()))
        rarities = self.outside_cost if lexicon.rarities is None else limits.lm_weight * np.asarray(lexicon.rarities)
        costs = lexicon.costs + word_cost + outside * rarities
        guesses = costs + limits.lm_weight * lm.levels[0].cost[lm_words]
        self._trie, self._entries = lexicon.compile(lm_words, costs, guesses)
        self._tables = lm.tables
        self._spellings: list[str] = lexicon.words.to_pylist()
        self.workspace = kernel.Workspace.allocate(len(self._trie), MAX_SLOTS, limits)

    def spelling(self, item: int) -> str:
        return self._spellings[item]

    def guesses(self, ids: bytes) -> list[float]:
        """For each word that a boundary closes, its likeliest spelling's cost: infinity if the lexicon lacks it."""
        guesses = np.empty(ids.count(self.lexicon.boundary))
        _look_up(self._trie, self._entries, np.frombuffer(ids, np.uint8), self.lexicon.boundary, guesses)
        return list(guesses.tolist())

    def search(
        self, costs: tuple[np.ndarray, np.ndarray], offers: Sequence[Offer], state: int, closes: bool, all_arcs: bool
    ) -> int:
        """Run `kernel.search`. In the lattice, `offers`, which are sorted, are the words -2, -3 and so on."""
        if len(costs[0]) > MAX_SLOTS:
            raise ValueError(f"a search takes at most {MAX_SLOTS} slots")
        rows = [(offer.start, offer.end, -2 - at, offer.lm_word, offer.cost) for at, offer in enumerate(offers)]
        packed = np.array(rows, kernel.OFFER) if rows else _NO_OFFERS
        options = (state, closes, all_arcs, self._limits, self.workspace)
        return int(kernel.search(self._trie, self._entries, self._tables, *costs, packed, *options))
