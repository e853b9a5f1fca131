"""Reading word sequences out of the lattice that the search leaves in its workspace."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pnm_ray.search.kernel import NO_WORD, Workspace


class Hypothesis(NamedTuple):
    words: tuple[str, ...]
    # A weighted natural log-probability: higher is better.
    score: float


class Lattice:
    def __init__(self, work: Workspace) -> None:
        self._nodes, self._arcs = work.nodes, work.arcs

    def best_path(self, node: int) -> list[tuple[int, int]]:
        """The word of each arc, and the node that it reaches."""
        nodes, arcs, path = self._nodes, self._arcs, []
        while node:
            source, word, _, _ = arcs.item(nodes.item(node)[3])
            if word != NO_WORD:
                path.append((word, node))
            node = source
        return path[::-1]

    def node(self, node: int) -> tuple[int, int, float]:
        """Its slot, state and cost."""
        return self._nodes.item(node)[:3]

    def best_paths(self, last: int, count: int, name: Callable[[int], str]) -> list[Hypothesis]:
        """The best different word sequences that end at `last`: an A* search backwards, with exact estimates."""
        nodes, arcs = self._nodes, self._arcs
        ways: dict[int, list[tuple[float, int, int]]] = {}
        seen: set[tuple[int, tuple[str, ...]]] = set()
        visits: Counter[int] = Counter()
        found: list[Hypothesis] = []
        # A node's arcs are tried one at a time, cheapest first. Of equal costs, the path nearest the start goes first.
        queue: list[tuple[float, int, int, tuple[str, ...]]] = [(self.node(last)[2], last, 0, ())]
        while queue and len(found) < count:
            cost, node, turn, words = heapq.heappop(queue)
            if not turn:
                if (node, words) in seen or visits[node] == count:
                    continue
                seen.add((node, words))
                visits[node] += 1
                if not node:
                    found.append(Hypothesis(words, -cost))
                    continue
                if node not in ways:
                    listed = arcs[nodes.item(node)[3] : nodes.item(node + 1)[3]].tolist()
                    ways[node] = sorted({(total, source, word) for source, word, total, _ in listed})
            total, source, word = ways[node][turn]
            if turn + 1 < len(ways[node]):
                heapq.heappush(queue, (cost + ways[node][turn + 1][0] - total, node, turn + 1, words))
            heapq.heappush(queue, (cost, source, 0, words if word == NO_WORD else (name(word), *words)))
        return found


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
