"""How likely it is that each word was said, and that the transcript as a whole is right, from 0 to 1.

A small network weighs each word's evidence beside that of the words around it. So an accent or a room, which makes
every word fit less well, does not count against any of them.
"""

import numpy as np

from pnm_ray.alignment.hmm.perceptron import Perceptron
from pnm_ray.alignment.hmm.search import Visits
from pnm_ray.alignment.hmm.states import FILLER, NAT, PAUSE, STATES_PER_PHONE
from pnm_ray.kernels import compiled

WEIGHTS = "confidence.npz"
# A passage that is expected to have this many wrong words scores 0.5. The power keeps small doubts from adding up.
_EVEN, _CERTAINTY = 0.45, 1.3
_LOWEST_SCORE = 0.0001
# A passage that is longer than a sentence is allowed more doubt.
_SENTENCE_WORDS, _PASSAGE_WORDS = 10, 30
_CONTEXT_WORDS = 20
# This much speech that the transcript lacks counts as one wrong word. Less may be a stumble.
_SECONDS_PER_WORD = 0.6
# Text that was not said, before and after what was, is the rest of a book if it has this many words.
_BOOK_WORDS = 100
_PHONE_MEASURES = 8


@compiled(nogil=True)
def _measure_phones(costs, likeliest, classes, frames, starts, found):  # type: ignore[no-untyped-def]
    """For each phone: its frames, and its costs in several senses. An excess is over each frame's likeliest state."""
    for phone, visit in enumerate(starts):
        own, length = classes[visit], frames[visit + STATES_PER_PHONE] - frames[visit]
        excess = path_excess = doubt = silence = 0.0
        lowest, highest, worst_state = 255.0, 0.0, 0.0
        for part in range(STATES_PER_PHONE):
            state_lowest = 255.0
            for frame in range(frames[visit + part], frames[visit + part + 1]):
                row = costs[frame]
                best = likeliest[frame]
                paid = float(min(row[own], row[own + 1], row[own + 2]))
                excess += paid - best
                path_excess += float(row[own + part]) - best
                doubt += best
                silence += row[PAUSE] < paid
                lowest, highest = min(lowest, paid), max(highest, paid - best)
                state_lowest = min(state_lowest, float(row[own + part]))
            worst_state = max(worst_state, state_lowest)
        found[phone, 0], found[phone, 1] = length, silence / length
        found[phone, 2], found[phone, 3] = excess / length / NAT, path_excess / length / NAT
        found[phone, 4], found[phone, 5] = doubt / length / NAT, lowest / NAT
        found[phone, 6], found[phone, 7] = highest / NAT, worst_state / NAT


def _around(values: np.ndarray) -> np.ndarray:
    """The mean of the other words nearby."""
    sums, places = np.cumsum(np.vstack([values[:1] * 0, values]), axis=0), np.arange(len(values))
    first, last = np.maximum(places - _CONTEXT_WORDS, 0), np.minimum(places + _CONTEXT_WORDS + 1, len(values))
    return (sums[last] - sums[first] - values * 0.75) / (last - first - 0.75)[:, None]


def word_evidence(costs: np.ndarray, visits: Visits, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Of `count` words, those that have a time, and a row of measures for each."""
    starts = visits.phone_starts()
    phones = np.empty((len(starts), _PHONE_MEASURES))
    _measure_phones(costs, costs[:, PAUSE:].min(axis=1), visits.classes, visits.frames, starts, phones)
    firsts = np.flatnonzero(np.diff(visits.words[starts], prepend=-1))
    words, sizes = visits.words[starts[firsts]], np.diff(firsts, append=len(starts))[:, None]
    lengths, excess = phones[:, :1], phones[:, 2:3]
    extra = [np.log(lengths), lengths <= STATES_PER_PHONE, excess > 1, excess > 3, excess * lengths / 10]
    phones = np.hstack([phones[:, 1:], *extra])
    means, tops = np.add.reduceat(phones, firsts) / sizes, np.maximum.reduceat(phones, firsts)
    edges = phones[firsts, 1:3], phones[firsts + sizes[:, 0] - 1, 1:3]
    before, after = (np.vstack([side[:1] * 0, side, side[:1] * 0]) for side in (edges[1], edges[0]))
    gaps = [
        np.log1p(np.bincount(visits.words, np.diff(visits.frames) * (visits.classes == kind), count + 1).clip(0, 50))
        for kind in (PAUSE, FILLER)
    ]
    beside = np.stack([side for gap in gaps for side in (gap[words], gap[words + 1])], axis=1)
    totals = np.log1p(means[:, [1, 2, -1]] * sizes)
    measures = [np.log(sizes), means, tops[:, 1:8], totals, *edges, before[:-2], after[2:], beside, _around(means)]
    return words, np.hstack(measures).astype(np.float32)


def weigh(evidence: np.ndarray, network: Perceptron) -> np.ndarray:
    return np.asarray(np.maximum(0.5 + 0.5 * np.tanh(network(evidence) / 2), _LOWEST_SCORE))


def word_scores(costs: np.ndarray, visits: Visits, count: int) -> np.ndarray:
    """A word without a time scores 0, and no other does."""
    scores = np.zeros(count)
    if visits.spoken().any():
        words, evidence = word_evidence(costs, visits, count)
        scores[words] = weigh(evidence, Perceptron.shipped(WEIGHTS))
    return scores


def row_score(scores: np.ndarray, places: np.ndarray | None = None, seconds: np.ndarray | None = None) -> float:
    """From the words' scores, in order. A long recording's is the mean of its passages'.

    Speech that the transcript lacks, which lasts `seconds` before the words at `places`, counts as wrong words.
    """
    doubts, said = 1 - np.asarray(scores, float), np.flatnonzero(scores)
    if not len(said):
        return 0.0
    is_excerpt = len(doubts) - (said[-1] + 1 - said[0]) >= _BOOK_WORDS
    first, stop = (said[0], said[-1] + 1) if is_excerpt else (0, len(doubts))
    doubts = doubts[first:stop]
    if places is not None and seconds is not None and len(places):
        counts = np.ceil(seconds / _SECONDS_PER_WORD).astype(np.int64)
        places = np.repeat(np.clip(places - first, 0, len(doubts)), counts)
        doubts = np.insert(doubts, places, np.repeat(seconds / _SECONDS_PER_WORD / counts, counts))
    passages = -(-len(doubts) // _PASSAGE_WORDS)
    wrong_words = np.add.reduceat(doubts**_CERTAINTY, np.arange(passages) * len(doubts) // passages)
    wrong_words *= min(1, np.sqrt(_SENTENCE_WORDS * passages / len(doubts)))
    return round(float(np.mean(_EVEN / (_EVEN + wrong_words))), 4)
