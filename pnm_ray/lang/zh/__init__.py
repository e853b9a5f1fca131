"""Mandarin, in simplified or traditional characters."""

from typing import TYPE_CHECKING

from pnm_ray.inventory import Inventory
from pnm_ray.lang.cjk.language import UnspacedLanguage
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.zh.syllables import PHONES, numbered_pinyin, toneless_phones, with_erhua, with_tone

if TYPE_CHECKING:
    from pnm_ray.lang.cjk.grammar import EastAsianGrammar
    from pnm_ray.lang.labeller import Labeller


class Mandarin(UnspacedLanguage):
    tag = "zh"
    name = "Mandarin"
    aliases = ("Chinese", "Mandarin Chinese", "zho", "chi", "cmn", "zh-CN", "zh-TW", "中文", "普通话", "國語")
    inventory = Inventory(
        PHONES, {"ä": "a", "ɑ": "a", "ɪ̯": "i̯", "ʊ̯": "u̯", "ɪ": "i̯", "y̯": "ɥ", "h": "x", "ɹ̩": "z̩", "ɻ̩": "ʐ̩"}
    )
    seconds_per_megabyte = 0.4

    def labeller(self, options: LabelOptions) -> "Labeller":
        from pnm_ray.lang.zh.labeller import MandarinLabeller

        return MandarinLabeller(self, options)

    def grammar(self) -> "EastAsianGrammar":
        from pnm_ray.lang.zh.grammar import MandarinGrammar

        return MandarinGrammar(self.locale)

    def as_reading(self, written: str) -> str:
        return numbered_pinyin(written)

    def reading_phones(self, word: str, reading: str) -> list[str]:
        import numpy as np

        from pnm_ray.lang.cjk.keys import code_points
        from pnm_ray.lang.zh.sandhi import spoken_tones

        syllables = reading.split()
        size = len(syllables)
        characters = code_points((word if len(word) == size else " " * size) + "\n")
        cited = np.array([*(int(syllable[-1]) for syllable in syllables), 0])
        tones = spoken_tones(characters, cited, np.zeros(size + 1, bool), np.array([0, size, size + 1]))
        said = zip(syllables, tones[:-1].tolist(), strict=True)
        return with_erhua(" ".join([with_tone(toneless_phones(s[:-1]) or "", str(tone)) for s, tone in said])).split()


LANGUAGES = (Mandarin(),)
