"""What lies between the words: pauses, noise, and speech that the transcript lacks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from pnm_ray.alignment.hmm.features import FRAME_RATE, levels_of
from pnm_ray.alignment.hmm.search import Visits
from pnm_ray.alignment.hmm.states import FILLER, is_speech
from pnm_ray.alignment.records import NOISE, PAUSE, SPEECH, Gap

_KINDS = (PAUSE, NOISE, SPEECH)
# In frames: the shortest stretch of each kind, and the longest hole that does not end one.
_SHORTEST_SPEECH, _SHORTEST_NOISE, _LONGEST_HOLE = 6, 15, 20
# As amplitudes, noise stands this far above the recording's quietest moments, and has this share of the words' level.
_OVER_QUIET, _OF_SPEECH = 4.0, 0.2
# A word's echo is no noise.
_ECHO_FRAMES = 20


def _runs(marked: np.ndarray, shortest: int) -> Iterator[slice]:
    frames = np.flatnonzero(marked)
    if len(frames) >= shortest:
        for run in np.split(frames, np.flatnonzero(np.diff(frames) > _LONGEST_HOLE) + 1):
            if len(run) >= shortest:
                yield slice(run[0], run[-1] + 1)


def frame_kinds(costs: np.ndarray, amplitudes: np.ndarray, visits: Visits) -> np.ndarray:
    """Each frame's index in `_KINDS`, were it in a gap."""
    levels = levels_of(amplitudes)
    lengths, kinds = np.diff(visits.frames), np.zeros(len(costs), np.int8)
    in_word = np.repeat(visits.spoken(), lengths)
    quiet = np.partition(levels, len(levels) // 20)[len(levels) // 20]
    # Without words, any steady sound is noise.
    threshold = max(_OVER_QUIET * quiet, _OF_SPEECH * levels[in_word].mean()) if in_word.any() else quiet / 2
    unwritten = np.repeat(visits.classes == FILLER, lengths) & is_speech(costs)
    latest_word = np.maximum.accumulate(np.where(in_word | unwritten, np.arange(len(costs)), -_ECHO_FRAMES))
    for run in _runs((levels > threshold) & (np.arange(len(costs)) - latest_word >= _ECHO_FRAMES), _SHORTEST_NOISE):
        kinds[run] = _KINDS.index(NOISE)
    for run in _runs(unwritten, _SHORTEST_SPEECH):
        kinds[run] = _KINDS.index(SPEECH)
    return kinds


def find_gaps(kinds: np.ndarray, spans: Sequence[tuple[Any, Any]], duration: float) -> list[Gap]:
    """Around these starts and ends of words."""
    changes = np.flatnonzero(np.diff(kinds)) + 1
    # A sliver at a gap's end is the word's own.
    margin, gaps = _SHORTEST_SPEECH / 2, []
    for (_, start), (end, _) in pairwise([(0.0, 0.0), *spans, (duration, duration)]):
        if end > start:
            first, last = np.searchsorted(changes, [start * FRAME_RATE + margin, end * FRAME_RATE - margin])
            edges = [start, *(changes[first:last] / FRAME_RATE).tolist(), end]
            for left, right in pairwise(edges):
                middle = min(int((left + right) / 2 * FRAME_RATE), len(kinds) - 1)
                gaps.append(Gap(left, right, _KINDS[kinds[middle]]))
    return gaps
