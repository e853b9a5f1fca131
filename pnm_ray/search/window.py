"""A stretch of a row, and the signs of errors in it."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pnm_ray.search.channel import Heard
from pnm_ray.search.lexicon import LONGEST_WORD
from pnm_ray.search.settings import Settings
from pnm_ray.search.vocabulary import Vocabulary


class Word(NamedTuple):
    """The slots of a word of the input, with its boundary, and `Vocabulary.rarities` for it."""

    start: int
    end: int
    rarity: float


class Window:
    def __init__(self, heard: Heard, vocabulary: Vocabulary, state: int, closes: bool) -> None:
        """It starts in the language model's `state`, and `closes` its row or not."""
        self.heard, self.state, self.closes = heard, state, closes
        self._boundary = vocabulary.lexicon.boundary
        self._rarities = vocabulary.rarities(heard.ids)
        self.rarest = max(self._rarities, default=math.inf)
        self.unknown = [word for word in self.words if word.rarity == math.inf] if self.rarest == math.inf else []
        tail = len(heard.ids) - 1 - heard.ids.rfind(self._boundary)
        longest = max([tail, *(len(self.phones(word.start, word.end)) for word in self.unknown)])
        # Whether its word boundaries seem to have been left out.
        self.unbroken = longest > LONGEST_WORD or len(self.unknown) == len(self._rarities) <= 1

    @cached_property
    def words(self) -> list[Word]:
        words, start = [], 0
        for rarity in self._rarities:
            words.append(Word(start, start := self.heard.ids.index(self._boundary, start) + 1, rarity))
        return words

    def phones(self, start: int, end: int) -> bytes:
        return self.heard.ids[start : end - 1].replace(b"\0", b"")

    def surcharges(self, settings: Settings) -> np.ndarray:
        """What an error costs in each slot beyond the usual. Errors cluster, in words and in rows."""
        usual = 0 if self.heard.chances is None else settings.logits_surcharge
        surcharges = np.full(len(self.heard.ids), usual, np.float32)
        if self.unbroken:
            return surcharges
        doubts = [1 if word.rarity == math.inf else 0.5 * (word.rarity > settings.rare_cost) for word in self.words]
        calm = max(0.0, math.log(settings.noisy_share * len(doubts) / max(sum(doubts), 0.5)))
        calm *= settings.correct != "always"
        known = settings.known_surcharge + calm * settings.known_growth
        unknown = settings.unknown_surcharge + calm * settings.unknown_growth
        surcharges += known
        for word, doubt in zip(self.words, doubts, strict=True):
            if doubt:
                surcharges[word.start : word.end] += doubt * (unknown - known)
        return surcharges
