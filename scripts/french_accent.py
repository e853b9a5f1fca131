"""English words and names as French speakers say them, from the English dictionary."""

import re
from collections.abc import Iterator

from pnm_ray.lang.en import ENGLISH
from pnm_ray.lang.en.spoken.pronounce import common_words
from pnm_ray.lang.fr.convention import settle_mid_vowels
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.tables import pairs

_PHONES = pairs(
    """AO=ɔ; AW=a w; AY=a j; EH=ɛ; ER=œ ʁ; EY=ɛ; IH=i; IY=i; OW=o; OY=ɔ j; UH=u; UW=u; AE=a; AA=a; AH=œ; CH=t ʃ; DH=z;
    G=ɡ; HH=; JH=d ʒ; NG=ŋ; R=ʁ; SH=ʃ; TH=s; Y=j; ZH=ʒ"""
)
# A vowel that English reduces, or says as in "lot", is read from its letter.
_BY_LETTER = {"a": "a", "o": "ɔ", "i": "i", "y": "i"}
_ENGLISH_SPELLING = re.compile(r"w|sh|oo|ee|ea(?!u)|ck|gh|ing$|ll$|th$|[^aeiouns]son$")
# Such a word may be French, and missing from Lexique.
_FRENCH_ENDING = re.compile(
    r"(?:ion|[ea]n(?:ce|t)|[ai]ble|que|[aio][nt]e|ose|al|age|ure|ile|ol|ide|eur|ier|et|a|o|i)s?$"
)


def _in_french(word: str, arpabet: list[str]) -> tuple[str, ...]:
    vowels = [index for index, phone in enumerate(arpabet) if phone[-1].isdigit()]
    letters = re.findall("[aeiouy]+", re.sub("(?<=[^l])es?$|^y", "", word))
    spelt = dict(zip(vowels, letters, strict=True)) if len(letters) == len(vowels) else {}
    phones = []
    for index, phone in enumerate(arpabet):
        bare = phone.rstrip("012")
        from_letter = _BY_LETTER.get(spelt.get(index, "")) if phone == "AH0" or bare == "AA" else None
        phones += (from_letter or _PHONES.get(bare, bare.lower())).split()
    return settle_mid_vowels(word, phones)


def english_words() -> Iterator[tuple[str, str]]:
    """The ordinary words that could not be French, and the names that are plainly English."""
    common = common_words()
    for word, entry in ENGLISH.dictionary.items():
        ordinary = word in common and not _FRENCH_ENDING.search(word)
        if word.isalpha() and len(word) > 2 and (ordinary or _ENGLISH_SPELLING.search(word)):
            yield word, " ".join(_in_french(word, first(entry).split()))
