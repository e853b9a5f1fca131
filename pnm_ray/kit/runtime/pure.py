"""The pure Python runtime: it needs the standard library alone."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from operator import add, mul
from typing import Any

from pnm_ray.kit.folder import COST_UNIT, Ngrams
from pnm_ray.kit.runtime import graph
from pnm_ray.kit.runtime.base import LabelLattice, Runtime

Rows = list[list[float]]
_dot = getattr(math, "sumprod", lambda first, second: sum(map(mul, first, second)))


def _as_rows(weight: Mapping[str, Any]) -> Rows:
    values, width = weight["values"], weight["shape"][-1]
    rows = [values[start : start + width] for start in range(0, len(values), width)]
    scales = weight.get("scales", [1.0] * len(rows))
    return [[value * scale for value in row] for row, scale in zip(rows, scales, strict=True)]


def _affine(matrix: Rows, vector: list[float], bias: list[float]) -> list[float]:
    return [_dot(row, vector) + offset for row, offset in zip(matrix, bias, strict=True)]


def _sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(0.5 * value)


def _best(values: list[float]) -> int:
    return values.index(max(values))


def _spans(sizes: Iterable[int]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(sizes, initial=0)))


class PythonRuntime(Runtime, graph.Operations):
    def __init__(self, weights: Mapping[str, Any], heads: Sequence[int]) -> None:
        self.weights, self._heads = {name: _as_rows(weight) for name, weight in weights.items()}, heads

    def words(self, symbols: list[int], lengths: list[int]) -> dict[str, Rows]:
        return graph.words(self, symbols, lengths)

    def sentences(
        self, features: Sequence[list[int]], summaries: Sequence[Rows], lengths: list[int], states: Sequence[Rows]
    ) -> tuple[list[list[int]], Rows]:
        owners = [index for index, rows in enumerate(states) for _ in rows]
        outputs = graph.sentences(self, self._heads, features, [*chain(*summaries)], lengths, [*chain(*states)], owners)
        return outputs["tags"], outputs["scores"]

    def integers(self, values: list[int]) -> list[int]:
        return values

    def lattice(self, scores: Rows, margin: float) -> LabelLattice:
        best = [*map(_best, scores)]
        rivals = [
            (at, chr(label), row[top] - score)
            for at, (row, top) in enumerate(zip(scores, best, strict=True))
            for label, score in enumerate(row)
            if label != top and score > row[top] - margin
        ]
        return LabelLattice("".join(map(chr, best)), rivals)

    def ngram_costs(self, ngrams: Ngrams, symbols: list[str], paths: list[str]) -> list[float]:
        totals = []
        for word, path in zip(symbols, paths, strict=True):
            # By order, the n-grams that end at the last token.
            total, nodes = 0, {0: ngrams.graphones[ngrams.opening, ngrams.opening]}
            for pair in zip(word + ngrams.closing, path + ngrams.closing, strict=True):
                token = ngrams.graphones.get(pair, 0)
                cost, histories, nodes = ngrams.levels[0].costs[token], nodes, {0: token}
                for order, level in enumerate(ngrams.levels[1:]):
                    if order in histories:
                        cost += ngrams.levels[order].backoffs[histories[order]]
                        key = histories[order] * ngrams.size + token
                        at = bisect_left(level.keys, key)
                        if at < len(level.keys) and level.keys[at] == key:
                            cost, nodes[order + 1] = level.costs[at], at
                total += cost
            totals.append(total * COST_UNIT)
        return totals

    def embed(self, name: str, ids: list[int]) -> Rows:
        return self.take(self.weights[f"{name}.weight"], ids)

    def embed_sum(self, name: str, rows_of_ids: list[list[int]]) -> Rows:
        return [[*map(sum, zip(*self.embed(name, ids), strict=True))] for ids in rows_of_ids]

    def linear(self, name: str, rows: Rows) -> Rows:
        return [_affine(self.weights[f"{name}.weight"], row, self.weights[f"{name}.bias"][0]) for row in rows]

    def _lstm(self, name: str, side: int, rows: Rows) -> Rows:
        bias = self.weights[f"{name}.bias"][side]
        own = slice(side * len(bias), (side + 1) * len(bias))
        inputs, recurrent = self.weights[f"{name}.input"][own], self.weights[f"{name}.recurrent"][own]
        size = len(bias) // 4
        hidden, cell, output = [0.0] * size, [0.0] * size, []
        for row in rows:
            gates = _affine(recurrent, hidden, _affine(inputs, row, bias))
            cell = [
                _sigmoid(gates[size + at]) * old + _sigmoid(gates[at]) * math.tanh(gates[2 * size + at])
                for at, old in enumerate(cell)
            ]
            hidden = [_sigmoid(gates[3 * size + at]) * math.tanh(value) for at, value in enumerate(cell)]
            output.append(hidden)
        return output

    def bilstm(self, name: str, rows: Rows, lengths: list[int]) -> tuple[Rows, Rows]:
        output: Rows = []
        finals = []
        for start, end in _spans(lengths):
            forward, backward = self._lstm(name, 0, rows[start:end]), self._lstm(name, 1, rows[start:end][::-1])
            output += map(add, forward, backward[::-1])
            finals.append(forward[-1] + backward[-1])
        return output, finals

    def add(self, first: Rows, second: Rows) -> Rows:
        return [[*map(add, one, other)] for one, other in zip(first, second, strict=True)]

    def relu(self, rows: Rows) -> Rows:
        return [[max(value, 0.0) for value in row] for row in rows]

    def take(self, rows: Rows, indices: list[int]) -> Rows:
        return [rows[index] for index in indices]

    def log_softmax(self, rows: Rows) -> Rows:
        result = []
        for row in rows:
            top = max(row)
            total = top + math.log(sum(math.exp(value - top) for value in row))
            result.append([value - total for value in row])
        return result

    def best_of_each(self, rows: Rows, sizes: Sequence[int]) -> list[list[int]]:
        return [[_best(row[start:end]) for start, end in _spans(sizes)] for row in rows]
