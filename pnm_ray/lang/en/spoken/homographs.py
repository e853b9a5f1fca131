"""Choosing between the two readings of a homograph.

A small network guesses which part of speech fits the gap between a word's neighbours. Each homograph then has a linear
model over that guess, the neighbouring words and, where meaning decides, vectors of what the sentence is about.
scripts/train_homographs.py makes both.
"""

from functools import cache
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from pnm_ray.lang.en.dictionary import DATA
from pnm_ray.lang.en.spoken.scanner import split_key
from pnm_ray.lexicon.shipped import load_arrays, unpack_lines
from pnm_ray.text.arrays import truths
from pnm_ray.text.pieces import Pieces

FILE = "homographs.npz"
SLOTS = ("NN", "NNS", "NNP", "JJ", "RB", "VB", "VBD", "VBN", "VBZ", "VBG")
NEAR = (-4, -3, -2, -1, 1, 2, 3, 4)
FAR = (*range(-10, 0), *range(1, 11))
# The words at these places in `NEAR` are features by themselves. The words in `FAR` are too, wherever they stand.
_ADJACENT = slice(2, 6)
_CUE_KINDS = 5


class Words:
    """Numbers pieces as the model knows them."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._rows = {name: row for row, name in enumerate(names)}

    def _other_row(self, key: str) -> int:
        kind, text = split_key(key)
        return (self._rows.get(text.lower()) if kind in ("mark", "symbol") else 0) or self._rows.get(f"<{kind}>", 1)

    def rows(self, keys: list[str]) -> np.ndarray:
        """Twice each piece's row, plus one if it has a capital and then small letters."""
        known = self._rows.get
        # An unknown word is known by its ending. Rows 0 and 1 are the row's edge and anything else.
        found = [
            known(key) or (self._other_row(key) if " " in key else known("-" + key[-3:]) or known("-" + key[-2:], 1))
            for key in map(str.lower, keys)
        ]
        rows = np.array(found, np.int32) * truths(keys)
        return 2 * rows + truths(map(str.istitle, map(itemgetter(slice(2)), keys)))


class HomographEvidence(NamedTuple):
    """What the linear models see of some homographs."""

    # The network's hidden layer and log probabilities, the odds that these give, two cues of case, and a constant.
    syntax: np.ndarray
    # Numbers that each name a homograph, a place and the word there.
    cues: np.ndarray
    # Which of the homographs depend on meaning, and for those the vectors and cues of the wider sentence.
    by_meaning: np.ndarray
    meaning: np.ndarray
    far_cues: np.ndarray


class Homographs:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays = arrays
        self.words = Words(unpack_lines(arrays["names"]))
        entries = [line.split("|") for line in unpack_lines(arrays["readings"])]
        self.readings = {word: (usual, other) for word, usual, other in entries}
        self._numbers = {word: number for number, word in enumerate(self.readings)}
        # The network's numbers are small integers, so its sums are exact, whatever batch a sentence is in.
        self._layer = arrays["layer"].astype(np.float32)
        self._output = arrays["output"].astype(np.float64)
        self._full_stops = self.words.rows([f"mark {mark}" for mark in ".!?"])
        self._sentence_ends = self.words.rows(["", *(f"mark {mark}" for mark in '.!?:"')])

    def numbers(self, keys: list[str]) -> np.ndarray:
        """Each piece's place in `readings`, or -1."""
        return np.fromiter(map(self._numbers.get, map(str.lower, keys), repeat(-1)), np.int16, len(keys))

    def evidence(self, pieces: Pieces, positions: np.ndarray, numbers: np.ndarray) -> HomographEvidence:
        arrays = self._arrays
        rows = pieces.vocabulary.column(self.words.rows)
        near = rows.take(pieces.window(positions, NEAR).T)
        vectors = arrays["vectors"].take(near >> 1, axis=0) + arrays["case"].take(near & 1, axis=0)
        hidden = vectors.reshape(len(positions), -1).astype(np.float32) @ self._layer
        hidden = np.maximum(hidden + arrays["layer_bias"], 0)
        logits = (hidden @ self._output) * arrays["output_scale"] + arrays["output_bias"]
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances = chances / chances.sum(axis=1, keepdims=True) + 1e-4
        usual, other = np.log((arrays["slots"][numbers] * chances[:, None]).sum(axis=2)).T
        titled = rows.take(pieces.ids[positions]) & 1
        opens = (near[:, 3:4] == self._sentence_ends).any(axis=1)
        syntax = np.column_stack(
            [
                hidden * arrays["hidden_scale"],
                np.log(chances),
                other - usual,
                titled & opens,
                titled & ~opens,
                numbers >= 0,
            ]
        )

        size = len(self.words.names)
        first_cue = numbers.astype(np.int64)[:, None] * _CUE_KINDS * size
        cues = first_cue + np.arange(1, _CUE_KINDS) * size + (near[:, _ADJACENT] >> 1)
        by_meaning = np.flatnonzero(arrays["meaning_rows"][numbers] >= 0)
        far = self._within_sentence(rows.take(pieces.window(positions[by_meaning], FAR).T)) >> 1
        senses = arrays["senses"].take(far, axis=0)
        weights = arrays["salience"].take(far)
        topic = (
            np.einsum("pws,pw->ps", senses, weights, dtype=np.int32) / np.sqrt(1.0 + (weights**2).sum(axis=1))[:, None]
        )
        middle = len(FAR) // 2
        meaning = np.column_stack([topic, senses[:, middle - 1], senses[:, middle]]) * arrays["sense_scale"]
        return HomographEvidence(syntax, cues, by_meaning, meaning, np.where(far > 0, first_cue[by_meaning] + far, -1))

    def _within_sentence(self, far: np.ndarray) -> np.ndarray:
        """The neighbours, without those of other sentences: "yesterday" in the next one says nothing of "read"."""
        before, after = np.split((far[:, :, None] == self._full_stops).any(axis=2), 2, axis=1)
        beyond = np.hstack([before[:, ::-1].cumsum(axis=1)[:, ::-1] > before, after.cumsum(axis=1) > after])
        return np.where(beyond, 0, far)

    def _cue_weights(self, cues: np.ndarray) -> np.ndarray:
        known = self._arrays["cues"]
        places = np.minimum(np.searchsorted(known, cues), len(known) - 1)
        return (self._arrays["cue_weights"].take(places) * (known.take(places) == cues)).sum(axis=1)

    def choose(self, pieces: Pieces) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the homographs, and for each whether it takes the second of its readings."""
        positions, scores = self.scores(pieces)
        return positions, scores > 0

    def scores(self, pieces: Pieces) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the homographs, and for each the log odds of its second reading."""
        numbers = pieces.values(self.numbers)
        positions = np.flatnonzero(numbers >= 0)
        if not positions.size:
            return positions, positions
        numbers, arrays = numbers[positions], self._arrays
        seen = self.evidence(pieces, positions, numbers)
        scores = (seen.syntax * arrays["syntax_weights"][numbers]).sum(axis=1) + self._cue_weights(seen.cues)
        weights = arrays["meaning_weights"][arrays["meaning_rows"][numbers[seen.by_meaning]]]
        scores[seen.by_meaning] += (seen.meaning * weights).sum(axis=1) + self._cue_weights(seen.far_cues)
        return positions, scores


@cache
def homographs() -> Homographs:
    return Homographs(load_arrays(DATA / FILE))
