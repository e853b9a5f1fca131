"""German."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pnm_ray.inventory import Inventory
from pnm_ray.lang.netted import LetterNetLanguage
from pnm_ray.text.tables import pairs

if TYPE_CHECKING:
    from pnm_ray.text.grammar import Grammar

_VOWELS = "a aː e eː ɛ ɛː i iː ɪ o oː ɔ u uː ʊ y yː ʏ ø øː œ ɑ̃ ɔ̃ ɛ̃ ə ɐ ɐ̯ ɪ̯ ʊ̯ i̯ u̯"
_CONSONANTS = "p b t d k ɡ m n ŋ f v s z ʃ ʒ ç x h j w l ʁ p͡f t͡s t͡ʃ d͡ʒ"
_SPELLINGS = pairs(
    """r=ʁ; ʀ=ʁ; ɾ=ʁ; ɹ=ʁ; χ=x; ɜ=ɐ; ɑ=a; ɑː=aː; n̩=ə n; m̩=ə m; l̩=ə l; ŋ̍=ə n; ŋ̩=ə n; aɪ=a ɪ̯; aɪ̯=a ɪ̯; aʊ=a ʊ̯;
    aʊ̯=a ʊ̯; ɔʏ=ɔ ɪ̯; ɔɪ=ɔ ɪ̯; ɔɪ̯=ɔ ɪ̯; ɔø=ɔ ɪ̯; ʏ̯=ɪ̯; aj=a ɪ̯; aw=a ʊ̯; c=k; ɟ=ɡ; ɲ=n; ʔ="""
)


class German(LetterNetLanguage):
    tag = "de"
    name = "German"
    aliases = ("deu", "ger", "deutsch")
    inventory = Inventory(f"{_VOWELS} {_CONSONANTS}".split(), _SPELLINGS)
    alphabet = "abcdefghijklmnopqrstuvwxyzäöüßé"
    letter_names = pairs(
        """a=ˈaː; b=b ˈeː; c=t͡s ˈeː; d=d ˈeː; e=ˈeː; f=ˈɛ f; g=ɡ ˈeː; h=h ˈaː; i=ˈiː; j=j ˈɔ t; k=k ˈaː; l=ˈɛ l;
        m=ˈɛ m; n=ˈɛ n; o=ˈoː; p=p ˈeː; q=k ˈuː; r=ˈɛ ʁ; s=ˈɛ s; t=t ˈeː; u=ˈuː; v=f ˈa ʊ̯; w=v ˈeː; x=ˈɪ k s;
        y=ˈʏ p s i l ɔ n; z=t͡s ˈɛ t; ä=ˈɛː; ö=ˈøː; ü=ˈyː; ß=ɛ s t͡s ˈɛ t"""
    )

    def compound(self, parts: Sequence[str], letters: bool = False) -> str:
        """A compound's first part has the main stress, and an initialism's last."""
        if letters:
            return super().compound(parts, letters)
        before, mark, after = " ".join(parts).partition("ˈ")
        return before + mark + after.replace("ˈ", "ˌ")

    def grammar(self) -> "Grammar":
        from pnm_ray.lang.de.grammar import GermanGrammar

        return GermanGrammar(self.locale)


LANGUAGES = (German(),)
