"""Japanese."""

from typing import TYPE_CHECKING

from pnm_ray.errors import PnmError
from pnm_ray.inventory import Inventory
from pnm_ray.lang.cjk.language import HAN, UnspacedLanguage
from pnm_ray.lang.ja.kana import PHONES, kana_phones, katakana
from pnm_ray.lang.options import LabelOptions
from pnm_ray.provenance import package_version

if TYPE_CHECKING:
    from pnm_ray.lang.cjk.grammar import EastAsianGrammar
    from pnm_ray.lang.labeller import Labeller

# WikiPron's narrow vowels, and other sources' symbols.
_SPELLINGS = (
    {vowel + length: plain + length for length in ("", "ː") for vowel, plain in (("u", "ɯ"), ("ɨ", "ɯ"), ("ɨᵝ", "ɯ"))}
    | {vowel + "ː": vowel[0] + "ː" for vowel in ("a̠", "e̞", "o̞", "ɯ̟ᵝ", "ɯᵝ")}
    | {"ɰ": "w", "ɰ̃": "ɴ", "r": "ɾ", "f": "ɸ", "mː": "m m", "nː": "n n"}
)


class Japanese(UnspacedLanguage):
    tag = "ja"
    name = "Japanese"
    aliases = ("jpn", "jp", "日本語")
    inventory = Inventory(PHONES, _SPELLINGS)
    script = HAN + "々〆〻ぁ-ゖゝゞァ-ヺー-ヾ"
    requires = ("japanese", "pyopenjtalk")
    libraries = ("pyopenjtalk-plus",)
    seconds_per_megabyte = 5.0

    def check_installed(self) -> None:
        super().check_installed()
        if not all(map(package_version, self.libraries)):
            raise PnmError("Japanese needs pyopenjtalk-plus: pip uninstall pyopenjtalk, then pip install '.[japanese]'")

    def labeller(self, options: LabelOptions) -> "Labeller":
        from pnm_ray.lang.ja.labeller import JapaneseLabeller

        return JapaneseLabeller(self, options)

    def grammar(self) -> "EastAsianGrammar":
        from pnm_ray.lang.ja.grammar import JapaneseGrammar

        return JapaneseGrammar(self.locale)

    def as_reading(self, written: str) -> str:
        return katakana(written)

    def reading_phones(self, word: str, reading: str) -> list[str]:
        return kana_phones(reading)


LANGUAGES = (Japanese(),)
