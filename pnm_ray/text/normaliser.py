"""Reading the tokens that need the text around them: numbers, abbreviations and Roman numerals."""

import re
from functools import cache, cached_property

import numpy as np

from pnm_ray.buffers import int_array
from pnm_ray.text import cldr
from pnm_ray.text.expansion import LETTER, Expansion, Match, word_after, word_before
from pnm_ray.text.grammar import Grammar
from pnm_ray.text.pieces import Pieces
from pnm_ray.text.quantities import Quantities
from pnm_ray.text.roman import ROMAN, is_plainly_a_number, roman_value
from pnm_ray.text.tokens import typewritten

# When a token may begin an expansion. Most abbreviations begin with a common word, and show by the mark after it.
NEVER, ALWAYS, BEFORE_MARK = 0, 1, 2

_LEADING = re.compile(rf"(?:(?![ºª]){LETTER})+|\d+|\S")
# Most of a language's abbreviations never occur in a small input, so each is compiled when it does.
_compiled = cache(re.compile)


def _leading(written: str) -> str:
    found = _LEADING.match(written)
    return found[0] if found else ""


class Normaliser:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        # The tokens that may stand before a sum.
        self._signs = {_leading(sign) for sign in {*cldr.CURRENCIES, *grammar.currencies} if not sign.islower()}
        self._roman = re.compile(rf"({ROMAN}){grammar.word_end}")
        self._roman_rules = grammar.roman_rules()
        self._abbreviations: dict[str, list[tuple[str, str]]] = {}
        self._triggers: dict[str, int] = dict.fromkeys(self._signs, ALWAYS)
        for tokens, pattern, words in grammar.patterns:
            for token in tokens.split():
                self._add(token, pattern, words, ALWAYS)
        for written in sorted(grammar.abbreviations, key=len, reverse=True):
            for cased in dict.fromkeys((written, written[0].upper() + written[1:])):
                # People write "z.B." and "z. B." alike.
                pattern = re.sub(r"\\\.(?:\\ )?(?=.)", r"\\. ?", re.escape(cased))
                trigger = BEFORE_MARK if cased.startswith(_leading(cased) + ".") else ALWAYS
                self._add(_leading(cased), pattern, grammar.abbreviations[written], trigger)

    def _add(self, token: str, pattern: str, words: str, trigger: int) -> None:
        self._abbreviations.setdefault(token, []).append((pattern, words))
        if self._triggers.get(token) != ALWAYS:
            self._triggers[token] = trigger

    @cached_property
    def _quantities(self) -> Quantities:
        return Quantities(self.grammar)

    def trigger(self, token: str) -> int:
        """When `expand` may have a reading for the text that begins with this token."""
        if token.isalpha():
            return ALWAYS if token[0] in "IVXLCDM" and self.is_roman(token) else self._triggers.get(token, NEVER)
        return ALWAYS if token.isdecimal() or token in self._triggers or _leading(token) in self._triggers else NEVER

    def plain(self, text: str) -> str:
        """The text as the rules see it, character for character."""
        return typewritten(text)

    def is_roman(self, token: str) -> bool:
        return bool(self._roman.fullmatch(token))

    def expand(self, token: str, text: str, start: int) -> Expansion | None:
        """The words for what begins with `token`, at `start` in `text`. None leaves the token its usual reading."""
        if token.isdecimal():
            return self._quantities(text, start)
        if token in self._signs and (expansion := self._quantities(text, start)):
            return expansion
        for pattern, words in self._abbreviations.get(token) or self._abbreviations.get(_leading(token), []):
            if match := _compiled(pattern).match(text, start):
                return Expansion(*match.span(), words, "abbreviation")
        return self.roman(text, start)

    def roman(self, text: str, start: int) -> Expansion | None:
        for pattern, read in self._roman_rules:
            if (match := _compiled(pattern).match(text, start)) and (expansion := read(match)):
                return expansion
        match = self._roman.match(text, start)
        words = match and self._roman_words(match)
        return Expansion(*match.span(), words, closed=True) if match and words else None

    def _roman_words(self, match: Match) -> str | None:
        grammar, numeral, before = self.grammar, match[1], word_before(match)
        value, small = roman_value(numeral), not numeral.strip("IVX")
        if small and before in grammar.rulers:
            return grammar.ruler(value, grammar.form(match, grammar.rulers[before]))
        if small and (form := grammar.after_roman_ordinal.get(word_after(match))) is not None:
            return grammar.ordinal(value, grammar.form(match, form))
        return grammar.cardinal(value) if is_plainly_a_number(numeral, before in grammar.before_label) else None

    def expand_pieces(self, pieces: Pieces, triggers: np.ndarray) -> tuple[dict[int, Expansion], np.ndarray]:
        """Expansions by the position of their first piece, whose span grows to hold them, and the pieces left standing.

        `triggers` has what `trigger` says of the piece at each position.
        """
        kept = np.ones(len(triggers), bool)
        wanted = triggers == ALWAYS
        waiting = np.flatnonzero(triggers[:-1] == BEFORE_MARK)
        wanted[waiting] = pieces.vocabulary.column(_are_dots).take(pieces.ids[waiting + 1])
        positions = np.flatnonzero(wanted)
        found: dict[int, Expansion] = {}
        if not positions.size:
            return found, kept
        spans = pieces.spans()
        pieces.spans = lambda: spans
        # Single items are read from buffers far faster than from arrays.
        starts, ends = (np.ascontiguousarray(column).data for column in spans.T)
        is_kept = kept.data
        tokens = pieces.vocabulary.keys
        rows = np.unique(pieces.rows[positions])
        texts = iter(pieces.texts.take(int_array(rows)).to_pylist())
        limits = iter(pieces.offsets[rows + 1].tolist())
        row, text, limit, last = -1, "", 0, -1
        places = positions, pieces.rows[positions], pieces.ids[positions], spans[positions, 0]
        for position, number, piece, start in zip(*(values.tolist() for values in places), strict=True):
            if number != row:
                row, limit, text = number, next(limits), self.plain(next(texts))
            expansion = position > last and self.expand(tokens[piece], text, start)
            if not expansion:
                continue
            final = position
            while final + 1 < limit and starts[final + 1] < expansion.end:
                final += 1
            # A reading that ends inside a word, as in "3 m-là", is a misreading.
            if ends[final] != expansion.end and tokens[piece].isdecimal():
                final, expansion = position, Expansion(start, ends[position], self.grammar.digits(tokens[piece]))
            if ends[final] == expansion.end:
                last, found[position] = final, expansion
                for covered in range(position + 1, final + 1):
                    is_kept[covered] = False
                if expansion.start < start:
                    is_kept[position - 1] = False
        if found:
            spans[list(found)] = [expansion[:2] for expansion in found.values()]
        return found, kept


def _are_dots(tokens: list[str]) -> list[bool]:
    return [token == "." for token in tokens]
