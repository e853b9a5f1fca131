"""The words that WER counts."""

import re
import unicodedata
from functools import lru_cache

_PLAIN = re.compile(r"(?:[a-z]+(?:['-][a-z]+)*(?: |\Z))*+")
_VARIANTS = str.maketrans("’‘ʼ‐‑", "'''--", "\u00ad\u200c\u200d")
# `u.s.` and `1,000` are one word each.
_JOINING_MARK = re.compile(r"(?<=\b[^\W\d])\.(?=[^\W\d]\b)|(?<=\d),(?=\d{3}\b)")
# Punctuation parts words, except between digits, where it changes the number.
_SIGN = re.compile(r"--+|_|(?<!\d)[.,:/]|[.,:/](?!\d)|[^\w\s'.,:/-]")
_LOOSE_HYPHEN = re.compile(r"(?<=\S)-(?!\S)|(?<!\S)-(?!\d)")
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
    return [word for word in text.split() if word.strip("'")]
