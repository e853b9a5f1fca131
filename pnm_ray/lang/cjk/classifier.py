"""A linear model that picks one of a few choices from the context. It settles polyphones and Korean junctures."""

from collections.abc import Mapping, Sequence

import numpy as np

from pnm_ray.lang.cjk.keys import KeyIndex, extended

CHOICES = 8
# Weights and scores are logits in units of this.
SCORE_STEP = 0.1

# A feature is a few integer arrays of one length, whose values count together.
Feature = tuple[np.ndarray, ...]


def feature_keys(features: Sequence[Feature]) -> list[np.ndarray]:
    """For each feature, its 32-bit key in each case."""
    found = []
    for number, (first, *others) in enumerate(features):
        keys = extended((number + 1) << 40, first)
        for values in others:
            keys = extended(keys, values)
        found.append((keys >> np.uint64(32)).astype(np.uint32))
    return found


class ContextClassifier:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._index = KeyIndex(np.cumsum(arrays["feature_steps"], dtype=np.uint32))
        weights = arrays["feature_weights"]
        # The last row is for features that the model lacks.
        self._weights = np.zeros((weights.shape[1] + 1, CHOICES), np.int16)
        self._weights[:-1] = weights.T

    def scores(self, features: Sequence[Feature], allowed: np.ndarray) -> np.ndarray:
        """A row of scores for each case. The highest is one that its row of `allowed` marks."""
        scores = np.where(allowed, np.int16(0), np.int16(-10_000))
        for keys in feature_keys(features):
            scores += self._weights.take(self._index.find(keys), axis=0)
        return scores
