"""English."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pnm_ray.errors import PnmError
from pnm_ray.inventory import ARPABET_INVENTORY, Inventory
from pnm_ray.lang.base import Language
from pnm_ray.lang.options import LabelOptions
from pnm_ray.phones import FORMATS, Notation

if TYPE_CHECKING:
    from pnm_ray.lang.en.decoding.rules import EnglishDecoding
    from pnm_ray.lang.labeller import Labeller


_BRITISH_PHONES = (
    "æ ɑː ɒ ɔː ə ɛ ɜː ɪ i iː ʊ uː ʌ aɪ aʊ eɪ ɔɪ əʊ ɪə ɛə ʊə b d dʒ ð f ɡ h j k l m n ŋ p ɹ s ʃ t tʃ θ v w z ʒ".split()
)
# The symbols of Britfone, WikiPron, espeak-ng and the Montreal Forced Aligner.
_BRITISH_SPELLINGS = {
    "a": "æ", "ɐ": "ʌ", "e": "ɛ", "eə": "ɛə", "ɛː": "ɛə", "ɑ": "ɑː", "ɔ": "ɔː", "ɜ": "ɜː", "əː": "ɜː", "u": "uː",
    "ʉ": "uː", "ʉː": "uː", "ɒː": "ɔː", "oʊ": "əʊ", "o": "əʊ", "əw": "əʊ", "ow": "əʊ", "aj": "aɪ", "aw": "aʊ",
    "ej": "eɪ", "ɔj": "ɔɪ", "ɚ": "ə", "ɝ": "ɜː", "r": "ɹ", "ɫ": "l", "ʎ": "l", "c": "k", "x": "k", "ɟ": "ɡ",
    "ç": "h", "ɲ": "n", "ɱ": "m", "ʔ": "t", "ɾ": "t", "ʈ": "t", "ɖ": "d", "ʋ": "v", "ʍ": "w", "t̪": "θ", "d̪": "ð",
    "m̩": "ə m", "n̩": "ə n", "l̩": "ə l", "ɫ̩": "ə l",
}  # fmt: skip


class EnglishVariety(Language):
    alphabet = "abcdefghijklmnopqrstuvwxyz'"
    same_words = (("mr", "mister"), ("mrs", "missus", "missis"), ("dr", "doctor"))
    hesitations = ("uh", "um", "uhm", "er", "erm", "ah", "eh", "hm", "hmm", "mm")
    formats = (*FORMATS, "espeak")

    def notation(self, options: LabelOptions) -> Notation:
        if options.rules != "spoken" and (options.punctuation or options.format == "espeak"):
            raise PnmError(f"the {options.rules} rules reproduce labels that have no punctuation; leave out --rules")
        if options.format == "espeak":
            # The line is written apart. This is how `words` shows its phones.
            return Notation("ipa", stress=True, arpabet=self.inventory.is_arpabet)
        return replace(super().notation(options), final_silence=options.rules == "b2t")


class English(EnglishVariety):
    tag = "en"
    name = "English"
    aliases = ("eng", "en-US", "American English")
    inventory = ARPABET_INVENTORY
    tagger = "en-g2p"
    language_model = "decoding/data/en_lm.npz"
    rule_sets = ("spoken", "g2p_en", "b2t")
    seconds_per_megabyte = 0.05

    def decoding(self) -> "EnglishDecoding":
        from pnm_ray.lang.en.decoding.rules import EnglishDecoding

        return EnglishDecoding(self)

    def labeller(self, options: LabelOptions) -> "Labeller":
        if options.rules == "spoken":
            from pnm_ray.lang.en.spoken.stage import SpokenLabeller

            return SpokenLabeller(self, options)
        from pnm_ray.lang.en.exact.stages import B2tLabeller, CardLabeller

        return (B2tLabeller if options.rules == "b2t" else CardLabeller)(self, options)

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        from pnm_ray.lang.en.dictionary import current_dictionary

        return current_dictionary()


class BritishEnglish(EnglishVariety):
    tag = "en-GB"
    name = "British English"
    aliases = ("en-UK", "English UK", "English United Kingdom", "British")
    inventory = Inventory(_BRITISH_PHONES, _BRITISH_SPELLINGS)
    seconds_per_megabyte = 0.1

    def labeller(self, options: LabelOptions) -> "Labeller":
        from pnm_ray.lang.en.accents.british import BritishLabeller

        return BritishLabeller(self, options)

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        from pnm_ray.lang.en.accents.british import british_dictionary

        return british_dictionary()

    def guess(self, words: list[str]) -> Sequence[str]:
        from pnm_ray.lang.en.accents.british import british_accent

        return british_accent()(ENGLISH.pronounce(words))


ENGLISH, BRITISH_ENGLISH = English(), BritishEnglish()
LANGUAGES = (ENGLISH, BRITISH_ENGLISH)
