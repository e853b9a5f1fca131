"""From each slot's distribution over time classes to times that run forwards. A word has two slots."""

import itertools

import numpy as np

from pnm_ray.kernels import compiled


@compiled(nogil=True)
def best_path(log_probs: np.ndarray) -> np.ndarray:
    """The likeliest classes with start < end <= next start. There must be more classes than words."""
    slots, classes = log_probs.shape
    came_from = np.zeros((slots, classes), np.int16)
    totals = log_probs[0].astype(np.float64)
    for slot in range(1, slots):
        before, gap = totals.copy(), slot % 2
        best, best_at = -np.inf, 0
        for at in range(classes):
            if at >= gap and before[at - gap] > best:
                best, best_at = before[at - gap], at - gap
            totals[at], came_from[slot, at] = best + log_probs[slot, at], best_at
    path = np.empty(slots, np.int64)
    path[-1] = np.argmax(totals)
    for slot in range(slots - 1, 0, -1):
        path[slot - 1] = came_from[slot, path[slot]]
    return path


def reference_repair(milliseconds: np.ndarray) -> np.ndarray:
    """Qwen's own: keep the longest run of likeliest times that never falls, and fill in the others from those."""
    kept = _longest_rise(milliseconds)
    times = milliseconds.astype(np.float64)
    times[: kept[0]], times[kept[-1] :] = times[kept[0]], times[kept[-1]]
    for left, right in itertools.pairwise(kept):
        steps = np.arange(1, right - left)
        if len(steps) > 2:
            times[left + 1 : right] = times[left] + (times[right] - times[left]) / (right - left) * steps
        else:
            times[left + 1 : right] = np.where(steps == 1, times[left], times[right])
    return np.trunc(times)


def _longest_rise(values: np.ndarray) -> list[int]:
    """Of equally long ones, that which ends first and at each step comes from the earliest index."""
    lengths, parents = np.ones(len(values), np.int64), [-1] * len(values)
    for index in range(1, len(values)):
        reachable = lengths[:index] * (values[:index] <= values[index])
        if reachable[parent := int(reachable.argmax())]:
            lengths[index], parents[index] = reachable[parent] + 1, parent
    kept = [int(lengths.argmax())]
    while parents[kept[-1]] >= 0:
        kept.append(parents[kept[-1]])
    return kept[::-1]


def word_scores(log_probs: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The geometric mean, over a word's start and end, of the model's probability within one class of it."""
    near = classes[:, None] + np.arange(-1, 2)
    inside = (near >= 0) & (near < log_probs.shape[1])
    mass = (np.exp(np.take_along_axis(log_probs, np.where(inside, near, 0), 1)) * inside).sum(1)
    return np.asarray(np.sqrt(np.minimum(mass, 1).reshape(-1, 2).prod(1)))
