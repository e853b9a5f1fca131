"""Where two people speak at once on one channel of a recording."""

import bisect
import contextlib
import itertools
import sqlite3
import statistics
from collections.abc import Iterable, Iterator

from pnm_ray.alignment.inputs.cues import Cue
from pnm_ray.alignment.results import ResultRow

# Seconds in the recording.
Stretch = tuple[float, float]

# A shorter pause is inside one stretch of speech.
_JOINED_SECONDS = 0.3
# Aligned words, and cues, overlap by this much where the voices do not.
_WORD_SLACK_SECONDS, _CUE_SLACK_SECONDS = 0.1, 0.3
# From one cue to the next, the error of careful times changes by less than this.
_STEADY_SECONDS = 0.5


def track_of(row: ResultRow) -> str | None:
    """Names the recording and channel. None for audio that a table holds, which rows do not share."""
    return f"{row.clip.channel} {row.clip.source}" if row.clip and isinstance(row.clip.source, str) else None


def between_rows(rows: Iterable[ResultRow]) -> dict[str, list[Stretch]]:
    """By track. The rows of a recording may lie anywhere, so their speech is sorted in a database on disk."""
    found: dict[str, list[Stretch]] = {}
    with contextlib.closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE speech (track TEXT, start REAL, end REAL, voice INTEGER)")
        database.executemany(
            "INSERT INTO speech VALUES (?, ?, ?, ?)", itertools.chain.from_iterable(map(_speech, rows))
        )
        ordered = database.execute("SELECT * FROM speech ORDER BY track, start")
        for track, stretches in itertools.groupby(ordered, lambda stretch: stretch[0]):
            speaking: dict[int, float] = {}
            for _, start, end, voice in stretches:
                speaking = {other: until for other, until in speaking.items() if until > start}
                until = min(end, max((until for other, until in speaking.items() if other != voice), default=start))
                if until - start > _WORD_SLACK_SECONDS:
                    found.setdefault(track, []).append((start, until))
                speaking[voice] = max(end, speaking.get(voice, 0.0))
    return found


def _speech(row: ResultRow) -> Iterator[tuple[str, float, float, int]]:
    """A segment that could not be aligned counts as speech from end to end."""
    track, voice = track_of(row), hash(row.labels.get("speaker", row.text))
    if track is None or row.clip is None:
        return
    if row.alignment is None:
        if row.clip.duration:
            yield track, row.clip.offset, row.clip.offset + row.clip.duration, voice
        return
    times = [(word.start, word.end) for word in row.alignment.words if word.start is not None and word.end is not None]
    yield from ((track, start, end, voice) for start, end in merged(times, _JOINED_SECONDS))


def between_cues(row: ResultRow) -> Iterator[Stretch]:
    """Overlaps that the row's transcript marks, moved by as much as its times turned out to be off.

    If its cues are each off by a different amount, their overlaps mean nothing.
    """
    speaker = row.labels.get("speaker")
    others = merged([(cue.start, cue.end) for cue in row.cues if cue.speaker != speaker])
    lags = list(_lags(row, [cue for cue in row.cues if cue.speaker == speaker])) if others else []
    changes = [abs(lag - earlier) for (_, earlier), (_, lag) in itertools.pairwise(lags)]
    if changes and statistics.median(changes) > _STEADY_SECONDS:
        return
    for cue, lag in lags:
        near = slice(max(0, bisect.bisect(others, (cue.start,)) - 1), bisect.bisect(others, (cue.end,)))
        for start, end in ((max(start, cue.start), min(end, cue.end)) for start, end in others[near]):
            if end - start > _CUE_SLACK_SECONDS:
                yield start + lag, end + lag


def _lags(row: ResultRow, cues: list[Cue]) -> Iterator[tuple[Cue, float]]:
    """Each of the row's own cues that was heard, with the seconds by which its speech comes after its time."""
    timed = [word for word in (row.alignment.words if row.alignment else ()) if word.start is not None]
    places = [word.text_start or 0 for word in timed]
    edges = itertools.accumulate((len(cue.text) + 1 for cue in cues), initial=0)
    for cue, (start, end) in zip(cues, itertools.pairwise(edges), strict=True):
        if own := timed[bisect.bisect_left(places, start) : bisect.bisect_left(places, end)]:
            yield cue, ((own[0].start or 0.0) - cue.start + (own[-1].end or 0.0) - cue.end) / 2


def merged(stretches: Iterable[Stretch], within: float = 0.0) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in sorted(stretches):
        if joined and start - joined[-1][1] <= within:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
