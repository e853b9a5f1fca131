"""A lexicon joined to a language model: everything that one search needs but its input."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.kernels import compiled
from pnm_ray.ngram.model import UNKNOWN, NgramModel
from pnm_ray.search import kernel
from pnm_ray.search.lexicon import Lexicon
from pnm_ray.search.settings import Settings

MAX_SLOTS = 320
_NO_OFFERS = np.zeros(0, kernel.OFFER)


class Offer(NamedTuple):
    """A word, from the lexicon or not, for the slots from `start` to `end`. Its cost includes reading them."""

    start: int
    end: int
    lm_word: int
    cost: float
    # None stands for a new word, which is spelt only if it is chosen.
    spelling: str | None


@compiled(_nrt=False)
def _look_up(trie: np.ndarray, values: np.ndarray, ids: np.ndarray, boundary: int, found: np.ndarray) -> None:
    word, branch = 0, 0
    for phone in ids:
        if phone == boundary:
            found[word] = values[branch] if branch > 0 else np.inf
            word, branch = word + 1, 0
        elif phone and branch >= 0:
            parent, branch = branch, -1
            for child in range(trie[parent].first_child, trie[parent + 1].first_child):
                if trie[child].phone == phone:
                    branch = child
                    break


class Vocabulary:
    def __init__(self, lexicon: Lexicon, lm: NgramModel, settings: Settings) -> None:
        self.lexicon, self.lm, self._settings, self._limits = lexicon, lm, settings, settings.limits()
        lm_words = pc.index_in(lexicon.words, pa.array(lm.words, pa.string())).fill_null(UNKNOWN).to_numpy()
        outside = lm_words == UNKNOWN
        self._outside = float(np.log1p(outside.sum()))
        shares = outside * (self._outside if lexicon.rarities is None else np.asarray(lexicon.rarities))
        alone = lm.levels[0].cost[lm_words]
        costs = lexicon.costs + self._weighed(alone, shares)
        self._trie, self._entries = lexicon.compile(lm_words, costs, costs + settings.lm_weight * alone)
        self._rarities = lexicon.least(lexicon.costs + alone + shares)
        self._tables = lm.tables
        self.spellings: list[str] = lexicon.words.to_pylist()
        self.workspace = kernel.Workspace.allocate(len(self._trie), MAX_SLOTS, self._limits)

    def _weighed(self, alone: Any, share: Any) -> Any:
        """A word's own cost, given its cost without context and, if the model lacks it, its `share` of `<unk>`."""
        settings = self._settings
        return settings.word_cost + settings.lm_weight * share - settings.rarity_refund * (alone + share)

    def price(self, spelling: str) -> tuple[int, float]:
        """A word's id in the model, and the own cost that it would have in the lexicon."""
        word = self.lm.index.get(spelling, UNKNOWN)
        return word, self._weighed(self.lm.levels[0].cost.item(word), self._outside * (word == UNKNOWN))

    def rarities(self, ids: bytes) -> list[float]:
        """For each word that a boundary closes, its commonest spelling's cost without context, or infinity."""
        found = np.empty(ids.count(self.lexicon.boundary))
        _look_up(self._trie, self._rarities, np.frombuffer(ids, np.uint8), self.lexicon.boundary, found)
        return list(found.tolist())

    def search(
        self, costs: tuple[np.ndarray, np.ndarray], offers: Sequence[Offer], state: int, closes: bool, all_arcs: bool
    ) -> int:
        """Run `kernel.search`. In the lattice, `offers`, sorted by their ends, are the words -2, -3 and so on."""
        if len(costs[0]) > MAX_SLOTS:
            raise ValueError(f"a search takes at most {MAX_SLOTS} slots")
        rows = [(offer.start, offer.end, -2 - at, offer.lm_word, offer.cost) for at, offer in enumerate(offers)]
        packed = np.array(rows, kernel.OFFER) if rows else _NO_OFFERS
        options = (state, closes, all_arcs, self._limits, self.workspace)
        return int(kernel.search(self._trie, self._entries, self._tables, *costs, packed, *options))
