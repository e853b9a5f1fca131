"""Russian."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pnm_ray.inventory import Inventory
from pnm_ray.lang.netted import LetterNetLanguage
from pnm_ray.lang.options import LabelOptions
from pnm_ray.text.tables import pairs

if TYPE_CHECKING:
    from pnm_ray.lang.ru.labeller import RussianLabeller
    from pnm_ray.text.grammar import Grammar
    from pnm_ray.text.rewrites import Rewrites

_VOWELS = "a æ ɐ ə e ɛ i ɪ ɨ o ɵ u ʊ ʉ"
_CONSONANTS = """p pʲ b bʲ t tʲ d dʲ k kʲ ɡ ɡʲ m mʲ n nʲ f fʲ v vʲ s sʲ z zʲ x xʲ r rʲ ɫ lʲ j ʂ ʐ ɕː t͡s t͡ɕ
    nː nʲː sː sʲː zː zʲː tː tʲː dː dʲː vː vʲː ʂː ʐː t͡sː t͡ɕː"""
_SPELLINGS = pairs(
    """l=ɫ; ɭ=ɫ; ɭʲ=lʲ; ʎ=lʲ; ɲ=nʲ; c=kʲ; ɟ=ɡʲ; ç=xʲ; ɣ=ɡ; ʃ=ʂ; ʒ=ʐ; ɕ=ɕː; ʑ=ʐ; tʃ=t͡ɕ; ɑ=a; ʌ=ɐ; ɔ=o; y=ɨ; ɾ=r; ⁽=;
    ⁾="""
)
_LETTER_NAMES = """а=ˈa; б=b ˈɛ; в=v ˈɛ; г=ɡ ˈɛ; д=d ˈɛ; е=j ˈe; ё=j ˈɵ; ж=ʐ ˈɛ; з=z ˈɛ; и=ˈi; й=ˈi j; к=k ˈa; л=ˈɛ lʲ;
    м=ˈɛ m; н=ˈɛ n; о=ˈo; п=p ˈɛ; р=ˈɛ r; с=ˈɛ s; т=t ˈɛ; у=ˈu; ф=ˈɛ f; х=x ˈa; ц=t͡s ˈɛ; ч=t͡ɕ ˈe; ш=ʂ ˈa; щ=ɕː ˈa;
    ы=ˈɨ; э=ˈɛ; ю=j ˈu; я=j ˈa; ь=mʲ ˌæ x kʲ ɪ j z n ˈa k; ъ=t vʲ ˌɵ r d ɨ j z n ˈa k; a=ˈɛ j; b=bʲ ˈi; c=sʲ ˈi;
    d=dʲ ˈi; e=ˈi; f=ˈɛ f; g=d ʐ ˈɨ; h=ˈɛ j t͡ɕ; i=ˈa j; j=d ʐ ˈɛ j; k=kʲ ˈe j; l=ˈɛ ɫ; m=ˈɛ m; n=ˈɛ n; o=ˈo ʊ; p=pʲ ˈi;
    q=kʲ j ˈu; r=ˈa r; s=ˈɛ s; t=tʲ ˈi; u=j ˈu; v=vʲ ˈi; w=d ˌa b ɫ j ˈu; x=ˈi k s; y=ʊ ˈa j; z=zʲ ˈe t"""


class Russian(LetterNetLanguage):
    tag = "ru"
    name = "Russian"
    aliases = ("rus", "русский")
    inventory = Inventory(f"{_VOWELS} {_CONSONANTS}".split(), _SPELLINGS)
    # An acute accent marks the stress, as in dictionaries.
    alphabet = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя\u0301"
    letter_names = pairs(_LETTER_NAMES)
    seconds_per_megabyte = 0.2

    def labeller(self, options: LabelOptions) -> "RussianLabeller":
        from pnm_ray.lang.ru.labeller import RussianLabeller

        return RussianLabeller(self, options)

    def grammar(self) -> "Grammar":
        from pnm_ray.lang.ru.grammar import RussianGrammar

        return RussianGrammar(self.locale)

    def guess(self, words: list[str]) -> Sequence[str]:
        """The network only finds the stress and an unwritten ё or э, unless the word shows its stress."""
        from pnm_ray.lang.ru.spelling import marked_stress

        if self.tagger:
            return super().guess(words)
        marked = [marked_stress(word) if "ё" in word or "\u0301" in word else None for word in words]
        found = iter(self.net.read([word for word, known in zip(words, marked, strict=True) if known is None]))
        return self.rules([next(found) if known is None else known for known in marked])

    def respell(self, word: str) -> str | None:
        from pnm_ray.lang.ru.foreign import in_cyrillic

        return in_cyrillic(word, self.alphabet)

    @cached_property
    def rules(self) -> "Rewrites":
        from pnm_ray.lang.ru.spelling import spelling_rules

        return spelling_rules()


LANGUAGES = (Russian(),)
