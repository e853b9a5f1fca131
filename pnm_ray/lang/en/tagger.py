"""NLTK's perceptron part-of-speech tagger, giving the same tags, on just the words that are asked for."""

from functools import cache

import numpy as np

from pnm_ray.lang.en.dictionary import DATA
from pnm_ray.lexicon.shipped import load_arrays, unpack_lines
from pnm_ray.text.pieces import EDGE, Pieces

# Weights are stored as whole thousandths, which is all the precision that they have.
WEIGHT_SCALE = 1000
START_TAGS = ("-START-", "-START2-")

_NO_TAG = -1
# A word's features, by where the word stands from the one being tagged.
_SUFFIX, _INITIAL, _WORD, _LAST, _LAST_SUFFIX, _SECOND_LAST, _NEXT, _NEXT_SUFFIX, _SECOND_NEXT = range(9)
# In NLTK's order, the features that depend on earlier tags come between the others.
_STATIC_SLOTS = [0, 1, 2, 6, 8, 9, 10, 11, 12, 13]
_DYNAMIC_SLOTS = [3, 4, 5, 7]


def _normalise(word: str) -> str:
    if "-" in word and word[0] != "-":
        return "!HYPHEN"
    if word[:1].isdigit():
        return "!YEAR" if word.isdigit() and len(word) == 4 else "!DIGITS"
    return word.lower()


class PerceptronTagger:
    def __init__(self) -> None:
        arrays = load_arrays(DATA / "tagger.npz")
        # In reverse alphabetical order, so that `argmax` breaks a tie as NLTK does.
        self.tags = unpack_lines(arrays["tags"])
        names = unpack_lines(arrays["features"])
        # Row 0 is for every feature that has no weights.
        self._rows = dict(zip(names, range(1, len(names) + 1), strict=True))
        self._weights = np.zeros((len(names) + 1, len(self.tags)), np.int32)
        self._weights[np.repeat(np.arange(1, len(names) + 1), arrays["counts"]), arrays["columns"]] = arrays["weights"]
        self._fixed = dict(zip(unpack_lines(arrays["fixed_words"]), arrays["fixed_tags"].tolist(), strict=True))
        history = [*self.tags, *START_TAGS]
        row = self._rows.get
        self._last_tag = np.array([row(f"i-1 tag {tag}", 0) for tag in history])
        self._second_last_tag = np.array([row(f"i-2 tag {tag}", 0) for tag in history])
        self._tag_pair = np.array([[row(f"i tag+i-2 tag {a} {b}", 0) for b in history] for a in history])
        # Indexed by a word's own feature and the tag before it.
        words, tags, rows = arrays["tag_word_features"]
        self._tag_word = np.zeros((words.max() + 1, len(history)), np.int32)
        self._tag_word[words, tags] = rows

    def _fixed_tags(self, words: list[str]) -> np.ndarray:
        return np.array([self._fixed.get(word, _NO_TAG) for word in words], np.int8)

    def _features(self, words: list[str]) -> np.ndarray:
        row = self._rows.get
        features = []
        for word in words:
            form = _normalise(word)
            suffix = form[-3:]
            features += [
                row("i suffix " + word[-3:], 0),
                row("i pref1 " + word[:1], 0),
                row("i word " + form, 0),
                row("i-1 word " + form, 0),
                row("i-1 suffix " + suffix, 0),
                row("i-2 word " + form, 0),
                row("i+1 word " + form, 0),
                row("i+1 suffix " + suffix, 0),
                row("i+2 word " + form, 0),
            ]
        return np.array(features, np.int32).reshape(-1, 9)

    def _static_features(self, pieces: Pieces, positions: np.ndarray) -> np.ndarray:
        second_last, last, here, following, second_next = pieces.window(positions, range(-2, 3))
        table = pieces.vocabulary.column(self._features)
        row = self._rows.get
        opens, closes = last == EDGE, following == EDGE
        before = np.where(opens, row("i-2 word -START-", 0), row("i-2 word -START2-", 0))
        after = np.where(closes, row("i+2 word -END2-", 0), row("i+2 word -END-", 0))
        return np.array([
            np.full(len(positions), row("bias")),
            table[here, _SUFFIX],
            table[here, _INITIAL],
            table[here, _WORD],
            np.where(opens, row("i-1 word -START2-", 0), table[last, _LAST]),
            np.where(opens, row("i-1 suffix T2-", 0), table[last, _LAST_SUFFIX]),
            np.where(second_last == EDGE, before, table[second_last, _SECOND_LAST]),
            np.where(closes, row("i+1 word -END-", 0), table[following, _NEXT]),
            np.where(closes, row("i+1 suffix ND-", 0), table[following, _NEXT_SUFFIX]),
            np.where(second_next == EDGE, after, table[second_next, _SECOND_NEXT]),
        ])  # fmt: skip

    def tag(self, pieces: Pieces, wanted: np.ndarray) -> np.ndarray:
        """The index in `tags` of each position's tag. Only those at `wanted` are sure to be worked out."""
        tags = pieces.values(self._fixed_tags)
        positions = _needed(pieces, tags, wanted)
        if not positions.size:
            return tags
        static = self._static_features(pieces, positions)
        depth = positions - pieces.offsets[pieces.rows[positions]]
        start = len(self.tags)
        for wave in _waves(positions, depth):
            here, inside = positions[wave], depth[wave]
            last = np.where(inside > 0, tags.take(here - 1, mode="clip"), start)
            second_last = np.where(inside > 1, tags.take(here - 2, mode="clip"), start + (inside == 0))
            features = np.empty((14, len(wave)), np.int32)
            features[_STATIC_SLOTS] = static[:, wave]
            features[_DYNAMIC_SLOTS] = (
                self._last_tag[last],
                self._second_last_tag[second_last],
                self._tag_pair[last, second_last],
                self._tag_word[features[6], last],
            )
            tags[here] = self._best(features)
        return tags

    def _best(self, features: np.ndarray) -> np.ndarray:
        scores = self._weights.take(features[0], axis=0)
        for rows in features[1:]:
            scores += self._weights.take(rows, axis=0)
        best = scores.argmax(axis=1)
        # NLTK adds floats, so where whole thousandths tie, its rounding errors decide.
        everyone = np.arange(len(best))
        scores[everyone, best] -= 1
        tied = np.flatnonzero(scores[everyone, scores.argmax(axis=1)] > scores[everyone, best])
        if tied.size:
            best[tied] = (self._weights[features[:, tied]] / WEIGHT_SCALE).cumsum(axis=0)[-1].argmax(axis=1)
        return best


def _needed(pieces: Pieces, tags: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The untagged positions that `wanted` depends on: each tag depends on the two before it."""
    needed = np.zeros(len(tags), bool)
    frontier = wanted
    while (frontier := frontier[(tags[frontier] == _NO_TAG) & ~needed[frontier]]).size:
        needed[frontier] = True
        depth = frontier - pieces.offsets[pieces.rows[frontier]]
        last = frontier[depth > 0] - 1
        # Where the last word is untagged it brings in the one before, which keeps the frontier from doubling.
        skipping = (depth > 1) & (tags.take(frontier - 1, mode="clip") != _NO_TAG)
        frontier = np.concatenate([last, frontier[skipping] - 2])
    return np.flatnonzero(needed)


def _waves(positions: np.ndarray, depth: np.ndarray) -> list[np.ndarray]:
    """Indices into `positions`, in groups that depend only on earlier groups."""
    order = np.arange(len(positions))
    independent = np.diff(positions, prepend=-3) > np.minimum(depth, 2)
    rank = order - np.maximum.accumulate(order * independent)
    return np.split(np.argsort(rank, kind="stable"), np.cumsum(np.bincount(rank))[:-1])


@cache
def tagger() -> PerceptronTagger:
    return PerceptronTagger()
