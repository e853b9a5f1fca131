"""A language whose script has no spaces, and whose words have a `reading`."""

import unicodedata
from typing import TYPE_CHECKING

from pnm_ray.lang.base import Language

if TYPE_CHECKING:
    from pnm_ray.lang.cjk.grammar import EastAsianGrammar

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"


class UnspacedLanguage(Language):
    word_fields = ("reading",)
    # Its letters, as the inside of a character class.
    script = HAN

    def grammar(self) -> "EastAsianGrammar":
        raise NotImplementedError

    def as_reading(self, written: str) -> str:
        """A lexicon's pinyin, Jyutping or kana as `reading` has it, or "" if the lexicon has something else."""
        raise NotImplementedError

    def reading_phones(self, word: str, reading: str) -> list[str]:
        raise NotImplementedError

    def spelling(self, written: str) -> str:
        return super().spelling(unicodedata.normalize("NFKC", written))

    def read_phones(self, word: str, written: str) -> list[str]:
        reading = self.as_reading(written)
        return self.reading_phones(word, reading) if reading else super().read_phones(word, written)
