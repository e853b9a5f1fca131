"""What the network is taught: the class of each moment of a clip, from aligning it with the model so far."""

from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.features import MELS
from pnm_ray.alignment.hmm.graph import Graph
from pnm_ray.alignment.hmm.offsets import Offsets
from pnm_ray.alignment.hmm.search import edges_of, search
from pnm_ray.alignment.hmm.states import FILLER, NAT, PAUSE, STATES_PER_PHONE
from pnm_ray.alignment.hmm.viterbi import Penalties

IGNORED = -100
_BANDS = 5
# A frame is audible if some band is this far above the pause's noise, and above this share of its own usual level.
_OVER_NOISE, _QUIETEST = 0.8, -2.8
_CLEAR_PAUSE = 6
# The frames left to the first phone after a pause, and to the last one before it.
_SHORTEST_FIRST, _SHORTEST_LAST = 2.0, 4.5
# A word whose frames cost more than this on average is probably not what was said.
_WRONG_WORD = 5.0 * NAT


class Labels(NamedTuple):
    # Columns of the costs, or `IGNORED`.
    classes: np.ndarray
    # Where each class ends, in frames.
    ends: np.ndarray

    def at(self, moments: np.ndarray) -> np.ndarray:
        return self.classes[np.searchsorted(self.ends[:-1], moments, "right")]


def _trim_to_sound(features: np.ndarray, classes: np.ndarray, edges: np.ndarray) -> None:
    """Give the pause what cannot be heard at its sides. Left alone, a word's outer states learn to be silence."""
    bands = features.reshape(len(features), _BANDS, MELS // _BANDS).mean(axis=2)
    for pause in np.flatnonzero((classes == PAUSE) & (np.diff(edges) >= _CLEAR_PAUSE)):
        start, end = round(edges[pause]), round(edges[pause + 1])
        threshold = np.maximum(np.median(bands[start:end], axis=0) + _OVER_NOISE, _QUIETEST)
        if pause + 1 < len(classes) and classes[pause + 1] != FILLER:
            phone = edges[pause + 1 : pause + 2 + STATES_PER_PHONE]
            audible = (bands[end : round(phone[-1])] > threshold).any(axis=1)
            onset = min(end + np.append(audible, True).argmax(), phone[-1] - _SHORTEST_FIRST)
            phone[:-1] = np.maximum(phone[:-1], onset + np.arange(STATES_PER_PHONE) * _SHORTEST_FIRST / 3)
        if pause and classes[pause - 1] != FILLER:
            phone = edges[pause - STATES_PER_PHONE : pause + 1]
            audible = (bands[round(phone[0]) : start] > threshold).any(axis=1)
            offset = max(start - np.append(audible[::-1], True).argmax(), phone[0] + _SHORTEST_LAST)
            phone[1:] = np.minimum(phone[1:], offset - np.arange(STATES_PER_PHONE)[::-1] * _SHORTEST_LAST / 3)


def label_clip(
    features: np.ndarray, costs: np.ndarray, graph: Graph, penalties: Penalties, offsets: Offsets | None = None
) -> Labels:
    visits = search(costs, graph, penalties)
    edges = edges_of(costs, visits)
    if offsets:
        edges = offsets.moved(edges, visits)
    _trim_to_sound(features, visits.classes, edges)
    lengths, spoken = np.diff(visits.frames), visits.spoken()
    paid = costs[np.arange(len(costs)), np.repeat(visits.classes, lengths)].astype(float)
    excess = np.bincount(visits.words, spoken * np.add.reduceat(paid - _WRONG_WORD, visits.frames[:-1]))
    unsure = (visits.classes == FILLER) | (spoken & (excess[visits.words] > 0))
    return Labels(np.where(unsure, IGNORED, visits.classes.astype(np.int16)), edges[1:].astype(np.float32))
