"""From CTC frames to slots, a frame at a time, so that a stream and a whole trial give the same.

A run of frames with one likeliest phone becomes a slot, and blanks fall into the gaps between slots. The search then
takes a step per phone rather than per frame. Costs are those of CTC's best path, against each frame's likeliest class.
"""

from typing import NamedTuple

import numpy as np

from pnm_ray.errors import RowError
from pnm_ray.kernels import compiled

# A slot's frames. `spread` is how far the logits have lain below their highest so far, and `doubt` sums the chances
# of the runners-up.
SLOT = np.dtype([("start", "i4"), ("end", "i4"), ("spread", "f4"), ("doubt", "f4")])
_FARTHEST = 80.0
# At the usual temperature, a typical class lies this many nats below a frame's likeliest.
_USUAL_SPREAD, _HOTTEST = 11.0, 4.0
# The rows of the state: the open run's costs for each class so far, and its last frame.
_STAY, _ONCE, _LAST, _FRAME = range(4)


class Heard(NamedTuple):
    """One decoder's output for a row, as slots. Ids are 1 to n for phones and n + 1 for the word boundary."""

    # The likeliest id of each slot. The last is a boundary.
    ids: np.ndarray
    # From logits, else empty: [slot, id] the cost of reading a slot otherwise, and of an id hidden before the slot.
    rivals: np.ndarray = np.zeros((0, 0), np.float32)
    hidden: np.ndarray = np.zeros((0, 0), np.float32)
    slots: np.ndarray = np.zeros(0, SLOT)
    # False for a decoder that has no class for the word boundary.
    marks_words: bool = True

    @classmethod
    def of_phones(cls, ids: bytes, boundary: int) -> "Heard":
        edge = bytes([boundary])
        return cls(np.frombuffer(bytearray(b"".join([word + edge for word in ids.split(edge) if word])), np.uint8))

    @property
    def from_logits(self) -> bool:
        return len(self.hidden) > 0


class FrameReader:
    """Frames have a column for each id. Every slot but the last is final, and stays as it is whatever follows."""

    def __init__(self, classes: int, marks_words: bool = True, capacity: int = 256) -> None:
        self._heard = self._allocate(capacity, classes, marks_words)
        self._state = np.zeros((4, classes), np.float32)
        # The numbers of slots and of frames, and the last frame's likeliest id.
        self._counts = np.zeros(3, np.int64)

    @staticmethod
    def _allocate(capacity: int, classes: int, marks_words: bool) -> Heard:
        rivals, hidden = np.full((2, capacity + 3, classes), np.inf, np.float32)
        return Heard(np.zeros(capacity + 3, np.uint8), rivals, hidden, np.zeros(capacity + 3, SLOT), marks_words)

    def __len__(self) -> int:
        return int(self._counts[0])

    def feed(self, logits: np.ndarray) -> None:
        """`logits` are float32, frames x ids. Raises `RowError`, and then takes none of them."""
        if not np.isfinite(logits.max(axis=1)).all():
            raise RowError("unreadable logits: they hold NaN or infinity")
        old = self._heard
        if len(self) + len(logits) + 3 > len(old.ids):
            self._heard = self._allocate(2 * (len(self) + len(logits)), logits.shape[1], old.marks_words)
            for array, kept in zip(self._heard[:4], old[:4], strict=True):
                array[: len(kept)] = kept
        _feed(logits, *self._heard[:4], self._state, self._counts)

    def heard(self) -> Heard:
        """The slots so far."""
        ids, rivals, hidden, slots, marks_words = self._heard
        count = len(self)
        return Heard(ids[:count], rivals[:count], hidden[: count + 1], slots[:count], marks_words)

    def finish(self) -> Heard:
        """The slots, with a boundary after the last word."""
        ids, rivals, _, slots, _ = self._heard
        count, boundary = len(self), rivals.shape[1] - 1
        if count and ids[count - 1] != boundary:
            ids[count], rivals[count, boundary], slots[count] = boundary, 0, slots[count - 1]
            self._counts[0] += 1
        return self.heard()


@compiled(inline="always")
def usual_temperature(spread: float) -> float:
    """Networks trained with CTC are overconfident, by as much as their logits are spread."""
    return min(max(spread / _USUAL_SPREAD, 1.0), _HOTTEST)


@compiled(_nrt=False)
def _feed(
    logits: np.ndarray, ids: np.ndarray, rivals: np.ndarray, hidden: np.ndarray, slots: np.ndarray, state: np.ndarray,
    counts: np.ndarray,
) -> None:  # fmt: skip
    classes = logits.shape[1]
    stay, once, last, costs = state[_STAY], state[_ONCE], state[_LAST], state[_FRAME]
    for frame in logits:
        count, time, previous = counts[0], counts[1], counts[2]
        counts[1] += 1
        best, lowest = 0, frame[0]
        for at in range(classes):
            best, lowest = at if frame[at] > frame[best] else best, min(lowest, frame[at])
        if lowest == frame[best]:
            # A frame whose classes are all alike is padding.
            continue
        for at in range(classes):
            costs[at] = frame[best] - frame[at]
        if best == classes - 1 != previous and (count == 0 or ids[count - 1] == best):
            # A silence after a silence is a blank.
            best = 0
        counts[2] = best
        if best == 0:
            for at in range(1, classes):
                hidden[count, at] = min(hidden[count, at], costs[at])
            if count:
                # Beside a run, that run's phone only lengthens it.
                hidden[count, ids[count - 1]] = np.inf if previous else hidden[count, ids[count - 1]]
            continue
        if best != previous:
            _open_slot(costs, best, previous, time, ids, hidden, slots, count)
            if previous:
                # The run before may belong to this one.
                rivals[count - 1, 0] = min(rivals[count - 1, 0], stay[best])
            for at in range(classes):
                stay[at], once[at] = 0, np.inf
            count = counts[0] = count + 1
        else:
            for at in range(1, classes):
                # A run can spare its last frame.
                hidden[count, at] = np.inf if at == best else costs[at]
        slots[count - 1].end = time + 1
        touches = count > 1 and slots[count - 2].end == slots[count - 1].start
        nothing = min(costs[0], costs[ids[count - 2]]) if touches else costs[0]
        for at in range(classes):
            cheapest = min(costs[at], nothing)
            stay[at] += cheapest
            once[at] = min(once[at], costs[at] - cheapest if at and costs[at] < np.inf else np.inf)
            rivals[count - 1, at] = stay[at] + (once[at] if at else 0)
            if slots[count - 1].start == time - 1 and at != best and not (touches and at == ids[count - 2]):
                # And its first.
                hidden[count - 1, at] = min(hidden[count - 1, at], last[at])
            last[at] = costs[at]


@compiled(_nrt=False)
def _open_slot(
    costs: np.ndarray, best: int, previous: int, time: int, ids: np.ndarray, hidden: np.ndarray, slots: np.ndarray,
    count: int,
) -> None:  # fmt: skip
    spread, runner_up = 0.0, _FARTHEST
    for at in range(len(costs)):
        spread += min(costs[at], _FARTHEST) / len(costs)
        if at and at != best and at != previous:
            runner_up = min(runner_up, costs[at])
    doubt = 0.0
    if count:
        spread, doubt = (spread + count * slots[count - 1].spread) / (count + 1), slots[count - 1].doubt
    ids[count], hidden[count, best] = best, np.inf
    slot = slots[count]
    slot.start, slot.spread, slot.doubt = time, spread, doubt + np.exp(-runner_up / usual_temperature(spread))
