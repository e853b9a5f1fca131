"""Words and their pronunciations, as a trie of phones."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.errors import PnmError
from pnm_ray.ngram.model import UNKNOWN, NgramModel
from pnm_ray.search.arrays import BRANCH, ENTRY
from pnm_ray.search.sounds import SoundModel

# No input word is longer; a longer stretch has lost its boundaries.
LONGEST_WORD = 40


class Lexicon:
    """An item for each word and pronunciation. Phones have the ids 1 to n, and the word boundary n + 1.

    `words` and `pronunciations`, whose phones are separated by spaces, are lists or Arrow arrays.
    `costs` are those of choosing each pronunciation. `rarities` count only for words that the language model lacks,
    on top of its `<unk>`; by default those words share it equally. The items after the first `plain` are the forms
    that words take beside other words.
    """

    def __init__(
        self,
        phones: Sequence[str],
        words: Any,
        pronunciations: Any,
        costs: Any = None,
        rarities: Any = None,
        plain: int | None = None,
    ) -> None:
        self.phones, self.rarities = tuple(phones), rarities
        self.boundary = len(phones) + 1
        self.words, self.pronunciations = pa.array(words, pa.string()), pa.array(pronunciations, pa.string())
        self.plain = len(words) if plain is None else plain
        self.costs = np.zeros(len(words), np.float32) if costs is None else np.asarray(costs, np.float32)
        split = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(self.pronunciations))
        ids = pc.index_in(split.values, pa.array(self.phones))
        if ids.null_count:
            at = pc.index(ids.is_null(), True).as_py()
            word = self.words[pc.list_parent_indices(split)[at].as_py()].as_py()
            raise PnmError(f"the pronunciation of {word!r} has the unknown phone {split.values[at].as_py()!r}")
        self._ids, self._offsets = ids.to_numpy() + 1, split.offsets.to_numpy()
        self._model_ids: tuple[NgramModel, np.ndarray] | None = None
        self._grow_trie()
        self.sounds = SoundModel(self._ids, self._offsets, self.boundary)

    def _grow_trie(self) -> None:
        """Number the branches depth by depth, which keeps each one's children together."""
        starts, lengths = self._offsets[:-1], np.diff(self._offsets)
        self.branches = np.zeros(len(starts), np.int64)
        keys, self._depths = [np.zeros(1, np.int64)], [0, 1]
        items = np.arange(len(starts))
        for depth in range(lengths.max(initial=0)):
            items = items[lengths[items] > depth]
            wanted = self.branches[items] * self.boundary + self._ids[starts[items] + depth]
            # Sorted by the depth before, the items are nearly sorted for this one.
            order = np.argsort(wanted, kind="stable")
            items, wanted = items[order], wanted[order]
            new = np.diff(wanted, prepend=-1) > 0
            self.branches[items] = self._depths[-1] + np.cumsum(new) - 1
            keys.append(wanted[new])
            self._depths.append(self._depths[-1] + len(keys[-1]))
        self._parent, self._phone = np.divmod(np.concatenate(keys), self.boundary)

    @cached_property
    def spellings(self) -> list[str]:
        return list(self.words.to_pylist())

    def ids_in(self, lm: NgramModel) -> np.ndarray:
        """Each item's word in the model. Tuning asks many times."""
        if self._model_ids is None or self._model_ids[0] is not lm:
            self._model_ids = lm, pc.index_in(self.words, pa.array(lm.words, pa.string())).fill_null(UNKNOWN).to_numpy()
        return self._model_ids[1]

    def ids(self, item: int) -> bytes:
        """An item's phones."""
        return bytes(self._ids[self._offsets[item] : self._offsets[item + 1]].astype(np.uint8))

    def least(self, values: np.ndarray) -> np.ndarray:
        """For each branch, the least of the `values` of the items that end there, or infinity."""
        least = np.full(len(self._parent), np.inf, np.float32)
        np.minimum.at(least, self.branches, values.astype(np.float32))
        return least

    def compile(self, lm_words: np.ndarray, costs: np.ndarray, guesses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The search's branches and entries, given each item's id in the model, own cost and cost without context."""
        size = len(self._parent)
        order = np.argsort(self.branches * 4096.0 + guesses)
        entries = np.zeros(len(order), ENTRY)
        entries["word"], entries["lm_word"] = order, lm_words[order]
        entries["cost"], entries["guess"] = costs[order], guesses[order]
        ahead = self.least(guesses)
        for start, end in zip(self._depths[-2:0:-1], self._depths[:1:-1], strict=True):
            np.minimum.at(ahead, self._parent[start:end], ahead[start:end].copy())
        trie = np.zeros(size + 1, BRANCH)
        trie["phone"][:-1], trie["ahead"][:-1] = self._phone, ahead
        trie["first_child"] = np.cumsum(np.concatenate([[1], np.bincount(self._parent[1:], minlength=size)]))
        trie["first_entry"][1:] = np.cumsum(np.bincount(self.branches, minlength=size))
        return trie, entries
