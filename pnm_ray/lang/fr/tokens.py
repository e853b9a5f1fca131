"""Cutting French text into the tokens of a treebank: `qu'a-t-il` is `qu'`, `a` and `-il`."""

import re
from collections.abc import Container, Iterator

from pnm_ray.lang.fr.convention import plain, spelling
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.text.expansion import LETTER
from pnm_ray.text.pieces import Cut
from pnm_ray.text.splitter import PlainWords
from pnm_ray.text.tokens import ADDRESS, INVISIBLE, OPENERS, TAG, composed, cut_around, listed_span, typewritten

_LETTERS = rf"{LETTER}(?:{LETTER}|[\u0300-\u036f{INVISIBLE}])*"
_ELIDED = r"(?i:(?:[cçdjlmnst]|(?:jus|lors|puis|quoi|pres|quel)?qu|entr)')"
# The feminine endings of inclusive writing, which are not said: client.e.s, salarié-es, ami(e)s, lecteur·rice.
_FEMININE = r"(?:[lnst]?e|[eè]re|t?rice|euse|esse|ive|ve|ienne|elle)"
_INCLUSIVE = (
    rf"(?:[·•⋅‧∙]{LETTER}{{1,6}})+|\((?:{_FEMININE}s?|s|x)\)s?"
    rf"|(?:[./-]{_FEMININE}[./-]s|\.(?:e|[nt]?es|t?rices?|euses?|[eè]res?)|[/-]es?)(?!{LETTER}|['-])"
)
_TOKEN = re.compile(
    rf"""{TAG}|{ADDRESS}
    |(?P<elided>{_ELIDED}(?!{LETTER}(?!\.[A-Z])))
    |(?P<initials>[A-Z](?:\.-?[A-Z])+(?!{LETTER})\.?)
    |(?P<word>{_LETTERS}(?:(?!{_INCLUSIVE})['-]{_LETTERS})*)(?:(?<=\w\w)(?P<inclusive>{_INCLUSIVE}))?
    |\d+|[^\s\x00-\x1f{INVISIBLE}\ufe0f]""",
    re.VERBOSE,
)
_ELISION = re.compile(_ELIDED)
_ENCLITIC = re.compile(
    r"(?:-t[-']|-)(ils?|elles?|on)$|-(je|tu|nous|vous|ce|moi|toi|lui|leur|les?|la|en|y|là|ci)$|-([tml]')(?=(?:en|y)$)",
    re.IGNORECASE,
)
PLAIN_WORDS = PlainWords("[a-zA-ZÀÇÉàâçéèêëîïôùûœ]+", {}, {mark: mark for mark in ".,;:?!)"})
_SIMPLE = re.compile(r"([cdjlmnstCDJLMNS]['’]|qu['’])([a-zàâçéèêëîïôùûœ]{2,})([,.]?)\s*")
_MAX_AFFIXES = 3


def cut(chunk: str, whole: Container[str] = ()) -> list[Cut]:
    """The tokens of a text, with their offsets. The spellings in `whole` are never divided."""
    if not whole and (simple := _SIMPLE.fullmatch(chunk)) and spelling(chunk[: simple.end(2)]) not in lexicon():
        elided, word, mark = simple.groups()
        first, second = simple.end(1), simple.end(2)
        cuts = [(elided[:-1] + "'", 0, first), (word, first, second)]
        return [*cuts, (mark, second, second + 1)] if mark else cuts
    chunk = typewritten(chunk).replace("º", "°")
    if whole and (kept := _kept_whole(chunk, whole)):
        return cut_around(chunk, kept, cut)
    cuts = []
    for match in _TOKEN.finditer(chunk):
        word = match["word"]
        if word and not word.isalpha():
            cuts += _divide(word, match.start())
        else:
            cuts.append((_clean(word) if word else match[0], *match.span()))
        if match["inclusive"]:
            token, start, _ = cuts.pop()
            # The plural is heard in a liaison.
            plural = match["inclusive"].endswith("s") and token + "s" in lexicon()
            cuts.append((token + "s" * plural, start, match.end()))
    return cuts


def _kept_whole(chunk: str, whole: Container[str]) -> tuple[int, int] | None:
    start = len(chunk) - len(chunk.lstrip(OPENERS))
    elision = _ELISION.match(chunk, start)
    starts = (start, elision.end()) if elision else (start,)
    return next(filter(None, (listed_span(chunk, at, lambda word: spelling(word) in whole) for at in starts)), None)


def _clean(word: str) -> str:
    return plain(composed(word))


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
