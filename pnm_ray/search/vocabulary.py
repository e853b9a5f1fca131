"""A lexicon joined to a language model: everything that a search needs but its input."""

from typing import Any

import numpy as np

from pnm_ray.kernels import compiled
from pnm_ray.ngram.model import UNKNOWN, NgramModel
from pnm_ray.search.arrays import Network
from pnm_ray.search.lexicon import Lexicon
from pnm_ray.search.settings import RARE_WORD, Settings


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


class SearchVocabulary:
    def __init__(self, lexicon: Lexicon, lm: NgramModel, settings: Settings) -> None:
        self.lexicon, self.lm, self.settings = lexicon, lm, settings
        lm_words = lexicon.ids_in(lm)
        outside = lm_words == UNKNOWN
        self._outside = float(np.log1p(outside.sum()))
        # For each of the lexicon's items: its part of `<unk>`, if the model lacks it.
        self.shares = outside * (self._outside if lexicon.rarities is None else np.asarray(lexicon.rarities))
        alone = lm.levels[0].cost[lm_words]
        # And the cost without context of its phones' commonest spelling: a decoder cannot tell homophones apart.
        self.frequency_costs = lexicon.least(alone + self.shares)[lexicon.branches]
        costs = lexicon.costs + self._weighed(self.frequency_costs, self.shares)
        trie, entries = lexicon.compile(lm_words, costs, costs + settings.lm_weight * alone)
        self._rarities = lexicon.least(lexicon.costs + alone + self.shares)
        # By `Limits.keeps_rivals`.
        self.networks = [Network(trie, entries, lm.tables, settings.limits(rivals)) for rivals in (False, True)]

    def _weighed(self, rarity: Any, share: Any) -> Any:
        """A word's own cost, given its cost without context and, if the model lacks it, its `share` of `<unk>`."""
        settings = self.settings
        rare = settings.rare_word_cost * np.maximum(rarity - RARE_WORD, 0)
        return settings.word_cost + settings.lm_weight * share - settings.rarity_refund * rarity + rare

    def price(self, spelling: str) -> tuple[int, float]:
        """A word's id in the model, and the own cost that it would have in the lexicon."""
        word = self.lm.index.get(spelling, UNKNOWN)
        share = self._outside * (word == UNKNOWN)
        return word, float(self._weighed(self.lm.levels[0].cost.item(word) + share, share))

    def new_word_price(self, phones: bytes) -> float:
        return self.settings.new_word_cost + self.settings.sound_weight * self.lexicon.sounds.cost(phones)

    def rarities(self, ids: bytes) -> list[float]:
        """For each word that a boundary closes, its commonest spelling's cost without context, or infinity."""
        found, boundary = np.empty(ids.count(self.lexicon.boundary)), self.lexicon.boundary
        _look_up(self.networks[0].trie, self._rarities, np.frombuffer(ids, np.uint8), boundary, found)
        return list(found.tolist())
