"""English."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pnm_ray.errors import PnmError
from pnm_ray.inventory import ARPABET_INVENTORY
from pnm_ray.lang.base import Language
from pnm_ray.lang.options import LabelOptions
from pnm_ray.phones import Notation

if TYPE_CHECKING:
    from pnm_ray.lang.en.decoding.rules import EnglishDecoding
    from pnm_ray.lang.labeller import Labeller


class English(Language):
    tag = "en"
    name = "English"
    aliases = ("eng", "en-US", "American English")
    inventory = ARPABET_INVENTORY
    alphabet = "abcdefghijklmnopqrstuvwxyz'"
    tagger = "en-g2p"
    language_model = "decoding/data/en_lm.npz"
    same_words = (("mr", "mister"), ("mrs", "missus", "missis"), ("dr", "doctor"))
    rule_sets = ("spoken", "g2p_en", "b2t")
    seconds_per_megabyte = 0.05

    def notation(self, options: LabelOptions) -> Notation:
        if options.punctuation and options.rules != "spoken":
            raise PnmError(f"the {options.rules} rules reproduce labels that have no punctuation; leave out --rules")
        return replace(super().notation(options), final_silence=options.rules == "b2t")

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


ENGLISH = English()
LANGUAGES = (ENGLISH,)
