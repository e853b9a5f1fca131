"""Words in Latin letters, respelt as a Russian reader says them: by their English sounds, or else by their letters."""

import re

from pnm_ray.lang.en import ENGLISH
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.letters import in_alphabet
from pnm_ray.text.tables import pairs

_SOUNDS = pairs(
    """AE=э; AH=а; AO=о; AW=ау; AY=ай; EH=э; ER=эр; EY=эй; IH=и; IY=и; OW=оу; OY=ой; UH=у; UW=в; B=б; CH=ч; D=д;
    DH=з; F=ф; G=г; HH=х; JH=дж; K=к; L=л; M=м; N=н; NG=нг; P=п; R=р; S=с; SH=ш; T=т; TH=с; V=в; W=в; Y=й; Z=з; ZH=ж"""
)
_LETTERS = pairs(
    """shch=щ; sch=ш; tch=ч; sh=ш; ch=ч; zh=ж; kh=х; ph=ф; th=т; ck=к; qu=кв; oo=у; ee=и; ya=я; yu=ю; ce=се; ci=си;
    cy=си; ay=ей; ey=ей; oy=ой; a=а; b=б; c=к; d=д; e=е; f=ф; g=г; h=х; i=и; j=дж; k=к; l=л; m=м; n=н; o=о; p=п; q=к;
    r=р; s=с; t=т; u=у; v=в; w=в; x=кс; y=и; z=з; і=и; ї=йи; є=е; ґ=г; ў=у; ѣ=е; ѳ=ф; ј=й"""
)
_LETTER = re.compile("|".join(sorted(_LETTERS, key=len, reverse=True)))
# What a slip of the keyboard's layout leaves in a Russian word.
_LOOK_ALIKES = str.maketrans("aceopxykmthbë", "асеорхукмтнвё")
_ACCENTED = str.maketrans({"á": "а\u0301", "é": "е\u0301", "ó": "о\u0301", "ý": "у\u0301"})


def in_cyrillic(word: str, alphabet: str) -> str | None:
    """None if the word is in a third script."""
    if re.search("[а-я]", word):
        word = word.translate(_LOOK_ALIKES).translate(_ACCENTED)
    elif entry := ENGLISH.dictionary.get(word):
        return _by_sound(first(entry), "о" if "o" in word else "а")
    plain = in_alphabet(word, alphabet + "".join(_LETTERS))
    return plain and _LETTER.sub(lambda match: _LETTERS[match[0]], plain)


def _by_sound(phones: str, open_vowel: str) -> str:
    """AA is the `open_vowel`, since it is said as it is spelt."""
    sounds = [_SOUNDS.get(phone.rstrip("012"), open_vowel) for phone in phones.split()]
    word = "".join(
        sound[0] + "\u0301" + sound[1:] if phone[-1] == "1" else sound
        for sound, phone in zip(sounds, phones.split(), strict=True)
    )
    return word.replace("нгк", "нк").replace("нгг", "нг")
