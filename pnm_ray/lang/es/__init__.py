"""Spanish, as in Spain and as in Latin America."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pnm_ray.inventory import Inventory
from pnm_ray.lang.base import Language
from pnm_ray.text.tables import pairs

if TYPE_CHECKING:
    from pnm_ray.text.grammar import Grammar
    from pnm_ray.text.rewrites import Rewrites

_PHONES = "a e i o u j w p b t d k ɡ m n ɲ f s x ʃ ʝ t͡ʃ l ɾ r".split()
_SPELLINGS = pairs("β=b; ð=d; ɣ=ɡ; ŋ=n; ɱ=n; z=s; v=b; ʎ=ʝ; ɟʝ=ʝ; ɟ=ɡ; c=k; ç=x; h=x; χ=x; ʒ=ʝ; ɛ=e; ɔ=o; ɪ=i; ʊ=u")
_LETTER_NAMES = """a=ˈa; b=b ˈe; c=θ ˈe; d=d ˈe; e=ˈe; f=ˈe f e; g=x ˈe; h=ˈa t͡ʃ e; i=ˈi; j=x ˈo t a; k=k ˈa; l=ˈe l e;
    m=ˈe m e; n=ˈe n e; ñ=ˈe ɲ e; o=ˈo; p=p ˈe; q=k ˈu; r=ˈe r e; s=ˈe s e; t=t ˈe; u=ˈu; v=ˈu b e; w=ˌu b e d ˈo b l e;
    x=ˈe k i s; y=ˌi ɡ ɾ j ˈe ɡ a; z=θ ˈe t a"""
_LATIN_AMERICA = "AR BO CL CO CR CU DO EC GT HN MX NI PA PE PR PY SV US UY VE".split()


class Spanish(Language):
    tag = "es"
    name = "Spanish"
    aliases: tuple[str, ...] = ("spa", "español", "espanol", "castellano", "Castilian", "European Spanish")
    inventory = Inventory([*_PHONES, "θ"], _SPELLINGS)
    alphabet = "abcdefghijklmnopqrstuvwxyzáéíóúüñç"
    letter_names = pairs(_LETTER_NAMES)

    def grammar(self) -> "Grammar":
        from pnm_ray.lang.es.grammar import SpanishGrammar

        return SpanishGrammar(first_day_is_ordinal=self.tag != "es")

    def guess(self, words: list[str]) -> Sequence[str]:
        return super().guess(words) if self.tagger else self._rules(words)

    @cached_property
    def _rules(self) -> "Rewrites":
        from pnm_ray.lang.es.spelling import spelling_rules

        return spelling_rules(seseo="θ" not in self.inventory.phones)


class LatinAmericanSpanish(Spanish):
    tag = "es-419"
    name = "Latin American Spanish"
    aliases = ("es-LA", "Mexican Spanish", "Spanish (Latin America)", *(f"es-{region}" for region in _LATIN_AMERICA))
    inventory = Inventory(_PHONES, _SPELLINGS | {"θ": "s"})
    letter_names = pairs(_LETTER_NAMES.replace("θ", "s")) | {"v": "b ˈe", "w": "d ˌo b l e b ˈe", "y": "ʝ ˈe"}

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        return {word: entry.replace("s θ", "s").replace("θ", "s") for word, entry in Spanish().dictionary.items()}


LANGUAGES = (Spanish(), LatinAmericanSpanish())
