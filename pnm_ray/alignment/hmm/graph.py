"""A transcript as the states that the search walks through.

Before each word, and after the last, is a junction. Chains of states leave it: a pause and a filler, which lead back
to it, and one for each pronunciation of the word, which lead to the next junction.
"""

from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.states import FILLER, FIRST_PHONE, PAUSE, STATES_PER_PHONE

# A word's pronunciations as phone numbers, the usual one first.
Variants = tuple[tuple[int, ...], ...]

PAUSE_CHAIN, FILLER_CHAIN, FIRST_VARIANT = 0, 1, 2
MAX_VARIANTS = 60
_SHORTEST_PAUSE = 4
_GAP = (array("H", [PAUSE] * _SHORTEST_PAUSE), array("H", [FILLER]))


class Graph(NamedTuple):
    # Each state's column in the costs.
    classes: np.ndarray
    # Where each chain's states begin, and each junction's chains. Both end with the total.
    chain_starts: np.ndarray
    junction_starts: np.ndarray

    @property
    def words(self) -> int:
        return len(self.junction_starts) - 2

    def phone_counts(self) -> np.ndarray:
        """Of each word's usual pronunciation."""
        usual = self.junction_starts[:-2] + FIRST_VARIANT
        return (self.chain_starts[usual + 1] - self.chain_starts[usual]) // STATES_PER_PHONE

    def usual_states(self) -> tuple[np.ndarray, np.ndarray]:
        """The classes of the usual pronunciations, in order, and the word of each."""
        counts = self.phone_counts() * STATES_PER_PHONE
        words = np.repeat(np.arange(self.words), counts)
        within = np.arange(len(words)) - (np.cumsum(counts) - counts)[words]
        return self.classes[self.chain_starts[self.junction_starts[words] + FIRST_VARIANT] + within], words


@lru_cache(1 << 16)
def _chains(variants: Variants) -> tuple[array, ...]:
    parts = range(FIRST_PHONE, FIRST_PHONE + STATES_PER_PHONE)
    spelt = [[STATES_PER_PHONE * phone + part for phone in variant for part in parts] for variant in variants]
    return (*_GAP, *(array("H", states) for states in spelt[:MAX_VARIANTS]))


def build_graph(words: Sequence[Variants]) -> Graph:
    junctions = [*map(_chains, words), _GAP]
    chains = [chain for junction in junctions for chain in junction]
    return Graph(
        np.frombuffer(b"".join(chains), np.uint16),
        np.cumsum([0, *map(len, chains)], dtype=np.int64),
        np.cumsum([0, *map(len, junctions)], dtype=np.int64),
    )
