"""Cutting French text into the tokens of a treebank: `qu'a-t-il` is `qu'`, `a` and `-il`."""

import re
import unicodedata
from collections.abc import Container, Iterator

from pnm_ray.lang.fr.convention import PUNCTUATION_FORMS, plain, spelling
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.text.pieces import Cut

# Each character becomes one character, so offsets hold.
_TYPOGRAPHY = (
    PUNCTUATION_FORMS
    | dict.fromkeys("\t\u00a0\u2007\u2009\u202f", " ")
    | {"ᵉ": "e", "ʳ": "r", "ˢ": "s", "ᵐ": "m", "º": "°", "μ": "µ"}
    | {chr(0xFF10 + digit): str(digit) for digit in range(10)}
)
_TYPOGRAPHIC = re.compile(f"[{''.join(_TYPOGRAPHY)}]")
LETTER = r"[^\W\d_²³¹¼-¾⁰-₟⅐-↏]"
_INVISIBLE = "\u00ad\u200b-\u200d\u2060\ufeff"
_LETTERS = rf"{LETTER}(?:{LETTER}|[\u0300-\u036f{_INVISIBLE}])*"
_ELIDED = r"(?i:(?:[cçdjlmnst]|(?:jus|lors|puis|quoi|pres|quel)?qu|entr)')"
ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s<>\"«»]*[\w/]|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|[\w.-]{1,64}\.(?:fr|com|org|net|eu|be|ch|ca|io)\b(?:/[^\s<>\"«»]*[\w/])?"
)
_TOKEN = re.compile(
    rf"""(?P<address>{ADDRESS.pattern})
    |(?P<elided>{_ELIDED}(?!{LETTER}(?!\.[A-Z])))
    |(?P<initials>[A-Z](?:\.-?[A-Z])+(?!{LETTER})\.?)
    |(?P<word>{_LETTERS}(?:['-]{_LETTERS})*)(?:(?:·{LETTER}{{1,5}})+|\((?:e|s|es|ne|le|x)\)s?)?
    |\d+|[^\s\x00-\x1f{_INVISIBLE}\ufe0f]""",
    re.VERBOSE,
)
_ELISION = re.compile(_ELIDED)
_ENCLITIC = re.compile(
    r"(?:-t[-']|-)(ils?|elles?|on)$|-(je|tu|nous|vous|ce|moi|toi|lui|leur|les?|la|en|y|là|ci)$|-([tml]')(?=(?:en|y)$)",
    re.IGNORECASE,
)
_HIDDEN = re.compile(f"[{_INVISIBLE}]")
_SIMPLE = re.compile(r"([a-zA-Zàâçéèêëîïôùûœ]+)([,.]?)\s*")
_MAX_AFFIXES = 3


def typewritten(text: str) -> str:
    """The text with a typewriter's apostrophes, hyphens, spaces and digits."""
    return _TYPOGRAPHIC.sub(lambda match: _TYPOGRAPHY[match[0]], text)


def cut(chunk: str, whole: Container[str] = ()) -> list[Cut]:
    """The tokens of a text, with their offsets. The spellings in `whole` are never divided."""
    if not whole and (simple := _SIMPLE.fullmatch(chunk)):
        word, mark = simple.groups()
        return [(word, 0, len(word)), (mark, len(word), len(word) + 1)] if mark else [(word, 0, len(word))]
    chunk = typewritten(chunk)
    if whole and (kept := _kept_whole(chunk, whole)):
        start, end = kept
        after = [(token, end + first, end + last) for token, first, last in cut(chunk[end:])]
        return [*cut(chunk[:start]), (plain(chunk[start:end]), start, end), *after]
    cuts: list[Cut] = []
    for match in _TOKEN.finditer(chunk):
        word = match["word"]
        if word and not word.isalpha():
            cuts += _divide(word, match.start())
        else:
            cuts.append((_clean(word) if word else match[0], *match.span()))
    return cuts


def _kept_whole(chunk: str, whole: Container[str]) -> tuple[int, int] | None:
    start = len(chunk) - len(chunk.lstrip('(["«“'))
    elision = _ELISION.match(chunk, start)
    for first in (start, elision.end()) if elision else (start,):
        for end in (len(chunk.rstrip().rstrip(closers)) for closers in (')]"»”,;:!?…', ')]"»”,;:!?….')):
            if spelling(chunk[first:end]) in whole:
                return first, end
    return None


def _clean(word: str) -> str:
    return word if word.isascii() else plain(unicodedata.normalize("NFKC", _HIDDEN.sub("", word)))


def _divide(word: str, offset: int) -> Iterator[Cut]:
    known = lexicon()
    start, end = 0, len(word)
    enclitics: list[Cut] = []
    for _ in range(_MAX_AFFIXES):
        elision = _ELISION.match(word, start)
        if not elision or spelling(word[start:]) in known:
            break
        yield _clean(elision[0]), offset + start, offset + elision.end()
        start = elision.end()
    for _ in range(_MAX_AFFIXES):
        enclitic = _ENCLITIC.search(word, start, end)
        if not enclitic or spelling(word[start:end]) in known:
            break
        group = enclitic.lastindex or 0
        if enclitic.end() < end:
            enclitics.append((word[enclitic.end() : end], offset + enclitic.end(), offset + end))
        enclitics.append(("-" + enclitic[group], offset + enclitic.start(group), offset + enclitic.end()))
        end = enclitic.start()
    yield _clean(word[start:end]), offset + start, offset + end
    yield from reversed(enclitics)
