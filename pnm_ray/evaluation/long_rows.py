"""Cutting a pair of very long rows where they agree, so that comparing them takes linear time."""

import bisect
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import Levenshtein

Codes = str | bytes | list[int]

# A pair is compared whole, and so exactly, if the product of its lengths is at most this.
_MOST_CELLS = 40_000**2
_PIECE = 2000
# In anchors.
_WIDEST_WINDOW = 8000
# An anchor is a run of this many units that each row has exactly once.
_ANCHOR_WORDS, _ANCHOR_SYMBOLS = 4, 16


def pieces(first: Codes, second: Codes) -> Iterator[tuple[Codes, Codes]]:
    """Consecutive parts of both, whose edits add up to those of the whole, or rarely to a few more."""
    if len(first) * len(second) <= _MOST_CELLS:
        yield first, second
        return
    start, other_start = 0, 0
    for end, other_end in [*_anchors(first, second), (len(first), len(second))]:
        if end - start >= _PIECE or end == len(first):
            yield from _windows(first[start:end], second[other_start:other_end])
            start, other_start = end, other_end


def _anchors(first: Codes, second: Codes) -> list[tuple[int, int]]:
    """The middles of the longest series of anchors that has the same order in both."""
    size = _anchor_size(first)
    (ours, places), (theirs, other_places) = _unique_runs(first, size), _unique_runs(second, size)
    _, found, other_found = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    pairs = np.column_stack([places[found], other_places[other_found]]) + size // 2
    anchors = pairs[np.argsort(pairs[:, 0])].tolist()
    ends: list[int] = []
    ranks = []
    for _, place in anchors:
        ranks.append(rank := bisect.bisect_left(ends, place))
        ends[rank : rank + 1] = [place]
    series: list[tuple[int, int]] = []
    for anchor, rank in zip(reversed(anchors), reversed(ranks), strict=True):
        if rank == len(ends) - 1 - len(series):
            series.append(anchor)
    return series[::-1]


def _unique_runs(codes: Codes, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The hashes and places of one in sixteen of the runs that occur once."""
    units = np.fromiter(map(ord, codes) if isinstance(codes, str) else codes, np.uint64, len(codes))
    hashes = np.zeros(max(0, len(units) - size + 1), np.uint64)
    for offset in range(size):
        hashes = (hashes + units[offset : offset + len(hashes)]) * np.uint64(0x9E3779B97F4A7C15)
    sampled = np.flatnonzero(hashes >> np.uint64(60) == 0)
    distinct, places, counts = np.unique(hashes[sampled], return_index=True, return_counts=True)
    return distinct[counts == 1], sampled[places[counts == 1]]


def _windows(first: Codes, second: Codes) -> Iterator[tuple[Codes, Codes]]:
    """Without anchors: align a window of each, widening it until a long match lies near its middle, and cut there."""
    start, other_start, width = 0, 0, 2 * _PIECE
    while (len(first) - start) * (len(second) - other_start) > _MOST_CELLS:
        blocks = Levenshtein.opcodes(first[start : start + width], second[other_start : other_start + width])
        middle = [block for block in blocks if block.tag == "equal" and width < 4 * block.src_start < 3 * width]
        matches = [(block.src_end - block.src_start, block.src_start, block.dest_start) for block in middle]
        length, step, other_step = max(matches, default=(0, width // 2, width // 2))
        is_sure = length >= 2 * _anchor_size(first)
        if not is_sure and width < _WIDEST_WINDOW * _anchor_size(first):
            width *= 2
            continue
        yield first[start : start + step], second[other_start : other_start + other_step]
        start, other_start = min(start + step, len(first)), min(other_start + other_step, len(second))
        width = 2 * _PIECE if is_sure else width
    yield first[start:], second[other_start:]


def _anchor_size(codes: Codes) -> int:
    return _ANCHOR_WORDS if isinstance(codes, list) else _ANCHOR_SYMBOLS
