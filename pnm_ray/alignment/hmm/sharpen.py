"""Moving each boundary to where the spectrum shows it.

The large network sees far, which tells it the phones but blurs their edges. A tiny one, fitted to speech with known
boundaries, weighs the few frame edges nearest to each boundary by how the spectrum changes there.
"""

from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.features import MELS
from pnm_ray.alignment.hmm.perceptron import Perceptron
from pnm_ray.alignment.hmm.phone_model import SIDES
from pnm_ray.kernels import compiled

WEIGHTS = "boundaries.npz"
STOPS = np.isin(SIDES, ("voiceless stop", "voiced stop", "affricate"))
# In frames: how far a boundary may move, and how far to each side of a candidate edge the spectrum is looked at.
REACH, _SPAN = 3, 3
_BANDS, _CANDIDATES = 8, 2 * REACH + 1
_LOCAL = (2 * _SPAN - 1) * _BANDS + 2 * _SPAN
_FLOOR = 0.01
_USUAL_FRAMES, _MOST_TAKEN, _AT_ONCE = 7, 0.4, 2048


class BoundaryCandidates(NamedTuple):
    # (boundaries, candidates, measures), and each candidate's frames from its boundary.
    evidence: np.ndarray
    distances: np.ndarray


@compiled(nogil=True, fastmath=True)
def _measure_changes(spectra, found):  # type: ignore[no-untyped-def]
    """For each candidate: each band's steps from frame to frame, and the whole change over 1 to `_SPAN` frames."""
    for boundary in range(len(spectra)):
        frames, own = spectra[boundary], found[boundary]
        for candidate in range(_CANDIDATES):
            for step in range(2 * _SPAN - 1):
                for mel in range(MELS):
                    rise = frames[candidate + step + 1, mel] - frames[candidate + step, mel]
                    own[candidate, step * _BANDS + mel * _BANDS // MELS] += rise * 2 * _BANDS / MELS
            for mel in range(MELS):
                change = 0.0
                for width in range(_SPAN):
                    change += frames[candidate + _SPAN + width, mel] - frames[candidate + _SPAN - 1 - width, mel]
                    own[candidate, _LOCAL - 2 * _SPAN + width] += change * change / (MELS * (width + 1) ** 2)
        for column in range(_LOCAL - 2 * _SPAN, _LOCAL - _SPAN):
            most = 1e-4
            for candidate in range(_CANDIDATES):
                own[candidate, column] = np.sqrt(own[candidate, column])
                most = max(most, own[candidate, column])
            for candidate in range(_CANDIDATES):
                own[candidate, column + _SPAN] = own[candidate, column] / most


def candidates(amplitudes: np.ndarray, edges: np.ndarray, sides: np.ndarray) -> BoundaryCandidates:
    """For the inner ones of `edges`, which are in frames. `sides` has the kinds of each sound's start and end."""
    nearest, lengths = np.rint(edges[1:-1]).astype(np.int64), np.log(np.clip(np.diff(edges), 1, 40) / _USUAL_FRAMES)
    spectra = amplitudes.take(nearest[:, None] + np.arange(-REACH - _SPAN, REACH + _SPAN), axis=0, mode="clip")
    spectra = spectra.astype(np.float32, copy=False)
    spectra = np.log(spectra + (_FLOOR * spectra.mean(axis=(1, 2), keepdims=True) + np.float32(1e-9)))
    distances = (nearest - edges[1:-1])[:, None] + np.arange(-REACH, REACH + 1)
    evidence = np.zeros((len(nearest), _CANDIDATES, _LOCAL + 5 + 2 * len(SIDES)), np.float32)
    _measure_changes(spectra, evidence)
    others = distances / 2, distances**2 / 4, np.abs(distances) / 2, lengths[:-1, None], lengths[1:, None]
    for column, values in enumerate(others, _LOCAL):
        evidence[:, :, column] = values
    rows, kinds = np.arange(len(nearest)), sides % len(SIDES) + _LOCAL + len(others)
    evidence[rows, :, kinds[:-1, 1]] = evidence[rows, :, kinds[1:, 0] + len(SIDES)] = 1
    return BoundaryCandidates(evidence, distances)


def is_audible(sides: np.ndarray) -> np.ndarray:
    """Whether each boundary between these sounds is sharp: a word fades out, and a stop begins in silence."""
    return np.asarray((sides[1:, 0] >= 0) & ((sides[:-1, 1] >= 0) | ~STOPS[sides[1:, 0]]))


def expected_moves(found: BoundaryCandidates, network: Perceptron) -> np.ndarray:
    logits = network(found.evidence)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray((weights * found.distances).sum(axis=1) / weights.sum(axis=1))


def sharpened(amplitudes: np.ndarray, edges: np.ndarray, sides: np.ndarray) -> np.ndarray:
    moved, room, network = edges.copy(), np.diff(edges) * _MOST_TAKEN, Perceptron.shipped(WEIGHTS)
    for start in range(0, len(edges) - 2, _AT_ONCE):
        stop = min(start + _AT_ONCE, len(edges) - 2)
        moves = expected_moves(candidates(amplitudes, edges[start : stop + 2], sides[start : stop + 1]), network)
        moves *= is_audible(sides[start : stop + 1])
        moved[start + 1 : stop + 1] += np.clip(moves, -room[start:stop], room[start + 1 : stop + 1])
    return moved
