"""The words that WER counts."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pnm_ray.text.scripts import UNSPACED_LETTERS

_PLAIN = re.compile(r"(?:[a-z]+(?:['-][a-z]+)*(?: |\Z))*+")
_VARIANTS = str.maketrans("’‘ʼ‐‑", "'''--", "\u00ad\u200c\u200d")
# `u.s.` and `1,000` are one word each.
_JOINING_MARK = re.compile(r"(?<=\b[^\W\d])\.(?=[^\W\d]\b)|(?<=\d),(?=\d{3}\b)")
# Punctuation parts words, except between digits, where it changes the number.
_SIGN = re.compile(r"--+|_|(?<!\d)[.,:/]|[.,:/](?!\d)|[^\w\s'.,:/-]")
_LOOSE_HYPHEN = re.compile(r"(?<=\S)-(?!\S)|(?<!\S)-(?!\d)")
# Where no space parts words, each character counts as one.
_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")
_ELISION = r"(?:s|t|d|m|ll|re|ve|em)\b(?!')"
_QUOTED = re.compile(rf"(?<!\S)'(?!{_ELISION})(.{{1,300}}?)'(?!\S)")
_LOOSE_ELISION = re.compile(rf" +(?='{_ELISION})")


@lru_cache(maxsize=4096)
def _in_word(sign: str) -> str:
    """To `re`, a combining mark is no letter."""
    return sign if unicodedata.category(sign[0]).startswith("M") else " "


def scored_words(text: str) -> list[str]:
    """Words without case, and without punctuation but apostrophes, inner hyphens and the marks inside a number.

    On the Brain-to-text competition's sentences, these are the competition's words.
    """
    text = text.lower()
    if _PLAIN.fullmatch(text):
        return text.split()
    text = _JOINING_MARK.sub("", unicodedata.normalize("NFC", text).translate(_VARIANTS))
    text = _LOOSE_HYPHEN.sub("", _SIGN.sub(lambda sign: _in_word(sign[0]), text))
    text = _LOOSE_ELISION.sub("", _QUOTED.sub(r"\1", text))
    text = text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)
    return [word for word in text.split() if word.strip("'")]


def spelt_as_in(reference: list[str], hypothesis: list[str], same_words: Iterable[Sequence[str]]) -> list[str]:
    """The hypothesis with the reference's own spelling of any of the `same_words`."""
    for spellings in same_words:
        for wanted in (spelling for spelling in spellings if spelling in reference):
            hypothesis = [wanted if word in spellings and word not in reference else word for word in hypothesis]
    return hypothesis
