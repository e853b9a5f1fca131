"""The compiled beam search, which turns the costs of each slot of input into a lattice of words.

Tokens walk the lexicon's trie and remember only the slot where their word began. The language model comes in when
a word ends, for every history that ended at that slot, so the phones are matched once however many histories there are.
"""

from typing import NamedTuple

import numpy as np

from pnm_ray.kernels import compiled
from pnm_ray.ngram.model import END, Tables, advance

# `ahead` is the cost, without context, of the likeliest word below a branch; `guess` is that of one entry.
BRANCH = np.dtype([("phone", "i4"), ("ahead", "f4"), ("first_child", "i4"), ("first_entry", "i4")])
ENTRY = np.dtype([("word", "i4"), ("lm_word", "i4"), ("cost", "f4"), ("guess", "f4")])
# A word that the caller offers for the slots from `start` to `end`.
OFFER = np.dtype([("start", "i4"), ("end", "i4"), ("word", "i4"), ("lm_word", "i4"), ("cost", "f4")])
TOKEN = np.dtype([("branch", "i4"), ("origin", "i4"), ("cost", "f4"), ("score", "f4")])
# The lattice: a node is a language-model state after `slot` slots, and its first arc is its best.
NODE = np.dtype([("slot", "i4"), ("state", "i4"), ("cost", "f4"), ("first_arc", "i4")])
ARC = np.dtype([("source", "i4"), ("word", "i4"), ("cost", "f4"), ("state", "i4")])
NO_WORD = -1

INFINITY = np.float32(np.inf)
_BINS = 32
# Context seldom makes a word likelier by more than this, which spares most look-ups.
_CONTEXT_GAIN = 9.0


class Limits(NamedTuple):
    lm_weight: float
    beam: float
    max_tokens: int
    node_beam: float
    max_nodes: int


class Workspace(NamedTuple):
    """Scratch arrays, reused from one search to the next."""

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
            np.zeros(tokens, TOKEN),
            np.zeros(tokens, TOKEN),
            np.zeros(2 * tokens + 1, TOKEN),
            np.zeros(branches, np.int32),
            np.zeros(_BINS + 1, np.int32),
            np.zeros(incoming, ARC),
            np.zeros(limits.max_nodes, ARC),
            np.zeros(slots + 3, np.int32),
            np.zeros((slots + 2) * limits.max_nodes + 1, NODE),
            np.zeros((slots + 2) * (incoming + limits.max_nodes), ARC),
        )


@compiled(_nrt=False)
def _set_token(tokens: np.ndarray, at: int, branch: int, origin: int, cost: float, score: float) -> None:
    token = tokens[at]
    token.branch, token.origin, token.cost, token.score = branch, origin, cost, score


@compiled(_nrt=False)
def _set_arc(arcs: np.ndarray, at: int, source: int, word: int, cost: float, state: int) -> None:
    arc = arcs[at]
    arc.source, arc.word, arc.cost, arc.state = source, word, cost, state


@compiled(_nrt=False)
def _push(
    tokens: np.ndarray, places: np.ndarray, done: int, count: int, branch: int, origin: int, cost: float, score: float
) -> int:
    """Keep the best token of a branch. One that beats any of the first `done`, already expanded, queues again."""
    at = places[branch]
    if at < count and tokens[at].branch == branch:
        if tokens[at].cost <= cost:
            return count
        if at >= done:
            _set_token(tokens, at, branch, origin, cost, score)
            return count
        tokens[at].score = INFINITY
    if count == len(tokens):
        return count
    places[branch] = count
    _set_token(tokens, count, branch, origin, cost, score)
    return count + 1


@compiled(_nrt=False)
def _drop_phones(
    trie: np.ndarray, drop: np.ndarray, tokens: np.ndarray, places: np.ndarray, done: int, count: int, limit: float
) -> int:
    """Let the tokens from `done` on pass phones that the input lacks."""
    least = INFINITY
    for phone in range(1, len(drop) - 1):
        least = min(least, drop[phone])
    while done < count:
        token = tokens[done]
        done += 1
        if token.score + least < limit:
            for child in range(trie[token.branch].first_child, trie[token.branch + 1].first_child):
                cost = token.cost + drop[trie[child].phone]
                score = cost + trie[child].ahead
                if score < limit:
                    count = _push(tokens, places, done, count, child, np.int64(token.origin), cost, score)
    return count


@compiled(_nrt=False)
def _token_limit(tokens: np.ndarray, count: int, bins: np.ndarray, limits: Limits) -> tuple[float, int]:
    """The score that leaves about `max_tokens` within the beam, and the place of the best token."""
    first = 0
    for at in range(count):
        if tokens[at].score < tokens[first].score:
            first = at
    best = tokens[first].score
    if count > limits.max_tokens:
        for step in range(_BINS):
            bins[step] = 0
        for at in range(count):
            bins[int(min((tokens[at].score - best) * (_BINS / limits.beam), _BINS))] += 1
        total = 0
        for step in range(_BINS):
            total += bins[step]
            if total > limits.max_tokens:
                return best + (step + 1) * limits.beam / _BINS, first
    return best + limits.beam, first


@compiled(_nrt=False)
def _read_slot(
    trie: np.ndarray,
    emit: np.ndarray,
    tokens: np.ndarray,
    count: int,
    into: np.ndarray,
    work: Workspace,
    limits: Limits,
) -> tuple[int, int, float]:
    """Move the tokens over a slot. Gives how many go on, how many ended a word, and the score to stay under."""
    kept, first = _token_limit(tokens, count, work.bins, limits)
    places, beam = work.places, np.float32(limits.beam)
    moved, ended, limit = np.int64(0), np.int64(0), INFINITY
    # The best token goes first, so that the limit is tight from the start.
    for turn in range(count):
        token = tokens[first if turn == 0 else 0 if turn == first else turn]
        if not token.score < kept:
            continue
        branch, origin = np.int64(token.branch), np.int64(token.origin)
        if trie[branch].first_entry < trie[branch + 1].first_entry and token.score + emit[-1] < limit:
            _set_token(work.ended, ended, branch, origin, token.cost + emit[-1], token.score)
            ended += 1
        for child in range(trie[branch].first_child, trie[branch + 1].first_child):
            cost = token.cost + emit[trie[child].phone]
            score = cost + trie[child].ahead
            if score < limit:
                limit = min(limit, score + beam)
                moved = _push(into, places, np.int64(0), moved, child, origin, cost, score)
        score = token.score + emit[0]
        if branch and score < limit:
            limit = min(limit, score + beam)
            moved = _push(into, places, np.int64(0), moved, branch, origin, token.cost + emit[0], score)
    return int(moved), int(ended), float(limit)


@compiled(_nrt=False)
def _join(
    lm: Tables, work: Workspace, limits: Limits, origin: int, word: int, lm_word: int, cost: float, least: float,
    gathered: tuple[int, int, float],
) -> tuple[int, int, float]:  # fmt: skip
    """Add arcs for a word after each node of slot `origin`. `least` is the least that the model may add to `cost`.

    `gathered` is the number of leaders, the number of incoming arcs, and the cost to stay under.
    """
    leading, incoming, limit = gathered
    leaders = work.leaders
    for source in range(work.first_node[origin], work.first_node[origin + 1]):
        total, state = work.nodes[source].cost + cost, np.int64(work.nodes[source].state)
        if not total + least < (limit if leading else INFINITY):
            break
        if lm_word >= 0:
            lm_cost, state = advance(lm, state, lm_word)
            total += limits.lm_weight * lm_cost
        if leading and total >= limit:
            continue
        if incoming < len(work.incoming):
            _set_arc(work.incoming, incoming, source, word, total, state)
            incoming += 1
        at = 0
        while at < leading and leaders[at].state != state:
            at += 1
        if at < leading and leaders[at].cost <= total:
            continue
        if at == leading:
            leading = min(leading + 1, len(leaders))
            at = leading - 1
        while at and leaders[at - 1].cost > total:
            leaders[at] = leaders[at - 1]
            at -= 1
        _set_arc(leaders, at, source, word, total, state)
        limit = min(limit, leaders[0].cost + limits.node_beam)
        if leading == len(leaders):
            limit = min(limit, leaders[-1].cost)
    return leading, incoming, limit


@compiled(_nrt=False)
def _commit(work: Workspace, slot: int, leading: int, incoming: int) -> None:
    """Make the leaders the nodes of `slot`."""
    nodes, first = work.nodes, work.first_node[slot]
    written = nodes[first].first_arc
    for at in range(leading):
        leader, node = work.leaders[at], nodes[first + at]
        node.slot, node.state, node.cost = slot, leader.state, leader.cost
        work.arcs[written] = leader
        written += 1
        for other in range(incoming):
            if work.incoming[other].state == leader.state or leader.state < 0:
                work.arcs[written] = work.incoming[other]
                written += 1
        nodes[first + at + 1].first_arc = written
    work.first_node[slot + 1] = first + leading


@compiled(nogil=True, _nrt=False)
def search(
    trie: np.ndarray, entries: np.ndarray, lm: Tables, emit: np.ndarray, drop: np.ndarray, offers: np.ndarray,
    state: int, closes: bool, all_arcs: bool, limits: Limits, work: Workspace,
) -> int:  # fmt: skip
    """Fill the workspace's lattice and give its last node, or -1 if no path gets there.

    `emit[slot, phone]` is the cost of reading a slot as a phone: 0 is no phone and the last is the word boundary.
    `drop[slot, phone]` is that of a phone missing before the slot. `offers` are sorted by their ends.
    An arc's cost is that of the best path through it so far. If the input `closes` a sentence, its end is charged.
    """
    slots, zero, none = len(emit), np.int64(0), np.int64(NO_WORD)
    tokens, into, nodes, first_node = work.tokens, work.next_tokens, work.nodes, work.first_node
    _set_arc(work.leaders, zero, none, none, 0.0, state)
    _commit(work, zero, zero + 1, zero)
    count, ended, offer, limit = zero, zero, 0, np.float64(np.inf)
    for slot in range(slots + 1):
        if slot:
            if slot < slots:
                # Words that have just ended are often far ahead of the tokens that go on.
                for at in range(ended):
                    guess = entries[trie[work.ended[at].branch].first_entry].guess
                    limit = min(limit, work.ended[at].cost + guess + trie[0].ahead + limits.beam)
            count = _drop_phones(trie, drop[slot], tokens, work.places, zero, count, limit)
            for at in range(count):
                token, cost = tokens[at], drop[slot, -1]
                branch = np.int64(token.branch)
                if token.score + cost < limit and trie[branch].first_entry < trie[branch + 1].first_entry:
                    _set_token(work.ended, ended, branch, np.int64(token.origin), token.cost + cost, token.score)
                    ended += 1
            gathered = (zero, zero, limit - trie[0].ahead if slot < slots else np.inf)
            while offer < len(offers) and offers[offer].end == slot:
                item = offers[offer]
                origin, word, lm_word = np.int64(item.start), np.int64(item.word), np.int64(item.lm_word)
                gathered = _join(lm, work, limits, origin, word, lm_word, np.float64(item.cost), 0.0, gathered)
                offer += 1
            gathered = _join(lm, work, limits, slot - 1, none, none, np.float64(emit[slot - 1, 0]), 0.0, gathered)
            for at in range(ended):
                token = work.ended[at]
                origin = np.int64(token.origin)
                heard = np.float64(token.cost) - nodes[first_node[origin]].cost
                for index in range(trie[token.branch].first_entry, trie[token.branch + 1].first_entry):
                    entry = entries[index]
                    least = max(entry.guess - entry.cost - _CONTEXT_GAIN * limits.lm_weight, 0.0)
                    if token.cost + entry.cost + least < gathered[2] or not gathered[0]:
                        word, lm_word = np.int64(entry.word), np.int64(entry.lm_word)
                        gathered = _join(lm, work, limits, origin, word, lm_word, heard + entry.cost, least, gathered)
            _commit(work, slot, gathered[0], gathered[1] if all_arcs else zero)
        if slot == slots:
            break
        if first_node[slot + 1] > first_node[slot]:
            cost = nodes[first_node[slot]].cost
            done, score = count, cost + trie[0].ahead
            count = _push(tokens, work.places, done, count, zero, slot, cost, score)
            count = _drop_phones(trie, drop[slot], tokens, work.places, done, count, min(limit, score + limits.beam))
        count, ended, limit = _read_slot(trie, emit[slot], tokens, count, into, work, limits)
        tokens, into = into, tokens

    leading, incoming, _ = _join(lm, work, limits, slots, none, END if closes else none, 0.0, 0.0, (zero, zero, np.inf))
    # One node gathers every ending, whatever its state.
    work.leaders[0].state = -1
    _commit(work, slots + 1, min(leading, 1), incoming if all_arcs else zero)
    return first_node[slots + 1] if leading else -1
