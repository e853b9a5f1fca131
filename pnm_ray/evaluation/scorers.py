"""What is measured on text, and on phones."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from pnm_ray.errors import PnmError, RowError
from pnm_ray.evaluation.scoring import Measure
from pnm_ray.evaluation.words import scored_words, spelt_as_in
from pnm_ray.lang import registry
from pnm_ray.lang.base import Language
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.rows import row_language
from pnm_ray.text.scripts import closed_up

_SILENCE = "\0"
# A row's language, or None if pnm does not have it.
RowLanguage = Language | None


def language_finder(default: str) -> Callable[[str | None], RowLanguage]:
    """From the value of a row's language column."""
    usual = registry.find(default)

    @functools.cache
    def find(value: str | None) -> RowLanguage:
        try:
            return row_language(value, usual)
        except RowError:
            return None

    return find


class PhoneScorer:
    """A row is a string with a character for each phone or silence."""

    def __init__(self) -> None:
        self._symbols = {_SILENCE: 0}
        self._codes: dict[Language, list[int]] = {}
        self.phones, self._with_silences, self._words = Measure(self._symbol), Measure(), Measure()

    def _symbol(self, character: str) -> str:
        return list(self._symbols)[ord(character)]

    def read(self, value: Any, language: RowLanguage) -> str:
        if language is None:
            raise RowError("unsupported language: give --language-column none to read the row as --language")
        if language not in self._codes:
            codes = [self._symbols.setdefault(phone, len(self._symbols)) for phone in language.inventory.phones]
            self._codes[language] = [0, *codes, 0]
        row = language.phone_reader.read(value).decode("latin-1").translate(self._codes[language])
        # Formats differ on whether a row ends with a silence, so every row is given one.
        row = row.strip(_SILENCE)
        return row and row + _SILENCE

    def add(self, references: Sequence[str], hypotheses: Sequence[str], languages: Sequence[RowLanguage]) -> None:
        sides = references, hypotheses
        self.phones.add(*([row.replace(_SILENCE, "") for row in side] for side in sides))
        self._with_silences.add(*sides)
        self._words.add(*([[*filter(None, row.split(_SILENCE))] for row in side] for side in sides))

    def report(self, commonest: int) -> dict[str, Any]:
        rates = {
            "per": self.phones.error_rate(),
            "per_with_silences": self._with_silences.error_rate(),
            "wer": self._words.error_rate(),
            "exact_match": self._words.exact_match(),
        }
        return {"scores": rates, "edits": self.phones.edits(commonest)}


class TextScorer:
    """A row is its scored words, joined by spaces. PER leaves out the rows in a language that cannot be labelled."""

    def __init__(self, verbatim: bool, per: bool) -> None:
        self._verbatim, self._per, self._has_per = verbatim, per, False
        self._words, self._characters, self._phones = Measure(str), Measure(), PhoneScorer()
        self._labeller = functools.cache(_labeller)

    def read(self, value: Any, language: RowLanguage) -> str:
        if isinstance(value, list | dict):
            raise RowError("not text: the cell holds a list or record")
        return " ".join(str(value).split() if self._verbatim else scored_words(str(value)))

    def add(self, references: Sequence[str], hypotheses: Sequence[str], languages: Sequence[RowLanguage]) -> None:
        wanted, given = ([row.split() for row in side] for side in (references, hypotheses))
        for at, language in enumerate(() if self._verbatim else languages):
            if language and wanted[at] != given[at]:
                given[at] = spelt_as_in(wanted[at], given[at], language.same_words)
        self._words.add(wanted, given)
        sides = [[closed_up(" ".join(row)) for row in side] for side in (wanted, given)]
        self._characters.add(*sides)
        for language in dict.fromkeys(languages if self._per else ()):
            if language and self._labeller(language):
                own = [[row for row, its in zip(side, languages, strict=True) if its is language] for side in sides]
                self._phones.phones.add(*(self._spoken(texts, language) for texts in own))
                self._has_per = True

    def _spoken(self, texts: Sequence[str], language: Language) -> list[str]:
        labeller = self._labeller(language)
        assert labeller
        labels = labeller(pa.array(texts, pa.string())).column("phonemes").to_pylist()
        return [self._phones.read(row or "", language).replace(_SILENCE, "") for row in labels]

    def report(self, commonest: int) -> dict[str, Any]:
        rates = {"wer": self._words.error_rate(), "cer": self._characters.error_rate()}
        if self._has_per:
            rates["per"] = self._phones.phones.error_rate()
        return {"scores": rates | {"exact_match": self._words.exact_match()}, "edits": self._words.edits(commonest)}


def _labeller(language: Language) -> Labeller | None:
    try:
        language.check_installed()
    except PnmError:
        return None
    return language.labeller(LabelOptions())
