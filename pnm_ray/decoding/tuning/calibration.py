"""Fitting the confidences, and measuring them."""

import bisect
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from pnm_ray.evaluation.words import scored_words, spelt_as_in
from pnm_ray.lang.decoding import Decoding
from pnm_ray.search.confidence import SIGNS

_BINS = 10
_SPREAD = 0.7


def right_words(words: Sequence[str], reference: list[str], decoding: Decoding) -> np.ndarray:
    """For each decoded word, whether the reference has it in its place."""
    owners: list[int] = []
    for at in range(len(words)):
        # Several of the search's words may be one scored word, as in `l'eau`, or one several.
        known = len(scored_words(decoding.write(words[at - 1 : at]))) if at else 0
        owners += [at] * (len(scored_words(decoding.write(words[max(at - 1, 0) : at + 1]))) - known)
    written = spelt_as_in(reference, scored_words(decoding.write(words)), decoding.language.same_words)
    wrong = {
        owners[min(edit.src_pos, len(owners) - 1)]
        for edit in Levenshtein.editops(written, reference)
        if edit.tag != "insert"
    }
    starts = sorted(set(owners)) or [0]
    return np.array(
        [starts[max(bisect.bisect_right(starts, at) - 1, 0)] not in wrong for at in range(len(words))], bool
    )


def fit_calibration(signs: np.ndarray, right: np.ndarray, start: dict[str, float]) -> dict[str, float]:
    """Logistic regression, drawn towards `start`."""
    centre = np.array([start[name] for name in SIGNS])
    weights = centre.copy()
    for _ in range(50):
        chances = 1 / (1 + np.exp(-signs @ weights))
        gradient = signs.T @ (chances - right) + (weights - centre) / _SPREAD**2
        curvature = (signs.T * (chances * (1 - chances) + 0.02)) @ signs + np.eye(len(SIGNS)) / _SPREAD**2
        weights -= np.linalg.solve(curvature, gradient)
    return dict(zip(SIGNS, weights.tolist(), strict=True))


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum((confidences * _BINS).astype(int), _BINS - 1)
    return float(abs(np.bincount(bins, confidences - right)).sum() / max(len(right), 1))


def area_under_curve(confidences: np.ndarray, right: np.ndarray) -> float | None:
    """The chance that a right word has a higher confidence than a wrong one."""
    if right.all() or not right.any():
        return None
    wrong = np.sort(confidences[~right])
    below = sum(np.searchsorted(wrong, confidences[right], side).mean() for side in ("left", "right"))
    return float(below / 2 / len(wrong))
