"""Reading tokens out of context: by the user's lexicon, as letters, by their parts, or as the language says."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pnm_ray.lang.base import Language
from pnm_ray.lang.readings import LETTER, LEXICON, MODEL, Reading, Word
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.grammar import SOFT_HYPHEN, Grammar
from pnm_ray.text.letters import has_vowel
from pnm_ray.text.tokens import ADDRESS_PART, TAG, is_silent

# No word is this long, and the time that a model takes must be bounded.
_MAX_LETTERS = 200
_TAG = re.compile(TAG)
_INITIALS = re.compile(r"\w(?:\.\w)+\.?")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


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


class TokenReader:
    def __init__(self, language: Language, own: Mapping[str, str], grammar: Grammar | None) -> None:
        self._language, self._own, self._grammar = language, own, grammar
        self._symbols = grammar.symbols if grammar else {}
        self._alphabet = language.alphabet

    def __call__(self, keys: Sequence[str | Phrase]) -> list[Reading]:
        """The language is asked once, for all the words that need it."""
        plans = list(map(self._plan, keys))
        wanted = {plan: None for plan in plans if type(plan) is str}
        for plan in plans:
            if type(plan) is list:
                wanted.update({part: None for word in plan for part in word.parts if type(part) is str})
        known = dict(zip(wanted, self._language.pronounce(list(wanted)), strict=True))
        readings = []
        for key, plan in zip(keys, plans, strict=True):
            words = [known[plan]] if isinstance(plan, str) else [self._finish(word, known) for word in plan or ()]
            if plan is None or (not words[0].phones if len(words) == 1 else not all(word.phones for word in words)):
                readings.append(Reading(skipped=(key if isinstance(key, str) else key.words,)))
            else:
                readings.append(Reading(tuple(words)))
        return readings

    def _plan(self, key: str | Phrase) -> str | list[_Pending] | None:
        """An ordinary word's spelling, or else the token's words. None if it has no reading."""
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
        breaks = SOFT_HYPHEN if "'" in self._alphabet else SOFT_HYPHEN + "'"
        parts = [language.spelling(part) for piece in _HUMP.split(written) for part in re.split(f"[{breaks}]", piece)]
        spellings = [language.respell(part) if part.strip(self._alphabet) else part for part in parts]
        return _Pending(word, tuple(filter(None, spellings))) if None not in spellings and any(spellings) else None

    def _finish(self, pending: _Pending, known: Mapping[str, Word]) -> Word:
        parts = [known[part] if isinstance(part, str) else part for part in pending.parts]
        sources = [part.source for part in parts]
        source = LEXICON if sources == [LEXICON] else pending.source or (MODEL if MODEL in sources else sources[-1])
        phones = [part.phones for part in parts if part.phones]
        joined = self._language.compound(phones) if len(phones) > 1 else "".join(phones)
        return parts[-1]._replace(word=pending.word, phones=joined, source=source)
