"""Cuts unspaced text into its likeliest words, a whole batch at a time."""

from typing import NamedTuple

import numpy as np

from pnm_ray.lang.cjk.keys import KeyIndex, extended

# One past the last Han character.
CODE_LIMIT = 0x323B0
# Overlapping words are weighed together for at most about this many characters.
_LONGEST_TANGLE = 256


class Cutting(NamedTuple):
    # Where each word begins, and then the length of the text.
    bounds: np.ndarray
    # Each word's number in the list, or -1 for a character that stands alone.
    entries: np.ndarray


class WordCutter:
    """`spellings` holds words of two characters or more, each ended by a newline. A cost is a negative log frequency.

    Of two words with one spelling, the later is used.
    """

    def __init__(self, spellings: np.ndarray, costs: np.ndarray, character_costs: np.ndarray) -> None:
        ends = np.flatnonzero(spellings == ord("\n"))
        self.starts = np.append(0, ends + 1)[:-1]
        lengths = ends - self.starts
        apart = np.append(0, np.cumsum(character_costs.take(spellings, mode="clip"), dtype=np.int64))
        # What a word saves over its characters taken one by one. The last is for no word.
        self._gains = np.append(apart[ends] - apart[self.starts] - costs, -np.inf).astype(np.float32)

        # For each length from two: the words' beginnings of that length, and the word that each is, if any.
        self._levels: list[tuple[KeyIndex, np.ndarray]] = []
        words = np.arange(len(lengths))
        keys = extended(0, spellings[self.starts])
        while words.size:
            length = len(self._levels) + 2
            keys = extended(keys, spellings[self.starts[words] + length - 1])
            distinct, places = np.unique(keys, return_inverse=True)
            whole = lengths[words] == length
            entries = np.full(len(distinct), -1, np.int32)
            entries[places[whole]] = words[whole]
            self._levels.append((KeyIndex(distinct), entries))
            words, keys = words[~whole], keys[~whole]

    def cut(self, codes: np.ndarray) -> Cutting:
        """`codes` must end with a character that is in no word."""
        ending = self._words_ending(codes)
        inside = np.zeros(len(codes) + 1, bool)
        for length, entries in enumerate(ending[1:], 2):
            ends = np.flatnonzero(entries >= 0)
            for step in range(1, length):
                inside[ends - step] = True
        lengths = self._best_lengths(ending, _tangle_bounds(inside))
        ends = np.flatnonzero(lengths)
        return Cutting(np.append(0, ends), ending[lengths[ends] - 1, ends])

    def _words_ending(self, codes: np.ndarray) -> np.ndarray:
        """By length less one and by position, the word that ends there, or -1."""
        rows = [np.full(len(codes) + 1, -1, np.int32)]
        starts = np.arange(len(codes) - 1)
        keys = extended(0, codes[:-1])
        for length, (index, entries) in enumerate(self._levels, 2):
            keys = extended(keys, codes.take(starts + (length - 1)))
            found = index.find(keys)
            known = np.flatnonzero(found < len(entries))
            if not known.size:
                break
            starts, keys = starts[known], keys[known]
            rows.append(rows[0].copy())
            rows[-1][starts + length] = entries[found[known]]
        return np.stack(rows)

    def _best_lengths(self, ending: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """At each position, the length of the chosen word that ends there, or 0. Tangles are searched side by side."""
        gained = np.zeros(ending.shape[1], np.float32)
        last = np.ones(ending.shape[1], np.int32)
        sizes = np.diff(bounds)
        starts, longer = bounds[:-1], sizes
        for depth in range(2, sizes.max(initial=0) + 1):
            deep = np.flatnonzero(longer >= depth)
            starts, longer = starts[deep], longer[deep]
            ends = starts + depth
            best = gained[ends - 1]
            for length in range(2, min(depth, len(ending)) + 1):
                total = self._gains[ending[length - 1, ends]]
                if length < depth:
                    total += gained[ends - length]
                last[ends[total > best]] = length
                best = np.maximum(best, total)
            gained[ends] = best

        lengths = np.zeros_like(last)
        starts, ends = bounds[:-1], bounds[1:]
        while ends.size:
            lengths[ends] = last[ends]
            ends = ends - last[ends]
            unfinished = np.flatnonzero(ends > starts)
            starts, ends = starts[unfinished], ends[unfinished]
        return lengths


def _tangle_bounds(inside: np.ndarray) -> np.ndarray:
    """The positions that no word spans, and more of them where those are far apart, as in a long 哈哈哈哈."""
    bounds = np.flatnonzero(~inside)
    far = np.flatnonzero(np.diff(bounds) > _LONGEST_TANGLE)
    if not far.size:
        return bounds
    added = [np.arange(bounds[index], bounds[index + 1], _LONGEST_TANGLE) for index in far]
    return np.union1d(bounds, np.concatenate(added))
