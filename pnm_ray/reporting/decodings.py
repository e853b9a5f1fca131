"""The report on an output of `pnm decode`. With references, its figures are those of `pnm evaluate`."""

import heapq
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from rapidfuzz.distance import Levenshtein

from pnm_ray.corpus.finished import FinishedOutput
from pnm_ray.errors import PnmError
from pnm_ray.evaluation.api import evaluate_files
from pnm_ray.evaluation.options import Scoring
from pnm_ray.evaluation.rows import Cell
from pnm_ray.evaluation.words import scored_words
from pnm_ray.lang import registry
from pnm_ray.reporting.failures import Failures
from pnm_ray.reporting.options import ReportOptions
from pnm_ray.reporting.page import Bars, Histogram, Page, ShownRow, ShownRows, Table, TextSpan
from pnm_ray.task import ERROR

_WORST_SHOWN, _CONFUSIONS_SHOWN, _MOST_WORDS_SHOWN = 30, 12, 300
_RATES = {"wer": "WER", "cer": "CER", "per": "PER", "exact_match": "rows exactly right"}
_LEGEND = (("unspoken", "only in the reference"), ("added", "only in the decoded text"))


class _WorstRows:
    """Watches pairs of hypothesis and reference go by."""

    def __init__(self) -> None:
        self.rates = Histogram.empty("Rows by word error rate", 5, 20, "%")
        self._worst: list[tuple[int, int, str, list[str], list[str]]] = []

    def __call__(self, pairs: Iterator[tuple[Cell, ...]]) -> Iterator[tuple[Cell, ...]]:
        rates = []
        for number, (hypothesis, reference) in enumerate(pairs):
            yield hypothesis, reference
            if reference.value is None:
                continue
            wanted, given = scored_words(str(reference.value)), scored_words(str(hypothesis.value or ""))
            errors = Levenshtein.distance(wanted, given, score_hint=8)
            rates.append(100 * errors / max(1, len(wanted)))
            if errors:
                row = (errors, -number, f"{hypothesis.place} {hypothesis.line}", wanted, given)
                (heapq.heappush if len(self._worst) < _WORST_SHOWN else heapq.heappushpop)(self._worst, row)
            if len(rates) >= 1 << 16:
                self.rates.add(rates)
                rates = []
        self.rates.add(rates)

    def examples(self) -> Iterator[ShownRow]:
        for errors, _, place, wanted, given in sorted(self._worst, reverse=True):
            spans = []
            for kind, start, end, first, last in Levenshtein.opcodes(wanted, given).as_list():
                spans += [TextSpan(f"{word} ", "" if kind == "equal" else "unspoken") for word in wanted[start:end]]
                spans += [TextSpan(f"{word} ", "added") for word in given[first:last] if kind != "equal"]
            figure = f"WER {errors / max(1, len(wanted)):.0%}"
            yield ShownRow(place, figure, [f"{errors:,} wrong of {len(wanted):,} words"], spans[:_MOST_WORDS_SHOWN])


def decoding_page(output: FinishedOutput, options: ReportOptions) -> Page:
    prefix, failures, worst = output.options.get("prefix", ""), Failures(), _WorstRows()
    for table in output.tables():
        failures.add(table.column(prefix + ERROR).cast(pa.string()))
    # A kit model's language is known only to its folder.
    language = None if output.options.get("language_folder") else output.options.get("language")
    try:
        result = evaluate_files(
            output.url,
            options.references,
            Scoring(
                kind="text", language=language or registry.DEFAULT, per=bool(language), confusions=_CONFUSIONS_SHOWN
            ),
            hypothesis_column=prefix + "decoded",
            reference_column=options.reference_column,
            watch=worst,
        )
    except PnmError as error:
        if options.references or options.reference_column:
            raise
        note = f"They need references, from --references or --reference-column ({error})."
        return Page(failures.facts(), [Table("Error rates", (), [], note=note), *failures.sections()])
    facts = [_fact(name, result["scores"][key]) for key, name in _RATES.items() if key in result["scores"]]
    edits = result["edits"]
    kinds = [(kind, edits[kind], f"{edits[kind]:,}") for kind in ("substitutions", "deletions", "insertions")]
    confusions = [
        (f"{pair['reference'] or '∅'} → {pair['hypothesis'] or '∅'}", pair["count"], f"{pair['count']:,}")
        for pair in edits["commonest"]
    ]
    sections = [
        worst.rates,
        Bars("Word errors", kinds, note=f"Against the column {result['reference_column']!r}."),
        Bars("The commonest confusions", confusions, note="Reference → decoded; ∅ is no word."),
        *failures.sections(),
        ShownRows("The rows with the most errors", list(worst.examples()), _LEGEND),
    ]
    return Page([*facts, *failures.facts()], sections)


def _fact(name: str, score: dict[str, Any]) -> tuple[str, str]:
    low, high = score["interval"]
    return f"{score['rate']:.1%}", f"{name} (95%: {low:.1%} to {high:.1%})"
