"""From a path to its phones' times."""

from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.features import FRAME_RATE
from pnm_ray.alignment.hmm.offsets import Offsets
from pnm_ray.alignment.hmm.phone_model import PhoneModel
from pnm_ray.alignment.hmm.search import Visits, edges_of
from pnm_ray.alignment.hmm.sharpen import STOPS, sharpened
from pnm_ray.alignment.hmm.states import PAUSE, phone_of

# A silence of fewer frames than this between a word and a stop is the stop's closure.
_LONGEST_CLOSURE = 10


class Recording(NamedTuple):
    costs: np.ndarray
    amplitudes: np.ndarray
    seconds: float
    offsets: Offsets
    # A model of version 1 keeps the times that its own offsets give.
    is_sharpened: bool = True


class Timeline(NamedTuple):
    """A path's phones, pauses and fillers."""

    # In frames: where each begins, and where the last ends.
    edges: np.ndarray
    # Each one's first class, and the kinds of its start and its end.
    classes: np.ndarray
    sides: np.ndarray


def rough_timeline(visits: Visits, recording: Recording) -> Timeline:
    edges = edges_of(recording.costs, visits, PhoneModel.pause_handicap * recording.is_sharpened)
    edges, begins = recording.offsets.moved(edges, visits), visits.segment_starts()
    classes = visits.classes[begins[:-1]]
    return Timeline(edges[begins], classes, recording.offsets.sides[phone_of(classes)])


def _without_closures(line: Timeline) -> Timeline:
    is_closure = np.zeros(len(line.classes), bool)
    is_closure[1:-1] = (line.classes[1:-1] == PAUSE) & STOPS[line.sides[2:, 0]] & (line.sides[:-2, 1] >= 0)
    is_closure &= np.diff(line.edges) < _LONGEST_CLOSURE
    return Timeline(line.edges[np.append(True, ~is_closure)], line.classes[~is_closure], line.sides[~is_closure])


def phone_times(visits: Visits, recording: Recording, duration: float) -> tuple[list[float], list[float]]:
    """Starts and ends in seconds, to the millisecond."""
    line = rough_timeline(visits, recording)
    if recording.is_sharpened:
        line = _without_closures(line)
        line = line._replace(edges=sharpened(recording.amplitudes, line.edges, line.sides))
    times, is_phone = np.append((line.edges[:-1] / FRAME_RATE).round(3), duration), phone_of(line.classes) >= 0
    return times[:-1][is_phone].tolist(), times[1:][is_phone].tolist()
