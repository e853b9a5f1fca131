"""The compiled beam search, which turns the costs of each slot of input into a lattice of words.

Tokens walk the lexicon's trie and remember only the slot where their word began. The language model comes in when
a word ends, for every history that ended at that slot, so the phones are matched once however many histories there are.
"""

import numpy as np

from pnm_ray.kernels import compiled
from pnm_ray.ngram.model import END, Tables, advance
from pnm_ray.search.arrays import BINS, END_SENTENCE, GO_ON, NO_WORD, Costs, Limits, Network, Workspace

INFINITY = np.float32(np.inf)
# Context seldom makes a word likelier by more than this, which spares most look-ups.
_CONTEXT_GAIN = 9.0


@compiled(_nrt=False)
def _set_token(tokens: np.ndarray, at: int, branch: int, origin: int, cost: float, score: float) -> None:
    token = tokens[at]
    token.branch, token.origin, token.cost, token.score = branch, origin, cost, score


@compiled(_nrt=False)
def _set_arc(arcs: np.ndarray, at: int, source: int, word: int, cost: float, state: int, lm_cost: float) -> None:
    arc = arcs[at]
    arc.source, arc.word, arc.cost, arc.state, arc.lm_cost = source, word, cost, state, lm_cost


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
        for step in range(BINS):
            bins[step] = 0
        for at in range(count):
            bins[int(min((tokens[at].score - best) * (BINS / limits.beam), BINS))] += 1
        total = 0
        for step in range(BINS):
            total += bins[step]
            if total > limits.max_tokens:
                return best + (step + 1) * limits.beam / BINS, first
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
        lm_cost = 0.0
        if lm_word >= 0:
            lm_cost, state = advance(lm, state, lm_word)
            total += limits.lm_weight * lm_cost
        if leading and total >= limit:
            continue
        if incoming < len(work.incoming):
            _set_arc(work.incoming, incoming, source, word, total, state, lm_cost)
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
        _set_arc(leaders, at, source, word, total, state, lm_cost)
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
            arc = work.incoming[other]
            is_leader = arc.source == leader.source and arc.word == leader.word and arc.cost == leader.cost
            if (arc.state == leader.state or leader.state < 0) and not is_leader:
                work.arcs[written] = arc
                written += 1
        nodes[first + at + 1].first_arc = written
    work.first_node[slot + 1] = first + leading


@compiled(_nrt=False)
def _end_words(
    net: Network, work: Workspace, costs: Costs, tokens: np.ndarray, slot: int, count: int, ended: int, limit: float,
    is_last: bool,
) -> tuple[int, float]:  # fmt: skip
    """Make the nodes of `slot`. Gives the number of tokens, now with dropped phones, and the score to stay under."""
    trie, entries, lm, limits = net
    emit, drop, offers = costs
    zero, none = np.int64(0), np.int64(NO_WORD)
    if not is_last:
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
    gathered = (zero, zero, np.inf if is_last else limit - trie[0].ahead)
    for offer in offers:
        if offer.end == slot:
            origin, word, lm_word = np.int64(offer.start), np.int64(offer.word), np.int64(offer.lm_word)
            gathered = _join(lm, work, limits, origin, word, lm_word, np.float64(offer.cost), 0.0, gathered)
    gathered = _join(lm, work, limits, slot - 1, none, none, np.float64(emit[slot - 1, 0]), 0.0, gathered)
    for at in range(ended):
        token = work.ended[at]
        origin = np.int64(token.origin)
        heard = np.float64(token.cost) - work.nodes[work.first_node[origin]].cost
        for index in range(trie[token.branch].first_entry, trie[token.branch + 1].first_entry):
            entry = entries[index]
            least = max(entry.guess - entry.cost - _CONTEXT_GAIN * limits.lm_weight, 0.0)
            if token.cost + entry.cost + least < gathered[2] or not gathered[0]:
                word, lm_word = np.int64(entry.word), np.int64(entry.lm_word)
                gathered = _join(lm, work, limits, origin, word, lm_word, heard + entry.cost, least, gathered)
    _commit(work, slot, gathered[0], gathered[1] if limits.keeps_rivals else zero)
    return count, limit


@compiled(_nrt=False)
def _copy_tokens(tokens: np.ndarray, into: np.ndarray, places: np.ndarray, count: int) -> None:
    for at in range(count):
        into[at] = tokens[at]
        places[tokens[at].branch] = at


@compiled(nogil=True, _nrt=False)
def search(net: Network, work: Workspace, costs: Costs, state: int, until: int, ending: int) -> int:
    """Go on from the workspace's cursor to slot `until`. At slot 0, begin in the language model's `state`.

    With an `ending` other than `GO_ON`, give the lattice's last node, or -1 if no path gets there. That leaves the
    cursor and its tokens as they are, so the search can still go on. An arc's cost is that of the best path through it.
    """
    trie, limits, cursor = net.trie, net.limits, work.cursor[0]
    zero, none = np.int64(0), np.int64(NO_WORD)
    if cursor.slot == 0:
        _set_arc(work.leaders, zero, none, none, 0.0, state, 0.0)
        _commit(work, zero, zero + 1, zero)
        cursor.count, cursor.ended, cursor.limit = 0, 0, np.inf
    count, ended, limit = np.int64(cursor.count), np.int64(cursor.ended), cursor.limit
    tokens, into = work.next_tokens, work.tokens
    _copy_tokens(work.tokens, tokens, work.places, count)
    is_kept = True
    for slot in range(np.int64(cursor.slot), until):
        if slot:
            count, limit = _end_words(net, work, costs, tokens, slot, count, ended, limit, np.bool_(False))
        if work.first_node[slot + 1] > work.first_node[slot]:
            cost = work.nodes[work.first_node[slot]].cost
            done, score = count, cost + trie[0].ahead
            count = _push(tokens, work.places, done, count, zero, slot, cost, score)
            reach = min(limit, score + limits.beam)
            count = _drop_phones(trie, costs.drop[slot], tokens, work.places, done, count, reach)
        count, ended, limit = _read_slot(trie, costs.emit[slot], tokens, count, into, work, limits)
        tokens, into, is_kept = into, tokens, slot % 2 == cursor.slot % 2
    if until > cursor.slot:
        # Both lists now get the tokens: the first for going on, and the second for ending.
        _copy_tokens(tokens, work.next_tokens if is_kept else work.tokens, work.places, count)
    cursor.slot, cursor.count, cursor.ended, cursor.limit = until, count, ended, limit
    if ending == GO_ON:
        return -1
    if until:
        _end_words(net, work, costs, work.next_tokens, until, count, ended, limit, np.bool_(True))
    last_word = END if ending == END_SENTENCE else none
    leading, incoming, _ = _join(net.lm, work, limits, until, none, last_word, 0.0, 0.0, (zero, zero, np.inf))
    # One node gathers every ending, whatever its state.
    work.leaders[0].state = -1
    _commit(work, until + 1, min(leading, 1), incoming if limits.keeps_rivals else zero)
    return work.first_node[until + 1] if leading else -1
