"""Reading tokens out of context: by the user's lexicon, as letters, by their parts, or as the language says."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import compress, count, repeat
from operator import itemgetter
from typing import NamedTuple, cast

import numpy as np
import pyarrow.compute as pc

from pnm_ray.buffers import string_parts, strings_of
from pnm_ray.lang.base import Language
from pnm_ray.lang.readings import LETTER, LEXICON, MODEL, Reading, Word, one_word_each
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.grammar import SOFT_HYPHEN, Grammar
from pnm_ray.text.letters import has_vowel
from pnm_ray.text.recent import FEW
from pnm_ray.text.tokens import ADDRESS_PART, TAG, is_silent

# No word is this long, and the time that a model takes must be bounded.
_MAX_LETTERS = 200
_TAG = re.compile(TAG)
_INITIALS = re.compile(r"\w(?:\.\w)+\.?")
# Between the parts of a number word, or of a name such as YouTube.
_JOINT = re.compile(SOFT_HYPHEN + r"|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


class Phrase(NamedTuple):
    """The words of a number or an abbreviation. One in capitals is said letter by letter."""

    words: str
    source: str


class _Pending(NamedTuple):
    """A word whose parts are yet to be pronounced. A part is a word in the alphabet, or a finished `Word`."""

    word: str
    parts: tuple[str | Word, ...]
    # What stands in place of the parts' own source.
    source: str = ""


# An ordinary word's spelling, or else the token's words. None if it has no reading.
_Plan = str | list[_Pending] | None


def _parts_of(plans: Sequence[_Plan]) -> list[str]:
    """The distinct words that the plans need pronounced."""
    wanted = {plan: None for plan in plans if type(plan) is str}
    for plan in plans:
        if type(plan) is list:
            wanted.update({part: None for word in plan for part in word.parts if type(part) is str})
    return list(wanted)


def _capitals(letters: str) -> str:
    """Leaves out those, such as the SS of ß, that do not give the letter back."""
    return "".join(letter.upper() for letter in letters if letter.upper().lower() == letter)


class TokenReader:
    def __init__(self, language: Language, own: Mapping[str, str], grammar: Grammar | None) -> None:
        self._language, self._own, self._grammar = language, own, grammar
        self._symbols = grammar.symbols if grammar else {}
        self._alphabet = language.alphabet
        self._special = {"", *own, *map(str.lower, self._symbols)}
        letters = "".join(filter(str.isalpha, self._alphabet))
        small, vowels = letters or "\0", "".join(filter(has_vowel, letters)) or "\0"
        # A word of the alphabet, with a vowel, and with no capital but its first letter.
        initial, vowel = f"[{small}{_capitals(small)}]", f"[{vowels}{_capitals(vowels)}]"
        # In RE2's syntax.
        self._ordinary = f"^(?:{vowel}[{small}]+|{initial}[{small}]*[{vowels}][{small}]*)$"

    def _spellings(self, keys: Sequence[str | Phrase]) -> list[str]:
        """The spelling of each ordinary word, and "" for any other key."""
        if len(keys) < FEW or not all(map(isinstance, keys, repeat(str))):
            return [""] * len(keys)
        written = strings_of(cast(Sequence[str], keys))
        is_ordinary = pc.match_substring_regex(written, self._ordinary)
        # A Python string as Arrow's argument would have it import pandas.
        spellings = pc.if_else(is_ordinary, pc.utf8_lower(written), strings_of([""])[0]).to_pylist()
        for place in np.flatnonzero(np.diff(string_parts(written)[0]) > _MAX_LETTERS).tolist():
            spellings[place] = ""
        return spellings

    def __call__(self, keys: Sequence[str | Phrase]) -> list[Reading]:
        """Most tokens are ordinary words, which are read in bulk."""
        spellings = self._spellings(keys)
        others = list(compress(count(), map(self._special.__contains__, spellings)))
        for place in others:
            spellings[place] = ""
        ordinary, other_keys = list(filter(None, spellings)), [keys[place] for place in others]
        plans = list(map(self._plan, other_keys))
        parts = _parts_of(plans)
        # The language is asked once, since each call on a guesser has a cost of its own.
        pronounced = self._language.pronounce(ordinary + parts)
        words, known = pronounced[: len(ordinary)], dict(zip(parts, pronounced[len(ordinary) :], strict=True))
        plain, rest = iter(one_word_each(words)), iter(self._carry_out(other_keys, plans, known))
        readings = [next(plain) if word else next(rest) for word in spellings]
        if not all(map(itemgetter(1), words)):
            for place, word in zip(compress(count(), spellings), words, strict=True):
                readings[place] = readings[place] if word.phones else Reading(skipped=(str(keys[place]),))
        return readings

    def _carry_out(
        self, keys: Sequence[str | Phrase], plans: Sequence[_Plan], known: Mapping[str, Word]
    ) -> list[Reading]:
        readings = []
        for key, plan in zip(keys, plans, strict=True):
            words = [known[plan]] if isinstance(plan, str) else [self._finish(word, known) for word in plan or ()]
            if plan is None or (not words[0].phones if len(words) == 1 else not all(word.phones for word in words)):
                readings.append(Reading(skipped=(key if isinstance(key, str) else key.words,)))
            else:
                readings.append(Reading(tuple(words)))
        return readings

    def _plan(self, key: str | Phrase) -> _Plan:
        if not isinstance(key, str):
            return self._phrase(*key)
        word = self._language.spelling(key)
        if word in self._own:
            return [self._own_word(word)]
        if key in self._symbols:
            return self._phrase(self._symbols[key], "abbreviation" if key[0].isalpha() else "symbol")
        if len(key) > _MAX_LETTERS:
            return None
        if key.isalpha() and not word.strip(self._alphabet) and key[1:] == word[1:] and has_vowel(word):
            return word
        if key.isdecimal():
            return self._phrase(self._grammar.digits(key), "number") if self._grammar else None
        if len(key) == 1 and not key.isalpha():
            return [] if is_silent(key) else None
        if _TAG.fullmatch(key) or unicodedata.category(key[0])[0] not in "LN":
            return None
        if _INITIALS.fullmatch(key):
            return self._words([key.replace(".", "")], letters=True)
        if "." in key:
            return self._address(key)
        return self._words([key] if "-" in self._alphabet or word in self._language.dictionary else key.split("-"))

    def _own_word(self, word: str) -> _Pending:
        return _Pending(word, (Word(word, first(self._own[word]), LEXICON),))

    def _phrase(self, words: str, source: str) -> list[_Pending] | None:
        whole = "-" in self._alphabet
        found = self._words(words.split() if whole else words.replace("-", " ").split())
        return found and [word._replace(source=source) for word in found]

    def _address(self, address: str) -> list[_Pending]:
        words: list[_Pending] = []
        for part in ADDRESS_PART.findall(re.sub("^https?://", "", address)):
            if part == "." and self._grammar:
                words += self._phrase(self._grammar.dot, "symbol") or ()
            else:
                plan = self._plan(part.upper() if len(part) == 2 else part)
                words += [_Pending(plan, (plan,))] if isinstance(plan, str) else plan or ()
        return words

    def _words(self, written: Sequence[str], letters: bool = False) -> list[_Pending] | None:
        words = [self._word(one, letters) for one in written]
        return None if None in words else [word for word in words if word]

    def _word(self, written: str, letters: bool = False) -> _Pending | None:
        language = self._language
        word = language.spelling(written.replace(SOFT_HYPHEN, ""))
        if word in self._own:
            return self._own_word(word)
        if not letters and not written.isupper() and word in language.dictionary:
            return _Pending(word, (word,))
        if letters or written.isupper() or not has_vowel(word):
            names = [language.letter_names.get(letter, "") for letter in word]
            if all(names) and (letters or language.is_initialism(written)):
                return _Pending(word, (Word(word, language.compound(names, letters=True), LETTER),))
        pieces = [language.spelling(piece) for piece in _JOINT.split(written)]
        parts = [self._part(part) for piece in pieces for part in self._around_apostrophes(piece)]
        return _Pending(word, tuple(filter(None, parts))) if None not in parts and any(parts) else None

    def _around_apostrophes(self, word: str) -> list[str]:
        """The parts of a word such as l'uomo. A part keeps its apostrophe if the dictionary lists it so."""
        if "'" not in word or "'" in self._alphabet:
            return [word]
        *heads, last = word.split("'")
        dictionary = self._language.dictionary
        heads = [f"{head}'" if f"{head}'" in dictionary else head for head in heads]
        return [*heads, f"'{last}" if f"'{last}" in dictionary else last]

    def _part(self, part: str) -> str | Word | None:
        if part in self._own:
            return Word(part, first(self._own[part]), LEXICON)
        is_readable = not part.strip(self._alphabet) or part in self._language.dictionary
        return part if is_readable else self._language.respell(part)

    def _finish(self, pending: _Pending, known: Mapping[str, Word]) -> Word:
        parts = [known[part] if isinstance(part, str) else part for part in pending.parts]
        sources = [part.source for part in parts]
        source = LEXICON if sources == [LEXICON] else pending.source or (MODEL if MODEL in sources else sources[-1])
        phones = [part.phones for part in parts if part.phones]
        joined = self._language.compound(phones) if len(phones) > 1 else "".join(phones)
        return parts[-1]._replace(word=pending.word, phones=joined, source=source)
