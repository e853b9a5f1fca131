"""The kit's records: lexicon entries and annotated sentences."""

import math
import unicodedata
from collections.abc import Mapping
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
    sent_id: str
    text: str
    tokens: list[Token]


def fold(word: str) -> str:
    """The spelling that models see."""
    return unicodedata.normalize("NFC", word.lower()).replace("’", "'")


def repeats(frequency: float) -> int:
    """How often an epoch shows a word of this frequency per million."""
    return 1 + int(math.log10(1 + max(frequency, 0)))
