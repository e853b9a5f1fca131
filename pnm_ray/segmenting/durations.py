"""A clip's phones, pauses and punctuation, with durations that cover it exactly."""

from collections.abc import Sequence

import numpy as np

from pnm_ray.alignment.records import Phone
from pnm_ray.alignment.wording import WrittenWord

PAUSE = "sil"
# A shorter silence goes to the phone before it.
_MIN_PAUSE_SECONDS = 0.02


def timed_symbols(
    phones: Sequence[Phone], written: Sequence[WrittenWord], start: float, end: float
) -> tuple[list[str], list[float]]:
    """The symbols from `start` to `end`, and the time at which each ends. Punctuation takes no time."""
    symbols: list[str] = []
    ends: list[float] = []
    if phones[0].start - start >= _MIN_PAUSE_SECONDS:
        symbols, ends = [PAUSE], [phones[0].start]
    for phone, following in zip(phones, [*phones[1:], None], strict=True):
        next_start = following.start if following else end
        has_pause = next_start - phone.end >= _MIN_PAUSE_SECONDS
        ends_word = following is None or following.word != phone.word
        own = [phone.phone, *(written[phone.word or 0].marks if ends_word else "")]
        symbols += own
        ends += [phone.end if has_pause else next_start] * len(own)
        if has_pause:
            symbols.append(PAUSE)
            ends.append(next_start)
    return symbols, ends


def seconds_of(ends: Sequence[float], start: float, duration: float) -> list[float]:
    edges = np.clip(np.array([start, *ends]) - start, 0, duration).round(6)
    return list(np.diff(edges).round(6).tolist())


def frames_of(ends: Sequence[float], start: float, frame_seconds: float, frames: int) -> list[int]:
    """Whole frames that sum to `frames`. Edges are rounded, so errors do not add up, and a sound gets one at least."""
    takes_time = np.diff([start, *ends]) > 0
    edges = np.clip(np.round((np.array(ends) - start) / frame_seconds), 0, frames).astype(int)
    needed = np.cumsum(takes_time)
    if needed[-1] <= frames:
        spare = np.maximum.accumulate(np.clip(edges - needed, 0, frames - needed[-1]))
        edges = needed + spare
    edges[needed == needed[-1]] = frames
    return list(np.diff(edges, prepend=0).tolist())
