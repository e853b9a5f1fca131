"""Portuguese, as in Brazil and as in Portugal."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from pnm_ray.inventory import Inventory
from pnm_ray.lang.netted import LetterNetLanguage
from pnm_ray.text.tables import pairs

if TYPE_CHECKING:
    from pnm_ray.text.grammar import Grammar

_PHONES = "a ɐ e ɛ i o ɔ u ɐ̃ ẽ ĩ õ ũ j w j̃ w̃ p b t d k ɡ m n ɲ f v s z ʃ ʒ t͡ʃ d͡ʒ l ʎ ɾ ʁ".split()
_SPELLINGS = pairs(
    """x=ʁ; h=ʁ; ɦ=ʁ; χ=ʁ; ʀ=ʁ; r=ʁ; ɻ=ɾ; ɹ=ɾ; β=b; ð=d; ɫ=l; ŋ=n; ɪ=i; ʊ=u; y=j; ã=ɐ̃; ʊ̃=w̃; ỹ=j̃; c=k; ɟ=ɡ"""
)


class BrazilianPortuguese(LetterNetLanguage):
    tag = "pt"
    name = "Portuguese"
    aliases: tuple[str, ...] = ("por", "português", "portugues", "Brazilian Portuguese", "Brazilian")
    inventory = Inventory(_PHONES, _SPELLINGS | {"ə": "ɐ", "ɣ": "ʁ", "ɨ": "i"})
    alphabet = "abcdefghijklmnopqrstuvwxyzàáâãçéêíóôõúü"
    letter_names = pairs(
        """a=ˈa; b=b ˈe; c=s ˈe; d=d ˈe; e=ˈɛ; f=ˈɛ f i; g=ʒ ˈe; h=a ɡ ˈa; i=ˈi; j=ʒ ˈɔ t ɐ; k=k ˈa; l=ˈɛ l i; m=ˈẽ m i;
        n=ˈẽ n i; o=ˈɔ; p=p ˈe; q=k ˈe; r=ˈɛ ʁ i; s=ˈɛ s i; t=t ˈe; u=ˈu; v=v ˈe; w=d ˈa b l i u; x=ʃ ˈi s;
        y=ˈi p s i l õ; z=z ˈe"""
    )
    lexicon_file = "brazil.npz"

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        from pnm_ray.lexicon.shipped import load_dictionary

        return load_dictionary(self.data / self.lexicon_file)

    def grammar(self) -> "Grammar":
        from pnm_ray.lang.pt.grammar import PortugueseGrammar

        return PortugueseGrammar(self.locale)


class EuropeanPortuguese(BrazilianPortuguese):
    tag = "pt-PT"
    name = "European Portuguese"
    aliases = ("Portuguese (Portugal)", *(f"pt-{region}" for region in "AO CH CV GQ GW LU MO MZ ST TL".split()))
    inventory = Inventory([*_PHONES, "ɨ"], _SPELLINGS | {"ə": "ɨ", "ɣ": "ɡ"})
    letter_names = BrazilianPortuguese.letter_names | pairs(
        """f=ˈɛ f ɨ; h=ɐ ɡ ˈa; k=k ˈa p ɐ; l=ˈɛ l ɨ; m=ˈɛ m ɨ; n=ˈɛ n ɨ; r=ˈɛ ʁ ɨ; s=ˈɛ s ɨ; w=d ˈɐ b l j u; x=ʃ ˈi ʃ;
        y=ˈi p s i l ɔ n"""
    )
    lexicon_file = "portugal.npz"
    variety = 1


LANGUAGES = (BrazilianPortuguese(), EuropeanPortuguese())
