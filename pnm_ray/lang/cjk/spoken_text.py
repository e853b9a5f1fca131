"""Rows of unspaced text with their numbers and symbols written out, and where each character came from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pnm_ray.lang.cjk.grammar import EastAsianGrammar
from pnm_ray.lang.cjk.keys import code_points, text_of
from pnm_ray.text.arrays import offsets_of
from pnm_ray.text.expansion import Expansion
from pnm_ray.text.normaliser import Normaliser
from pnm_ray.text.tokens import TAG, typewritten

# A character's `source`, by number. The first is for text that stands as it was written.
SOURCES = ("", "foreign", "number", "abbreviation", "symbol")
WRITTEN, FOREIGN = 0, 1
# What a character says of the place before it.
FREE, BEGINS_WORD, INSIDE_WORD = range(3)

_PLAIN_LIMIT = 0x10000
_SPACE = ord(" ")
# Half-width kana and decomposed text write these apart from their kana.
_VOICING_MARKS = "\u3099\u309a"


class SpokenText(NamedTuple):
    """Rows end to end, each closed by a newline. All arrays but the first have a value for each character."""

    # Where each row begins, and then the number of characters.
    row_bounds: np.ndarray
    codes: np.ndarray
    breaks: np.ndarray
    sources: np.ndarray
    # The start and end, in its row, of what was written for the character.
    starts: np.ndarray
    ends: np.ndarray


@cache
def _plain_forms() -> np.ndarray:
    """Wide letters, radicals and duplicate ideographs as the usual characters, one for one."""
    table = np.arange(_PLAIN_LIMIT, dtype=np.uint32)
    for code in (
        *range(0x2F00, 0x2FD6),
        0x3000,
        *range(0xF900, 0xFB00),
        *range(0xFE50, 0xFE6C),
        *range(0xFF01, 0xFFE7),
    ):
        usual = unicodedata.normalize("NFKC", chr(code))
        table[code] = ord(usual) if len(usual) == 1 else code
    punctuation = "".join(map(chr, range(0x2000, 0x2040)))
    table[0x2000:0x2040], table[0xA0] = code_points(typewritten(punctuation)), _SPACE
    table[ord("⁄")], table[ord("⋯")], table[ord("─")] = code_points("/…—")
    # Between numbers a wide comma separates two of them, and does not group thousands.
    table[ord("，")] = ord("，")
    return table


def plain(text: str) -> str:
    codes = code_points(text)
    return text_of(np.where(codes < _PLAIN_LIMIT, _plain_forms().take(codes, mode="clip"), codes))


class Rewriter:
    """`native` is a character class of the language's own letters. Words in other letters are held together."""

    def __init__(self, grammar: EastAsianGrammar, native: str, own_words: Sequence[str]) -> None:
        self._grammar, self._normaliser = grammar, Normaliser(grammar)
        self._own = frozenset(own_words)
        letter = rf"[^\W\d_²³①-⑳Ⅰ-Ⅻ{native}]"
        # A user's word with figures or symbols in it, such as 5G or C++, is never rewritten.
        unusual = sorted((word for word in own_words if not re.fullmatch(f"[{native}]+|{letter}+", word)), key=len)
        listed = "|".join(map(re.escape, reversed(unusual))) or "(?!)"
        self._token = re.compile(
            rf"(?=[^{native}，。、\s])(?:(?P<held>{TAG}|(?i:{listed})(?![A-Za-z\d]))"
            rf"|(?P<word>{letter}(?:{letter}|[\u0300-\u036f]|'(?=[a-z]))*)|\d+|.)"
        )

    def __call__(self, rows: Sequence[str]) -> SpokenText:
        text = plain("\n".join([*rows, ""]))
        row_starts = offsets_of(np.fromiter(map(len, rows), np.int32, len(rows)) + 1)
        # Stretches as they were written and their replacements take turns.
        stretches: list[str] = []
        edges, sources = [0], [WRITTEN]
        for start, end, words, source in self._edits(text):
            stretches += text[edges[-1] : start], words
            edges += start, end
            sources += SOURCES.index(source), WRITTEN
        stretches.append(text[edges[-1] :])
        return _assembled(stretches, np.array([*edges, len(text)]), np.array(sources, np.uint8), row_starts)

    def _edits(self, text: str) -> list[tuple[int, int, str, str]]:
        edits: list[tuple[int, int, str, str]] = []
        for start, end, words, source, *_ in self._expansions(text):
            # A number takes its minus sign back.
            while edits and edits[-1][1] > start:
                edits.pop()
            edits.append((start, end, words, source))
        return edits

    def _expansions(self, text: str) -> Iterator[Expansion]:
        normaliser, end = self._normaliser, 0
        while match := self._token.search(text, end):
            token, (start, end) = match[0], match.span()
            if not match["held"] and normaliser.trigger(token) and (found := normaliser.expand(token, text, start)):
                end = found.end
                yield found
            elif not match["held"] and token.lower() not in self._own and (words := self._grammar.symbol(token)):
                yield Expansion(start, end, words, "symbol")
            elif match.lastgroup:
                yield Expansion(start, end, token, "foreign")
            elif token in _VOICING_MARKS and start and "ぁ" <= text[start - 1] <= "ヿ":
                yield Expansion(start - 1, end, unicodedata.normalize("NFC", text[start - 1 : end]), "")


def _assembled(stretches: list[str], edges: np.ndarray, sources: np.ndarray, row_starts: np.ndarray) -> SpokenText:
    codes = code_points("".join(stretches))
    lengths = np.fromiter(map(len, stretches), np.int32, len(stretches))
    firsts = offsets_of(lengths)[:-1]
    source = np.repeat(sources, lengths)
    replaced = np.repeat(np.arange(len(stretches)) % 2 == 1, lengths)
    in_place = np.arange(len(codes)) + np.repeat(edges[:-1] - firsts, lengths)
    starts = np.where(replaced, np.repeat(edges[:-1], lengths), in_place)
    ends = np.where(replaced, np.repeat(edges[1:], lengths), in_place + 1)

    # The spaces in a replacement only mark its words.
    spaces = np.flatnonzero(replaced & (codes == _SPACE))
    breaks = np.where(replaced, np.uint8(INSIDE_WORD), np.uint8(FREE))
    breaks[firsts] = breaks[spaces + 1] = BEGINS_WORD
    codes, breaks, source, starts, ends = (np.delete(part, spaces) for part in (codes, breaks, source, starts, ends))

    row_bounds = np.searchsorted(starts, row_starts)
    shifts = np.repeat(row_starts[:-1], np.diff(row_bounds))
    return SpokenText(row_bounds, codes, breaks, source, starts - shifts, ends - shifts)
