"""A validation set, in memory."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from pnm_ray.corpus.read import READ_ERROR, ShardReader
from pnm_ray.decoding.cells import CellReader
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import PnmError, RowError
from pnm_ray.evaluation import rows as pairing
from pnm_ray.evaluation.scorers import language_finder
from pnm_ray.evaluation.words import scored_words
from pnm_ray.lang.options import LabelOptions
from pnm_ray.run.options import RunOptions
from pnm_ray.run.plan import plan_job
from pnm_ray.search.frames import Heard
from pnm_ray.task import SOURCE_LINE

# More would take longer, and change little.
MOST_TRIALS = 2000


class Trial(NamedTuple):
    # What each decoder heard.
    outputs: list[Heard]
    # The reference's scored words, and its phone ids.
    words: list[str]
    said: bytes


class Validation(NamedTuple):
    task: DecodeTask
    trials: list[Trial]
    # The rows that cannot be used, by the reason.
    left_out: Counter[str]


def read_validation(
    task: DecodeTask, source: str, references: str | None, column: str | None, run: RunOptions
) -> Validation:
    """Without `references`, they are a column of `source`."""
    plan = plan_job(task, source, run, None)
    bound, schema = plan.layout.task, plan.layout.input_schema
    assert isinstance(bound, DecodeTask)
    language, find = bound.default_language(), language_finder(bound.language_folder or bound.language)
    reader, cells = ShardReader(schema, bound.required_columns()), CellReader(bound, language)
    theirs = references and pairing.Side.open(references, (column,), None, encoding=run.encoding)
    others = pa.schema([field for field in schema if field.name not in bound.required_columns()])
    name = pairing.reference_column(theirs.schema if theirs else others, column, False, None)
    keys = pairing.key_columns(others, theirs.schema) if theirs else []

    def own_rows(names: list[str]) -> Iterator[tuple[pairing.Cell, ...]]:
        for shard in plan.shards:
            table = plan.layout.stage_input(reader.read(shard.pieces))
            languages = table.column(bound.language_column).to_pylist() if bound.has_language_column else None
            for at, heard in enumerate(cells.rows(table)):
                fault = table.column(READ_ERROR)[at].as_py()
                value = RowError(fault) if fault else heard
                first = pairing.Cell(
                    value, f"{source}, row", table.column(SOURCE_LINE)[at].as_py(), languages and languages[at]
                )
                yield first, *(pairing.Cell(table.column(one)[at].as_py()) for one in names)

    pairs: Iterator[Any] = own_rows([name])
    if theirs and keys:
        pairs = pairing.pair_by_keys(
            own_rows([own for own, _ in keys]), theirs.rows(name, *(its for _, its in keys)), keys
        )
    elif theirs:
        pairs = pairing.pair_in_order(own_rows([]), theirs.rows(name))
    kept: list[tuple[list[Heard], str]] = []
    left_out: Counter[str] = Counter()
    for heard, reference in pairs:
        if heard.value is None:
            continue
        if isinstance(heard.value, RowError):
            left_out[str(heard.value).partition(":")[0]] += 1
        elif not isinstance(reference.value, str) or not scored_words(reference.value):
            left_out["no reference"] += 1
        elif (own := find(heard.language)) is None or own.tag != language.tag:
            left_out["another language"] += 1
        elif len(kept) == MOST_TRIALS:
            left_out[f"beyond the first {MOST_TRIALS:,}"] += 1
        else:
            kept.append((heard.value, reference.value))
    texts = [text for _, text in kept]
    if 2 * sum(map(language.phone_reader.looks_like_phones, texts)) > len(texts):
        raise PnmError(f"the column {name!r} holds phones; give the sentences with --reference-column")
    labels = (
        language.labeller(LabelOptions())(pa.array(texts, pa.string())).column("phonemes").to_pylist() if texts else []
    )
    said = (Heard.of_phones(language.phone_reader.read(line or ""), language.phone_reader.boundary) for line in labels)
    trials = [
        Trial(heard, scored_words(text), own.ids.tobytes()) for (heard, text), own in zip(kept, said, strict=True)
    ]
    return Validation(bound, trials, left_out)


def folds(trials: list[Trial], count: int) -> list[int]:
    """Each trial's fold. Trials of one sentence share theirs, so that a held-out sentence is never fitted to."""
    numbers: dict[tuple[str, ...], int] = {}
    turns = itertools.cycle(range(count))
    for trial in trials:
        if tuple(trial.words) not in numbers:
            numbers[tuple(trial.words)] = next(turns)
    return [numbers[tuple(trial.words)] for trial in trials]
