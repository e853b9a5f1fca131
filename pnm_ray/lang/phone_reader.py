"""A row of phones, as people and tools write it, as ids: 1 to n for a language's phones, and n + 1 between words."""

import re
from collections.abc import Iterable
from functools import lru_cache
from numbers import Integral
from typing import Any

from pnm_ray.errors import RowError
from pnm_ray.inventory import Inventory

_WORD_END = re.compile(r"\||\bSIL\b")
_IPA_ONLY = re.compile("[\u0250-\u02ff]")


class PhoneReader:
    def __init__(self, inventory: Inventory) -> None:
        self.phones, self.boundary = inventory.phones, len(inventory.phones) + 1
        if self.boundary > 255:
            raise RowError(f"too many phones: the language has {len(self.phones)}, and the limit is 254")
        self._inventory = inventory
        self._ids = {phone: number for number, phone in enumerate(self.phones, 1)}
        self.word = lru_cache(1 << 16)(self._word)

    def _word(self, written: str) -> bytes:
        """One word's phones, spaced or not."""
        return bytes([self._ids[self._inventory.unmarked(phone)] for phone in self._inventory.parse(written)])

    def read(self, value: Any) -> bytes:
        """A string, or a list of symbols or ids. Raises `RowError`."""
        if isinstance(value, list) and all(isinstance(item, Integral) for item in value):
            return self._checked(value)
        text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        words = _WORD_END.split(text)
        if len(words) == 1:
            symbols = text.split()
            # Unspaced IPA has its spaces between words.
            if 2 * sum(len(self.word(symbol)) > 1 for symbol in symbols) > len(symbols):
                words = symbols
        return bytes([self.boundary]).join(filter(None, map(self.word, words)))

    def _checked(self, ids: Iterable[int]) -> bytes:
        if wrong := [number for number in ids if not 0 <= number <= self.boundary]:
            raise RowError(f"unknown phone: {str(wrong[0])!r}")
        return bytes(filter(None, ids))

    def looks_like_phones(self, value: Any) -> bool:
        """Rather than like text, whose letters may be symbols too."""
        try:
            self.read(value)
        except RowError:
            return False
        text = str(value)
        is_spaced = all(len(self.word(symbol)) <= 1 for symbol in _WORD_END.sub(" ", text).split())
        return isinstance(value, list) or bool(_IPA_ONLY.search(text)) or (is_spaced and " " in text)
