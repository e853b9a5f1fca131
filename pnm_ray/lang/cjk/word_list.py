"""The words of Mandarin or Cantonese, with how common each is and its part of speech."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pnm_ray.lang.cjk.cutting import CODE_LIMIT, WordCutter
from pnm_ray.lang.cjk.keys import code_points

# Costs are negative log frequencies, in tenths.
UNSEEN_COST = 190
# Below any listed word's, so that a user's word is cut out whole unless that breaks two common ones.
_OWN_WORD_COST = 0
# The tags that are more than a name to the model: a clause's end, a verb, and 以, 把, 将 or 被.
CLAUSE_END, PAUSE, VERB, COVERB = range(1, 5)


class CutText(NamedTuple):
    # The text's code points, with traditional characters as simplified ones.
    folded: np.ndarray
    # Where each word begins, and then the length of the text.
    bounds: np.ndarray
    # For each character, the index of its word.
    word_at: np.ndarray
    # For each word, its number in the list, or -1 for a lone character.
    entries: np.ndarray
    # For each word, a number for its part of speech.
    tags: np.ndarray


def by_character(arrays: Mapping[str, np.ndarray], name: str, default: int = 0) -> np.ndarray:
    """A stored column of the table of characters, as an array that a code point indexes."""
    column = np.full(CODE_LIMIT, default, arrays[name].dtype)
    column[np.cumsum(arrays["character_steps"])] = arrays[name]
    return column


class WordList:
    def __init__(self, arrays: Mapping[str, np.ndarray], own_words: Sequence[str] = ()) -> None:
        simplified = by_character(arrays, "character_simplified")
        self._fold = np.where(simplified > 0, simplified, np.arange(CODE_LIMIT)).astype(np.uint32)
        own = [word for word in own_words if len(word) > 1]
        # The low and the high bytes are stored apart, which compresses better.
        low, high = arrays["word_spellings"].astype(np.uint32)
        spellings = np.append(high << 8 | low, self.fold(code_points("".join(word + "\n" for word in own))))
        costs = np.append(arrays["word_costs"], np.full(len(own), _OWN_WORD_COST))
        self.size = len(arrays["word_costs"])
        self._cutter = WordCutter(spellings, costs, by_character(arrays, "character_costs", UNSEEN_COST))
        self.starts = self._cutter.starts
        self._word_tags = np.pad(arrays["word_tags"], (0, len(own)))
        self._character_tags = by_character(arrays, "character_tags")

    def fold(self, codes: np.ndarray) -> np.ndarray:
        return self._fold.take(codes, mode="clip")

    def cut(self, codes: np.ndarray) -> CutText:
        """`codes` must end with a newline."""
        folded = self.fold(codes)
        bounds, entries = self._cutter.cut(folded)
        word_at = np.repeat(np.arange(len(entries)), np.diff(bounds))
        tags = np.where(entries < 0, self._character_tags[folded[bounds[:-1]]], self._word_tags[entries])
        return CutText(folded, bounds, word_at, entries, tags)
