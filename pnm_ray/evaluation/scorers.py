"""What is measured on text, and on phones."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from pnm_ray.errors import RowError
from pnm_ray.evaluation.scoring import Measure
from pnm_ray.evaluation.words import scored_words
from pnm_ray.lang.fr.phones import FRENCH, parse_french
from pnm_ray.phones import ID_SYMBOLS, SILENCE, SILENCE_ID, parse_ids

_SILENCE = bytes([SILENCE_ID])
_FRENCH_IDS = {phone: number for number, phone in enumerate(FRENCH, 1)}


class PhoneScorer:
    """A row is a byte for each phone or silence."""

    def __init__(self, language: str) -> None:
        self._language = language
        symbols = ID_SYMBOLS if language == "en" else ("", *FRENCH)
        self.phones, self._with_silences, self._words = Measure(symbols.__getitem__), Measure(), Measure()

    def read(self, value: Any) -> bytes:
        if self._language == "en":
            ids = bytes(parse_ids(value if isinstance(value, str | list) else str(value)))
        else:
            words = (" ".join(map(str, value)) if isinstance(value, list) else str(value)).split(SILENCE)
            ids = _SILENCE.join(bytes(map(_FRENCH_IDS.__getitem__, parse_french(word))) for word in words)
        # Formats differ on whether a row ends with a silence, so every row is given one.
        ids = ids.strip(_SILENCE)
        return ids and ids + _SILENCE

    def add(self, references: Sequence[bytes], hypotheses: Sequence[bytes]) -> None:
        sides = references, hypotheses
        self.phones.add(*([row.replace(_SILENCE, b"") for row in side] for side in sides))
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
    """A row is its scored words, joined by spaces."""

    def __init__(self, language: str, verbatim: bool, per: bool) -> None:
        self._split = str.split if verbatim else scored_words
        self._words, self._characters, self._phones = Measure(str), Measure(), PhoneScorer(language)
        self._labeller = None
        if per:
            from pnm_ray.labelling.task import LabelTask

            self._labeller = LabelTask(language=language, format="ids" if language == "en" else "plain").build()

    def read(self, value: Any) -> str:
        if isinstance(value, list | dict):
            raise RowError("not text: the cell holds a list or record")
        return " ".join(self._split(str(value)))

    def add(self, references: Sequence[str], hypotheses: Sequence[str]) -> None:
        sides = references, hypotheses
        self._words.add(*([row.split() for row in side] for side in sides))
        self._characters.add(*sides)
        if self._labeller:
            self._phones.phones.add(*map(self._spoken, sides))

    def _spoken(self, texts: Sequence[str]) -> list[bytes]:
        assert self._labeller
        labels = self._labeller(pa.table({"text": pa.array(texts, pa.string())})).column("phonemes").to_pylist()
        rows = (self._phones.read(row) if isinstance(row, str) else bytes(row or ()) for row in labels)
        return [row.replace(_SILENCE, b"") for row in rows]

    def report(self, commonest: int) -> dict[str, Any]:
        rates = {"wer": self._words.error_rate(), "cer": self._characters.error_rate()}
        if self._labeller:
            rates["per"] = self._phones.phones.error_rate()
        return {"scores": rates | {"exact_match": self._words.exact_match()}, "edits": self._words.edits(commonest)}
