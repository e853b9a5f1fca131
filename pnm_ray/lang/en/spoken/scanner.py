"""Cutting a run of text between spaces into pieces.

A piece is named by its text if it is a plain word, and otherwise by its kind, a space and its text: `time 7:05`.
The pieces of one written token, such as `$`, `3` and `bn`, all carry the offsets of the whole token.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable

from pnm_ray.lang.en.spoken.characters import NUMERAL, SUPERSCRIPTS, fold_with_places
from pnm_ray.lang.en.spoken.markup import GLUE, NOT_WORDS
from pnm_ray.lang.en.spoken.tables import (
    CURRENCY_SIGNS,
    ENDINGS,
    GREEK,
    MONTH_NAMES,
    SET_PHRASES,
    SYMBOLS,
    WORDLIKE_ENDINGS,
)
from pnm_ray.text.pieces import Cut
from pnm_ray.text.splitter import PlainWords

# No English word is this long, and a guess at such a string would be noise.
MAX_WORD_LETTERS = 60

_LETTER = "[A-Za-zé]"
_DONE = "(?![A-Za-zé0-9])"
_MONTH, _DAY = "(?:0?[1-9]|1[0-2])", "(?:0?[1-9]|[12][0-9]|3[01])"
_NO_MORE = "(?![0-9]|[-/.:][0-9])"
_NAME = "[A-Za-z0-9][A-Za-z0-9_-]{0,62}"
_PATH = r"[!#-&*-;=?-Z_a-z~]{0,2000}[A-Za-z0-9/]"
# Letters that make the Latin word around them unreadable: phonetic symbols, Greek and Cyrillic.
_ALIEN = "[\u0180-\u02ff\u0370-\u052f\u1d00-\u1dbf\u1f00-\u1fff]"
_NOT_STUTTERS = (
    "t-t(?:est|op|able|ype|ube)|d-day|b-b(?:oy|all)|s-s(?:hape|eries)|c-c(?:lass|lamp|urve)|f-func|m-mode|a-arm"
)
_GREEK = f"[{''.join(GREEK)}]"


def _any_of(options: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(options, key=lambda option: (-len(option), option))))


# Repeats are bounded wherever a failed match could be tried again further on, so that scanning is linear.
_ADDRESS = (
    rf"(?i:https?|s?ftp|file|s3)://{_PATH}|(?i:www)\.{_PATH}"
    rf"|[A-Za-z0-9][A-Za-z0-9._%+&-]{{0,63}}@{_NAME}(?:\.{_NAME}){{1,8}}"
    rf"|(?:{_NAME}\.){{1,8}}(?:(?:{_any_of(ENDINGS)}|COM|ORG|NET|EDU|GOV){_DONE}|(?:{_any_of(WORDLIKE_ENDINGS)})(?=/))"
    rf"(?:\.[a-z]{{2}}{_DONE})?(?::[0-9]{{2,5}})?(?:/(?:{_PATH})?)?"
)
_DATE = "|".join(
    [rf"[12][0-9]{{3}}{mark}{_MONTH}{mark}{_DAY}" for mark in ("-", "/", r"\.")]
    + [
        rf"(?:{_MONTH}{mark}{_DAY}|{_DAY}{mark}{_MONTH}){mark}{year}"
        for mark, year in (("/", "(?:[12][0-9])?[0-9]{2}"), ("-", "[12][0-9]{3}"), (r"\.", "[12][0-9]{3}"))
    ]
    + [rf"(?=..-..-){_MONTH}-{_DAY}-[0-9]{{2}}"]
)
_MONTH_NAME, _YEAR = f"(?i:{_any_of(MONTH_NAMES)})", "(?:[12][0-9])?[0-9]{2}"
_NAMED_DATE = rf"{_DAY}[-/.]?{_MONTH_NAME}[-/.]?{_YEAR}|[12][0-9]{{3}}[-/.]{_MONTH_NAME}[-/.]{_DAY}"
_FROM_A_DIGIT = {
    "date": rf"(?:{_DATE})(?:T(?=[0-9]{{2}}:)|{_NO_MORE})|(?:{_NAMED_DATE}){_DONE}",
    "scientific": rf"(?<![A-Za-z0-9])[0-9]{{1,3}}(?:\.[0-9]{{1,20}})?[eE](?:[-+−][0-9]{{1,3}}|[1-9][0-9]?){_DONE}",
    "duration": (
        r"(?<![A-Za-z])(?:[0-9]{1,3}d(?=[0-9]{1,2}h))?(?:[0-9]{1,3}h(?:rs?)?)?(?:[0-9]{1,3}m(?:ins?)?)?"
        rf"(?<=[a-z])[0-9]{{1,2}}(?:\.[0-9]{{1,3}})?(?:h(?:rs?)?|m(?:ins?)?|s(?:ecs?)?){_DONE}"
    ),
    "resolution": rf"[1-9][0-9]{{1,2}}[0468][x×][1-9][0-9]{{1,2}}[0468]{_DONE}",
    "time": r"[0-9]{1,2}:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,9})?)?(?![0-9]|:[0-9])",
    "ratio": r"[0-9]{1,4}(?:\.[0-9]{1,3})?(?::[0-9]{1,4}(?:\.[0-9]{1,3})?){1,4}(?![0-9:])",
    "phone": (
        r"1-8[0-9]{2}(?:-[A-Z0-9]{2,9}){1,3}|[0-9]{5}-[0-9]{4}(?![0-9-])|[0-9]{3}\.[0-9]{3}\.[0-9]{4}(?![0-9])"
        rf"|(?![0-9]{{2}}[05]-[0-9]{{3}}0|[0-9]{{3}}-10)[0-9]{{3}}-[0-9]{{4}}{_NO_MORE}"
        r"|(?=[0-9-]{0,12}[0-9]{3})(?=[0-9-]{9})[0-9]{1,9}(?:-[0-9]{1,9}){2,9}(?![0-9])"
    ),
    "series": r"[0-9]{1,3}(?:-[0-9]{1,3}){2,9}(?![0-9=])",
    "version": r"[0-9]{1,9}(?:\.[0-9]{1,9}){2,9}(?![0-9])",
    "fraction": rf"(?<![0-9]/)[0-9]{{1,6}}[/⁄][0-9]{{1,6}}(?:(?i:st|nd|rd|th)s?{_DONE})?(?![0-9]|[/.,][0-9])",
    "ordinal": rf"(?:[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,11}}|[0-9]{{1,30}})(?i:st|nd|rd|th)(?:'?s)?{_DONE}",
    "plural": rf"[0-9]{{1,4}}(?:'?s|(?<=0)'?S){_DONE}",
    "number": (
        r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,99}(?![0-9])|[1-9][0-9]?(?:,[0-9]{2}){1,5},[0-9]{3}(?![0-9])|[0-9]+)"
        r"(?:\.[0-9]+)?"
    ),
}
_OTHERS = {
    "citation": r"\[(?:[0-9]{1,3}(?:[,–-][0-9]{1,3}){0,9}|[a-z]|edit|update|wh(?:o|en|ich|ere|y)\?)\](?::[0-9]{1,4})?",
    "markup": r"</[a-z][a-z0-9]{0,9}>|<(?:br|hr|p|b|i|li|ul|em|div|span)/?>|\\n(?![a-z])",
    "roman": f"(?:{NUMERAL}[IVXLCDM]+)+(?:'s)?",
    "named_date": rf"{_MONTH_NAME}[-/]{_DAY}[-/]{_YEAR}{_DONE}",
    # The w of w-wait.
    "stutter": (
        rf"(?<![A-Za-zé0-9'])(?i:(?!{_NOT_STUTTERS})(?P<opening>[b-df-hj-np-tv-z]{{1,3}}|[tw]h[aeiou]|[aiou])"
        r"(?=-(?:(?P=opening)-){0,5}(?P=opening)[a-z']))(?=[-A-Za-z]{2,20}[a-z'])"
    ),
    # A word that is cut off.
    "fragment": r"(?<![A-Za-zé0-9'])[A-Za-z][a-z]{0,11}(?=--?[,.\"]?$)",
    "decimal": r"(?<![A-Za-zé0-9.,)\]'\"%])\.[0-9]+",
    "currency": rf"(?:(?<!{_LETTER})(?:US|AU?|CA?|NZ|HK|NT|S|R)(?=\$))?[{CURRENCY_SIGNS}](?!\$)",
    "unit": rf"(?:°[CF]|μ(?:[mgsLlFA]|mol)|[kM]?Ω|(?:[kcm]?m|ft|mi|yd)[23²³]|in[²³]|(?<=/)s[2²]){_DONE}",
    "greek": rf"(?<![^\W0-9A-Za-z]){_GREEK}(?![^\W0-9A-Za-z])(?<![a-z].(?=[a-z]))",
    "alien": rf"(?!{_LETTER}{{1,30}}{_GREEK}(?![^\W0-9]))(?:{_LETTER}{{0,30}}{_ALIEN})+{_LETTER}*",
    "initials": rf"{_LETTER}(?:\.{_LETTER}){{1,9}}(?:\.?'s|\.s)?{_DONE}\.?",
    "word": rf"{_LETTER}+(?:'{_LETTER}+)*(?:\(s\))?",
    "power": f"[{SUPERSCRIPTS}]+",
    "minus": rf"(?<![^(\[=:~<>≈/*×^,\"'–-])(?<![0-9A-Za-z][–-])(?<!--)[-–](?=[{CURRENCY_SIGNS}]?\.?[0-9])",
    "rule": r"[-=_*#~+<>|$^/]{3,}|--|[-=]>|<-|\*\*|##|<<|>>|\$\$",
    "hyphen": r"(?<=\S)-",
    "prime": r"(?<=[0-9])(?:''|['\"])|[′″]",
    "symbol": _any_of(SYMBOLS),
    "other": r"[^\x00-\x20]",
}


def _groups(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())


# These come first only to save time: what follows them rules out every longer piece.
_EVIDENT = {
    "evident_word": r"""[A-Za-z]+(?=[,)"!?—–\]]|\.?$)|[A-Za-z]{4,}(?=-[A-Za-z][^.@]*\.?$)""",
    "evident_hyphen": r"(?<=[A-Za-z0-9])-(?=[A-Za-z0-9])",
    "evident_number": r"(?:[1-9][0-9]{0,2},[0-9]{3}|[0-9]+)(?:\.[0-9]+)?(?=[–)]|[%,.]?$)",
    "evident_mark": r"[,;()?—]|\.$",
}
_PIECE = re.compile(
    rf"{_groups(_EVIDENT)}|"
    rf"(?P<address>(?<![A-Za-z0-9])(?=[^.:]{{1,130}}[.:][A-Za-z0-9/])(?:{_ADDRESS}))"
    rf"|(?P<phrase>(?<![A-Za-z0-9/.])(?i:{_any_of(SET_PHRASES)})(?![A-Za-z0-9/]))"
    rf"|(?=[0-9])(?:{_groups(_FROM_A_DIGIT)})|{_groups(_OTHERS)}"
)
# Most chunks are a word, a compound or a short number, with some punctuation, and need none of the above.
_ORDINARY = re.compile(
    r"""([("]?)(?:([A-Za-z]{1,40}(?:'s)?)|([0-9]{1,9})(?!")|([A-Za-z]{4,30})-([A-Za-z]{3,30}))"""
    r"""([.,;:?!)"]{0,3})(?:\[[0-9]{1,3}\])*"""
)
_MAY_HOLD_TAGS = re.compile(r"[<\[{*]|\([( ]?[A-Za-z]|\+\+|%[Hh]|\]\(")
_CORE = re.compile(r"""[("'\[]*(.{1,80}?)('s)?[.,;:?!)"'\]]*""")
_COMPOUND = re.compile(rf"{_LETTER}{{1,30}}(?:-{_LETTER}{{1,30}}){{1,3}}")
_BLANKS = "".join(map(chr, range(0x21)))
_MARKS = {mark: f"mark {mark}" for mark in '.,;:?!()"'}
PLAIN_WORDS = PlainWords(
    "[A-Za-z]{1,40}(?:'(?:s|t|m|d|ll|re|ve))?",
    # A word in brackets may be a stage direction.
    {'"': _MARKS['"']},
    {mark: _MARKS[mark] for mark in '.,;:?!)"'},
)
_ALIASES = {"named_date": "date", "decimal": "number", "alien": "skip", "rule": "mark", "greek": "symbol"}
_KINDS = {number: name.removeprefix("evident_") for name, number in _PIECE.groupindex.items()}
# These end a written token.
_BOUNDARIES = frozenset(("mark", "hyphen", "skip"))


def split_key(key: str) -> tuple[str, str]:
    """A piece's kind and text."""
    kind, space, text = key.partition(" ")
    return (kind, text) if space else ("word", key)


class Scanner:
    def __init__(self, listed: Collection[str]) -> None:
        """`listed` holds the lower-case tokens with hyphens, digits or other signs that have an entry of their own."""
        self._listed = listed
        # Without a user's lexicon, the few listed tokens can be ruled out quickly.
        few = len(listed) < 100 and all("-" in token for token in listed)
        self._endings = re.compile(f"(?i){_any_of(token[token.index('-') :] for token in listed)}") if few else None
        self._listed_by_user = any(_ORDINARY.fullmatch(token) for token in listed)

    def __call__(self, chunk: str) -> list[Cut]:
        text = chunk.strip(_BLANKS) if chunk[:1] > " " else ""
        if text.isascii() and text.isalpha() and len(text) <= MAX_WORD_LETTERS:
            return [(text, 0, len(text))]
        match = _ORDINARY.fullmatch(text)
        if match and (match[2] or not self._listed_by_user) and not (match[1] and NOT_WORDS.match(text)):
            return _cut_ordinary(match)
        if not _MAY_HOLD_TAGS.search(text):
            return self._cut_words(text, 0)
        cuts: list[Cut] = []
        place = 0
        for found in NOT_WORDS.finditer(text.replace(GLUE, " ")):
            cuts += self._cut_words(text[place : found.start()], place)
            cuts += [] if found["markup"] else [(f"skip {found[0]}", *found.span())]
            place = found.end()
        return cuts + self._cut_words(text[place:], place)

    def _cut_words(self, text: str, offset: int) -> list[Cut]:
        if text.isascii() and "`" not in text and "&" not in text and GLUE not in text:
            found = self._scan(text)
        else:
            folded, starts, ends = fold_with_places(text)
            found = [(kind, key, starts[start], ends[end - 1]) for kind, key, start, end in self._scan(folded.rstrip())]
        cuts = _join_tokens(found, text)
        return [(key, start + offset, end + offset) for key, start, end in cuts] if offset else cuts

    def _scan(self, text: str) -> list[tuple[str, str, int, int]]:
        found: list[tuple[str, str, int, int]] = []
        listed = self._find_listed(text)
        place = 0
        while match := _PIECE.search(text, place):
            kind, (start, place) = _KINDS[match.lastindex or 0], match.span()
            if start in listed:
                kind, place = "listed", listed[start]
            elif kind in ("citation", "markup"):
                continue
            elif kind == "other":
                kind, place = _other(text, start)
            elif kind == "word":
                kind = "skip" if place - start > MAX_WORD_LETTERS else _attached(text, start, place)
            elif kind == "number" and start and text[start - 1].isalpha() and found and found[-1][0] == "affix":
                kind = "serial" if found[-1][1] not in ("x", "X", "Rs") else kind
            found.append((_ALIASES.get(kind, kind), text[start:place].replace(NUMERAL, ""), start, place))
        return found

    def _find_listed(self, text: str) -> dict[int, int]:
        """The spans of the tokens that have their own entry, which are not cut further."""
        if self._endings is not None and ("-" not in text or not self._endings.search(text)):
            return {}
        spans = [match.span() for match in _COMPOUND.finditer(text)] if "-" in text else []
        if len(text) < 100 and (core := _CORE.fullmatch(text)):
            spans += [core.span(1), (core.start(1), max(core.end(1), core.end(2)))]
        return {start: end for start, end in spans if text[start:end].lower().removesuffix("'s") in self._listed}


def _cut_ordinary(match: re.Match[str]) -> list[Cut]:
    opening, word, number, first, second, closing = match.groups()
    start, end = len(opening), match.start(6)
    cuts = [(_MARKS[opening], 0, 1)] if opening else []
    if first:
        hyphen = match.end(4)
        cuts += [(first, start, hyphen), ("hyphen -", hyphen, hyphen + 1), (second, hyphen + 1, end)]
    else:
        cuts.append((word or f"number {number}", start, end))
    for mark in closing:
        cuts.append((_MARKS[mark], end, end + 1))
        end += 1
    return cuts


def _attached(text: str, start: int, end: int) -> str:
    """Letters that touch a digit are an `affix`."""
    return "affix" if text[start - 1 : start].isdigit() or text[end : end + 1].isdecimal() else "word"


def _is_unreadable(character: str) -> bool:
    return not character.isascii() and character != "é" and unicodedata.category(character)[0] not in "PZ"


def _other(text: str, start: int) -> tuple[str, int]:
    """The kind and end of a piece that no pattern knows: a punctuation mark, or a run of another script."""
    if not _is_unreadable(text[start]) or text[start] in "●○■□▪▫►▶◦‣→←⇒➔➤│─\x85":
        return "mark", start + 1
    end = start + 1
    while end < len(text) and _is_unreadable(text[end]) and text[end] not in SYMBOLS:
        end += 1
    return "skip", end


def _join_tokens(found: list[tuple[str, str, int, int]], written: str) -> list[Cut]:
    cuts: list[Cut] = []
    token: list[str] = []
    first = last = 0
    for kind, text, start, end in found:
        if token and (kind in _BOUNDARIES or start > last):
            cuts += [(key, first, last) for key in token]
            token = []
        if kind in _BOUNDARIES:
            cuts.append((f"{kind} {written[start:end] if kind == 'skip' else text}", start, end))
            continue
        first, last = first if token else start, end
        token.append(text if kind == "word" else f"{kind} {text}")
    return cuts + [(key, first, last) for key in token]
