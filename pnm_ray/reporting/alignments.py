"""The report on an output of `pnm align`."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.alignment.inputs.columns import SPEAKER_NAMES
from pnm_ray.alignment.records import LOW_SCORE
from pnm_ray.alignment.results import ResultReader, ResultRow, Results
from pnm_ray.audio.reader import AudioReader
from pnm_ray.columns import match_column
from pnm_ray.reporting.excerpts import LEGEND, excerpt, row_spans, worst_stretches
from pnm_ray.reporting.failures import Failures
from pnm_ray.reporting.page import Histogram, Page, Section, ShownRows, commonest_bars, prune
from pnm_ray.segmenting.records import clock
from pnm_ray.task import ERROR

WORST_SHOWN = 20


class SpeakerTimes:
    def __init__(self) -> None:
        self._seconds: Counter[str] = Counter()
        self._is_pruned = False

    def add(self, speakers: list[object], seconds: list[float]) -> None:
        for speaker, length in zip(speakers, seconds, strict=True):
            if speaker not in (None, "") and length:
                self._seconds[str(speaker)[:200]] += length  # type: ignore[assignment]
        self._is_pruned |= prune(self._seconds)

    def sections(self) -> list[Section]:
        count = f"{'Over ' * self._is_pruned}{len(self._seconds):,} in all."
        bars = commonest_bars("Speakers", self._seconds, lambda seconds: clock(seconds / 3600), 8, count)
        return [bars] if self._seconds else []


def alignment_page(results: Results) -> Page:
    failures, speakers, totals = Failures(), SpeakerTimes(), Counter[str]()
    scores, word_scores = Histogram.empty("Row scores", 0.05, 20), Histogram.empty("Word scores", 0.05, 20)
    durations = Histogram.empty("Row durations", 0.25, 32, " s")
    worst: list[tuple[float, int]] = []
    reader: ResultReader | None = None
    for table in results.tables():
        reader = reader or results.reader(table)
        words, gaps, errors = (reader.column(table, name) for name in ("words", "gaps", ERROR))
        score = reader.column(table, "score").to_numpy(zero_copy_only=False)
        aligned = np.flatnonzero(~np.isnan(score))
        spoken = _seconds(words)
        # An older output has no gaps.
        seconds = spoken + _seconds(gaps) if gaps.null_count < len(gaps) else _extents(words)
        lowest = aligned[np.argsort(score[aligned], kind="stable")[:WORST_SHOWN]]
        worst = heapq.nsmallest(WORST_SHOWN, [*worst, *((score[row], failures.rows + int(row) + 1) for row in lowest)])
        failures.add(errors)
        scores.add(score)
        word_scores.add(words.flatten().field("score").to_numpy(zero_copy_only=False))
        durations.widen_to(seconds.max())
        durations.add(seconds[aligned])
        if name := match_column(table.schema, SPEAKER_NAMES):
            speakers.add(table.column(name).to_pylist(), spoken.tolist())
        totals.update(
            seconds=seconds.sum(),
            low=int((score[aligned] < LOW_SCORE).sum()),
            words=len(words.flatten()),
            unspoken=words.flatten().field("start").null_count,
            untranscribed=_seconds(gaps, "speech").sum(),
        )
    facts = [
        (f"{totals['seconds'] / 3600:,.2f}", f"hours ({clock(totals['seconds'] / 3600)})"),
        *failures.facts(),
        (f"{totals['low']:,}", f"rows score under {LOW_SCORE}"),
        (f"{totals['unspoken']:,}", f"of {totals['words']:,} words not spoken"),
        (clock(totals["untranscribed"] / 3600), "of untranscribed speech"),
    ]
    # A few long recordings each show several places.
    each, audio, examples = max(1, WORST_SHOWN // max(1, len(worst))), audio_reader(results), {}
    for row in chosen_rows(results, {number for _, number in worst}):
        spans = row_spans(row)
        examples[row.number] = [excerpt(row, spans, part, audio) for part in worst_stretches(row, spans, each)]
    shown = ShownRows("The worst rows", [one for _, number in worst for one in examples[number]], LEGEND)
    charts = [scores, word_scores, durations, *speakers.sections()] if worst else []
    return Page(facts, [*charts, *failures.sections(), *([shown] if worst else [])])


def audio_reader(results: Results) -> AudioReader:
    return AudioReader(results.options.get("allow_private_urls", False))


def chosen_rows(results: Results, numbers: Collection[int]) -> Iterator[ResultRow]:
    """Only these rows are turned into records."""
    done, reader = 0, None
    for table in results.tables() if numbers else ():
        reader = reader or results.reader(table)
        for number in sorted(number for number in numbers if done < number <= done + len(table)):
            yield from reader.rows(table.slice(number - done - 1, 1), number)
        done += len(table)
        if done >= max(numbers):
            return


def _field(lists: pa.Array, name: str) -> np.ndarray:
    return np.asarray(lists.flatten().field(name).to_numpy(zero_copy_only=False))


def _owners(lists: pa.Array) -> np.ndarray:
    return np.repeat(np.arange(len(lists)), pc.list_value_length(lists).fill_null(0).to_numpy())


def _seconds(lists: pa.Array, kind: str | None = None) -> np.ndarray:
    """For each row, the summed length of its items, or of those of one `kind`."""
    lengths = np.nan_to_num(_field(lists, "end") - _field(lists, "start"))
    return np.bincount(_owners(lists), lengths * (_field(lists, "kind") == kind) if kind else lengths, len(lists))


def _extents(lists: pa.Array) -> np.ndarray:
    starts, ends = np.full(len(lists), np.nan), np.full(len(lists), np.nan)
    np.fmin.at(starts, _owners(lists), _field(lists, "start"))
    np.fmax.at(ends, _owners(lists), _field(lists, "end"))
    return np.asarray(np.nan_to_num(ends - starts))
