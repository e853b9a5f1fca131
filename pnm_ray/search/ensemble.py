"""Several decoders' output for one trial as one input to the search.

Their slots are aligned, and the costs of each reading added up. Where one decoder has a slot and another has none,
a phone read there costs the second a drop.
"""

import math
from typing import NamedTuple

import numpy as np

from pnm_ray.kernels import compiled

# Alignments stay this close, in slots, to an even pace, so that time is linear in a row's length.
_BAND = 150
_BOTH, _FIRST, _SECOND = range(3)
# For aligning, each decoder counts about in full, whatever its weight.
_SHARPNESS = 1.5


class Evidence(NamedTuple):
    """A whole row's `emit` and `drop`, and for each slot the first decoder's slot there or after it."""

    emit: np.ndarray
    drop: np.ndarray
    places: np.ndarray


def joined(first: Evidence, second: Evidence) -> Evidence:
    gaps = [np.column_stack([np.zeros(len(side.drop), np.float32), side.drop[:, 1:]]) for side in (first, second)]
    chances = [np.exp(-_SHARPNESS * costs) for costs in (first.emit, gaps[0], second.emit, gaps[1])]
    moves = _align(*chances)
    emit, drop, passed = 0, 0, []
    for side, gap, absent in zip((first, second), gaps, (_SECOND, _FIRST), strict=True):
        at = np.append(0, np.cumsum(moves != absent))
        own = np.vstack([side.emit, gap[-1:]])[at[:-1]]
        emit = emit + np.where((moves != absent)[:, None], own, gap[at[:-1]])
        drop = drop + side.drop[at]
        passed.append(at[:-1])
    return Evidence(np.asarray(emit), np.asarray(drop), np.append(first.places, first.places[-1:])[passed[0]])


@compiled(inline="always")
def _pair_cost(first: np.ndarray, second: np.ndarray) -> float:
    """Of two decoders' slots or gaps, whatever was said there."""
    chance = first[0] * second[0]
    for said in range(1, len(first)):
        chance += first[said] * second[said] / len(first)
    return -math.log(chance + 1e-30)


@compiled(nogil=True)
def _align(first: np.ndarray, first_gaps: np.ndarray, second: np.ndarray, second_gaps: np.ndarray) -> np.ndarray:
    rows, columns = len(first), len(second)
    band = min(_BAND + columns // max(rows, 1), columns)
    lows = np.maximum(np.arange(rows + 1) * columns // max(rows, 1) - band, 0)
    came = np.zeros((rows + 1, 2 * band + 1), np.int8)
    above, costs = np.full(columns + 1, np.inf), np.full(columns + 1, np.inf)
    for row in range(rows + 1):
        low, high = lows[row], min(lows[row] + 2 * band, columns)
        for column in range(low, high + 1):
            best, move = 0.0 if row == column == 0 else np.inf, _BOTH
            if row and column > lows[row - 1]:
                best = above[column - 1] + _pair_cost(first[row - 1], second[column - 1])
            if row:
                cost = above[column] + _pair_cost(first[row - 1], second_gaps[column])
                if cost < best:
                    best, move = cost, _FIRST
            if column > low:
                cost = costs[column - 1] + _pair_cost(first_gaps[row], second[column - 1])
                if cost < best:
                    best, move = cost, _SECOND
            costs[column], came[row, column - low] = best, move
        above, costs = costs, above
    moves, row, column = [], rows, columns
    while row or column:
        move = came[row, column - lows[row]]
        moves.append(move)
        row, column = row - int(move != _SECOND), column - int(move != _FIRST)
    return np.array(moves[::-1], np.int8)
