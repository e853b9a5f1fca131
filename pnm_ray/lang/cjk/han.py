"""The labeller of Mandarin and Cantonese, in which each character is a syllable."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pnm_ray.lang.cjk.english import EnglishWord, loanword_phones
from pnm_ray.lang.cjk.keys import text_of
from pnm_ray.lang.cjk.spoken_text import BEGINS_WORD, FOREIGN, FREE, SOURCES, SpokenText
from pnm_ray.lang.cjk.unspaced import FoundWords, UnspacedLabeller
from pnm_ray.lang.cjk.word_list import CutText
from pnm_ray.lang.readings import DICTIONARY, HOMOGRAPH, Reading, Word, one_word_each

# A word's key is a string with these four values for each character, each as a code point.
_CHARACTER, _CITED, _SPOKEN, _SOURCE, _LANES = range(5)
# No syllable has this number.
_BETWEEN = "\uffff"
_BETWEEN_KEYS = _BETWEEN * _LANES
_SOURCE_NAMES = dict(zip(map(chr, range(len(SOURCES) + 1)), (DICTIONARY, *SOURCES[1:], HOMOGRAPH), strict=True))


class Syllables(NamedTuple):
    """A text's words, and for each character its syllables by number, where 0 is none."""

    bounds: np.ndarray
    # As a dictionary gives it, and as it is said among its neighbours.
    cited: np.ndarray
    spoken: np.ndarray
    # Whether the context was asked.
    is_chosen: np.ndarray


def word_bounds(text: SpokenText, cut: CutText, syllables: np.ndarray) -> np.ndarray:
    """Where words begin, and then the end: a number's words are its grammar's, and an unread character is alone."""
    begins = np.zeros(len(syllables) + 1, bool)
    begins[cut.bounds] = True
    unread = syllables == 0
    begins[:-1] |= unread
    begins[1:] |= unread
    begins[:-1] = np.where(text.breaks == FREE, begins[:-1], text.breaks == BEGINS_WORD)
    return np.flatnonzero(begins)


def _spelt_out(syllables: str, spellings: list[str]) -> str:
    return syllables.translate(spellings).replace(" " + _BETWEEN, "\n").replace(_BETWEEN, "\n").removesuffix(" ")


class HanLabeller(UnspacedLabeller):
    # The nearest of the language's phones to each ARPABET phone.
    english_phones: ClassVar[Mapping[str, str]]
    # By number, each syllable's reading and its phones, with a space after them.
    syllable_names: list[str]
    syllable_phones: list[str]

    @abstractmethod
    def syllables(self, text: SpokenText) -> Syllables: ...

    def tidy(self, phones: str) -> str:
        """Words' phones, a line for each, after what a word's syllables do to one another."""
        return phones

    def find_words(self, text: SpokenText) -> FoundWords:
        bounds, cited, spoken, is_chosen = self.syllables(text)
        lanes = np.empty((len(cited), _LANES), np.uint32)
        lanes[:, _CHARACTER], lanes[:, _SPOKEN] = text.codes, spoken
        lanes[:, _CITED] = np.where(text.sources == FOREIGN, 0, cited)
        lanes[:, _SOURCE] = np.where(is_chosen & (text.sources == 0), len(SOURCES), text.sources)
        packed, places = text_of(lanes), (bounds * _LANES).tolist()
        return FoundWords(list(map(packed.__getitem__, map(slice, places, places[1:]))), bounds[:-1], bounds[1:])

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        if not keys:
            return []
        # The keys are read as one text, which is twice as fast.
        joined = _BETWEEN_KEYS.join(keys)
        words = [key[_CHARACTER::_LANES] for key in keys]
        names = _spelt_out(joined[_CITED::_LANES], self.syllable_names).split("\n")
        phones = self.tidy(_spelt_out(joined[_SPOKEN::_LANES], self.syllable_phones)).split("\n")
        sources = [_SOURCE_NAMES[max(key[_SOURCE::_LANES])] for key in keys]
        readings = one_word_each(map(Word, words, phones, sources, zip(names, strict=True)))
        others = [at for at, key in enumerate(keys) if "\0" in key[_CITED::_LANES] or words[at] in self.own]
        for at, reading in zip(others, self.read_tokens([words[at] for at in others]), strict=True):
            readings[at] = reading
        return readings

    def token_of(self, key: Any) -> str:
        return key[_CHARACTER::_LANES]

    def borrow(self, word: EnglishWord) -> tuple[str, str]:
        phones: list[str] = []
        for part in word.parts:
            # Neither language has an r after a vowel.
            english = re.sub(r"\bR(?= [^AEIOU]|$)", "", " ".join(loanword_phones(part)))
            phones += map(self.english_phones.__getitem__, english.split())
        return " ".join(phones), ""
