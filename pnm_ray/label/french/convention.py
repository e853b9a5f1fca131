"""The one way in which French words are spelt and transcribed here, whichever lexicon they come from.

It is Lexique's: before the last syllable, `o` is close in an open syllable and open in a closed one.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from pnm_ray.phones import FRENCH_GLIDES, FRENCH_VOWELS

VOWELS = frozenset(FRENCH_VOWELS)

_LIGATURE = re.compile(r"oe(?=u|il|dip|dèm|dém|sophag|cum|nolog|strog)|(?<=^f)oe(?=t)|(?<=^c)oe(?=l[ai])")
_TYPOGRAPHY = str.maketrans(dict.fromkeys("’ʼ‘′´`", "'") | dict.fromkeys("‐‑", "-") | {"æ": "ae", "Æ": "Ae"})


def plain(written: str) -> str:
    """A token with composed accents and ASCII apostrophes and hyphens."""
    return written if written.isascii() else unicodedata.normalize("NFC", written).translate(_TYPOGRAPHY)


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


def close_open_syllables(phones: Sequence[str]) -> tuple[str, ...]:
    """Wiktionary's `ɔ` in an open syllable before the last (comment, problème) is Lexique's `o`."""
    nuclei = [index for index, phone in enumerate(phones) if phone in VOWELS]
    result = list(phones)
    for index, following in pairwise(nuclei):
        if phones[index] == "ɔ" and phones[following] != "ə" and _is_open(phones[index + 1 : following]):
            result[index] = "o"
    return tuple(result)
