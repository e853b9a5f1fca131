"""From a recording's costs and a transcript's graph to the states that were spoken, with their times."""

from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.anchors import find_band
from pnm_ray.alignment.hmm.boundaries import refine
from pnm_ray.alignment.hmm.graph import Graph
from pnm_ray.alignment.hmm.states import FILLER, NAT, PAUSE, PHONE_OF
from pnm_ray.alignment.hmm.viterbi import Band, Penalties, best_path

_PENALTIES = Penalties()
_FRAMES_PER_PHONE = (2, 20)
_MAX_UNCLEAR_FRAMES = 3000
# In frames, but for `_WARY`, which multiplies the penalty of a gap.
_MUCH_FILLER, _LEEWAY, _DETOUR, _WARY = 200, 40, 1500, 4


class Visits(NamedTuple):
    """The states of a path, in order. A pause or filler counts as one, and belongs to the word that follows it."""

    classes: np.ndarray
    words: np.ndarray
    # Each visit's first frame on the best path, and then the number of frames.
    frames: np.ndarray


def is_speech(costs: np.ndarray) -> np.ndarray:
    return costs[:, PAUSE] > 2 * NAT


def _visits(graph: Graph, path: np.ndarray) -> Visits:
    classes = graph.classes[path]
    starts = np.flatnonzero(np.diff(np.where(classes == PAUSE, -1, path), prepend=-2))
    words = np.searchsorted(graph.chain_starts[graph.junction_starts], path[starts], "right") - 1
    return Visits(classes[starts], words, np.append(starts, len(path)))


def _unclear_words(costs: np.ndarray, graph: Graph, visits: Visits) -> np.ndarray:
    """Skipped words that have about the right amount of unexplained speech in their place: mumbled, or misheard."""
    unclear = np.zeros(graph.words, bool)
    spoken = np.flatnonzero(PHONE_OF[visits.classes] >= 0)
    words = np.r_[-1, visits.words[spoken], graph.words]
    ends, starts = np.append(0, visits.frames[spoken + 1]), np.append(visits.frames[spoken], len(costs))
    counts = graph.phone_counts()
    for gap in np.flatnonzero(np.diff(words) > 1):
        skipped, between = slice(words[gap] + 1, words[gap + 1]), costs[ends[gap] : starts[gap]]
        pace = is_speech(between).sum() / counts[skipped].sum()
        unclear[skipped] = len(between) <= _MAX_UNCLEAR_FRAMES and _FRAMES_PER_PHONE[0] <= pace <= _FRAMES_PER_PHONE[1]
    return unclear


def _wider_at_skips(band: Band, visits: Visits) -> Band:
    """Words may have been skipped because false anchors, as a repeated sentence gives, led the band astray."""
    skips = np.append(visits.frames[1:-1][np.diff(visits.words) > 1], np.iinfo(np.int64).max)
    now = np.arange(len(band.first))
    near = skips[np.searchsorted(skips, now - _DETOUR)] <= now + _DETOUR
    first, last = band.first.take(now - near * _DETOUR, mode="clip"), band.last.take(now + near * _DETOUR, mode="clip")
    return Band(np.minimum.accumulate(first[::-1])[::-1].copy(), np.maximum.accumulate(last))


def _around(visits: Visits, words: int) -> Band:
    at = np.repeat(visits.words, np.diff(visits.frames))
    padded = np.concatenate([np.zeros(_LEEWAY, np.int64), at, np.full(_LEEWAY, words)])
    # A word's own junction is the one before it; it ends at the next.
    after = np.repeat(PHONE_OF[visits.classes] >= 0, np.diff(visits.frames))
    last = np.maximum.accumulate(padded + np.pad(after, _LEEWAY))
    return Band(padded[: len(at)], last[2 * _LEEWAY :])


def search(costs: np.ndarray, graph: Graph, penalties: Penalties = _PENALTIES) -> Visits:
    band = find_band(costs, graph)
    visits = _visits(graph, best_path(costs, graph, band, penalties))
    if np.diff(visits.frames)[visits.classes == FILLER].sum() > _MUCH_FILLER:
        # In much other speech, single words find chance matches. Dearer gaps keep the text together, and then the
        # usual search, near that path, can step over a lone word again.
        wary = penalties._replace(filler=_WARY * penalties.filler)
        band = _around(_visits(graph, best_path(costs, graph, _wider_at_skips(band, visits), wary)), graph.words)
        visits = _visits(graph, best_path(costs, graph, band, penalties))
    if FILLER in visits.classes and (unclear := _unclear_words(costs, graph, visits)).any():
        visits = _visits(graph, best_path(costs, graph, band, penalties, unclear))
    return visits


def edges_of(costs: np.ndarray, visits: Visits) -> np.ndarray:
    """`visits.frames`, refined to fractions of a frame."""
    return refine(costs, visits.classes, visits.frames[:-1])
