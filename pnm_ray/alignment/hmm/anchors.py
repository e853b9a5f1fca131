"""Where in the transcript each frame may be, so that the search takes linear time.

The phones that the network hears are matched to the transcript's in short runs. The longest series of matches that
goes forward in both marks the way, and the band is a wide margin around it. Chance matches do no harm: they fall
between the true ones. In a text far longer than the audio they would, so there only crowded matches count.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pnm_ray.alignment.hmm.graph import Graph
from pnm_ray.alignment.hmm.states import PAUSE, STATES_PER_PHONE, phone_of
from pnm_ray.alignment.hmm.viterbi import Band
from pnm_ray.kernels import compiled

_RUN = 4
# Of a run's places in the transcript, this many are tried: those nearest to where an even pace would put it.
_MAX_PLACES = 32
_MARGIN_FRAMES, _MARGIN_WORDS = 300, 8
# A stretch without anchors is searched in full up to this many frames times words, and beyond that along its diagonal.
_MAX_AREA = 4_000_000
_SHORT_TRANSCRIPT = 100
# A text with this many times more phones than were heard is a book, of which the audio may be a part.
_BOOK = 1.5
# Matches are counted in cells of so many heard phones, by so many phones of drift between the two.
_CELL_HEARD, _CELL_DRIFT, _CROWD = 128, 32, 5
# A jump in the text must be followed by as many anchors as it has phones over this, but by no more than the second.
_PHONES_PER_ANCHOR, _DEAREST_JUMP = 10, 25


class _Matches(NamedTuple):
    """Indices of heard phones, which never fall, and of the written phones that they match."""

    heard: np.ndarray
    written: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> "_Matches":
        return _Matches(self.heard[chosen], self.written[chosen])


def _heard_phones(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The phones that are best for at least two frames, and their first frames."""
    best = np.concatenate([costs[at : at + 8192, PAUSE:].argmin(axis=1) for at in range(0, len(costs), 8192)])
    phones = phone_of(best + PAUSE)
    frames = np.flatnonzero((phones[:-1] == phones[1:]) & (phones[1:] >= 0))
    frames = frames[np.diff(phones[frames], prepend=-1) != 0]
    return phones[frames], frames


def _written_phones(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """The usual pronunciations' phones, with doubles merged as they are when heard, and their words."""
    classes, words = (part[::STATES_PER_PHONE] for part in graph.usual_states())
    single = np.diff(phone_of(classes), prepend=-1) != 0
    return phone_of(classes[single]), words[single]


def _runs(phones: np.ndarray) -> np.ndarray:
    if len(phones) < _RUN:
        return np.zeros(0, np.int64)
    return sliding_window_view(phones, _RUN) @ 256 ** np.arange(_RUN)


def _matches(heard: np.ndarray, written: np.ndarray, rare_only: bool) -> _Matches:
    heard, written, size = _runs(heard), _runs(written), len(written)
    index = np.sort(written * size + np.arange(len(written)))
    expected = np.arange(len(heard)) * size // max(1, len(heard))
    low, near, high = (np.searchsorted(index, heard * size + place) for place in (0, expected, size))
    if rare_only:
        counts = np.where(high - low <= max(_MAX_PLACES, size // 4000), high - low, 0)
    else:
        high = np.minimum(high, np.maximum(near + _MAX_PLACES // 2, low + _MAX_PLACES))
        counts = np.minimum(high - low, _MAX_PLACES)
    # One heard run's places go in falling order, so that a rising series takes at most one of them.
    places = index[np.repeat(high - 1 + np.cumsum(counts) - counts, counts) - np.arange(counts.sum())] % size
    return _Matches(np.repeat(np.arange(len(heard)), counts), places)


def _crowded(matches: _Matches) -> _Matches:
    """Those in the cells that have at least half as many as any other for the same audio."""
    blocks = matches.heard // _CELL_HEARD
    drifts = (matches.written - matches.heard % _CELL_HEARD + _CELL_HEARD) // _CELL_DRIFT
    _, cells, sizes = np.unique(blocks << 32 | drifts, return_inverse=True, return_counts=True)
    most = np.zeros(blocks.max(initial=0) + 1, np.int64)
    np.maximum.at(most, blocks, sizes[cells])
    return matches.take((sizes[cells] >= _CROWD) & (3 * sizes[cells] >= 2 * most[blocks]))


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


def _rising(matches: _Matches) -> _Matches:
    chosen = np.empty(len(matches.written), np.int64)
    return matches.take(chosen[: _longest_rise(matches.written, chosen, np.empty_like(chosen))])


def _without_stray_ends(anchors: _Matches) -> _Matches:
    """The stretch that gains most, where an anchor gains one and a jump loses."""
    jumps = np.maximum(np.diff(anchors.written - anchors.heard), 0) / _PHONES_PER_ANCHOR
    gains = np.append(0, np.cumsum(1 - np.minimum(jumps, _DEAREST_JUMP)))
    last = int((gains - np.minimum.accumulate(gains)).argmax())
    return anchors.take(slice(int(gains[: last + 1].argmin()), last + 1))


def find_excerpt(costs: np.ndarray, graph: Graph) -> slice:
    """The words that the audio may hold: all of them, unless the text is a book."""
    if graph.words <= _SHORT_TRANSCRIPT:
        return slice(0, graph.words)
    (heard, _), (written, words) = _heard_phones(costs), _written_phones(graph)
    if len(written) < _BOOK * len(heard) or len(costs) * graph.words <= _MAX_AREA:
        return slice(0, graph.words)
    anchors = _rising(_crowded(_matches(heard, written, rare_only=True)))
    if not len(anchors.heard):
        return slice(0, min(graph.words, len(heard) + _SHORT_TRANSCRIPT))
    anchors = _without_stray_ends(anchors)
    # There must be room for all that was heard before the first anchor and after the last.
    first = anchors.written[0] - _BOOK * anchors.heard[0] - _CELL_HEARD
    last = anchors.written[-1] + _BOOK * (len(heard) - anchors.heard[-1]) + _CELL_HEARD
    start, stop = words.take([int(first), int(last)], mode="clip").tolist()
    return slice(start, stop + 1)


def _anchors(costs: np.ndarray, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Frames, and the words that begin near them."""
    (heard, frames), (written, words) = _heard_phones(costs), _written_phones(graph)
    is_book = len(written) >= 2 * _BOOK * len(heard)
    matches = _matches(heard, written, rare_only=is_book)
    anchors = _rising(_crowded(matches) if is_book else matches)
    return frames[anchors.heard], words[anchors.written]


def find_band(costs: np.ndarray, graph: Graph) -> Band:
    count, total = len(costs), graph.words
    if total <= _SHORT_TRANSCRIPT or count * total <= _MAX_AREA // 4:
        return Band.whole(count, total)
    frames, words = _anchors(costs, graph)
    frames, words = np.r_[0, frames, count], np.r_[0, words, total]
    vast = np.flatnonzero(np.diff(frames) * np.diff(words) > _MAX_AREA)
    extra = [np.arange(frames[gap], frames[gap + 1], _MARGIN_FRAMES) for gap in vast]
    filled = np.sort(np.concatenate([frames, *extra]))
    words = np.r_[0, np.interp(filled, frames, words).astype(np.int64), total]
    now, words = np.arange(count, dtype=np.int32), words.astype(np.int32)
    behind = words[np.searchsorted(filled, now - _MARGIN_FRAMES, "left")]
    ahead = words[1:][np.searchsorted(filled, now + _MARGIN_FRAMES, "right")]
    return Band(np.maximum(behind - _MARGIN_WORDS, 0), np.minimum(ahead + _MARGIN_WORDS, total))
