"""Where in the transcript each frame may be, so that the search takes linear time.

The phones that the network hears are matched to the transcript's in short runs. The longest series of matches that
goes forward in both marks the way, and the band is a wide margin around it. Chance matches do no harm: they fall
between the true ones.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pnm_ray.alignment.hmm.graph import FIRST_VARIANT, Graph
from pnm_ray.alignment.hmm.states import CLASSES, PHONE_OF, STATES_PER_PHONE
from pnm_ray.alignment.hmm.viterbi import Band
from pnm_ray.kernels import compiled

_RUN = 4
# Of a run's places in the transcript, this many are tried: those nearest to where an even pace would put it.
_MAX_PLACES = 32
_MARGIN_FRAMES, _MARGIN_WORDS = 400, 12
# A stretch without anchors is searched in full up to this many frames times words, and beyond that along its diagonal.
_MAX_AREA = 4_000_000
_SHORT_TRANSCRIPT = 100


def _heard_phones(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The phones that are best for at least two frames, and their first frames."""
    best = np.concatenate([costs[at : at + 8192, :CLASSES].argmin(axis=1) for at in range(0, len(costs), 8192)])
    phones = PHONE_OF[best]
    frames = np.flatnonzero((phones[:-1] == phones[1:]) & (phones[1:] >= 0))
    frames = frames[np.diff(phones[frames], prepend=-1) != 0]
    return phones[frames], frames


def _written_phones(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The usual pronunciations' phones, with doubles merged as they are when heard, and their words."""
    counts = graph.phone_counts()
    words = np.repeat(np.arange(graph.words), counts)
    within = np.arange(len(words)) - (np.cumsum(counts) - counts)[words]
    states = graph.chain_starts[graph.junction_starts[words] + FIRST_VARIANT] + STATES_PER_PHONE * within
    phones = PHONE_OF[graph.classes[states]]
    single = np.diff(phones, prepend=-1) != 0
    return phones[single], words[single]


def _runs(phones: np.ndarray) -> np.ndarray:
    if len(phones) < _RUN:
        return np.zeros(0, np.int64)
    return sliding_window_view(phones.astype(np.int64), _RUN) @ 64 ** np.arange(_RUN)


@compiled(nogil=True)
def _longest_rise(values, tails, previous):  # type: ignore[no-untyped-def]
    """Patience sorting. Gives the length, and leaves the indices at the start of `tails`."""
    length = 0
    for index in range(len(values)):
        low, high = 0, length
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if values[tails[middle]] < values[index] else (low, middle)
        previous[index] = tails[low - 1] if low else -1
        tails[low] = index
        length = max(length, low + 1)
    for place in range(length - 1, 0, -1):
        tails[place - 1] = previous[tails[place]]
    return length


def _anchors(costs: np.ndarray, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Frames, and the words that begin near them."""
    (heard, frames), (written, words) = _heard_phones(costs), _written_phones(graph)
    heard, written, size = _runs(heard), _runs(written), len(written)
    index = np.sort(written * size + np.arange(len(written)))
    expected = np.arange(len(heard)) * size // max(1, len(heard))
    low, near, high = (np.searchsorted(index, heard * size + place) for place in (0, expected, size))
    high = np.minimum(high, np.maximum(near + _MAX_PLACES // 2, low + _MAX_PLACES))
    counts = np.minimum(high - low, _MAX_PLACES)
    # One heard run's places go in falling order, so that a rising series takes at most one of them.
    places = index[np.repeat(high - 1 + np.cumsum(counts) - counts, counts) - np.arange(counts.sum())] % size
    chosen = np.empty(len(places), np.int64)
    chosen = chosen[: _longest_rise(places, chosen, np.empty(len(places), np.int64))]
    return frames[np.searchsorted(np.cumsum(counts), chosen, "right")], words[places[chosen]]


def find_band(costs: np.ndarray, graph: Graph) -> Band:
    count, total = len(costs), graph.words
    if total <= _SHORT_TRANSCRIPT:
        return Band(np.zeros(count, np.int64), np.full(count, total))
    frames, words = _anchors(costs, graph)
    frames, words = np.r_[0, frames, count], np.r_[0, words, total]
    vast = np.flatnonzero(np.diff(frames) * np.diff(words) > _MAX_AREA)
    extra = [np.arange(frames[gap], frames[gap + 1], _MARGIN_FRAMES) for gap in vast]
    filled = np.sort(np.concatenate([frames, *extra]))
    words = np.r_[0, np.interp(filled, frames, words).astype(np.int64), total]
    now = np.arange(count)
    behind = words[np.searchsorted(filled, now - _MARGIN_FRAMES, "left")]
    ahead = words[np.searchsorted(filled, now + _MARGIN_FRAMES, "right") + 1]
    return Band(np.maximum(behind - _MARGIN_WORDS, 0), np.minimum(ahead + _MARGIN_WORDS, total))
