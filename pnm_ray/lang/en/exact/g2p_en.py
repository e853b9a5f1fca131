"""g2p_en 2.1.0's steps, for text of ASCII letters, digits, apostrophes, hyphens and spaces."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from pnm_ray.errors import RowError
from pnm_ray.lang.en.dictionary import DATA, cmudict
from pnm_ray.lang.en.exact.gru import gru
from pnm_ray.lang.en.numbers import MAX_DIGITS, cardinal, in_pairs, to_ordinal
from pnm_ray.lang.readings import DICTIONARY, HOMOGRAPH, LEXICON, MODEL, Word
from pnm_ray.lexicon.shipped import first, load_arrays, unpack_lines

MAX_WORD_LETTERS = 10_000

_ORDINAL = re.compile(r"([0-9]+)(?:st|nd|rd|th)")
_NUMBER = re.compile(r"[0-9]+")
# What NLTK's tweet tokeniser makes of this alphabet. It shortens a run of one mark to three.
_TOKEN = re.compile(r"[a-z][a-z'-]+[a-z]|[a-z]+|\S")
LONG_RUN = re.compile(r"(?<=''')'|(?<=---)-")


class Homograph(NamedTuple):
    """A word that is read as `matching` when its tag starts with `tag`."""

    matching: str
    other: str
    tag: str


@cache
def homographs() -> dict[str, Homograph]:
    rows = (line.split("|") for line in unpack_lines(load_arrays(DATA / "g2p_en_homographs.npz")["lines"]))
    return {word: Homograph(*fields) for word, *fields in rows}


def _whole(digits: str) -> int:
    significant = digits.lstrip("0")
    if len(significant) > MAX_DIGITS:
        raise RowError(f"number too long: g2p_en reads up to {MAX_DIGITS} digits, not {len(significant)}")
    return int(significant or "0")


def _name(match: re.Match[str]) -> str:
    number = _whole(match[0])
    return in_pairs(number) if 1000 < number < 3000 else cardinal(number)


def expand_numbers(text: str) -> str:
    text = _ORDINAL.sub(lambda match: to_ordinal(cardinal(_whole(match[1]), with_and=True)), text)
    return _NUMBER.sub(_name, text)


def find_tokens(text: str) -> Iterable[re.Match[str]]:
    """The tokens of lower-case text from which `LONG_RUN` has been taken out."""
    return _TOKEN.finditer(text)


def check_length(token: str) -> str | None:
    if len(token) > MAX_WORD_LETTERS:
        return f"word too long: the limit is {MAX_WORD_LETTERS:,} letters, and one has {len(token):,}"
    return None


def look_up(tokens: Iterable[str], lexicon: dict[str, str]) -> dict[str, Word]:
    """Each token's reading. A homograph gets its `other` one, and a lone mark gets no phones."""
    dictionary, ambiguous = cmudict(), homographs()
    words, unknown = {}, []
    for token in set(tokens):
        if token in lexicon:
            words[token] = Word(token, first(lexicon[token]), LEXICON)
        elif not token[:1].isalpha() or check_length(token):
            words[token] = Word(token, "", DICTIONARY)
        elif token in ambiguous:
            words[token] = Word(token, ambiguous[token].other, HOMOGRAPH)
        elif token in dictionary:
            words[token] = Word(token, first(dictionary[token]), DICTIONARY)
        else:
            unknown.append(token)
    if unknown:
        guesses = zip(unknown, gru()(unknown), strict=True)
        words |= {token: Word(token, " ".join(phones), MODEL) for token, phones in guesses}
    return words
