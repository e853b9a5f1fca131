"""Cutting text that has spaces between its words into tokens."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from pnm_ray.text.expansion import LETTER
from pnm_ray.text.letters import PUNCTUATION_FORMS
from pnm_ray.text.pieces import Cut

INVISIBLE = "\u00ad\u200b-\u200d\u2060\ufeff"
# What transcribers write for a sound that is no word.
TAG = (
    r"<[A-Za-z_]{2,20}>|\{[A-Za-z_]{2,20}\}|\[(?i:\w*noise|laugh\w*|music|applause|silence|cough\w*|inaudible"
    r"|unintelligible|unk|musi(?:que|k|ca)|música|rires?|bruits?|risas?|risos|lachen|applaus\w*|aplausos|музыка|смех)\]"
)
ADDRESS = (
    r"(?:https?://|www\.)[^\s<>\"«»]*[\w/]|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|[\w.-]{1,64}\.(?:com|org|net|eu|io|fr|be|ch|ca|de|it|pt|br|ru|mx)\b(?:/[^\s<>\"«»]*[\w/])?"
)
ADDRESS_PART = re.compile(rf"{LETTER}+|\d+|\S")
OPENERS, CLOSERS = '(["«“„¿¡', ')]"»”“,;:!?…'

# Each character becomes one character, so offsets hold.
_TYPOGRAPHY = (
    PUNCTUATION_FORMS
    | dict.fromkeys("\t\u00a0\u2007\u2009\u202f", " ")
    | {"ᵉ": "e", "ʳ": "r", "ˢ": "s", "ᵐ": "m", "ᵈ": "d", "ⁿ": "n", "μ": "µ", "％": "%", "＄": "$", "￥": "¥"}
    | {chr(0xFF10 + digit): str(digit) for digit in range(10)}
)
_TYPOGRAPHIC = re.compile(f"[{''.join(_TYPOGRAPHY)}]")
_HIDDEN = re.compile(f"[{INVISIBLE}]")


def typewritten(text: str) -> str:
    """The text with a typewriter's apostrophes, hyphens, spaces and digits."""
    return _TYPOGRAPHIC.sub(lambda match: _TYPOGRAPHY[match[0]], text)


def is_silent(mark: str) -> bool:
    """Whether a character is punctuation, for which nothing is said and nothing is missed."""
    return mark in "|^~¨¯" or (unicodedata.category(mark)[0] == "P" and mark not in "#%&@§‰")


def composed(word: str) -> str:
    """A word without invisible characters, and with its accents, ligatures and wide letters in their usual form."""
    return word if word.isascii() else unicodedata.normalize("NFKC", _HIDDEN.sub("", word))


@cache
def _token() -> re.Pattern[str]:
    # Python's own \w leaves out the vowel signs of many scripts.
    import regex

    letters = rf"[^\P{{L}}ºª](?:[^\P{{L}}ºª]|[\p{{M}}{INVISIBLE}])*"
    initials = r"\p{Lu}(?:\.\p{Lu})+(?!\p{L})\.?"
    word = rf"(?P<word>{letters}(?:['-]{letters})*)"
    return regex.compile(rf"{TAG}|{ADDRESS}|{initials}|{word}|\d+|[^\s\x00-\x1f{INVISIBLE}\ufe0f]")


def listed_span(chunk: str, start: int, is_listed: Callable[[str], bool]) -> tuple[int, int] | None:
    """The chunk from `start` without its closing punctuation, if a lexicon lists that."""
    for closers in (CLOSERS, CLOSERS + "."):
        end = len(chunk.rstrip().rstrip(closers))
        if is_listed(chunk[start:end]):
            return start, end
    return None


def cut_around(chunk: str, span: tuple[int, int], cut: Callable[[str], list[Cut]]) -> list[Cut]:
    """The tokens of a chunk in which `span` is one token."""
    start, end = span
    after = [(token, end + first, end + last) for token, first, last in cut(chunk[end:])]
    return [*cut(chunk[:start]), (composed(chunk[start:end]), start, end), *after]


def cut(chunk: str, is_listed: Callable[[str], bool] | None = None) -> list[Cut]:
    """The tokens of a text, with their offsets. What `is_listed`, such as C++, is never divided."""
    word = chunk.rstrip()
    if word.isalpha() and unicodedata.is_normalized("NFKC", word) and "ʼ" not in word:
        return [(word, 0, len(word))]
    bare, size = word[:-1], len(word)
    if bare.isalpha() and word[-1] == "," and unicodedata.is_normalized("NFKC", bare) and "ʼ" not in word:
        return [(bare, 0, size - 1), (",", size - 1, size)]
    chunk = typewritten(chunk)
    if is_listed and (span := listed_span(chunk, len(chunk) - len(chunk.lstrip(OPENERS)), is_listed)):
        return cut_around(chunk, span, cut)
    return [(composed(match[0]) if match["word"] else match[0], *match.span()) for match in _token().finditer(chunk)]
