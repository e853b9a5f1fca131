"""Foreign letters, and runs of letters that are no word."""

import re
import unicodedata

PUNCTUATION_FORMS = dict.fromkeys("’ʼ‘′´`", "'") | dict.fromkeys("‐‑", "-")
# Latin letters that are not another letter with an accent.
_PLAIN_LETTERS = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "æ": "ae", "œ": "oe"}
_VOWELS = "aeiouyаеиоуыэюяαεηιουω"
_CONSONANT = f"[^{_VOWELS}]"
_ONSET = f"(?:[bcdfgkptvбгдкптф][lrлр]|[cpst]h|[sс]{_CONSONANT}|{_CONSONANT})"
_CODA = f"(?:[lrnmsлрнмс]?{_CONSONANT}|[cst]h|ck)"
_SAYABLE = re.compile(f"{_ONSET}?[{_VOWELS}]+(?:{_CONSONANT}{{1,3}}[{_VOWELS}]+)*{_CODA}?")
_VOWEL = re.compile(f"[{_VOWELS}]")


def unaccented(word: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))


def in_alphabet(word: str, alphabet: str) -> str | None:
    """A lower-case word with foreign letters made plain, or None if it is in another script."""
    word = "".join(c if c in alphabet else _PLAIN_LETTERS.get(c) or unaccented(c) for c in word)
    return None if word.strip(alphabet) else word


def has_vowel(word: str) -> bool:
    return bool(_VOWEL.search(word) or _VOWEL.search(unaccented(word)))


def looks_unsayable(written: str) -> bool:
    """Whether letters that are no known word are said one by one, as those of BMW are and those of NATO are not."""
    bare = unaccented(written.lower())
    if not _VOWEL.search(bare):
        return True
    return written.isupper() and (len(bare) <= 2 or (len(bare) <= 5 and not _SAYABLE.fullmatch(bare)))
