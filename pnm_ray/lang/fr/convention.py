"""The one way in which French words are spelt and transcribed here, whichever lexicon they come from.

It is Lexique's: before the last syllable, `o` is close in an open syllable and open in a closed one.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

from pnm_ray.lang.fr.phones import FRENCH_GLIDES, FRENCH_VOWELS
from pnm_ray.text.letters import PUNCTUATION_FORMS

VOWELS = frozenset(FRENCH_VOWELS)

_LIGATURE = re.compile(r"oe(?=u|il|dip|dèm|dém|sophag|cum|nolog|strog)|(?<=^f)oe(?=t)|(?<=^c)oe(?=l[ai])")
_TYPOGRAPHY = str.maketrans(PUNCTUATION_FORMS | {"æ": "ae", "Æ": "Ae"})
_ENDINGS = (
    ("ai$", "e$", "ɛ"),
    ("ismes?$", "s m$", "z m"),
    ("[^aeiouyéè]er(?:ai[st]?|aient|as?|on[st]|ez|ies?)$", r"(?<!ə) (?=ʁ \S+$)", " ə "),
    ("[^aeiouyéè]ements?$", "(?<!ə) (?=m ɑ̃$)", " ə "),
)
_UNUSUAL = re.compile("[^ -zÀ-ÅÇ-åç-ÿŒœ]")


def plain(written: str) -> str:
    """A token with composed accents and ASCII apostrophes and hyphens."""
    if written.isascii() or not _UNUSUAL.search(written):
        return written
    return unicodedata.normalize("NFC", written).translate(_TYPOGRAPHY)


def spelling(written: str) -> str:
    """The lexicon's key for a written word: plain, in lower case, and with `œ` where French has it."""
    word = plain(written).lower()
    return _LIGATURE.sub("œ", word) if "oe" in word else word


def restore_schwa(word: str, phones: Sequence[str]) -> tuple[str, ...]:
    """Lexique writes `ø` for a schwa that is never dropped (premier, ce). Here a written `e` is always `ə`."""
    if "ø" not in phones or "e" not in word or re.search("eu|eû|œ|oe|ö", word):
        return tuple(phones)
    return tuple("ə" if phone == "ø" else phone for phone in phones)


def _is_open(following: Sequence[str]) -> bool:
    """Whether the consonants between two vowels can all begin the second syllable."""
    cluster = [phone for phone in following if phone not in FRENCH_GLIDES]
    return len(cluster) < 2 or (len(cluster) == 2 and cluster[0] in "pbtdkɡfv" and cluster[1] in "ʁl")


def settle_mid_vowels(word: str, phones: Sequence[str]) -> tuple[str, ...]:
    """Mid vowels as their syllable asks, where lexicons disagree with each other and with themselves."""
    nuclei = [index for index, phone in enumerate(phones) if phone in VOWELS]
    result = list(phones)
    for index, following in zip_longest(nuclei, nuclei[1:]):
        vowel, consonants = phones[index], phones[index + 1 : following]
        if following is None:
            result[index] = _last_vowel(vowel, "".join(consonants))
        elif "-" in word:
            continue
        elif _is_open(consonants):
            result[index] = "o" if vowel == "ɔ" and phones[following] != "ə" else vowel
        elif vowel == "o" and consonants[0] != "s" and not re.search("au|ô", word):
            result[index] = "ɔ"
        elif vowel == "e" and consonants[0] != "s" and "é" not in word[:-2]:
            result[index] = "ɛ"
    return tuple(result)


def _last_vowel(vowel: str, coda: str) -> str:
    if not coda:
        return {"ɔ": "o", "œ": "ø"}.get(vowel, vowel)
    if vowel == "e":
        return "ɛ"
    if coda[0] in "ʁɲ" or (vowel == "ø" and coda in ("pl", "bl", "v", "f", "j")):
        return {"o": "ɔ", "ø": "œ"}.get(vowel, vowel)
    return vowel


def settle_ending(word: str, phones: Sequence[str]) -> tuple[str, ...]:
    """Endings as Lexique nearly always has them: an open vowel in -ai, a voiced -isme, and the schwa of -era."""
    text = " ".join(phones)
    for letters, sounds, replacement in _ENDINGS:
        if re.search(letters, word):
            text = re.sub(sounds, replacement, text)
    return tuple(text.split())


def conventional(word: str, phones: Sequence[str]) -> tuple[str, ...]:
    """Any lexicon's phones for a word, in this convention."""
    return settle_mid_vowels(word, restore_schwa(word, phones))
