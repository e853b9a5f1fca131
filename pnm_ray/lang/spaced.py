"""The labeller of a language that has spaces between its words, and whose words do not depend on their neighbours."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from pnm_ray.lang.base import Language
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.readings import Reading
from pnm_ray.lang.tokens import Phrase, TokenReader
from pnm_ray.text.normaliser import Normaliser
from pnm_ray.text.pieces import Cut, Pieces
from pnm_ray.text.splitter import PlainWords
from pnm_ray.text.tokens import cut

# Latin and Cyrillic letters that are in their usual form.
_PLAIN_WORDS = PlainWords(
    "[A-Za-zÀ-ÖØ-öø-ÿЀ-џ]{2,40}", {mark: mark for mark in '("'}, {mark: mark for mark in ')",;:!?.'}
)


class SpacedLabeller(Labeller):
    """A key is a token as it is written, or the `Phrase` that is said for a number or an abbreviation."""

    def __init__(self, language: Language, options: LabelOptions) -> None:
        super().__init__(language, options)
        self.grammar = language.grammar()
        self.reader = TokenReader(language, self.own, self.grammar)

    @cached_property
    def normaliser(self) -> Normaliser | None:
        return Normaliser(self.grammar) if self.grammar else None

    def cut(self, chunk: str) -> Sequence[Cut]:
        return cut(chunk, self._is_listed if self.own else None)

    def plain_words(self) -> PlainWords | None:
        # A user's lexicon may list a word with its mark, such as "Yahoo!".
        return None if any(not word.isalpha() for word in self.own) else _PLAIN_WORDS

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        return self.reader(keys)

    def choose(self, pieces: Pieces) -> np.ndarray:
        chosen = super().choose(pieces)
        if self.normaliser:
            found, kept = self.normaliser.expand_pieces(pieces, pieces.values(self._triggers))
            chosen[~kept] = self.readings.ids([""])
            chosen[list(found)] = self.readings.ids([Phrase(one.words, one.source) for one in found.values()])
        return chosen

    def _is_listed(self, written: str) -> bool:
        return self.language.spelling(written) in self.own

    def _triggers(self, tokens: list[str]) -> np.ndarray:
        assert self.normaliser
        triggers = np.fromiter(map(self.normaliser.trigger, tokens), np.int8, len(tokens))
        for at in np.flatnonzero(triggers).tolist() if self.own else ():
            triggers[at] *= not self._is_listed(tokens[at])
        return triggers
