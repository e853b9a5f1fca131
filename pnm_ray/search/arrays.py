"""The records and scratch arrays of the compiled search."""

from typing import NamedTuple

import numpy as np

from pnm_ray.ngram.model import Tables

# `ahead` is the cost, without context, of the likeliest word below a branch; `guess` is that of one entry.
BRANCH = np.dtype([("phone", "i4"), ("ahead", "f4"), ("first_child", "i4"), ("first_entry", "i4")])
ENTRY = np.dtype([("word", "i4"), ("lm_word", "i4"), ("cost", "f4"), ("guess", "f4")])
# A word that the caller offers for the slots from `start` to `end`.
OFFER = np.dtype([("start", "i4"), ("end", "i4"), ("word", "i4"), ("lm_word", "i4"), ("cost", "f4")])
TOKEN = np.dtype([("branch", "i4"), ("origin", "i4"), ("cost", "f4"), ("score", "f4")])
# The lattice: a node is a language-model state after `slot` slots, and its first arc is its best.
NODE = np.dtype([("slot", "i4"), ("state", "i4"), ("cost", "f4"), ("first_arc", "i4")])
ARC = np.dtype([("source", "i4"), ("word", "i4"), ("cost", "f4"), ("state", "i4"), ("lm_cost", "f4")])
# Where a search stands: the slots read, the tokens that go on, those that ended a word, and the score to stay under.
CURSOR = np.dtype([("slot", "i4"), ("count", "i4"), ("ended", "i4"), ("limit", "f8")])
NO_WORD = -1
# What a search does after its last slot.
GO_ON, END_WORD, END_SENTENCE = range(3)

# The scores of tokens are counted in this many steps of the beam.
BINS = 32


class Limits(NamedTuple):
    lm_weight: float
    beam: float
    max_tokens: int
    node_beam: float
    max_nodes: int
    # Whether the lattice gets every arc, or only each node's best. The best path is the same.
    keeps_rivals: bool


class Network(NamedTuple):
    """What a search needs besides its input."""

    trie: np.ndarray
    entries: np.ndarray
    lm: Tables
    limits: Limits


class Costs(NamedTuple):
    """The input. Id 0 is no phone, and the last id is the word boundary."""

    # [slot, id]: the cost of reading a slot as that id.
    emit: np.ndarray
    # [slot, id]: the cost of that id missing before the slot.
    drop: np.ndarray
    offers: np.ndarray


class Workspace(NamedTuple):
    """Scratch arrays, reused from one search to the next."""

    cursor: np.ndarray
    tokens: np.ndarray
    next_tokens: np.ndarray
    # Tokens that have just passed a word's end.
    ended: np.ndarray
    # The place in the token list of each branch's token. A stale place is harmless, so it is never cleared.
    places: np.ndarray
    bins: np.ndarray
    # The arcs that reach the current slot, and the best one for each state, cheapest first.
    incoming: np.ndarray
    leaders: np.ndarray
    first_node: np.ndarray
    nodes: np.ndarray
    arcs: np.ndarray

    @classmethod
    def allocate(cls, branches: int, slots: int, limits: Limits) -> "Workspace":
        tokens, incoming = 8 * limits.max_tokens, 24 * limits.max_nodes
        return cls(
            np.zeros(1, CURSOR),
            np.zeros(tokens, TOKEN),
            np.zeros(tokens, TOKEN),
            np.zeros(2 * tokens + 1, TOKEN),
            np.zeros(branches, np.int32),
            np.zeros(BINS + 1, np.int32),
            np.zeros(incoming, ARC),
            np.zeros(limits.max_nodes, ARC),
            np.zeros(slots + 3, np.int32),
            np.zeros((slots + 2) * limits.max_nodes + 1, NODE),
            np.zeros((slots + 2) * (incoming + limits.max_nodes), ARC),
        )
