"""Finding the hypotheses and their references, in one corpus or two, and pairing them."""

import itertools
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from pnm_ray.columns import TEXT_NAMES, column_at, column_key, find_column, is_text, match_column, text_values
from pnm_ray.corpus.read import SOURCE_FIELDS, SOURCE_PLACE, read_corpus, refuse_unreadable
from pnm_ray.errors import PnmError
from pnm_ray.lang.rows import NO_COLUMN, find_language_column
from pnm_ray.task import SOURCE_LINE

_HYPOTHESIS_NAMES = (
    "decoded", "hypothesis", "prediction", "pred_text", "pred", "hyp", "predicted", "predictions", "preds",
    "hypotheses", "hyps", "predicted_text", "decoded_text", "pred_sentence", "decoded_sentence", "pred_str",
)  # fmt: skip
_REFERENCE_NAMES = ("reference", "ref", "references", "ground_truth", "truth", "gold", "true_sentence", "target_text")
# Columns that say which row this is, alone or together.
_KEY = re.compile(r"(.*_)?((utt|u|uu)?id|key|utt|(file)?name|file|(file)?path|audio|wav|session|(block|trial)(_?num)?)")
_ID_NAMES = ("id", "utt_id", "utterance_id", "uttid")
_KEYS_LOOKED_AT = 1000
_PHONE_NAMES = ("phonemes", "phones", "seq_class_ids")
_NO_HYPOTHESES = ("error", "speaker", "language", "split")


class Cell(NamedTuple):
    value: Any
    # Where it stands, for messages: "a.txt, line" and 3.
    place: str = ""
    line: int = 0
    # The value of the row's language column.
    language: str | None = None


@dataclass(frozen=True)
class Side:
    schema: pa.Schema
    tables: Iterator[pa.Table]
    language_column: str

    @classmethod
    def open(cls, source: str, columns: Sequence[str | None], language_column: str | None, **reading: Any) -> "Side":
        """`reading` has the keywords of `read_corpus`."""
        wanted = (*filter(None, columns), *_HYPOTHESIS_NAMES, *_REFERENCE_NAMES, *_PHONE_NAMES, *TEXT_NAMES)
        tables = read_corpus(source, wanted, **reading)
        first = next(tables)
        schema = pa.schema(list(first.schema)[: -len(SOURCE_FIELDS)])
        # Only one of two files need have the column.
        is_absent = language_column and not match_column(schema, [language_column])
        return cls(
            schema,
            itertools.chain([first], tables),
            NO_COLUMN if is_absent else find_language_column(schema, language_column),
        )

    def rows(self, *names: str) -> Iterator[tuple[Cell, ...]]:
        for table in self.tables:
            refuse_unreadable(table)
            places = table.column(SOURCE_PLACE).cast(pa.string()).to_pylist()
            lines = table.column(SOURCE_LINE).to_pylist()
            has_languages = self.language_column != NO_COLUMN
            languages = text_values(table, self.language_column).to_pylist() if has_languages else [None] * len(table)
            columns = (map(Cell, column_at(table, name).to_pylist(), places, lines, languages) for name in names)
            yield from zip(*columns, strict=True)


def names_phones(column: str) -> bool:
    return column_key(column).endswith((*_PHONE_NAMES, "phoneme"))


def hypothesis_column(schema: pa.Schema, chosen: str | None) -> str:
    """That of the last pnm job, with any --prefix, else one with a usual name."""
    added = [name for name in reversed(schema.names) if column_key(name).endswith(("decoded", "phonemes"))]
    # Phones that `pnm label` did not write may be the references of another column.
    if not any(name.endswith("skipped") for name in schema.names):
        added = [*(name for name in added if not names_phones(name)), *_HYPOTHESIS_NAMES, *added]
    return find_column(schema, chosen, (*added, *_HYPOTHESIS_NAMES, "phones", *TEXT_NAMES), "--hypothesis-column")


def other_hypotheses(ours: pa.Schema, theirs: pa.Schema, taken: str) -> list[str]:
    """Text columns that only the hypotheses have, if `taken` is named as references are too."""
    if not match_column(theirs, [taken]) or column_key(taken) in _HYPOTHESIS_NAMES or "skipped" in ours.names:
        return []
    texts = [field.name for field in ours if is_text(field.type) and not _KEY.fullmatch(column_key(field.name))]
    return [name for name in texts if not match_column(theirs, [name]) and column_key(name) not in _NO_HYPOTHESES]


def reference_column(schema: pa.Schema, chosen: str | None, phones: bool, taken: str | None) -> str:
    others = pa.schema([field for field in schema if field.name != taken])
    if not len(others):
        raise PnmError("there is no column of references; give them in a second file")
    usual = (*_REFERENCE_NAMES, *(_PHONE_NAMES if phones else TEXT_NAMES))
    column = find_column(others, chosen, usual, "--reference-column")
    if not chosen and taken and (column_key(column) in TEXT_NAMES if phones else names_phones(column)):
        raise PnmError(f"no column holds references for {taken!r}; give --reference-column, or a second file")
    return column


def key_columns(hypotheses: pa.Schema, references: pa.Schema) -> list[tuple[str, str]]:
    """Pairs of columns that may say which row is which: `id`, else those of one name, else any two such."""
    ours, theirs = (
        [name for name in side.names if _KEY.fullmatch(column_key(name))] for side in (hypotheses, references)
    )
    pairs = list(itertools.product(ours, theirs))
    shared = [(first, second) for first, second in pairs if column_key(first) == column_key(second)]
    return [pair for pair in shared if column_key(pair[0]) == "id"] or shared or pairs


def pair_in_order(
    hypotheses: Iterator[tuple[Cell, ...]], references: Iterator[tuple[Cell, ...]]
) -> Iterator[tuple[Cell, ...]]:
    for first, second in itertools.zip_longest(hypotheses, references):
        if first and second:
            yield first[0], second[0]
        # Blank lines at the end of a file are no rows.
        elif str((cell := (first or second)[0]).value or "").strip():
            longer, shorter = ("hypotheses", "references") if first else ("references", "hypotheses")
            raise PnmError(f"there are more {longer} than {shorter}: {cell.place} {cell.line} has no partner")


def pair_by_keys(
    hypotheses: Iterator[tuple[Cell, ...]], references: Iterator[tuple[Cell, ...]], names: list[tuple[str, str]]
) -> Iterator[tuple[Cell, ...]]:
    """Rows are a value and their `key_columns`. A reference without a hypothesis gets a missing one."""
    listed = list(references)
    head = list(itertools.islice(hypotheses, _KEYS_LOOKED_AT))
    hypotheses = itertools.chain(head, hypotheses)
    # Columns without a value in common, such as paths on two machines, say nothing; ids of one name must match.
    is_id = [column_key(ours) == column_key(theirs) and column_key(ours) in _ID_NAMES for ours, theirs in names]
    used = [
        at
        for at in range(1, len(names) + 1)
        if is_id[at - 1] or not {_key(row, [at]) for row in head}.isdisjoint(_key(row, [at]) for row in listed)
    ]
    if not used:
        yield from pair_in_order(hypotheses, iter(listed))
        return

    def refuse(row: tuple[Cell, ...], fault: str) -> PnmError:
        key = ", ".join(f"{names[at - 1][0]} {row[at].value!r}" for at in used)
        return PnmError(f"the {key} {fault} ({row[0].place} {row[0].line}); to pair rows in order, give --in-order")

    # Rows that share a key, such as a session's, keep their order.
    waiting: dict[tuple[str, ...], deque[Cell]] = {}
    for row in listed:
        cells = waiting.setdefault(_key(row, used), deque())
        if cells and any(is_id):
            raise refuse(row, "is there twice")
        cells.append(row[0])
    repeats = len(waiting) < len(listed)
    for row in hypotheses:
        if not (found := waiting.get(_key(row, used))):
            raise refuse(row, "has no reference" if found is None else "is there twice")
        yield row[0], found.popleft()
    missing = [cell for cells in waiting.values() for cell in cells]
    if missing and repeats:
        raise PnmError(
            f"there are more references than hypotheses: {missing[0].place} {missing[0].line} has no partner"
        )
    yield from ((Cell(None), cell) for cell in missing)


def _key(row: tuple[Cell, ...], columns: list[int]) -> tuple[str, ...]:
    return tuple([str(row[at].value).strip() for at in columns])
