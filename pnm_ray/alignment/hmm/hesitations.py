"""Letting "uh" and "um" last as long as their sound does. They drone in ways that no word does."""

from collections.abc import Sequence

import numpy as np

from pnm_ray.alignment.hmm.features import levels_of
from pnm_ray.alignment.hmm.search import Visits
from pnm_ray.alignment.hmm.states import FILLER, NAT, PAUSE, STATES_PER_PHONE, is_speech

# The sound goes on while its amplitude is this share of the word's own, and this many times the quiet's nearby.
_OF_ITS_OWN, _OVER_QUIET = 0.4, 2.0
_SHORTEST_FRAMES, _LONGEST_FRAMES, _NEARBY_FRAMES = 4, 150, 500


def hold_hesitations(costs: np.ndarray, amplitudes: np.ndarray, visits: Visits, words: Sequence[int]) -> bool:
    """Make the sound that goes on into a gap beside each of `words` cheap for its phone. True if `costs` changed."""
    spoken, changed = np.flatnonzero(visits.spoken()), False
    owners = visits.words[spoken]
    for first, stop in zip(np.searchsorted(owners, words), np.searchsorted(owners, words, "right"), strict=True):
        if first == stop:
            continue
        start, end = visits.frames[spoken[first]], visits.frames[spoken[stop - 1] + 1]
        earliest = visits.frames[spoken[first - 1] + 1] if first else 0
        latest = visits.frames[spoken[stop]] if stop < len(spoken) else len(costs)
        quiet = np.percentile(levels_of(amplitudes[max(0, start - _NEARBY_FRAMES) : end + _NEARBY_FRAMES]), 5)
        threshold = max(_OF_ITS_OWN * np.median(levels_of(amplitudes[start:end])), _OVER_QUIET * quiet)
        sides = (np.arange(start - 1, earliest - 1, -1), first), (np.arange(end, latest), stop - STATES_PER_PHONE)
        for outwards, phone in sides:
            frames = outwards[:_LONGEST_FRAMES]
            goes_on = (levels_of(amplitudes[frames]) > threshold) | is_speech(costs[frames])
            frames = frames[np.logical_and.accumulate(goes_on)]
            if len(frames) >= _SHORTEST_FRAMES:
                state, changed = visits.classes[spoken[phone]], True
                costs[frames, state : state + STATES_PER_PHONE] = 0
                costs[frames, FILLER] = costs[frames, PAUSE] = 3 * NAT
    return changed
