"""From label scores to readings, for every runtime.

A path is a word's labels, as a string with a character for each label id: such strings are cheap to edit and compare.
"""

import math
from collections.abc import Iterable, Sequence

from pnm_ray.kit.folder import Ngrams
from pnm_ray.kit.records import Symbols, spelt
from pnm_ray.kit.runtime.base import Runtime
from pnm_ray.kit.runtime.graph import Matrix
from pnm_ray.kit.vocabulary import Vocabulary

# (cost in nats over the network's favourite, path)
Paths = list[tuple[float, str]]
# Paths that cost more than this, or rank lower, seldom win the reranking.
MARGIN, MOST_PATHS = 2.5, 6
# English labels are chosen apart, so a path can have no primary stress or two.
_STRESS_COST = 3.0


def _paths(best: str, rivals: dict[int, list[tuple[str, float]]]) -> Paths:
    paths = [(0.0, best)]
    for at, others in rivals.items():
        paths += [
            (cost + loss, path[:at] + label + path[at + 1 :])
            for cost, path in paths
            for label, loss in others
            if cost + loss < MARGIN
        ]
        if len(paths) > MOST_PATHS:
            paths.sort()
            del paths[MOST_PATHS:]
    return paths


class PathDecoder:
    def __init__(self, vocabulary: Vocabulary, runtime: Runtime, ngrams: Ngrams | None, weight: float) -> None:
        self._runtime, self._ngrams, self._weight = runtime, ngrams if weight else None, weight
        self._written = ["".join(f"{symbol}\0" for symbol in output) for output in vocabulary.outputs]
        self._spells = vocabulary.direction == "p2g"
        self.stressed = vocabulary.direction == "g2p" and any(text.endswith("1\0") for text in self._written)
        self._stresses = ["1" * text.count("1\0") for text in self._written]
        self._sounds = [text.translate(dict.fromkeys(b"012")) for text in self._written]

    def paths(self, scores: Matrix, lengths: Sequence[int]) -> list[Paths]:
        """The likeliest paths of each word."""
        best, rivals = self._runtime.lattice(scores, MARGIN)
        remaining, end = iter(rivals), 0
        nothing = len(best), "", 0.0
        row, label, loss = next(remaining, nothing)
        found = []
        for length in lengths:
            start, end = end, end + length
            own: dict[int, list[tuple[str, float]]] = {}
            while row < end:
                own.setdefault(row - start, []).append((label, loss))
                row, label, loss = next(remaining, nothing)
            found.append(_paths(best[start:end], own))
        return found

    def reranked(self, words: Sequence[Iterable[int]], found: list[Paths]) -> list[Paths]:
        """Add the n-gram model's costs. It sees what the network cannot: the labels' effect on each other."""
        doubtful = [at for at, paths in enumerate(found) if len(paths) > 1]
        if self._ngrams is None or not doubtful:
            return found
        symbols: list[str] = []
        for at in doubtful:
            symbols += ["".join(map(chr, words[at]))] * len(found[at])
        every = [path for at in doubtful for _, path in found[at]]
        costs, weight, found = iter(self._runtime.ngram_costs(self._ngrams, symbols, every)), self._weight, list(found)
        for at in doubtful:
            found[at] = [(cost + weight * more, path) for (cost, path), more in zip(found[at], costs, strict=False)]
        return found

    def _chances(self, paths: Paths) -> list[tuple[float, str]]:
        if self.stressed:
            paths = [(cost + _STRESS_COST * (path.translate(self._stresses) != "1"), path) for cost, path in paths]
        least = min(paths)[0]
        return [(math.exp(least - cost), path) for cost, path in paths]

    def _clear_favourite(self, paths: Paths) -> str:
        """The path that is likelier than all the others together, if there is one, as there mostly is."""
        least, path = min(paths)
        if self.stressed and path.translate(self._stresses) != "1":
            return ""
        return path if sum([math.exp(least - cost) for cost, _ in paths]) < 2 else ""

    def best(self, paths: Paths) -> Symbols:
        """The likeliest sounds, whatever their stress or alignment, and then the likeliest path that makes them."""
        path = paths[0][1]
        if len(paths) > 1 and not (path := self._clear_favourite(paths)):
            chances, totals = sorted(self._chances(paths), reverse=True), {}  # type: ignore[var-annotated]
            table = self._sounds if self.stressed else self._written
            for chance, path in chances:
                totals.setdefault(path.translate(table), [0.0, path])[0] += chance
            path = max(totals.values())[1]
        symbols = path.translate(self._written).split("\0")[:-1]
        return spelt(symbols) if self._spells else tuple(symbols)
