"""`pnm evaluate` and `pnm_ray.evaluate`: hypotheses against references."""

import itertools
import re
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
    watch: Callable[[Iterator[Any]], Iterator[Any]] = iter,
) -> dict[str, Any]:
    """Without `references`, they are a column of `source`. Each (hypothesis, reference) passes through `watch`."""
    from pnm_ray.evaluation import rows

    ours = rows.Side.open(source, (hypothesis_column, reference_column), encoding, input_format)
    theirs = rows.Side.open(references, (reference_column,), encoding, None) if references else ours
    first = rows.hypothesis_column(ours.schema, hypothesis_column)
    # A text file's only column is called `text` whatever it holds, so its rows must tell.
    head = next(ours.tables)
    phones = rows.names_phones(first) or _look_like_phones(head.column(first)[:_ROWS_LOOKED_AT].to_pylist(), scoring)
    phones = scoring.kind == "phones" if scoring.kind else phones
    ours = rows.Side(ours.schema, itertools.chain([head], ours.tables))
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


def _look_like_phones(values: Iterable[Any], scoring: Scoring) -> bool:
    """Whether most are lists or spaced symbols of the inventory. Words such as `uh` and `10` are also symbols."""
    from pnm_ray.evaluation.scorers import PhoneScorer

    def is_phones(value: Any) -> bool:
        try:
            PhoneScorer(scoring.language).read(value)
        except RowError:
            return False
        if scoring.language == "fr":
            return all(len(symbol) <= 2 for symbol in str(value).split())
        return isinstance(value, list) or bool(re.search(r"[A-Z]{2}|[|\[]|[^\x00-\x7f]|\d+ \d+ \d", str(value)))

    verdicts = [is_phones(value) for value in values if value]
    return 2 * sum(verdicts) > len(verdicts)


def _score(pairs: Iterator[tuple["Cell", ...]], scoring: Scoring, phones: bool = False) -> dict[str, Any]:
    from pnm_ray.evaluation.scorers import PhoneScorer, TextScorer

    batch = list(itertools.islice(pairs, _ROWS_AT_ONCE))
    phones = phones or _look_like_phones((pair[1].value for pair in batch[:_ROWS_LOOKED_AT]), scoring)
    kind = scoring.kind or ("phones" if phones else "text")
    scorer: Any = (
        PhoneScorer(scoring.language)
        if kind == "phones"
        else TextScorer(scoring.language, scoring.verbatim, scoring.per)
    )
    counts = dict.fromkeys(("rows", "without_reference", "without_hypothesis", "unreadable_hypothesis"), 0)
    nothing, has_units, readable = scorer.read(""), False, False
    while batch:
        references, hypotheses = [], []
        for hypothesis, reference in batch:
            if reference.value is None:
                counts["without_reference"] += 1
                continue
            try:
                wanted = scorer.read(reference.value)
            except RowError as error:
                raise PnmError(
                    f"{error} ({reference.place} {reference.line}); the references are read as {kind}:"
                    " see --reference-column, --kind and --language"
                ) from None
            try:
                given = nothing if hypothesis.value is None else scorer.read(hypothesis.value)
            except RowError:
                given = nothing
                counts["unreadable_hypothesis"] += 1
            if wanted or given:
                counts["without_hypothesis"] += hypothesis.value is None
                references.append(wanted)
                hypotheses.append(given)
        counts["rows"] += len(references)
        has_units, readable = has_units or any(references), readable or any(hypotheses)
        scorer.add(references, hypotheses)
        batch = list(itertools.islice(pairs, _ROWS_AT_ONCE))
    if not has_units:
        raise PnmError("there is nothing to score: every reference is empty")
    if counts["unreadable_hypothesis"] and not readable:
        raise PnmError(f"the references are {kind}, but no hypothesis is; see --hypothesis-column and --kind")
    return {"kind": kind, **counts, **scorer.report(scoring.confusions)}
