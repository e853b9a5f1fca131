"""Korean, as it is spoken in Seoul."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

from pnm_ray.inventory import Inventory
from pnm_ray.lang.base import Language
from pnm_ray.lang.ko.sounds import PHONES, RULES
from pnm_ray.lang.options import LabelOptions

if TYPE_CHECKING:
    from pnm_ray.lang.ko.hangul import HangulReader
    from pnm_ray.lang.labeller import Labeller
    from pnm_ray.lang.readings import Word
    from pnm_ray.text.grammar import Grammar


class Korean(Language):
    tag = "ko"
    name = "Korean"
    aliases = ("kor", "kr", "한국어")
    inventory = Inventory(
        PHONES,
        {
            "ɘ": "ʌ",
            "ə": "ʌ",
            "ɤ": "ʌ",
            "ɔ": "o",
            "ɐ": "a",
            "ɪ": "i",
            "ɨ": "ɯ",
            "ø": "w e",
            "y": "ɥ i",
            "l": "ɭ",
            "ɕ": "ɕʰ",
        },
        marked=False,
    )
    seconds_per_megabyte = 0.2

    def labeller(self, options: LabelOptions) -> "Labeller":
        from pnm_ray.lang.ko.labeller import KoreanLabeller

        return KoreanLabeller(self, options)

    def grammar(self) -> "Grammar":
        from pnm_ray.lang.ko.grammar import KoreanGrammar

        return KoreanGrammar(self.locale)

    @cached_property
    def reader(self) -> "HangulReader":
        from pnm_ray.lang.ko.hangul import HangulReader
        from pnm_ray.lexicon.shipped import load_arrays

        return HangulReader(load_arrays(self.data / "junctures.npz"))

    def pronounce(self, words: list[str]) -> "Sequence[Word]":
        """A word that is not all Hangul gets no phones."""
        from pnm_ray.lang.readings import words_of

        return words_of(words, self.reader(words), repeat(RULES))

    def read_phones(self, word: str, written: str) -> list[str]:
        """A lexicon may also give a word's pronunciation in Hangul, which is then read by the plain rules."""
        return self.reader([written.replace(" ", "")], plain=True)[0].split() or super().read_phones(word, written)


LANGUAGES = (Korean(),)
