"""Moving boundaries by a model's known habits: it gives a glide much of the next vowel, for one."""

from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.features import FRAME_RATE
from pnm_ray.alignment.hmm.search import Visits
from pnm_ray.alignment.hmm.states import phone_of

# An offset takes at most this share of the phone or pause that it moves a boundary into.
_MOST_TAKEN = 0.4


class Offsets(NamedTuple):
    # To add to the boundary between two kinds of sound.
    milliseconds: np.ndarray
    # For each phone, and last for the pause, the column for its start and the row for its end.
    sides: np.ndarray

    def moved(self, edges: np.ndarray, visits: Visits) -> np.ndarray:
        """The visits' edges, in frames. Those inside a phone move with its ends."""
        begins = visits.segment_starts()
        before, sides = edges[begins], self.sides[phone_of(visits.classes[begins[:-1]])]
        room, after = np.diff(before) * _MOST_TAKEN, before.copy()
        after[1:-1] += np.clip(self.milliseconds[sides[:-1, 1], sides[1:, 0]] * FRAME_RATE / 1000, -room[:-1], room[1:])
        return np.asarray(np.interp(edges, before, after))
