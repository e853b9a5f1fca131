"""Interpolated Kneser-Ney estimation, with three discounts for each order (Chen and Goodman)."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from pnm_ray.errors import PnmError
from pnm_ray.ngram.model import END, MARKERS, NEVER, START, NgramModel, empty_level

MAX_ORDER = 6
# For counts of 0, 1, 2 and more, when a corpus is too small or too regular to estimate them.
_USUAL_DISCOUNTS = np.array([0.0, 0.6, 1.1, 1.5])


def estimate(sentences: Iterable[Sequence[str]], order: int = 3) -> NgramModel:
    if not 1 <= order <= MAX_ORDER:
        raise PnmError(f"the order must be from 1 to {MAX_ORDER}")
    words, tokens = _encode(sentences)
    vocabulary = len(words)
    levels = [empty_level(np.arange(vocabulary), vocabulary)]
    counts = [np.bincount(tokens, minlength=vocabulary)]
    counts[0][START] = 0
    # For each n-gram: the index of the one without its first word, and whether it opens a sentence.
    suffixes, opens = [np.zeros(vocabulary, np.int64)], np.zeros(vocabulary, bool)
    opens[START] = True
    # The index of the n-gram that ends at each token, or -1.
    ending = tokens.astype(np.int64)
    for _ in range(1, order):
        at = np.flatnonzero((ending[:-1] >= 0) & (tokens[1:] != START)) + 1
        keys, inverse, seen = np.unique(
            ending[at - 1] * vocabulary + tokens[at], return_inverse=True, return_counts=True
        )
        suffix = np.zeros(len(keys), np.int64)
        suffix[inverse] = ending[at]
        # A lower order counts the different words that come before, where one can.
        counts[-1] = np.where(opens, counts[-1], np.bincount(suffix, minlength=len(opens)))
        levels.append(empty_level(keys, vocabulary))
        counts.append(seen)
        suffixes.append(suffix)
        opens = opens[levels[-1].history]
        ending = np.full(len(tokens), -1)
        ending[at] = inverse

    lower = np.array([1 / (vocabulary - 1)])
    for below, level, count, suffix in zip([None, *levels], levels, counts, suffixes, strict=False):
        discount = _discounts(count)[np.minimum(count, 3)]
        totals = np.bincount(level.history, count, len(lower))
        spare = np.ones(len(lower))
        np.divide(np.bincount(level.history, discount, len(lower)), totals, out=spare, where=totals > 0)
        lower = (count - discount) / totals[level.history] + spare[level.history] * lower[suffix]
        level.cost[:] = -np.log(lower)
        if below:
            below.backoff[:] = -np.log(spare)
    levels[0].cost[START] = NEVER
    return NgramModel(words, levels)


def _encode(sentences: Iterable[Sequence[str]]) -> tuple[list[str], np.ndarray]:
    ids: dict[str, int] = defaultdict(itertools.count(len(MARKERS)).__next__, zip(MARKERS, itertools.count()))
    tokens = array("i")
    for sentence in sentences:
        if sentence:
            tokens.extend([START, *map(ids.__getitem__, sentence), END])
    if not tokens:
        raise PnmError("the corpus has no words")
    return list(ids), np.frombuffer(tokens, np.int32)


def _discounts(counts: np.ndarray) -> np.ndarray:
    times = np.bincount(np.minimum(counts, 5), minlength=6)[:5]
    if times[1:].min() < 5:
        return _USUAL_DISCOUNTS
    count = np.arange(1, 4)
    found = count - (count + 1) * times[1] / (times[1] + 2 * times[2]) * times[2:] / times[1:4]
    return np.concatenate([[0], found]) if found.min() > 0 else _USUAL_DISCOUNTS
