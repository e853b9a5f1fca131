"""The signs of errors in a string of phones."""

import math

import numpy as np

from pnm_ray.search.lexicon import LONGEST_WORD
from pnm_ray.search.vocabulary import SearchVocabulary

# For each halving of a row's share of suspect words, errors cost this much more: in real words, and in the others.
_KNOWN_GROWTH, _UNKNOWN_GROWTH = 1.4, 0.7


class Suspicion:
    def __init__(self, ids: bytes, vocabulary: SearchVocabulary) -> None:
        self._settings, self._slots = vocabulary.settings, len(ids)
        self._rarities = vocabulary.rarities(ids)
        self._lengths = [len(word) + 1 for word in ids.split(bytes([vocabulary.lexicon.boundary]))]
        self._rarest = max(self._rarities, default=math.inf)
        has_non_word = self._rarest == math.inf
        # Whether its word boundaries seem to have been left out.
        self.unbroken = has_non_word and (max(self._lengths) > LONGEST_WORD + 1 or len(self._rarities) <= 1)
        # How much likelier a correction must be than the string as it stands.
        self.margin = self._settings.margin if has_non_word else self._settings.clean_margin

    def trusts(self, cost: float) -> bool:
        """Whether a reading of the string as it stands, at this cost, needs no second look."""
        settings = self._settings
        plausible = cost <= settings.plausible_cost * settings.lm_weight * self._slots
        return cost < math.inf and (self._rarest <= settings.rare_cost or (plausible and self._rarest < math.inf))

    def surcharges(self) -> np.ndarray:
        """What an error costs in each slot beyond the usual: more where few words are suspect."""
        doubts = [1 if rarity == math.inf else 0.5 * (rarity > self._settings.rare_cost) for rarity in self._rarities]
        calm = math.log2(max(self._settings.noisy_share * len(doubts) / max(sum(doubts), 0.5), 1))
        growths = [_KNOWN_GROWTH + doubt * (_UNKNOWN_GROWTH - _KNOWN_GROWTH) for doubt in [*doubts, 0]]
        return np.repeat(np.array(growths, np.float32), self._lengths) * np.float32(calm * (not self.unbroken))
