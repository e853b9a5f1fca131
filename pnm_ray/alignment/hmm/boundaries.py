"""State boundaries between frames: the average over all paths near the best one, by the forward-backward algorithm.

It is closer to the truth than the best path's own boundaries, and lets a phone be shorter than its three states.
"""

import numpy as np

from pnm_ray.alignment.hmm.states import NAT, PAUSE
from pnm_ray.kernels import compiled

_REACH_FRAMES = 10
# Neighbouring frames say much the same, so each counts for less than a whole observation.
_FRAME_WEIGHT = 0.15
_JUMP_WEIGHT = 0.05


@compiled(nogil=True, fastmath=True)
def _frames_before(costs, classes, first, last, likelihoods, favours, jump, forward, current, following, before):  # type: ignore[no-untyped-def]
    """Add to `before` each state's expected count of the frames in its band that come before it.

    `current` and `following` are zeros, with two cells of padding at each end.
    """
    cell = 0
    current[1] = 1.0
    for frame in range(len(costs)):
        total = 0.0
        for state in range(last[frame], first[frame] - 1, -1):
            arriving = current[state + 2] + current[state + 1] + jump * current[state]
            current[state + 2] = arriving * likelihoods[costs[frame, classes[state]]] * favours[state]
            total += current[state + 2]
        current[first[frame]] = current[first[frame] + 1] = 0.0
        for state in range(first[frame], last[frame] + 1):
            # The floor keeps alive a state that the end of the band will force the path through.
            forward[cell] = current[state + 2] = current[state + 2] / total + 1e-100
            cell += 1
    following[len(classes)] = 1.0
    for frame in range(len(costs) - 1, -1, -1):
        cell -= last[frame] + 1 - first[frame]
        total = scale = 0.0
        for state in range(first[frame], last[frame] + 1):
            leaving = following[state] + following[state + 1] + jump * following[state + 2]
            current[state] = leaving * forward[cell + state - first[frame]]
            following[state] = leaving * likelihoods[costs[frame, classes[state]]] * favours[state]
            total += current[state]
            scale += following[state]
        following[last[frame] + 1] = following[last[frame] + 2] = 0.0
        earlier = 0.0
        for state in range(first[frame], last[frame] + 1):
            following[state] = following[state] / scale + 1e-100
            if state > first[frame]:
                before[state] += earlier
            earlier += current[state] / total


def refine(costs: np.ndarray, classes: np.ndarray, starts: np.ndarray, pause_handicap: float = 0.0) -> np.ndarray:
    """Given the classes that a path visits and their first frames, where each begins and the last one ends.

    The `pause_handicap` of the costs helps to find faint words, but would widen every word, so it is taken back.
    """
    count, states = len(costs), len(classes)
    visiting = np.repeat(np.arange(states), np.diff(starts, append=count))
    now = np.arange(count)
    first, last = visiting[np.maximum(now - _REACH_FRAMES, 0)], visiting[np.minimum(now + _REACH_FRAMES, count - 1)]
    # Until a state enters the band, every frame comes before it.
    before = np.searchsorted(last, np.arange(states + 1)).astype(np.float64)
    likelihoods = np.exp(np.arange(256) * (-_FRAME_WEIGHT / NAT))
    favours = np.where(classes == PAUSE, np.exp(pause_handicap * _FRAME_WEIGHT), 1.0)
    scratch = np.empty((last - first + 1).sum()), np.zeros(states + 4), np.zeros(states + 4)
    _frames_before(costs, classes, first, last, likelihoods, favours, _JUMP_WEIGHT, *scratch, before)
    return before
