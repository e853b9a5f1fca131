"""English words and names that are common in another language's text, as its speakers say them."""

import re
from collections.abc import Collection, Mapping

from pnm_ray.lang.base import Language
from pnm_ray.lang.en import ENGLISH
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.letters import looks_unsayable
from pnm_ray.text.tables import pairs
from scripts.european import sources

# For a language with five vowels and few consonants. Each language says where it differs.
_SOUNDS = pairs(
    """AA=o; AE=a; AH=a; AO=o; AW=au; AY=ai; EH=e; ER=er; EY=ei; IH=i; IY=i; OW=o; OY=oi; UH=u; UW=u; B=b; CH=t͡ʃ; D=d;
    DH=d; F=f; G=ɡ; HH=; JH=d͡ʒ; K=k; L=l; M=m; N=n; NG=n; P=p; R=r; S=s; SH=ʃ; T=t; TH=t; V=b; W=w; Y=j; Z=s; ZH=ʃ"""
)
_ENGLISH_SPELLING = re.compile(
    "w|th|sh|ee|oo|oa|ck|gh|ph|ou[^aeiou]|y$|y[^aeiou]|^s[ptkclm]|[bcdfgkpt]s?$|^j[aeio]|[aiu][kmv]es?$|[bpt]les?$"
)


def english_loans(language: Language, known: Collection[str], differences: str) -> dict[str, str]:
    """A word counts as English if it is spelt like one and is at least twice as common in English text."""
    from wordfreq import get_frequency_dict

    english, native = get_frequency_dict("en"), get_frequency_dict(language.code)
    sounds = _SOUNDS | pairs(differences)
    loans = {}
    for word in sources.frequent_words(language.code, "abcdefghijklmnopqrstuvwxyz")[:80_000]:
        is_english = english.get(word, 0) > 2 * native[word] and _ENGLISH_SPELLING.search(word)
        is_short_form = len(word) < 3 or (len(word) == 3 and looks_unsayable(word.upper()))
        if is_english and not is_short_form and word not in known and word in ENGLISH.dictionary:
            ipa = _adapted(word, first(ENGLISH.dictionary[word]).split(), sounds)
            loans[word] = " ".join(language.inventory.parse(ipa))
    return {word: phones for word, phones in loans.items() if phones.count("ˈ") == 1}


def _adapted(word: str, phones: list[str], sounds: Mapping[str, str]) -> str:
    """English's weak vowel, and its AA, are said as they are spelt."""
    letters = [run[-1].replace("y", "i") for run in re.findall("[aeiou]+|y(?![aeiou])", word)]
    said = []
    for phone in phones:
        bare = phone.rstrip("012")
        sound = sounds.get(phone, sounds[bare])
        letter = letters.pop(0) if bare != phone and letters else ""
        if (phone == "AH0" and phone not in sounds and letter) or (bare == "AA" and letter == "a"):
            sound = letter
        said.append("ˈ" * phone.endswith("1") + sound)
    return " ".join(said)
