"""What a rule makes of a stretch of text, and how a rule looks around it."""

import re
from collections.abc import Callable
from typing import NamedTuple

LETTER = r"[^\W\d_²³¹¼-¾⁰-₟⅐-↏]"
WORD_END = rf"(?!{LETTER}|[\d'\u0300-\u036f])"

_LOOK_BEHIND = 24
_WORD_BEFORE = re.compile(r"([\w.-]+) $")
_WORD_AFTER = re.compile(rf" ({LETTER}[\w\u0300-\u036f]*)")

Match = re.Match[str]


class Expansion(NamedTuple):
    """The words that are said for `text[start:end]`."""

    start: int
    end: int
    # Space-separated.
    words: str
    source: str = "number"
    # A year, a date or the number of a king counts nothing, so it is never linked to the next word.
    closed: bool = False


# A regular expression, and the reading of its match. None leaves the text to the next rule.
Rule = tuple[str, Callable[[Match], Expansion | None]]


def preceded_by(pattern: re.Pattern[str], match: Match) -> Match | None:
    """The match of `pattern`, which ends in `$`, just before `match`."""
    return pattern.search(match.string, max(match.start() - _LOOK_BEHIND, 0), match.start())


def word_before(match: Match) -> str:
    start = match.start()
    behind = match.string[max(start - _LOOK_BEHIND, 0) : start]
    if not behind.endswith(" "):
        return ""
    # Most are plain words, which need no search.
    word = behind[:-1].rpartition(" ")[2]
    if word.isalpha():
        return word.lower()
    found = _WORD_BEFORE.search(behind)
    return found[1].lower() if found else ""


def word_after(match: Match) -> str:
    found = _WORD_AFTER.match(match.string, match.end())
    return found[1].lower() if found else ""
