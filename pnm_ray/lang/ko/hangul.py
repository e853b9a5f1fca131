"""Hangul words to phones, many at a time: rules for the spelling, and a model for what the spelling hides."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pnm_ray.buffers import string_array, string_parts, strings_of
from pnm_ray.lang.cjk.classifier import CHOICES, ContextClassifier, Feature
from pnm_ray.lang.cjk.keys import code_points
from pnm_ray.lang.ko.sounds import CODAS, ONSETS, START, VOWELS, Juncture, final_phones, juncture_phones
from pnm_ray.text.arrays import Strings

_ALL_HANGUL = re.compile("[가-힣]*")
_FIRST_SYLLABLE = ord("가")
# A syllable's number is its opening (onset and vowel) times this, plus its coda.
_CODA_COUNT = len(CODAS) - 1
# The opening of the mark that ends a word.
_END = len(ONSETS) * len(VOWELS)
# Added to the plain juncture's score. The model has memorised its words, and is too bold with new ones.
_PLAIN_BONUS = 10


class Joints(NamedTuple):
    """Words end to end, each closed by an end mark. The arrays have a value for each character."""

    syllables: np.ndarray
    # The previous syllable's coda and this one's opening, as one number.
    meetings: np.ndarray
    # Where each word begins, and then the number of characters.
    bounds: np.ndarray


def joints_of(words: pa.Array) -> Joints:
    offsets, data = string_parts(words)
    # A syllable has three bytes.
    starts = offsets // 3
    codes = code_points(data.tobytes().decode()).astype(np.int32)
    syllables = np.insert(codes - _FIRST_SYLLABLE, starts[1:], _END * _CODA_COUNT)
    bounds = starts + np.arange(len(starts))
    openings = syllables // _CODA_COUNT
    codas = syllables - openings * _CODA_COUNT
    codas[bounds[1:] - 1] = CODAS.index(START)
    return Joints(syllables, np.roll(codas, 1) * (_END + 1) + openings, bounds)


def meeting_phones(meeting: int) -> list[list[str]]:
    """The phones of a meeting under each kind of juncture."""
    coda, opening = divmod(meeting, _END + 1)
    if opening == _END:
        return [final_phones(CODAS[coda])]
    onset, vowel = divmod(opening, len(VOWELS))
    return [juncture_phones(CODAS[coda], ONSETS[onset], VOWELS[vowel], juncture) for juncture in Juncture]


def juncture_features(joints: Joints, at: np.ndarray) -> list[Feature]:
    word = np.repeat(np.arange(len(joints.bounds) - 1), np.diff(joints.bounds))[at]
    start, end = joints.bounds[word], joints.bounds[word + 1] - 1
    # Beyond its word, every neighbour is the end mark.
    third, second, before, this, after, next_but_one = (
        joints.syllables[np.clip(at + shift, start - 1, end)].astype(np.int64) for shift in range(-3, 3)
    )
    coda = joints.meetings[at] // (_END + 1)
    onset = this // (_CODA_COUNT * len(VOWELS))
    place = np.minimum(at - start, 4) * 8 + np.minimum(end - at, 4)
    pair = before << 14 | this
    return [
        (coda << 5 | onset,),
        (coda << 5 | onset, place),
        (joints.meetings[at],),
        (this,),
        (this, np.minimum(at - start, 2)),
        (this << 5 | coda,),
        (this, place),
        (this << 14 | after,),
        (this << 14 | after, coda),
        (this << 14 | after, next_but_one),
        (before << 5 | onset,),
        (second << 14 | before, onset),
        (pair,),
        (pair, second),
        (pair, after),
        (pair, second << 14 | after),
        (pair, third << 14 | second),
    ]


class HangulReader:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._classifier = ContextClassifier(arrays)
        # A meeting's phones are worked out when it is first seen. Its runs follow one another, by juncture.
        self._runs = Strings()
        self._run_count = 0
        self._first_runs = np.full(len(CODAS) * (_END + 1), -1, np.int32)
        self._allowed = np.zeros((len(self._first_runs), CHOICES), bool)
        self._is_open = np.zeros(len(self._first_runs), bool)

    def choices(self, joints: Joints) -> tuple[np.ndarray, np.ndarray]:
        """The positions where the juncture makes a difference, and the junctures that each may have."""
        for meeting in np.unique(joints.meetings[self._first_runs[joints.meetings] < 0]).tolist():
            runs = ["".join([phone + " " for phone in phones]) for phones in meeting_phones(meeting)]
            self._first_runs[meeting] = self._run_count
            self._runs.extend(runs)
            self._run_count += len(runs)
            self._allowed[meeting, [runs.index(run) for run in runs]] = True
            self._is_open[meeting] = len(set(runs)) > 1
        at = np.flatnonzero(self._is_open[joints.meetings])
        return at, self._allowed[joints.meetings[at]]

    def __call__(self, words: Sequence[str], plain: bool = False) -> list[str]:
        """Each word's phones, or none unless it is all Hangul syllables. `plain` reads it by its spelling alone."""
        if not _ALL_HANGUL.fullmatch("".join(words)):
            words = [word if _ALL_HANGUL.fullmatch(word) else "" for word in words]
        return [phones[:-1] for phones in self.runs(strings_of(words), plain).to_pylist()]

    def runs(self, words: pa.Array, plain: bool = False) -> pa.Array:
        """The phones of words that are all Hangul syllables, with a space after each phone."""
        joints = joints_of(words)
        at, allowed = self.choices(joints)
        runs = self._first_runs[joints.meetings]
        if not plain:
            scores = self._classifier.scores(juncture_features(joints, at), allowed)
            scores[:, Juncture.PLAIN] += _PLAIN_BONUS
            runs[at] += scores.argmax(axis=1)
        offsets, data = string_parts(self._runs.take(runs))
        return string_array(offsets[joints.bounds], data)
