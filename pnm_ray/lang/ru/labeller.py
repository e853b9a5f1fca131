"""Russian prepositions, whose last consonant takes its voicing from the next word."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from pnm_ray.lang.readings import DICTIONARY, Reading, Word
from pnm_ray.lang.spaced import SpacedLabeller
from pnm_ray.text.pieces import Pieces
from pnm_ray.text.tables import word_set

_BEFORE_VOICELESS, _BEFORE_VOICED = 1, 2
# Before which sounds each has the second pronunciation of its dictionary entry.
_CHANGES = dict.fromkeys(word_set("в об из под над без через перед"), _BEFORE_VOICELESS)
_CHANGES |= dict.fromkeys(word_set("с к от"), _BEFORE_VOICED)
_ONSETS = dict.fromkeys("ptkfsxʂɕ", _BEFORE_VOICELESS) | dict.fromkeys("bdɡzʐ", _BEFORE_VOICED)


class RussianLabeller(SpacedLabeller):
    def read(self, keys: list[Any]) -> Sequence[Reading]:
        if not keys or type(keys[0]) is not tuple:
            return super().read(keys)
        words, dictionary = [text.lower() for text, _ in keys], self.language.dictionary
        return [Reading((Word(word, dictionary[word].split("|")[1], DICTIONARY),)) for word in words]

    def choose(self, pieces: Pieces) -> np.ndarray:
        chosen = super().choose(pieces)
        changes = pieces.values(self._changes)
        positions = np.flatnonzero(changes[:-1])
        # An abbreviation, as in "XIX в.", is no preposition.
        is_usual = chosen[positions] == pieces.vocabulary.column(self.readings.ids)[pieces.ids[positions]]
        positions = positions[is_usual & (pieces.rows[positions] == pieces.rows[positions + 1])]
        following, inverse = np.unique(chosen[positions + 1], return_inverse=True)
        readings = map(self.readings.all.__getitem__, following.tolist())
        onsets = np.array([_ONSETS.get(words[0].phones[0], 0) if words else 0 for words, _, _ in readings], np.int8)
        changed = positions[onsets[inverse] == changes[positions]]
        chosen[changed] = self.vary(pieces, changed, np.ones(len(changed), np.int64))
        return chosen

    def _changes(self, tokens: list[str]) -> np.ndarray:
        changes = {word: change for word, change in _CHANGES.items() if word not in self.own}
        changes |= {word.capitalize(): change for word, change in changes.items()}
        return np.fromiter(map(changes.get, tokens, repeat(0)), np.int8, len(tokens))
