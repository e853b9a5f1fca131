"""Weights under which the readings with the fewest errors come first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize

# A reading is e to this power less wanted for each error that it has beyond its list's fewest.
_STRICTNESS = 2.0


class Contest(NamedTuple):
    """One trial's readings. Their costs are `costs + slopes @ weights`, in nats."""

    costs: np.ndarray
    slopes: np.ndarray
    errors: np.ndarray


def best_weights(contests: Sequence[Contest], centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Each weight has a normal prior. This measure is smooth, so a small set cannot bend it as it can WER."""
    contests = [one for one in contests if len(one.errors) and one.errors.min() < one.errors.max()]
    if not contests:
        return centre
    sizes = [len(one.errors) for one in contests]
    starts = np.cumsum([0, *sizes[:-1]])
    slopes = np.concatenate([one.slopes - one.slopes[0] for one in contests])
    costs = np.concatenate([one.costs - one.costs[0] for one in contests]) + slopes @ centre
    excess = _STRICTNESS * np.concatenate([one.errors - one.errors.min() for one in contests])
    slopes = slopes * spread

    def shares(scores: np.ndarray) -> tuple[float, np.ndarray]:
        highest = np.maximum.reduceat(scores, starts)
        chances = np.exp(scores - highest.repeat(sizes))
        totals = np.add.reduceat(chances, starts)
        return (highest + np.log(totals)).sum(), chances / totals.repeat(sizes)

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        # The last value is the logarithm of a scale for all costs, which changes no order.
        scale, totals = np.exp(values[-1]), costs + slopes @ values[:-1]
        (every, chances), (wanted, good) = shares(-scale * totals), shares(-scale * totals - excess)
        gradient = scale * np.append((good - chances) @ slopes, (good - chances) @ totals)
        return every - wanted + values @ values / 2, gradient + values

    found = optimize.minimize(loss, np.zeros(len(centre) + 1), jac=True, method="L-BFGS-B", options={"maxiter": 100})
    return np.asarray(centre + found.x[:-1] * spread)
