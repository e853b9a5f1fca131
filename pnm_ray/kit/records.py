"""The kit's records: lexicon entries and annotated sentences."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from pnm_ray.phones import LIAISON_PHONES

Direction = Literal["g2p", "p2g"]
DIRECTIONS: tuple[Direction, ...] = ("g2p", "p2g")
# A word as a model reads or writes it: letters or phones.
Symbols = tuple[str, ...]

MORPH_FEATURES = ("Number", "Gender", "VerbForm", "Mood", "Tense", "Person")
# The value of a morphological feature that a word doesn't have.
ABSENT = "_"
PUNCTUATION = "PUNCT"
# Longer words are not learnt from, and are read in pieces of this length.
MAX_SYMBOLS = 48
_HANGUL = re.compile("[가-힣]+")


class Token(NamedTuple):
    """A written word. An empty `pos` or `phones`, or a `liaison` of None, is unknown: neither learnt nor scored."""

    form: str
    pos: str
    phones: Symbols = ()
    morph: Mapping[str, str] = MappingProxyType({})
    liaison: str | None = None
    lemma: str = ""

    def heard(self) -> Symbols:
        """The phones with the liaison consonant."""
        return (*self.phones, LIAISON_PHONES[self.liaison]) if self.liaison in LIAISON_PHONES else self.phones


class Sentence(NamedTuple):
    """A treebank's sentence, or a line of raw text. `text` is as written, and `tokens` are in its order."""

    sent_id: str
    text: str
    tokens: list[Token]


def fold(word: str) -> str:
    """The spelling that models see."""
    return unicodedata.normalize("NFC", word.lower()).replace("’", "'")


def letters(word: str) -> str:
    """A word's symbols for a model. A Hangul syllable is two or three letters, which have a sound each."""
    return _HANGUL.sub(lambda syllables: unicodedata.normalize("NFD", syllables[0]), word)


def spelt(symbols: Iterable[str]) -> Symbols:
    """The reverse of `letters`."""
    return tuple(unicodedata.normalize("NFC", "".join(symbols)))


def repeats(frequency: float) -> int:
    """How often an epoch shows a word of this frequency per million."""
    return 1 + int(math.log10(1 + max(frequency, 0)))
