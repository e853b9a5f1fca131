"""Rewriting a word's phones in another accent or convention.

A small network gives each phone its replacement, from the phones around it and the letters that spell it: the vowel of
"lot" and of "spa" is one in American English and two in British. scripts/english/rewriter.py trains it.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

import numpy as np

from pnm_ray.lexicon.shipped import unpack_lines

LETTERS = "abcdefghijklmnopqrstuvwxyz'"
# Ids start at 1, for letters and for phones. 0 is anything else, and what lies beyond the word.
_LETTER_IDS = np.zeros(256, np.intp)
_LETTER_IDS[list(LETTERS.encode())] = np.arange(1, len(LETTERS) + 1)
_PHONE_SHIFTS, _LETTER_SHIFTS = range(-3, 5), range(-2, 5)
_MARGIN = 4
_LAST_LETTERS = 3
_FARTHEST = 5
# The cost of a phone's being 0 to 4 letters on from the phone before it.
_STEP_COSTS = (3.0, 0.0, 0.7, 2.5, 3.5)
_WORDS_AT_ONCE = 256

FEATURES = len(_PHONE_SHIFTS) + len(_LETTER_SHIFTS) + _LAST_LETTERS + 3
# Each feature is a number below this.
VALUES = 96
# The feature that is the phone itself.
OWN_PHONE = _PHONE_SHIFTS.index(0)


def _align(scores: np.ndarray) -> np.ndarray:
    """The letter at which each phone begins, as [phone, word], from how well they match, as [phone, letter, word]."""
    phones, letters, words = scores.shape
    reach = len(_STEP_COSTS) - 1
    best = np.full((phones, reach + letters, words), -1e9, np.float32)
    best[0, reach:] = scores[0] - np.arange(letters, dtype=np.float32)[:, None]
    for phone in range(1, phones):
        before, here = best[phone - 1], best[phone, reach:]
        for step, cost in enumerate(_STEP_COSTS):
            np.maximum(here, before[reach - step : reach - step + letters] - np.float32(cost), out=here)
        here += scores[phone]
    places = np.empty((phones, words), np.intp)
    places[-1] = best[-1, reach:].argmax(axis=0)
    steps, costs = np.arange(reach + 1)[:, None], np.array(_STEP_COSTS, np.float32)[:, None]
    for phone in range(phones - 1, 0, -1):
        origins = best[phone - 1, reach + places[phone] - steps, np.arange(words)]
        places[phone - 1] = np.maximum(places[phone] - (origins - costs).argmax(axis=0), 0)
    return places


class PhoneFeatures:
    """What the network sees of each phone."""

    def __init__(self, phones: list[str], letter_scores: np.ndarray) -> None:
        """`letter_scores[phone, letter]`, by their ids, says how likely the phone is to begin at the letter."""
        self._ids = {phone: number for number, phone in enumerate(phones, 1)}
        self._letter_scores = letter_scores.astype(np.float32)
        self._is_vowel = np.array([False, *(phone[0] in "ˈˌ" or not _is_consonant(phone) for phone in phones)])
        self._is_stressed = np.array([False, *(phone[0] == "ˈ" or phone[-1] == "1" for phone in phones)])

    def __call__(self, words: Sequence[str], phones: Sequence[list[str]]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Groups of words with one number of phones: their indices, and their features as [feature, word, phone]."""
        by_length: dict[int, list[int]] = {}
        for index, own in enumerate(phones):
            by_length.setdefault(len(own), []).append(index)
        by_length.pop(0, None)
        for length, indices in by_length.items():
            for start in range(0, len(indices), _WORDS_AT_ONCE):
                group = indices[start : start + _WORDS_AT_ONCE]
                symbols = chain.from_iterable([phones[index] for index in group])
                ids = np.fromiter(map(self._ids.get, symbols, repeat(0)), np.intp).reshape(-1, length)
                yield group, self._describe([words[index] for index in group], ids)

    def _describe(self, words: list[str], ids: np.ndarray) -> np.ndarray:
        count, length = ids.shape
        spelt = np.array([word.encode("ascii", "replace") or b"?" for word in words])
        letters = _LETTER_IDS[spelt.view(np.uint8).reshape(count, -1)]
        sizes = np.strings.str_len(spelt)[:, None]
        scores = self._letter_scores[ids.T[:, None], letters.T]
        scores[:, np.arange(letters.shape[1])[:, None] >= sizes.T] = -1e4
        places = _align(scores).T + _MARGIN

        margins = (0, 0), (_MARGIN, _MARGIN)
        wide_ids, wide_letters, rows = np.pad(ids, margins), np.pad(letters, margins), np.arange(count)[:, None]
        syllables = self._is_vowel[ids].cumsum(axis=1)
        stressed = syllables[rows, self._is_stressed[ids].argmax(axis=1)[:, None]]
        features = [
            *(wide_ids[:, _MARGIN + shift : _MARGIN + shift + length] for shift in _PHONE_SHIFTS),
            *(wide_letters[rows, places + shift] for shift in _LETTER_SHIFTS),
            *(wide_letters[rows, _MARGIN + sizes - back] for back in range(1, _LAST_LETTERS + 1)),
            np.minimum(syllables, _FARTHEST),
            np.minimum(syllables[:, -1:] - syllables, _FARTHEST),
            np.clip(syllables - stressed, -_FARTHEST, _FARTHEST) + _FARTHEST,
        ]
        return np.stack(np.broadcast_arrays(*features))


def _is_consonant(phone: str) -> bool:
    return phone[0] not in "AEIOUaeiouæɑɒɔəɛɜɪʊʌ"


class AccentRewriter:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._features = PhoneFeatures(unpack_lines(arrays["phones"]), arrays["letter_scores"])
        self._phones = frozenset(unpack_lines(arrays["phones"]))
        # The weights are small integers, so the sums are exact, whatever batch a word is in.
        self._vectors = arrays["vectors"].astype(np.int16)
        self._output = arrays["output"].astype(np.float32)
        self._bias = arrays["bias"].astype(np.float32)
        labels = unpack_lines(arrays["labels"])
        self._labels = np.array([label and label + " " for label in labels], object)

    def knows(self, phones: str) -> bool:
        return self._phones.issuperset(phones.split())

    def __call__(self, words: Sequence[str], phones: Sequence[str]) -> list[str]:
        """The new phones of lower-case `words`. Old and new phones are parted by spaces."""
        found = [""] * len(words)
        for group, features in self._features(words, [own.split() for own in phones]):
            hidden = self._vectors[0].take(features[0], axis=0)
            for vectors, values in zip(self._vectors[1:], features[1:], strict=True):
                hidden += vectors.take(values, axis=0)
            scores = np.maximum(hidden, 0).reshape(-1, hidden.shape[2]).astype(np.float32) @ self._output
            scores += self._bias.take(features[OWN_PHONE].ravel(), axis=0)
            labels = self._labels[scores.argmax(axis=1)].reshape(len(group), -1)
            for index, own in zip(group, labels.tolist(), strict=True):
                found[index] = "".join(own)[:-1]
        return found
