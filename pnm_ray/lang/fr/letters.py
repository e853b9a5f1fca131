"""Initialisms, and the names of letters."""

import re

from pnm_ray.lang.fr import French
from pnm_ray.text import letters
from pnm_ray.text.letters import unaccented
from pnm_ray.text.tables import pairs, word_set

_LETTER_NAMES = pairs(
    """a=a; b=b e; c=s e; d=d e; e=ø; f=ɛ f; g=ʒ e; h=a ʃ; i=i; j=ʒ i; k=k a; l=ɛ l; m=ɛ m; n=ɛ n; o=o; p=p e; q=k y;
    r=ɛ ʁ; s=ɛ s; t=t e; u=y; v=v e; w=d u b l ə v e; x=i k s; y=i ɡ ʁ ɛ k; z=z ɛ d; œ=ø"""
)
# Acronyms that are said as words, though their shape suggests letters, or that are said in their own way.
ACRONYMS = pairs(
    """onu=o n y; ena=e n a; cac=k a k; caf=k a f; dom=d ɔ m; pac=p a k; rib=ʁ i b; zac=z a k; zep=z ɛ p; zad=z a d;
    gif=ʒ i f; led=l ɛ d; ram=ʁ a m; rom=ʁ ɔ m; sim=s i m; pin=p i n; ina=i n a; otan=o t ɑ̃; unesco=y n ɛ s k o;
    unicef=y n i s ɛ f; nasa=n a z a; smic=s m i k; insee=i n s e; inserm=i n s ɛ ʁ m; urssaf=y ʁ s a f; fnac=f n a k;
    samu=s a m y; crous=k ʁ u s; capes=k a p ɛ s; pacs=p a k s; opep=o p ɛ p; fifa=f i f a; medef=m e d ɛ f;
    cnil=k n i l; giec=ʒ j ɛ k; ehpad=e p a d; fbi=ɛ f b i a j; bbc=b i b i s i; cnn=s i ɛ n ɛ n; ok=o k e;
    nba=ɛ n b i e; sem=s ɛ m; jpeg=ʒ i p ɛ ɡ"""
)
# Initialisms that could be taken for words.
_SPELT = word_set("us usa ue ia ca fa ras cap ocde osce uefa anpe ump udf adsl ieee aiea esa rer ter bep ape ps")
_ONSET = "(?:[bcdfgptv][lr]|ch[lr]?|ph[lr]?|th?r?|s[cpt][lr]?|s[hklmnw]|sch|gn|k[hlr]|ps|wh|rh|[bcdfghjklmnpqrsvwxz])"
_CODA = "(?:[lrnm]?[bcdfgklmnprstvxz]?[ts]?|[cst]h|ck)"
_PRONOUNCEABLE = re.compile(rf"{_ONSET}?[aeiouy]+(?:[^aeiouy]{{1,4}}[aeiouy]+)*{_CODA}")


def in_alphabet(word: str) -> str | None:
    """A lower-case word in French letters, or None if it is in another script."""
    return letters.in_alphabet(word.replace("ñ", "gn"), French.alphabet) if word.strip(French.alphabet) else word


def spell_out(word: str) -> str:
    return " ".join(_LETTER_NAMES[letter] for letter in unaccented(word) if letter != "'")


def is_initialism(word: str, capitals: bool, is_word: bool) -> bool:
    """Whether a word is said letter by letter. `is_word` is whether Lexique has it."""
    if capitals and word in _SPELT:
        return True
    if is_word:
        return False
    bare = (word if word.isascii() else unaccented(word)).replace("œ", "oe")
    if not re.search("[aeiouy]", bare) or len(word) == 1:
        return True
    return capitals and (len(word) <= 3 or (len(word) <= 6 and not _PRONOUNCEABLE.fullmatch(bare)))
