"""A network that finds each word's stress and reads each of its letters, in NumPy, at a few microseconds a word.

Hashed letter n-grams remember stems, and a few convolutions generalise. Words of one length are read together, in
arrays shaped (letter, word, ...), so that no work goes on padding and a neighbouring letter is a slice away.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

FORMAT_VERSION = 1
# The n-grams that describe a letter, as offsets of their first and last letters.
SPANS = ((0, 0), (0, 0), (0, 1), (-1, 1), (-2, 1), (-1, 3), (-4, 1), (-2, 3), (-5, 2))
# After the spans: the word up to the next letter, the word from the last one, its ending, and the vowels on each side.
FEATURES = len(SPANS) + 4
# A row of the hashed table is eight int8 values, so that it is fetched as one integer.
ROW_WIDTH = 8
DILATIONS = (1, 2, 3)
# Distances from the stressed letter are told apart up to this many letters.
STRESS_REACH = 6
# Varieties of a language share what is known of stems and stress, and each has its own of these arrays.
PER_VARIETY = ("labels", "hidden", "distance", "choice", "choice_bias", "never_before", "never_after")
_MULTIPLIER = np.uint32(0x9E3779B1)
_MARGIN = 5
_BARRED = -100.0
_LETTERS_PER_BATCH = 2048


def hashed_features(letters: np.ndarray, is_vowel: np.ndarray, bits: int) -> np.ndarray:
    """Table rows, shaped (letter, word, feature), for letter numbers shaped (letter, word)."""
    length, count = letters.shape
    padded = np.zeros((length + 2 * _MARGIN, count), np.uint32)
    padded[_MARGIN:-_MARGIN] = letters
    # A polynomial hash: that of any run of letters follows from the hashes of two prefixes.
    prefixes = np.zeros((len(padded) + 1, count), np.uint32)
    for place, row in enumerate(padded):
        prefixes[place + 1] = prefixes[place] * _MULTIPLIER + row
    powers = np.cumprod(np.full(len(prefixes), _MULTIPLIER), dtype=np.uint32)[:, None]

    def before(offset: int) -> np.ndarray:
        return prefixes[_MARGIN + offset : _MARGIN + offset + length]

    hashes = np.empty((FEATURES, length, count), np.uint32)
    for feature, (first, last) in enumerate(SPANS):
        hashes[feature] = before(last + 1) - before(first) * powers[last - first]
    end = _MARGIN + length
    vowels_so_far = np.cumsum(is_vowel[letters], axis=0, dtype=np.uint32)
    vowels_after = np.minimum(vowels_so_far[-1] - vowels_so_far, 5)
    hashes[-4] = before(2)
    hashes[-3] = prefixes[end] - before(-1) * powers[length:0:-1]
    hashes[-2] = prefixes[end] - prefixes[end - 3] * powers[2] + (vowels_after << 24)
    hashes[-1] = np.minimum(vowels_so_far, 4) * 8 + vowels_after
    hashes += np.arange(1, FEATURES + 1, dtype=np.uint32)[:, None, None] * np.uint32(0x632BE5AB)
    hashes ^= hashes >> 15
    hashes *= np.uint32(0x85EBCA6B)
    hashes >>= 32 - bits
    return hashes.transpose(1, 2, 0)


def neighbour_pairs(letters: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A number for each letter with the next one, and with the one before. Letter numbers are below `size`."""
    with_next, with_previous = letters.astype(np.int64) * size, letters.astype(np.int64) * size
    with_next[:-1] += letters[1:]
    with_previous[1:] += letters[:-1]
    return with_next, with_previous


class LetterNet:
    """A trained network, for one of the varieties that it has learnt. `alphabet` has the letters that it reads."""

    def __init__(self, path: Path, variety: int = 0) -> None:
        with np.load(path) as file:
            arrays = dict(file)
        if arrays.pop("version") != FORMAT_VERSION:
            raise ValueError(f"{path} was written by another version of pnm_ray")
        arrays |= {name: arrays[name][variety] for name in PER_VARIETY}
        self.alphabet = str(arrays.pop("alphabet"))
        self._numbers = np.zeros(max(map(ord, self.alphabet)) + 1, np.uint8)
        self._numbers[[ord(letter) for letter in self.alphabet]] = np.arange(1, len(self.alphabet) + 1)
        self._is_vowel = arrays.pop("is_vowel")
        self._table = arrays.pop("table").view(np.int64).ravel()
        self._bits = len(self._table).bit_length() - 1
        # What each letter may be read as, shaped (letter, stressed or not, choice).
        self._labels = arrays.pop("labels").astype(object).ravel()
        # The choices that a letter never takes next to another, by pair of letters.
        self._bars = [np.where(arrays.pop(name), _BARRED, 0).astype(np.float32) for name in PER_VARIETY[-2:]]
        self._weights = {name: array.astype(np.float32) for name, array in arrays.items()}

    def read(self, words: Sequence[str], stresses: Sequence[int] | None = None) -> list[str]:
        """Each word's labels, joined and trimmed. Words are not empty, and hold only letters of the alphabet.

        `stresses` gives the place of each word's stressed letter, or -1 to have it found.
        """
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        starts = np.cumsum(lengths) - lengths
        letters = self._numbers[np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)]
        given = np.full(len(words), -1) if stresses is None else np.asarray(stresses)
        # One more place after each word holds the line break that ends it.
        chosen = np.full(len(letters) + len(words), len(self._labels))
        for length in np.unique(lengths).tolist():
            members = np.flatnonzero(lengths == length)
            size = max(1, _LETTERS_PER_BATCH // length)
            for first in range(0, len(members), size):
                batch = members[first : first + size]
                places = starts[batch] + np.arange(length)[:, None]
                chosen[places + batch] = self._choose_labels(letters[places], given[batch])
        text = "".join(np.append(self._labels, "\n")[chosen].tolist())
        return text.replace("\n ", "\n").removeprefix(" ").split("\n")[:-1]

    def _choose_labels(self, letters: np.ndarray, given: np.ndarray) -> np.ndarray:
        weights = self._weights
        length, count = letters.shape
        states = self._encode(letters)
        scores = (states @ weights["stress"]).reshape(length, count) + weights["stress_mask"][letters]
        stress = np.where(given < 0, scores.argmax(0), given)
        distance = (np.arange(length)[:, None] - stress).ravel()
        hidden = states @ weights["hidden"]
        hidden += weights["distance"].take(distance.clip(-STRESS_REACH, STRESS_REACH) + STRESS_REACH, axis=0)
        rows = letters.ravel().astype(np.int64) * 2 + (distance == 0)
        logits = np.maximum(hidden, 0, out=hidden) @ weights["choice"]
        logits += weights["choice_bias"].take(rows, axis=0)
        for bars, pairs in zip(self._bars, neighbour_pairs(letters, len(self._is_vowel)), strict=True):
            logits += bars.take(pairs.ravel(), axis=0)
        return (rows * logits.shape[1] + logits.argmax(1)).reshape(length, count)

    def _encode(self, letters: np.ndarray) -> np.ndarray:
        """A state for each letter, shaped (letter x word, channel)."""
        weights = self._weights
        length, count = letters.shape
        rows = self._table.take(hashed_features(letters, self._is_vowel, self._bits))
        states = rows.view(np.int8).reshape(length * count, -1).astype(np.float32) @ weights["input"]
        np.maximum(states, 0, out=states)
        for dilation, (left, centre, right) in zip(DILATIONS, weights["convolutions"], strict=True):
            shift = dilation * count
            update = states @ centre
            update[shift:] += states[:-shift] @ left
            update[:-shift] += states[shift:] @ right
            if dilation == DILATIONS[-1]:
                whole_word = states.reshape(length, count, -1).max(0) @ weights["whole_word"]
                update.reshape(length, count, -1)[:] += whole_word
            states += np.maximum(update, 0, out=update)
        return states
