"""A language's set of phones, and reading them as other dictionaries and tools write them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property

from pnm_ray import ipa
from pnm_ray.errors import RowError
from pnm_ray.phones import ARPABET, ARPABET_TO_IPA, IPA_STRESS, IPA_TO_ARPABET, UNSTRESSED, UNSTRESSED_IPA, VOWELS

_LOOK_ALIKES = str.maketrans({"g": "ɡ", ":": "ː", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts"} | dict.fromkeys(ipa.TIES))


def _comparable(symbols: str) -> str:
    return unicodedata.normalize("NFD", symbols).translate(_LOOK_ALIKES)


class Inventory:
    """Phones in IPA, without stress or tone.

    `spellings` gives other sources' symbols as space-separated phones of this inventory. A language that is not
    `marked` has neither stress nor tone, so those of other sources are dropped.
    """

    is_arpabet = False

    def __init__(self, phones: Iterable[str], spellings: Mapping[str, str] | None = None, marked: bool = True) -> None:
        self.phones = tuple(phones)
        self.marked = marked
        self._spellings = dict(spellings or {})

    @cached_property
    def vowels(self) -> frozenset[str]:
        return frozenset(filter(ipa.is_vowel, self.phones))

    def unmarked(self, phones: str) -> str:
        """One phone, or several, without stress and tone."""
        return ipa.unmarked(phones)

    def to_ipa(self, phone: str) -> str:
        """The phone in IPA, without stress and tone."""
        return ipa.unmarked(phone)

    def parse(self, word: str) -> list[str]:
        """One word's IPA, spaced or not, as phones. Modifiers that the inventory does not tell apart are dropped."""
        phones: list[str] = []
        stress = ""
        for symbol in self._symbol.findall(_comparable(word)):
            if symbol in self._readings:
                for phone in self._readings[symbol]:
                    if stress and phone in self.vowels:
                        phone, stress = self._stressed(phone, stress), ""
                    phones.append(phone)
            elif symbol in ipa.STRESS_MARKS:
                stress = symbol * self.marked
            elif symbol in ipa.TONE_MARKS and phones:
                phones[-1] += symbol * (self.marked and not self.is_arpabet)
            elif symbol not in ipa.SEPARATORS and not ipa.is_modifier(symbol):
                raise RowError(f"unknown phone: {symbol!r} in {word.strip()[:40]!r}")
        return phones

    def _stressed(self, vowel: str, mark: str) -> str:
        return mark + vowel

    @cached_property
    def _readings(self) -> dict[str, list[str]]:
        written = self._spellings | {phone: phone for phone in self.phones if not self.is_arpabet}
        return {_comparable(symbol): phones.split() for symbol, phones in written.items()}

    @cached_property
    def _symbol(self) -> re.Pattern[str]:
        longest_first = sorted(self._readings, key=len, reverse=True)
        return re.compile("|".join([*map(re.escape, longest_first), r"\S"]))


class ArpabetInventory(Inventory):
    """ARPABET, whose vowels end in a digit for their stress. It reads IPA too."""

    is_arpabet = True
    vowels = VOWELS

    _NO_DIGITS = str.maketrans("", "", "012")
    _DIGITS = {mark: digit for digit, mark in IPA_STRESS.items()}  # noqa: RUF012

    def unmarked(self, phones: str) -> str:
        return phones.translate(self._NO_DIGITS)

    def to_ipa(self, phone: str) -> str:
        return UNSTRESSED_IPA.get(phone) or ARPABET_TO_IPA[UNSTRESSED[phone]]

    def parse(self, word: str) -> list[str]:
        symbols = word.split()
        if not word.isascii() or all(symbol in self._spellings for symbol in symbols):
            return super().parse(word)
        for symbol in symbols:
            if symbol.upper() not in UNSTRESSED:
                raise RowError(f"unknown phone: {symbol!r} in {word.strip()[:40]!r}")
        return [symbol.upper() for symbol in symbols]

    def _stressed(self, vowel: str, mark: str) -> str:
        return vowel + self._DIGITS[mark]


# The narrower symbols of the Montreal Forced Aligner's English phone set.
_NARROW_SYMBOLS = {
    "a": "AA", "ɒ": "AA", "ɐ": "AH", "e": "EY", "o": "OW", "ʉ": "UW", "aj": "AY", "aw": "AW", "ej": "EY", "ow": "OW",
    "əw": "OW", "əʊ": "OW", "ɔj": "OY", "c": "K", "ɟ": "G", "ç": "HH", "ɲ": "N", "ɱ": "M", "ʎ": "L", "ɾ": "D",
    "ɾ̃": "N", "ʔ": "T", "ʈ": "T", "ɖ": "D", "ʋ": "V", "t̪": "TH", "d̪": "DH", "m̩": "AH0 M", "n̩": "AH0 N",
    "ɫ̩": "AH0 L", "l̩": "AH0 L",
}  # fmt: skip
ARPABET_INVENTORY = ArpabetInventory(
    ARPABET, IPA_TO_ARPABET | {symbol: phone for phone, symbol in UNSTRESSED_IPA.items()} | _NARROW_SYMBOLS
)
