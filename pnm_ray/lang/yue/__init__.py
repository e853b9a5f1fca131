"""Cantonese, as it is spoken in Hong Kong."""

from typing import TYPE_CHECKING

from pnm_ray.inventory import Inventory
from pnm_ray.lang.cjk.language import UnspacedLanguage
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.yue.syllables import PHONES, jyutping_phones, spaced_jyutping

if TYPE_CHECKING:
    from pnm_ray.lang.cjk.grammar import EastAsianGrammar
    from pnm_ray.lang.labeller import Labeller


class Cantonese(UnspacedLanguage):
    tag = "yue"
    name = "Cantonese"
    aliases = ("zh-HK", "zh-MO", "zh-yue", "Chinese (Hong Kong)", "粤语", "粵語", "廣東話")
    inventory = Inventory(
        PHONES, {"a": "aː", "ɛ": "ɛː", "i": "iː", "ɔ": "ɔː", "u": "uː", "œ": "œː", "y": "yː", "ŋ̩": "ŋ̍"}
    )
    requires = ("cantonese", "ToJyutping")
    libraries = ("ToJyutping",)
    seconds_per_megabyte = 0.6

    def labeller(self, options: LabelOptions) -> "Labeller":
        from pnm_ray.lang.yue.labeller import CantoneseLabeller

        return CantoneseLabeller(self, options)

    def grammar(self) -> "EastAsianGrammar":
        from pnm_ray.lang.yue.grammar import CantoneseGrammar

        return CantoneseGrammar(self.locale)

    def as_reading(self, written: str) -> str:
        return spaced_jyutping(written)

    def reading_phones(self, word: str, reading: str) -> list[str]:
        return jyutping_phones(reading)


LANGUAGES = (Cantonese(),)
