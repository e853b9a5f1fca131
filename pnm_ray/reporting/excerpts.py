"""The worst stretches of an aligned row, each with its words and its sound."""

import bisect
import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np

from pnm_ray.alignment.records import LOW_SCORE, Alignment
from pnm_ray.alignment.results import ResultRow
from pnm_ray.alignment.wording import as_written
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.audio.reader import AudioReader
from pnm_ray.audio.writing import encode
from pnm_ray.errors import RowError
from pnm_ray.reporting.page import ShownRow, TextSpan
from pnm_ray.segmenting.records import clock

LEGEND = (("doubtful", "low score"), ("unspoken", "not spoken"), ("speech", "untranscribed speech"), ("noise", "noise"))
# A row up to the first length is shown whole, and a longer one in stretches of the second.
_WHOLE_SECONDS, EXCERPT_SECONDS = 25.0, 12.0
_MOST_UNSPOKEN_SHOWN = 12
_LEVELS = 240
# How much a second of untranscribed speech counts, beside a word that is wrong.
_WORDS_PER_SECOND = 3

Stretch = tuple[float, float]


def row_spans(row: ResultRow) -> list[tuple[float, TextSpan]]:
    """The row's words and gaps in order, each with its time. An unspoken word has that of the word before it."""
    assert row.alignment
    words, gaps = row.alignment.words, row.alignment.gaps or ()
    time = next((word.start for word in words if word.start is not None), extent(row.alignment)[0])
    spans = []
    pairs = zip(words, as_written(words, row.text), strict=True)
    for is_unspoken, group in itertools.groupby(pairs, lambda pair: pair[0].start is None):
        run = list(group)
        for number, (word, written) in enumerate(run):
            if not is_unspoken:
                kind = "noise" if not word.spoken else "doubtful" if word.score < LOW_SCORE else ""
                time = word.start or 0.0
                spans.append((time, TextSpan(written.piece, kind, word.start, word.end, f"score {word.score:.2f}")))
            elif number < _MOST_UNSPOKEN_SHOWN:
                spans.append((time, TextSpan(written.piece, "unspoken")))
            elif number == _MOST_UNSPOKEN_SHOWN:
                spans.append((time, TextSpan(f"and {len(run) - number:,} more words not spoken ", "elided")))
    for start, end, kind in gaps:
        if kind != "pause":
            spans.append((start, TextSpan(f"{kind}, {end - start:.1f} s ", kind, start, end)))
    return sorted(spans, key=lambda pair: pair[0])


def extent(alignment: Alignment) -> Stretch:
    """From the first word or gap to the last."""
    timed = [item for item in (*alignment.words, *(alignment.gaps or ())) if item.start is not None]
    return min((item.start or 0.0 for item in timed), default=0.0), max(
        (item.end or 0.0 for item in timed), default=0.0
    )


def worst_stretches(row: ResultRow, spans: list[tuple[float, TextSpan]], most: int) -> Iterator[Stretch]:
    """Worst first, and none that overlap."""
    assert row.alignment
    start, end = extent(row.alignment)
    if end - start <= _WHOLE_SECONDS:
        yield start, end if end > start else start + EXCERPT_SECONDS
        return
    faults = [(time, span) for time, span in spans if span.kind and span.kind != "noise"]
    times = np.array([time for time, _ in faults] or [start])
    weights = np.array([_weight(span) for _, span in faults] or [1.0])
    for _ in range(most):
        totals = np.append(0, np.cumsum(weights))
        near = totals[np.searchsorted(times, times + EXCERPT_SECONDS / 2)] - totals[:-1]
        if not weights.any():
            return
        first = max(start, float(times[np.argmax(near * (weights > 0))]) - EXCERPT_SECONDS / 4)
        yield first, min(end, first + EXCERPT_SECONDS)
        weights[(times >= first - EXCERPT_SECONDS) & (times <= first + 1.25 * EXCERPT_SECONDS)] = 0


def _weight(span: TextSpan) -> float:
    if span.kind == "speech":
        return 1 + _WORDS_PER_SECOND * min((span.end or 0) - (span.start or 0), EXCERPT_SECONDS / 2)
    return 0.5 if span.kind == "doubtful" else 1.0


def excerpt(row: ResultRow, spans: list[tuple[float, TextSpan]], stretch: Stretch, reader: AudioReader) -> ShownRow:
    assert row.alignment
    start, end = stretch
    first, last = (bisect.bisect_left(spans, time, key=lambda pair: pair[0]) for time in stretch)
    shown = [span for _, span in spans[first:last]]
    # A word is heard whole.
    end = max([end, *(span.end for span in shown if span.end and span.kind in ("", "doubtful"))])
    shown = [
        span._replace(start=span.start - start, end=min(span.end, end) - start)
        if span.start is not None and span.end is not None
        else span
        for span in shown
    ]
    title = name_of(row) + (f", at {clock(start / 3600)}" if start >= 1 else "")
    example = ShownRow(title, f"score {row.alignment.score:.2f}", _reasons(shown), shown)
    try:
        if row.clip is None:
            raise RowError("missing audio: the row no longer names it")
        samples = reader.read(dataclasses.replace(row.clip, offset=start, duration=end - start, may_end_early=True))
    except RowError as error:
        example.reasons.append(f"cannot be played: {error}")
        return example
    peaks = np.array([np.abs(part).max(initial=0) for part in np.array_split(samples, _LEVELS)])
    example.levels = np.sqrt(peaks / max(peaks.max(), 1e-4)).tolist()
    example.audio, example.seconds = encode(samples, SAMPLE_RATE, "MP3"), len(samples) / SAMPLE_RATE
    return example


def name_of(row: ResultRow) -> str:
    file = row.clip.name.rpartition("/")[2] if row.clip and isinstance(row.clip.source, str) else None
    name = row.labels.get("id") or file
    return f"Row {row.number:,}: {name[:120]}" if name else f"Row {row.number:,}"


def _reasons(spans: list[TextSpan]) -> list[str]:
    words = Counter(span.kind for span in spans)
    seconds: Counter[str] = Counter()
    for span in spans:
        seconds[span.kind] += (span.end or 0) - (span.start or 0)  # type: ignore[assignment]
    more = " or more" * bool(words["elided"])
    found = (
        (words["unspoken"], f"{_words(words['unspoken'])}{more} not spoken"),
        (words["speech"], f"{seconds['speech']:.1f} s of untranscribed speech"),
        (words["doubtful"], f"{_words(words['doubtful'])} with a low score"),
        (words["noise"], f"{seconds['noise']:.1f} s of noise"),
    )
    return [reason for count, reason in found if count]


def _words(count: int) -> str:
    return "1 word" if count == 1 else f"{count:,} words"
