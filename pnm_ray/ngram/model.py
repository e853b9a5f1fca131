"""A back-off n-gram model as flat arrays. Every cost is a negative natural logarithm."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pnm_ray.kernels import compiled

# Every vocabulary starts with these.
MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(3)
# The cost of what cannot happen, such as predicting the start of a sentence.
NEVER = 99.0
_OPEN_COST = 2.0


class Tables(NamedTuple):
    """A trie with a node for each n-gram: the root, word `w` at `w + 1`, then each longer order, sorted.

    A state is the node of a history. The last three arrays cover only the nodes that can be one.
    """

    word: np.ndarray
    cost: np.ndarray
    first_child: np.ndarray
    backoff: np.ndarray
    # The state of the same history without its first word.
    shorter: np.ndarray


@compiled(inline="always")
def _child(words: np.ndarray, first_child: np.ndarray, state: int, word: int) -> int:
    if state == 0:
        return word + 1
    low = np.int64(first_child[state])
    size = first_child[state + 1] - low
    if size == 0:
        return -1
    while size > 1:
        half = size >> 1
        low += half * (words[low + half] <= word)
        size -= half
    return int(low) if words[low] == word else -1


@compiled(inline="always")
def advance(tables: Tables, state: int, word: int) -> tuple[float, int]:
    """The cost of `word` in `state`, and the state after it."""
    words, costs, first_child, backoff, shorter = tables
    cost, found = 0.0, False
    while True:
        node = _child(words, first_child, state, word)
        if node >= 0:
            if not found:
                cost, found = cost + costs[node], True
            if node < len(backoff):
                return cost, node
            if state == 0:
                return cost, 0
        elif not found:
            cost += backoff[state]
        state = shorter[state]


@compiled()
def _advance_all(tables: Tables, states: np.ndarray, words: np.ndarray, costs: np.ndarray) -> None:
    for row in range(len(words)):
        costs[row], states[row] = advance(tables, states[row], words[row])


@dataclass
class Level:
    """The n-grams of one order, sorted by `history`, an index into the order below, and then by `word`."""

    history: np.ndarray
    word: np.ndarray
    cost: np.ndarray
    backoff: np.ndarray


@dataclass(eq=False)
class NgramModel:
    words: list[str]
    levels: list[Level]
    # For words that the language's dictionary lacks: their pronunciations, joined by `|`.
    pronunciations: dict[str, str] = field(default_factory=dict)
    # How a word is usually written inside a sentence, where that is not lower case.
    capitals: dict[str, str] = field(default_factory=dict)
    language: str = ""

    @property
    def order(self) -> int:
        return len(self.levels)

    @property
    def size(self) -> int:
        return sum(len(level.word) for level in self.levels)

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def tables(self) -> Tables:
        levels = self.levels
        sizes = [1] + [len(level.word) for level in levels]
        starts = np.cumsum([0, *sizes])
        children = [np.bincount(level.history, minlength=size) for level, size in zip(levels, sizes, strict=False)]
        tables = Tables(
            np.concatenate([[0], *(level.word for level in levels)], dtype=np.int32),
            np.concatenate([[0], *(level.cost for level in levels)], dtype=np.float32),
            np.concatenate([[1], *children], dtype=np.int32).cumsum(dtype=np.int32),
            np.concatenate([[0], *(level.backoff for level in levels[:-1])], dtype=np.float32),
            np.zeros(starts[-2], np.int32),
        )
        for order, level in enumerate(levels[1:-1], 2):
            if order == 2:
                shorter = level.word + 1
            else:
                shorter = tables.shorter[level.history + starts[order - 1]]
                _advance_all(tables, shorter, level.word.astype(np.int32), np.empty(len(shorter)))
            tables.shorter[starts[order] : starts[order + 1]] = shorter
        return tables

    @property
    def start_state(self) -> int:
        return START + 1 if self.order > 1 else 0

    def opened(self) -> "NgramModel":
        """The model with a fair share for the words that it lacks, however low its own `<unk>` is.

        Most tools give `<unk>` the probability of one unseen word, or none. The search shares it among them all.
        """
        self.levels[0].cost[UNKNOWN] = min(self.levels[0].cost[UNKNOWN], _OPEN_COST)
        self.__dict__.pop("tables", None)
        return self

    def ids(self, words: Iterable[str]) -> np.ndarray:
        index = self.index
        return np.array([index.get(word, UNKNOWN) for word in words], np.int32)

    def ngrams(self, order: int) -> np.ndarray:
        """The word ids of one order's n-grams, a row each."""
        rows = np.empty((1, 0), np.int32)
        for level in self.levels[:order]:
            rows = np.column_stack([rows[level.history], level.word.astype(np.int32)])
        return rows

    def costs(self, ngrams: np.ndarray) -> np.ndarray:
        """For each row of word ids, the cost of its last word after the others."""
        states, costs = np.zeros(len(ngrams), np.int32), np.zeros(len(ngrams))
        for column in ngrams.T:
            _advance_all(self.tables, states, np.ascontiguousarray(column, np.int32), costs)
        return costs

    def sentence_cost(self, words: Sequence[str]) -> float:
        """The cost of the words and of the sentence's end."""
        ids = np.concatenate([[START] * (self.order - 1), self.ids(words), [END]])
        return float(self.costs(np.lib.stride_tricks.sliding_window_view(ids, self.order)).sum())


def arrange(vocabulary: int, ngrams: Sequence[np.ndarray]) -> tuple[list[Level], list[np.ndarray]]:
    """Levels, their costs still zero, of every word and the rows of `ngrams`, which start with the bigrams.

    Rows may repeat, and a missing history is added. Also gives the place of each row in its level.
    """
    levels = [empty_level(np.arange(vocabulary), vocabulary)]
    places = [rows[:, 0] for rows in ngrams]
    for column in range(1, len(ngrams) + 1):
        longer = range(column - 1, len(ngrams))
        keys = [places[at].astype(np.int64) * vocabulary + ngrams[at][:, column] for at in longer]
        distinct, inverse = np.unique(np.concatenate(keys), return_inverse=True)
        places[column - 1 :] = np.split(inverse, np.cumsum([len(part) for part in keys[:-1]], dtype=np.int64))
        levels.append(empty_level(distinct, vocabulary))
    return levels, places


def empty_level(keys: np.ndarray, vocabulary: int) -> Level:
    """The level whose sorted `keys` are `history * vocabulary + word`."""
    history, word = np.divmod(keys, vocabulary)
    return Level(history.astype(np.int32), word.astype(np.int32), *np.zeros((2, len(keys)), np.float32))
