"""`pnm evaluate` and `pnm_ray.evaluate`: hypotheses against references."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from pnm_ray.errors import PnmError, RowError
from pnm_ray.evaluation.options import Scoring

if TYPE_CHECKING:
    from pnm_ray.evaluation.rows import Cell

_ROWS_AT_ONCE = 20_000
_ROWS_LOOKED_AT = 200
_COPY_SHARE = 0.99


def evaluate_values(hypotheses: Any, references: Any, scoring: Scoring) -> dict[str, Any]:
    from pnm_ray.evaluation.rows import Cell, pair_in_order

    def cells(rows: Any) -> Iterator[tuple[Cell]]:
        rows = [rows] if isinstance(rows, str) else rows.to_pylist() if hasattr(rows, "to_pylist") else rows
        return ((Cell(row.tolist() if hasattr(row, "tolist") else row, "item", at),) for at, row in enumerate(rows, 1))

    return _score(pair_in_order(cells(hypotheses), cells(references)), scoring)


def evaluate_files(
    source: str,
    references: str | None,
    scoring: Scoring,
    *,
    hypothesis_column: str | None = None,
    reference_column: str | None = None,
    in_order: bool = False,
    encoding: str = "utf-8",
    input_format: str | None = None,
    header: bool = True,
    watch: Callable[[Iterator[Any]], Iterator[Any]] = iter,
) -> dict[str, Any]:
    """Without `references`, they are a column of `source`. Each (hypothesis, reference) passes through `watch`."""
    from pnm_ray.evaluation import rows

    reading: dict[str, Any] = {"language_column": scoring.language_column, "encoding": encoding, "header": header}
    ours = rows.Side.open(source, (hypothesis_column, reference_column), input_format=input_format, **reading)
    theirs = rows.Side.open(references, (reference_column,), **reading) if references else ours
    first = rows.hypothesis_column(ours.schema, hypothesis_column)
    # A text file's only column is called `text` whatever it holds, so its rows must tell.
    head = next(ours.tables)
    sample = dataclasses.replace(ours, tables=iter([head.slice(0, _ROWS_LOOKED_AT)])).rows(first)
    phones = rows.names_phones(first) or _look_like_phones((cell for (cell,) in sample), scoring)
    phones = scoring.kind == "phones" if scoring.kind else phones
    ours = dataclasses.replace(ours, tables=itertools.chain([head], ours.tables))
    second = rows.reference_column(theirs.schema, reference_column, phones, None if references else first)
    if not references:
        pairs = ours.rows(first, second)
    elif not in_order and (keys := rows.key_columns(ours.schema, theirs.schema)):
        own_keys, their_keys = zip(*keys, strict=True)
        pairs = rows.pair_by_keys(ours.rows(first, *own_keys), theirs.rows(second, *their_keys), keys)
    else:
        pairs = rows.pair_in_order(ours.rows(first), theirs.rows(second))
    columns = {"hypothesis_column": first, "reference_column": second}
    result = _score(watch(pairs), scoring, phones or rows.names_phones(second))
    others = rows.other_hypotheses(ours.schema, theirs.schema, first) if references and not hypothesis_column else []
    if others and result["scores"]["exact_match"]["rate"] > _COPY_SHARE:
        raise PnmError(
            f"{first!r} seems to be a copy of the references; choose between it and {', '.join(map(repr, others))}"
            " with --hypothesis-column"
        )
    return columns | result


def _look_like_phones(cells: Iterable["Cell"], scoring: Scoring) -> bool:
    """Whether most do. Words such as `uh` and `10` are also symbols."""
    from pnm_ray.evaluation.scorers import language_finder

    find = language_finder(scoring.language)
    found = [(find(cell.language), cell.value) for cell in cells if cell.value]
    return 2 * sum(
        bool(language and language.phone_reader.looks_like_phones(value)) for language, value in found
    ) > len(found)


def _score(pairs: Iterator[tuple["Cell", ...]], scoring: Scoring, phones: bool = False) -> dict[str, Any]:
    from pnm_ray.evaluation.scorers import PhoneScorer, TextScorer, language_finder

    batch = list(itertools.islice(pairs, _ROWS_AT_ONCE))
    phones = phones or _look_like_phones((pair[1] for pair in batch[:_ROWS_LOOKED_AT]), scoring)
    kind = scoring.kind or ("phones" if phones else "text")
    scorer = PhoneScorer() if kind == "phones" else TextScorer(scoring.verbatim, scoring.per)
    find = language_finder(scoring.language)
    counts = dict.fromkeys(("rows", "without_reference", "without_hypothesis", "unreadable_hypothesis"), 0)
    has_units, readable = False, False
    while batch:
        references, hypotheses, languages = [], [], []
        for hypothesis, reference in batch:
            if reference.value is None:
                counts["without_reference"] += 1
                continue
            language = find(reference.language or hypothesis.language)
            try:
                wanted = scorer.read(reference.value, language)
            except RowError as error:
                raise PnmError(
                    f"{error} ({reference.place} {reference.line}); the references are read as {kind}:"
                    " see --reference-column, --kind and --language"
                ) from None
            try:
                given = "" if hypothesis.value is None else scorer.read(hypothesis.value, language)
            except RowError:
                given = ""
                counts["unreadable_hypothesis"] += 1
            if wanted or given:
                counts["without_hypothesis"] += hypothesis.value is None
                references.append(wanted)
                hypotheses.append(given)
                languages.append(language)
        counts["rows"] += len(references)
        has_units, readable = has_units or any(references), readable or any(hypotheses)
        scorer.add(references, hypotheses, languages)
        batch = list(itertools.islice(pairs, _ROWS_AT_ONCE))
    if not has_units:
        raise PnmError("there is nothing to score: every reference is empty")
    if counts["unreadable_hypothesis"] and not readable:
        raise PnmError(f"the references are {kind}, but no hypothesis is; see --hypothesis-column and --kind")
    return {"kind": kind, **counts, **scorer.report(scoring.confusions)}
