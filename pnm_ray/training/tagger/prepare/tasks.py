"""The row-by-row half of `prepare`, as tasks for the shared runner. A row is one JSON record, in and out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import orjson
import pyarrow as pa

from pnm_ray.kit.alignment import Aligner, write_label
from pnm_ray.kit.records import DIRECTIONS, MAX_SYMBOLS
from pnm_ray.lang.registry import for_training
from pnm_ray.lexicon.entry import Entry
from pnm_ray.task import ERROR, Stage, Task
from pnm_ray.training.tagger.dataset import sentence_from_json, sentence_to_json
from pnm_ray.training.tagger.prepare import languages

RECORD, RESULT = "record", "result"


class _JsonStage(Stage):
    def __init__(self, convert: Callable[[Any], Any]) -> None:
        self._convert = convert

    def __call__(self, table: pa.Table) -> pa.Table:
        results = [orjson.dumps(self._convert(orjson.loads(record))) for record in table[RECORD].to_pylist()]
        return pa.table({RESULT: pa.array(results, pa.string()), ERROR: pa.nulls(len(table), pa.string())})


@dataclass(frozen=True, kw_only=True)
class _JsonTask(Task):
    def column_names(self) -> tuple[str, ...]:
        return (RECORD,)

    def bind(self, schema: pa.Schema) -> Self:
        return self

    def required_columns(self) -> tuple[str, ...]:
        return (RECORD,)

    def added_fields(self) -> list[pa.Field]:
        return [pa.field(RESULT, pa.string())]

    def seconds_per_megabyte(self) -> float:
        return 1.0


@dataclass(frozen=True, kw_only=True)
class LetterAlignTask(_JsonTask):
    """[word, phones] to its labels in each direction."""

    name = "kit-align"
    file_fields = ("aligners",)
    aligners: str

    def build(self) -> Stage:
        tables = orjson.loads(Path(self.aligners).read_bytes())
        aligners = {direction: Aligner.from_json(tables[direction], direction) for direction in DIRECTIONS}

        def align(record: list[Any]) -> dict[str, list[str] | None]:
            word, phones = record
            if max(len(word), len(phones)) > MAX_SYMBOLS:
                return dict.fromkeys(DIRECTIONS)
            g2p, p2g = aligners["g2p"](word, phones), aligners["p2g"](phones, word)
            return {
                "g2p": [write_label(label, "g2p") for label in g2p] if g2p else None,
                "p2g": [write_label(label, "p2g") for label in p2g] if p2g else None,
            }

        return _JsonStage(align)


@dataclass(frozen=True, kw_only=True)
class AnnotateTask(_JsonTask):
    """A treebank's sentence, or a line of raw text without tokens, to the sentence with its phones.

    One that came with phones is left as it is.
    """

    name = "kit-annotate"
    file_fields = ("entries",)
    language: str | None
    # Of a language without an annotator: a JSON list of `Entry`.
    entries: str | None

    def build(self) -> Stage:
        language = for_training(self.language)
        annotator = language.annotator()
        if annotator is None:
            rows = orjson.loads(Path(str(self.entries)).read_bytes())
            annotator = languages.lexicon_annotator([Entry(word, tuple(phones), *rest) for word, phones, *rest in rows])

        def annotate(record: dict[str, Any]) -> dict[str, Any]:
            sentence = sentence_from_json(record)
            if any(token.phones for token in sentence.tokens):
                return record
            tokens = sentence.tokens or languages.tokenise(sentence.text, language)
            return sentence_to_json(annotator(sentence._replace(tokens=tokens)))

        return _JsonStage(annotate)
