"""The first alignments of a run from scratch: a Gaussian for each state, trained from evenly spread phones.

A Gaussian sees only a few frames, so it has to put a boundary where the sound changes. A network, which sees far, would
learn whatever boundaries it began with.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pnm_ray.alignment.hmm.features import MELS
from pnm_ray.alignment.hmm.graph import Graph
from pnm_ray.alignment.hmm.search import search
from pnm_ray.alignment.hmm.states import FIRST_PHONE, PAUSE, STATES_PER_PHONE, to_costs
from pnm_ray.alignment.hmm.viterbi import Penalties

_CEPSTRA = 13
_COSINES = np.cos(np.pi / MELS * np.outer(np.arange(MELS) + 0.5, np.arange(_CEPSTRA))).astype(np.float32) / MELS**0.5
# A state's covariance is mixed with this many frames' worth of the common one: early on, that is all it has.
_SMOOTHING = (1e6,) * 5 + (3000.0,) * 3 + (100.0,) * 4
_SHARPNESS = 0.5
WHOLE_TEXT = Penalties(filler=1 << 30, skip=1 << 30)


def _observations(features: np.ndarray) -> np.ndarray:
    cepstra = np.pad(features @ _COSINES, ((1, 1), (0, 0)), "edge")
    return np.hstack([cepstra[1:-1], cepstra[2:] - cepstra[:-2], np.ones((len(features), 1), np.float32)])


@dataclass(frozen=True)
class Gaussians:
    # Each class's log-density, as weights on the products of an observation's values, which end with a constant.
    weights: np.ndarray

    @classmethod
    def estimate(cls, observations: np.ndarray, labels: np.ndarray, classes: range, smoothing: float) -> "Gaussians":
        groups = [observations[labels == label, :-1].astype(np.float64) for label in classes]
        overall, size = observations[:, :-1].mean(axis=0), observations.shape[1] - 1
        means = [(group.sum(axis=0) + overall) / (len(group) + 1) for group in groups]
        scatters = [(group - mean).T @ (group - mean) for group, mean in zip(groups, means, strict=True)]
        common = sum(scatters) / len(labels) + 1e-4 * np.eye(size)
        weights = []
        for group, mean, scatter in zip(groups, means, scatters, strict=True):
            covariance = (scatter + smoothing * common) / (len(group) + smoothing)
            centring = np.c_[np.eye(size), -mean]
            form = -centring.T @ np.linalg.solve(covariance, centring) / 2
            form[-1, -1] -= np.linalg.slogdet(covariance)[1] / 2
            weights.append((2 * form - np.diag(np.diag(form)))[np.triu_indices(size + 1)])
        return cls(np.array(weights, np.float32).T)

    def costs(self, features: np.ndarray) -> np.ndarray:
        found = []
        for values in np.array_split(_observations(features).T, len(features) // 2000 + 1, axis=1):
            rows, columns = np.triu_indices(len(values))
            densities = (values[rows] * values[columns]).T @ self.weights
            found.append(to_costs(_SHARPNESS * densities))
        return np.concatenate(found)


def _spread_evenly(features: np.ndarray, graph: Graph) -> np.ndarray:
    states, _ = graph.usual_states()
    loudness = np.convolve(np.pad(features.mean(axis=1), 7, "edge"), np.ones(15) / 15, "valid")
    loud = loudness >= np.dot(np.percentile(loudness, [2, 90]), [0.7, 0.3])
    labels = np.full(len(features), PAUSE)
    labels[loud] = states[np.arange(loud.sum()) * len(states) // max(1, loud.sum())]
    return labels


def fit_gaussians(features: Sequence[np.ndarray], graphs: Sequence[Graph], sounds: int) -> Gaussians:
    classes = range(PAUSE, FIRST_PHONE + STATES_PER_PHONE * sounds)
    observations = np.concatenate([_observations(clip) for clip in features])
    labels = [_spread_evenly(clip, graph) for clip, graph in zip(features, graphs, strict=True)]
    for smoothing in _SMOOTHING:
        model = Gaussians.estimate(observations, np.concatenate(labels), classes, smoothing)
        paths = (search(model.costs(clip), graph, WHOLE_TEXT) for clip, graph in zip(features, graphs, strict=True))
        labels = [np.repeat(np.maximum(path.classes, PAUSE), np.diff(path.frames)) for path in paths]
    return Gaussians.estimate(observations, np.concatenate(labels), classes, _SMOOTHING[-1])
