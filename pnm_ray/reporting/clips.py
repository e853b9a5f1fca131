"""The report on an output of `pnm segment`."""

import heapq
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pnm_ray.alignment.results import Results
from pnm_ray.corpus.finished import FinishedOutput
from pnm_ray.errors import PnmError
from pnm_ray.reporting.alignments import WORST_SHOWN, SpeakerTimes, audio_reader, chosen_rows
from pnm_ray.reporting.excerpts import EXCERPT_SECONDS, LEGEND, excerpt, row_spans
from pnm_ray.reporting.failures import Failures
from pnm_ray.reporting.page import Histogram, Page, ShownRow, ShownRows, TextSpan, commonest_bars
from pnm_ray.segmenting.output import ClipOutput
from pnm_ray.segmenting.records import clock

_SHOWN_PER_REASON = 3


class _Pick(NamedTuple):
    """A clip or a dropped stretch. The lowest `rank` is the worst."""

    rank: float
    # Of the aligned row, from 1.
    number: int
    start: float
    end: float
    title: str
    figure: str
    text: str


def clip_page(output: FinishedOutput, audio_root: str | None) -> Page:
    summary, failures, speakers = output.summary, Failures(), SpeakerTimes()
    scores, durations = Histogram.empty("Clip scores", 0.05, 20), Histogram.empty("Clip durations", 0.25, 32, " s")
    lowest: list[_Pick] = []
    dropped: dict[str, list[_Pick]] = {}
    for number, row in enumerate(ClipOutput.of(output.url).rows(), 1):
        failures.add([row["error"]])
        clips = row["clips"] or []
        seconds = [clip["duration"] for clip in clips]
        scores.add([clip["score"] for clip in clips])
        durations.widen_to(max(seconds, default=0))
        durations.add(seconds)
        speakers.add([clip["speaker"] for clip in clips], seconds)
        for clip in clips:
            times, figure = (clip["source_start"], clip["source_end"]), f"score {clip['score']:.2f}"
            lowest.append(_Pick(clip["score"], number, *times, clip["id"], figure, clip["text"]))
        lowest = heapq.nsmallest(WORST_SHOWN // 2, lowest)
        for part in row["dropped"] or ():
            start, end, reason = part["start"], part["end"], part["reason"]
            title = f"{(row['source'] or f'Row {number:,}').rpartition('/')[2]}, at {clock(start / 3600)}"
            pick = _Pick(start - end, number, start, end, title, f"{end - start:.1f} s", part["text"])
            dropped[reason] = heapq.nsmallest(_SHOWN_PER_REASON, [*dropped.get(reason, ()), pick])

    picks = [*lowest, *(pick for own in dropped.values() for pick in own)]
    played = dict(_played(summary["input"], audio_root, picks))
    examples = {pick: played.get(pick) or _silent(pick) for pick in picks}
    left_out = []
    for reason in (reason for reason in summary["hours_dropped"] if reason in dropped):
        for pick in dropped[reason]:
            examples[pick].reasons.insert(0, f"dropped: {reason}")
            left_out.append(examples[pick])
    hours = Counter(summary["hours_dropped"])
    facts = [
        (f"{summary['hours_kept']:,.2f}", f"hours kept ({clock(summary['hours_kept'])})"),
        (f"{hours.total():,.2f}", f"hours dropped ({clock(hours.total())})"),
        (f"{summary['clips']:,}", "clips"),
        *failures.facts(),
    ]
    sections = [
        commonest_bars("Dropped, by reason", hours, clock),
        *([scores, durations, *speakers.sections()] if lowest else []),
        *failures.sections(),
        ShownRows("The longest stretches that were dropped", left_out, LEGEND),
        ShownRows("The clips with the lowest scores", [examples[pick] for pick in lowest], LEGEND),
    ]
    return Page(facts, [section for section in sections if getattr(section, "items", True)])


def _played(aligned: str, audio_root: str | None, picks: list[_Pick]) -> Iterator[tuple[_Pick, ShownRow]]:
    """Words' times and dropped sound are only in the alignment and its recordings, which may be gone."""
    try:
        results = Results(aligned, audio_root)
        reader = audio_reader(results)
        for row in chosen_rows(results, {pick.number for pick in picks}):
            spans = row_spans(row) if row.alignment else []
            for pick in (pick for pick in picks if pick.number == row.number and spans):
                example = excerpt(row, spans, (pick.start, min(pick.end, pick.start + 2 * EXCERPT_SECONDS)), reader)
                example.title, example.figure = pick.title, pick.figure
                yield pick, example
    except PnmError:
        return


def _silent(pick: _Pick) -> ShownRow:
    return ShownRow(
        pick.title, pick.figure, ["cannot be played: the alignment has moved"], [TextSpan(pick.text[:1000])]
    )
