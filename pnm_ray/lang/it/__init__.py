"""Italian."""

from typing import TYPE_CHECKING

from pnm_ray.inventory import Inventory
from pnm_ray.lang.netted import LetterNetLanguage
from pnm_ray.text.tables import pairs

if TYPE_CHECKING:
    from pnm_ray.text.grammar import Grammar

_CONSONANTS = "p b t d k ɡ m n ɲ f v s z ʃ t͡s d͡z t͡ʃ d͡ʒ l ʎ r".split()
_LONG = {f"{phone}ː": f"{phone[0]} {phone}" for phone in _CONSONANTS}


class Italian(LetterNetLanguage):
    tag = "it"
    name = "Italian"
    aliases = ("ita", "italiano")
    inventory = Inventory([*"aeɛioɔujw", *_CONSONANTS], _LONG | pairs("ŋ=n; ɱ=n; ɾ=r; ɪ=i; ʊ=u; ʒ=d͡ʒ; c=k; ɟ=ɡ; ə=e"))
    alphabet = "abcdefghijklmnopqrstuvwxyzàèéìòù"
    letter_names = pairs(
        """a=ˈa; b=b ˈi; c=t͡ʃ ˈi; d=d ˈi; e=ˈe; f=ˈɛ f f e; g=d͡ʒ ˈi; h=ˈa k k a; i=ˈi; j=d͡ʒ ˈɛ j; k=k ˈa p p a;
        l=ˈɛ l l e; m=ˈɛ m m e; n=ˈɛ n n e; o=ˈɔ; p=p ˈi; q=k ˈu; r=ˈɛ r r e; s=ˈɛ s s e; t=t ˈi; u=ˈu; v=v ˈu;
        w=v ˈu; x=ˈi k s; y=ˈi p s i l o n; z=d͡z ˈɛ t a"""
    )

    def spelling(self, written: str) -> str:
        word = super().spelling(written)
        # Some publishers write the accent on a final i or u as acute.
        return word[:-1] + "ìùò"["íúó".index(word[-1])] if word.endswith(("í", "ú", "ó")) else word

    def grammar(self) -> "Grammar":
        from pnm_ray.lang.it.grammar import ItalianGrammar

        return ItalianGrammar(self.locale)


LANGUAGES = (Italian(),)
