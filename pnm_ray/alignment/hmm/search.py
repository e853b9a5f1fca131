"""From a recording's costs and a transcript's graph to the states that were spoken, with their times."""

from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.anchors import find_band
from pnm_ray.alignment.hmm.boundaries import refine
from pnm_ray.alignment.hmm.graph import FIRST_VARIANT, Graph
from pnm_ray.alignment.hmm.states import FILLER, FIRST_PHONE, NAT, PAUSE, STATES_PER_PHONE, is_speech
from pnm_ray.alignment.hmm.viterbi import Band, BestPath, Penalties, best_path

_PENALTIES = Penalties()
_REFINED_AT_ONCE = 30_000
_FRAMES_PER_PHONE = (2, 20)
# In frames, but for `_WARY`, which multiplies the penalties of a gap and a skip.
_MUCH_FILLER, _LEEWAY, _DETOUR, _WARY = 200, 40, 1500, 4
_MANY_SKIPPED, _MAX_UNCLEAR_WORDS = 3, 10
# A word of at most this many phones may be swallowed, and is then left out only at this further penalty.
_SHORT_WORD, _SWALLOWED_WORD = 3, 70 * NAT
# The penalty for skipping a phone, in text that was surely not said and in text that must be timed.
_UNSAID_PHONE, _REQUIRED_PHONE = NAT, 10_000 * NAT


class Visits(NamedTuple):
    """The states of a path, in order. A pause or filler counts as one, and belongs to the word that follows it."""

    classes: np.ndarray
    words: np.ndarray
    # Which of its word's pronunciations each is in.
    variants: np.ndarray
    # Each visit's first frame on the best path, and then the number of frames.
    frames: np.ndarray

    def spoken(self) -> np.ndarray:
        return self.classes >= FIRST_PHONE

    def phone_starts(self) -> np.ndarray:
        """The first visit of each phone."""
        return np.flatnonzero(self.spoken())[::STATES_PER_PHONE]

    def segment_starts(self) -> np.ndarray:
        """The first visit of each phone, pause and filler, and then the number of visits."""
        begins = np.append(~self.spoken(), True)
        begins[self.phone_starts()] = True
        return np.flatnonzero(begins)


def _visits(graph: Graph, path: BestPath) -> Visits:
    states = path.states
    starts = np.flatnonzero(np.diff(np.where(graph.classes[states] == PAUSE, -1, states), prepend=-2))
    chains = np.searchsorted(graph.chain_starts, states[starts], "right") - 1
    words = np.searchsorted(graph.junction_starts, chains, "right") - 1
    variants = chains - graph.junction_starts[words] - FIRST_VARIANT
    return Visits(graph.classes[states[starts]], words, variants, np.append(starts, len(states)))


def _unclear_words(costs: np.ndarray, graph: Graph, visits: Visits) -> np.ndarray:
    """Skipped words that have about the right amount of unexplained speech in their place: mumbled, or misheard."""
    unclear = np.zeros(graph.words, bool)
    spoken = np.flatnonzero(visits.spoken())
    words = np.r_[-1, visits.words[spoken], graph.words]
    ends, starts = np.append(0, visits.frames[spoken + 1]), np.append(visits.frames[spoken], len(costs))
    counts = graph.phone_counts()
    for gap in np.flatnonzero(np.diff(words) > 1):
        skipped, between = slice(words[gap] + 1, words[gap + 1]), costs[ends[gap] : starts[gap]]
        pace = is_speech(between).sum() / counts[skipped].sum()
        is_few = skipped.stop - skipped.start <= _MAX_UNCLEAR_WORDS
        unclear[skipped] = is_few and _FRAMES_PER_PHONE[0] <= pace <= _FRAMES_PER_PHONE[1]
    return unclear


def _swallowed_words(skipped: np.ndarray, phone_counts: np.ndarray) -> np.ndarray:
    """One or two short words that were skipped between others. Quick speech leaves little of such words."""
    padded = np.pad(skipped, 2)
    in_three = padded[:-2] & padded[1:-1] & padded[2:]
    return np.asarray(skipped & ~(in_three[:-2] | in_three[1:-1] | in_three[2:]) & (phone_counts <= _SHORT_WORD))


def _wider_at_skips(band: Band, visits: Visits) -> Band:
    """Words may have been skipped because false anchors, as a repeated sentence gives, led the band astray."""
    skips = np.append(visits.frames[1:-1][np.diff(visits.words) > _MANY_SKIPPED], np.iinfo(np.int64).max)
    now = np.arange(len(band.first), dtype=np.int32)
    detours = (skips[np.searchsorted(skips, now - _DETOUR)] <= now + _DETOUR) * np.int32(_DETOUR)
    first, last = band.first.take(now - detours, mode="clip"), band.last.take(now + detours, mode="clip")
    return Band(np.minimum.accumulate(first[::-1])[::-1].copy(), np.maximum.accumulate(last))


def _around(visits: Visits, words: int) -> Band:
    at = np.repeat(visits.words.astype(np.int32), np.diff(visits.frames))
    padded = np.pad(at, _LEEWAY, constant_values=(0, words))
    # A word's own junction is the one before it; it ends at the next.
    after = np.repeat(visits.spoken(), np.diff(visits.frames))
    last = np.maximum.accumulate(padded + np.pad(after, _LEEWAY))
    return Band(padded[: len(at)], last[2 * _LEEWAY :])


def _skipped(graph: Graph, visits: Visits) -> np.ndarray:
    return np.bincount(visits.words[visits.spoken()], minlength=graph.words) == 0


def _filler_frames(visits: Visits) -> int:
    return int(np.diff(visits.frames)[visits.classes == FILLER].sum())


def search(costs: np.ndarray, graph: Graph, penalties: Penalties = _PENALTIES) -> Visits:
    band = find_band(costs, graph)
    visits = _visits(graph, best_path(costs, graph, band, penalties))
    phone_costs = np.full(graph.words, penalties.skipped_phone)
    if _filler_frames(visits) > _MUCH_FILLER or _skipped(graph, visits).sum() > _MANY_SKIPPED:
        # Text that was not said finds chance matches in other speech. Dear gaps and cheap long skips keep what was
        # said together, and then the usual search, near that path, can step over a lone word again.
        wary = penalties._replace(
            filler=_WARY * penalties.filler, skip=_WARY * penalties.skip, skipped_phone=_UNSAID_PHONE
        )
        band = _wider_at_skips(band, visits)
        visits = _visits(graph, best_path(costs, graph, band, wary))
        band, phone_costs[_skipped(graph, visits)] = _around(visits, graph.words), _UNSAID_PHONE
        visits = _visits(graph, best_path(costs, graph, band, penalties, phone_costs))
    if (skipped := _skipped(graph, visits)).any():
        counts, unclear = graph.phone_counts(), _unclear_words(costs, graph, visits)
        swallowed = _swallowed_words(skipped, counts)
        phone_costs[swallowed] = np.maximum(_SWALLOWED_WORD // counts[swallowed], penalties.skipped_phone)
        phone_costs[unclear] = _REQUIRED_PHONE
        if swallowed.any() or unclear.any():
            visits = _visits(graph, best_path(costs, graph, band, penalties, phone_costs))
    return visits


def search_all(costs: np.ndarray, graph: Graph, penalties: Penalties) -> Visits:
    """No word is skipped while there is room for it."""
    penalties = penalties._replace(skipped_phone=_REQUIRED_PHONE)
    return _visits(graph, best_path(costs, graph, find_band(costs, graph), penalties))


def edges_of(costs: np.ndarray, visits: Visits, pause_handicap: float = 0.0) -> np.ndarray:
    """`visits.frames`, refined to fractions of a frame. Hours are taken in parts, to keep memory small."""
    edges = visits.frames.astype(float)
    for first in range(0, len(visits.classes), _REFINED_AT_ONCE):
        frames = visits.frames[first : first + _REFINED_AT_ONCE + 1]
        classes = visits.classes[first : first + _REFINED_AT_ONCE]
        edges[first : first + len(frames)] = frames[0] + refine(
            costs[frames[0] : frames[-1]], classes, frames[:-1] - frames[0], pause_handicap
        )
    return edges
