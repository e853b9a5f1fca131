"""Finding the hypotheses and their references, in one corpus or two, and pairing them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from pnm_ray.columns import TEXT_NAMES, column_key, find_column, match_column
from pnm_ray.corpus.read import READ_ERROR, SOURCE_FIELDS, SOURCE_PLACE, read_corpus
from pnm_ray.errors import PnmError
from pnm_ray.task import SOURCE_LINE

_HYPOTHESIS_NAMES = ("decoded", "hypothesis", "prediction", "pred_text")
_PHONE_NAMES = ("phonemes", "phones")


class Cell(NamedTuple):
    value: Any
    # Where it stands, for messages: "a.txt, line" and 3.
    place: str = ""
    line: int = 0


@dataclass(frozen=True)
class Side:
    schema: pa.Schema
    tables: Iterator[pa.Table]

    @classmethod
    def open(cls, source: str, columns: Sequence[str | None], encoding: str, input_format: str | None) -> "Side":
        wanted = (*filter(None, columns), *_HYPOTHESIS_NAMES, "reference", *_PHONE_NAMES, *TEXT_NAMES)
        tables = read_corpus(source, wanted, encoding, input_format)
        first = next(tables)
        return cls(pa.schema(list(first.schema)[: -len(SOURCE_FIELDS)]), itertools.chain([first], tables))

    def rows(self, *names: str) -> Iterator[tuple[Cell, ...]]:
        for table in self.tables:
            places = table.column(SOURCE_PLACE).cast(pa.string()).to_pylist()
            lines = table.column(SOURCE_LINE).to_pylist()
            if table.column(READ_ERROR).null_count < len(table):
                row, error = next(found for found in enumerate(table.column(READ_ERROR).to_pylist()) if found[1])
                raise PnmError(f"{error} ({places[row]} {lines[row]})")
            yield from zip(*(map(Cell, table.column(name).to_pylist(), places, lines) for name in names), strict=True)


def names_phones(column: str) -> bool:
    return column_key(column).endswith((*_PHONE_NAMES, "phoneme"))


def hypothesis_column(schema: pa.Schema, chosen: str | None) -> str:
    """That of the last pnm job, with any --prefix, else one with a usual name."""
    added = [name for name in reversed(schema.names) if column_key(name).endswith(("decoded", "phonemes"))]
    return find_column(schema, chosen, (*added, *_HYPOTHESIS_NAMES, "phones", *TEXT_NAMES), "--hypothesis-column")


def reference_column(schema: pa.Schema, chosen: str | None, phones: bool, taken: str | None) -> str:
    others = pa.schema([field for field in schema if field.name != taken])
    if not len(others):
        raise PnmError("there is no column of references; give them in a second file")
    column = find_column(others, chosen, ("reference", *(_PHONE_NAMES if phones else TEXT_NAMES)), "--reference-column")
    if not chosen and taken and (column_key(column) in TEXT_NAMES if phones else names_phones(column)):
        raise PnmError(f"no column holds references for {taken!r}; give --reference-column, or a second file")
    return column


def id_columns(hypotheses: Side, references: Side) -> tuple[str, str] | None:
    first, second = (match_column(side.schema, ["id"]) for side in (hypotheses, references))
    return (first, second) if first and second else None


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


def pair_by_id(
    hypotheses: Iterator[tuple[Cell, ...]], references: Iterator[tuple[Cell, ...]]
) -> Iterator[tuple[Cell, ...]]:
    """Rows are (value, id). A reference without a hypothesis is paired with a missing one."""

    def refuse(name: Cell, fault: str) -> PnmError:
        return PnmError(
            f"the id {name.value!r} {fault} ({name.place} {name.line}); to pair rows in order, give --in-order"
        )

    waiting: dict[str, Cell | None] = {}
    for cell, name in references:
        if waiting.setdefault(str(name.value).strip(), cell) is not cell:
            raise refuse(name, "is there twice")
    for cell, name in hypotheses:
        key = str(name.value).strip()
        if (reference := waiting.get(key)) is None:
            raise refuse(name, "is there twice" if key in waiting else "has no reference")
        waiting[key] = None
        yield cell, reference
    yield from ((Cell(None), reference) for reference in waiting.values() if reference is not None)
