"""The matrix of costs that the search reads: a row per frame, and a byte for each state of the row's phones."""

import numpy as np

from pnm_ray.kernels import compiled

STATES_PER_PHONE = 3
# The filler is any sound that the transcript does not account for. The model scores the columns after it.
FILLER, PAUSE, FIRST_PHONE = 0, 1, 2
# A cost is a negative log-probability, in this many steps to the nat.
NAT = 16
# Right text costs well under this much a frame more than the likeliest state, and wrong text more.
_FILLER_MARGIN = 3 * NAT
_PROBABILITIES = np.exp(np.arange(256, dtype=np.float32) / -NAT)


def phone_of(classes: np.ndarray) -> np.ndarray:
    """The number of each column's phone; -1 for a pause or filler."""
    return (classes.astype(np.int64) - FIRST_PHONE) // STATES_PER_PHONE


def is_speech(costs: np.ndarray) -> np.ndarray:
    return costs[:, PAUSE] > 3 * NAT


@compiled(nogil=True, fastmath=True)
def _fill_costs(logits, tops, probabilities, margin, costs):  # type: ignore[no-untyped-def]
    for frame in range(len(logits)):
        row, found = logits[frame], costs[frame, PAUSE:]
        for state in range(len(row)):
            steps = (tops[frame] - row[state]) * np.float32(NAT) + np.float32(0.5)
            found[state] = np.int32(min(steps, np.float32(255)))
        total = np.float32(0)
        for state in range(len(row)):
            total += probabilities[found[state]]
        best = np.int32(np.log(total) * NAT + 0.5)
        for state in range(len(row)):
            found[state] = min(found[state] + best, 255)
        costs[frame, FILLER] = min(costs[frame, PAUSE], best + margin)


def to_costs(logits: np.ndarray) -> np.ndarray:
    """From float32 logits, whose first column is the pause's."""
    costs = np.empty((len(logits), logits.shape[1] + 1), np.uint8)
    _fill_costs(logits, logits.max(axis=1), _PROBABILITIES, _FILLER_MARGIN, costs)
    return costs
