"""The words that a search leaves in its workspace, as a graph of its own, and the readings in that graph."""

import heapq
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pnm_ray.kernels import compiled
from pnm_ray.search.arrays import NO_WORD, Workspace

# `cost` is the edge's own, with its weighted `lm_cost`. `chance` is the share of all paths that pass through it.
EDGE = np.dtype(
    [
        *((name, "i4") for name in ("source", "target", "word", "start", "end")),
        *((name, "f8") for name in ("cost", "lm_cost", "chance")),
    ]
)


class PathWord(NamedTuple):
    spelling: str
    # The lexicon's item, or a negative number for a word that was offered.
    item: int
    # Its slots in the window, with its boundary.
    start: int
    end: int
    # In nats: all that it adds to the path, and the n-gram model's figure before weighting.
    cost: float
    lm_cost: float


class Hypothesis(NamedTuple):
    words: tuple[str, ...]
    # A weighted natural log-probability: higher is better.
    score: float


class Prefix(NamedTuple):
    """Every way through the lattice that begins with these words."""

    # The cost of the best whole path that begins so.
    estimate: float
    words: tuple[str, ...]
    # The n-gram model's cost of the words, with the sentence's end if the prefix is whole.
    lm_cost: float
    # For each node that the words reach: their cost, their `lm_cost`, and their edges as a linked list.
    nodes: dict[int, tuple[float, float, Any]]
    is_whole: bool = False


class Lattice:
    def __init__(self, work: Workspace, last: int, name: Callable[[int], str], width: float) -> None:
        """Keeps the paths within `width` nats of the best."""
        self.edges, remaining = _edges(work.nodes, work.arcs, last, width)
        self.name, self._last, self._remaining = name, last, remaining
        self._first = np.searchsorted(self.edges["source"], np.arange(last + 2))
        self._ways: dict[int, list[Any]] = {}

    def has_rivals(self) -> bool:
        return len(list(itertools.islice(self.readings(), 2))) > 1

    def start(self) -> Prefix:
        return Prefix(self._remaining.item(0), (), 0.0, {0: (0.0, 0.0, None)})

    def _ways_from(self, node: int) -> list[Any]:
        """Each edge's target, spelling, cost, `lm_cost` and cost to the end, and the edge."""
        if node not in self._ways:
            self._ways[node] = [
                (target, None if word == NO_WORD else self.name(word), cost, lm, self._remaining.item(target), edge)
                for edge in self.edges[self._first[node] : self._first[node + 1]].tolist()
                for _, target, word, _, _, cost, lm, _ in [edge]
            ]
        return self._ways[node]

    def follow(self, prefix: Prefix) -> list[Prefix]:
        """The prefix with each word that can come next, and as a whole reading if it can end here."""
        reached, queue = dict(prefix.nodes), sorted(prefix.nodes)
        nodes: dict[str, dict[int, tuple[float, float, Any]]] = {}
        best: dict[str, tuple[float, float]] = {}
        while queue:
            before, lm_before, trail = reached[node := heapq.heappop(queue)]
            for target, spelling, cost, lm_cost, remaining, edge in self._ways_from(node):
                cost += before
                found = reached if spelling is None else nodes.setdefault(spelling, {})
                if spelling is None and target not in reached:
                    heapq.heappush(queue, target)
                if target not in found or cost < found[target][0]:
                    found[target] = (cost, lm_before + lm_cost, trail if spelling is None else (edge, trail))
                    if spelling is not None and (spelling not in best or cost + remaining < best[spelling][0]):
                        best[spelling] = (cost + remaining, lm_before + lm_cost)
        longer = [Prefix(cost, (*prefix.words, word), lm_cost, nodes[word]) for word, (cost, lm_cost) in best.items()]
        if ending := reached.get(self._last):
            longer.append(Prefix(ending[0], prefix.words, ending[1], {self._last: ending}, True))
        return longer

    def readings(self) -> Iterator[Prefix]:
        """The different word sequences, best first."""
        turns = itertools.count()
        queue = [(0.0, 0, self.start())]
        while queue:
            prefix = heapq.heappop(queue)[-1]
            if prefix.is_whole:
                yield prefix
                continue
            for longer in self.follow(prefix):
                # Of equal costs the newest goes first, so that ties never widen the search.
                heapq.heappush(queue, (round(longer.estimate, 6), -next(turns) - 1, longer))

    def path(self, whole: Prefix) -> list[PathWord]:
        words, trail = [], whole.nodes[self._last][2]
        while trail:
            (_, _, word, start, end, cost, lm_cost, _), trail = trail
            words.append(PathWord(self.name(word), word, start, end, cost, lm_cost))
        return words[::-1]


@compiled(nogil=True)
def _edges(nodes: np.ndarray, arcs: np.ndarray, last: int, width: float) -> tuple[np.ndarray, np.ndarray]:
    """The edges by their sources, and each node's least cost to the end."""
    remaining = np.full(last + 1, np.inf)
    # The summed chances of the paths to and from each node, against those of the best ones.
    before, after = np.zeros(last + 1), np.zeros(last + 1)
    remaining[last], before[0], after[last] = 0, 1, 1
    best, counts = np.float64(nodes[last].cost), np.zeros(last + 2, np.int64)
    for node in range(last, 0, -1):
        for arc in arcs[nodes[node].first_arc : nodes[node + 1].first_arc]:
            if arc.cost + remaining[node] <= best + width:
                own = np.float64(arc.cost) - nodes[arc.source].cost
                remaining[arc.source] = min(remaining[arc.source], own + remaining[node])
                after[arc.source] += after[node] * math.exp(nodes[node].cost - arc.cost)
                counts[arc.source + 1] += 1
    places = np.cumsum(counts)
    edges = np.empty(places[-1], EDGE)
    for node in range(1, last + 1):
        for arc in arcs[nodes[node].first_arc : nodes[node + 1].first_arc]:
            if arc.cost + remaining[node] <= best + width:
                share = before[arc.source] * math.exp(nodes[node].cost - arc.cost)
                before[node] += share
                edge = edges[places[arc.source]]
                places[arc.source] += 1
                edge.source, edge.target, edge.word, edge.lm_cost = arc.source, node, arc.word, arc.lm_cost
                edge.start, edge.end = nodes[arc.source].slot, nodes[node].slot
                edge.cost = np.float64(arc.cost) - nodes[arc.source].cost
                edge.chance = share * after[node] / after[0]
    return edges, remaining


def join(pieces: Sequence[Sequence[Hypothesis]], count: int) -> list[Hypothesis]:
    """The best ways to choose one hypothesis from each piece of a row. Each list is best first."""
    if len(pieces) == 1:
        return list(pieces[0][:count])
    # A way is its loss against the best, and the pieces in which it differs.
    ways: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    for at, piece in enumerate(pieces):
        changed = [
            (loss + piece[0].score - other.score, (*changes, (at, rank)))
            for rank, other in enumerate(piece[1:count], 1)
            for loss, changes in ways[: count // rank]
        ]
        ways = sorted(ways + changed)[:count]
    joined: dict[tuple[str, ...], float] = {}
    for _, changes in ways:
        ranks = dict(changes)
        chosen = [piece[ranks.get(at, 0)] for at, piece in enumerate(pieces)]
        joined.setdefault(tuple(word for part in chosen for word in part.words), sum(part.score for part in chosen))
    return [Hypothesis(*item) for item in joined.items()]
