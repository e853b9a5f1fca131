"""Where two people speak at once on one channel of a recording."""

import bisect
import contextlib
import itertools
import sqlite3
from collections.abc import Iterable, Iterator

from pnm_ray.alignment.results import ResultRow

# Seconds in the recording.
Stretch = tuple[float, float]

# A shorter pause is inside one stretch of speech.
_JOINED_SECONDS = 0.3
# Aligned words, and cues, overlap by this much where the voices do not.
_WORD_SLACK_SECONDS, _CUE_SLACK_SECONDS = 0.1, 0.3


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
    """Overlaps that the row's transcript marks, each moved by as much as its cue turned out to be off."""
    speaker, place = row.labels.get("speaker"), 0
    others = merged([(cue.start, cue.end) for cue in row.cues if cue.speaker != speaker])
    if not others or row.alignment is None:
        return
    words = iter(row.alignment.words)
    word = next(words, None)
    for cue in (cue for cue in row.cues if cue.speaker == speaker):
        place, first = place + len(cue.text) + 1, None
        while word and (word.text_start or 0) < place:
            first = word.start if first is None else first
            word = next(words, None)
        if first is None:
            continue
        near = slice(max(0, bisect.bisect(others, (cue.start,)) - 1), bisect.bisect(others, (cue.end,)))
        for start, end in ((max(start, cue.start), min(end, cue.end)) for start, end in others[near]):
            if end - start > _CUE_SLACK_SECONDS:
                yield start + first - cue.start, end + first - cue.start


def merged(stretches: Iterable[Stretch], within: float = 0.0) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in sorted(stretches):
        if joined and start - joined[-1][1] <= within:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
