"""French."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from pnm_ray.lang.base import Language
from pnm_ray.lang.fr.convention import spelling
from pnm_ray.lang.fr.phones import INVENTORY
from pnm_ray.lang.options import LabelOptions

if TYPE_CHECKING:
    from pnm_ray.kit.records import Sentence
    from pnm_ray.lang.fr.decoding.rules import FrenchDecoding
    from pnm_ray.lang.fr.stage import FrenchLabeller
    from pnm_ray.lexicon.entry import Entry
    from pnm_ray.text.grammar import Grammar


class French(Language):
    tag = "fr"
    name = "French"
    aliases = ("fra", "fre", "français", "francais")
    inventory = INVENTORY
    alphabet = "abcdefghijklmnopqrstuvwxyzàâçéèêëîïôöùûüÿœ'"
    hesitations = ("euh", "heu", "hum", "hm", "mm")
    tagger = "fr-g2p"
    language_model = "decoding/data/fr_lm.npz"
    decoded_word_fields = ("pos", "morph")
    same_words = (("mme", "madame"), ("mlle", "mademoiselle"), ("dr", "docteur"))
    word_fields = ("liaison", "pos", "morph")
    seconds_per_megabyte = 0.7

    def decoding(self) -> "FrenchDecoding":
        from pnm_ray.lang.fr.decoding.rules import FrenchDecoding

        return FrenchDecoding(self)

    def labeller(self, options: LabelOptions) -> "FrenchLabeller":
        from pnm_ray.lang.fr.stage import FrenchLabeller

        return FrenchLabeller(self, options)

    def grammar(self) -> "Grammar":
        from pnm_ray.lang.fr.grammar import GRAMMAR

        return GRAMMAR

    def spelling(self, written: str) -> str:
        return spelling(written)

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        from pnm_ray.lang.fr.lexicon import lexicon

        return {word: "|".join(lexicon().pronunciations(word)) for word in lexicon()}

    def read_phones(self, word: str, written: str) -> list[str]:
        # MFA writes l, m and n as palatal before i, and joins them with a following j.
        written = written if re.search("gn|ñ", word) else written.replace("ɲ", "nj")
        return self.inventory.parse(re.sub(r"(?:(ʎ)|(m)ʲ|(n)j)(?= ?[ijyɥ])", lambda m: m[2] or m[3] or "l", written))

    def entries(self) -> "list[Entry]":
        from pnm_ray.lang.fr.annotate import shipped_entries

        return shipped_entries()

    def conform(self, entries: "Iterable[Entry]") -> "list[Entry]":
        from pnm_ray.lang.fr.annotate import convention

        return convention(entries)

    def tokens(self, text: str) -> list[str]:
        from pnm_ray.lang.fr.tokens import cut

        return [token for token, _, _ in cut(text)]

    def annotator(self) -> "Callable[[Sentence], Sentence]":
        from pnm_ray.lang.fr.annotate import annotate_any

        return annotate_any


FRENCH_LANGUAGE = French()
LANGUAGES = (FRENCH_LANGUAGE,)
