"""The NumPy runtime."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from pnm_ray.kit.folder import COST_UNIT, Ngrams
from pnm_ray.kit.runtime import graph
from pnm_ray.kit.runtime.base import LabelLattice, Runtime


def as_arrays(weights: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """JSON weights as float arrays."""
    arrays = {}
    for name, weight in weights.items():
        arrays[name] = np.array(weight["values"], np.float32).reshape(weight["shape"])
        if "scales" in weight:
            arrays[name] *= np.array(weight["scales"], np.float32).reshape(*weight["shape"][:-1], 1)
    return arrays


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _characters(codes: np.ndarray) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le")


@lru_cache(maxsize=8)
def _graphone_table(ngrams: Ngrams) -> np.ndarray:
    table = np.zeros(ngrams.shape, np.uint32)
    for (symbol, label), index in ngrams.graphones.items():
        table[ord(symbol), ord(label)] = index
    return table


class ArrayRuntime(Runtime):
    """What NumPy and ONNX Runtime share: their rows are arrays."""

    def integers(self, values: list[int]) -> np.ndarray:
        return np.array([values], np.int32)

    def _sentence_inputs(
        self, features: Sequence[Any], summaries: Sequence[Any], lengths: list[int], states: Sequence[Any], width: int
    ) -> dict[str, np.ndarray]:
        return {
            "features": np.concatenate(features),
            "summaries": np.concatenate(summaries),
            "lengths": np.array(lengths, np.int32),
            "states": np.concatenate(states) if states else np.zeros((0, width), np.float32),
            "owners": np.arange(len(states), dtype=np.int32).repeat([len(rows) for rows in states]),
        }

    def lattice(self, scores: np.ndarray, margin: float) -> LabelLattice:
        every, best = np.arange(len(scores)), scores.argmax(1)
        top = scores[every, best]
        close = scores > (top - margin)[:, None]
        close[every, best] = False
        rows, labels = np.divmod(np.flatnonzero(close), scores.shape[1])
        losses = top[rows] - scores[rows, labels]
        return LabelLattice(_characters(best), zip(rows.tolist(), _characters(labels), losses.tolist(), strict=True))

    def ngram_costs(self, ngrams: Ngrams, symbols: list[str], paths: list[str]) -> list[float]:
        framed = (
            ngrams.opening + (ngrams.closing + ngrams.opening).join(part) + ngrams.closing for part in (symbols, paths)
        )
        tokens = _graphone_table(ngrams)[tuple(map(_codes, framed))]
        opens = tokens == ngrams.graphones[ngrams.opening, ngrams.opening]
        # Order by order: the n-grams that end at `ends` are `nodes` of their level.
        ends, nodes = np.arange(len(tokens)), tokens
        costs = np.frombuffer(ngrams.levels[0].costs, np.uint8)[tokens].astype(np.int32)
        for below, level in zip(ngrams.levels, ngrams.levels[1:], strict=False):
            going = ~opens[(ends + 1) % len(tokens)]
            ends, nodes = ends[going] + 1, nodes[going]
            costs[ends] += np.frombuffer(below.backoffs, np.int8)[nodes]
            keys, wanted = np.frombuffer(level.keys, np.uint32), nodes * np.uint32(ngrams.size) + tokens[ends]
            # A word's paths share most of their n-grams, and a search in order stays in the processor's cache.
            distinct, places = np.unique(wanted, return_inverse=True)
            nodes = np.minimum(keys.searchsorted(distinct), len(keys) - 1).astype(np.uint32)[places]
            found = keys[nodes] == wanted
            ends, nodes = ends[found], nodes[found]
            costs[ends] = np.frombuffer(level.costs, np.uint8)[nodes]
        costs[opens] = 0
        return (np.add.reduceat(costs, np.flatnonzero(opens)) * COST_UNIT).tolist()


class NumpyRuntime(ArrayRuntime, graph.Operations):
    def __init__(self, weights: Mapping[str, np.ndarray], heads: Sequence[int]) -> None:
        self.weights, self._heads = weights, heads

    def words(self, symbols: list[int], lengths: list[int]) -> dict[str, np.ndarray]:
        return graph.words(self, np.array(symbols), np.array(lengths))

    def sentences(
        self, features: Sequence[Any], summaries: Sequence[Any], lengths: list[int], states: Sequence[Any]
    ) -> tuple[list[list[int]], np.ndarray]:
        inputs = self._sentence_inputs(features, summaries, lengths, states, self.weights["output.weight"].shape[1])
        outputs = graph.sentences(self, self._heads, **inputs)
        return outputs["tags"].tolist(), outputs["scores"]

    def embed(self, name: str, ids: np.ndarray) -> np.ndarray:
        return self.weights[f"{name}.weight"][ids]

    def embed_sum(self, name: str, rows_of_ids: np.ndarray) -> np.ndarray:
        return self.embed(name, rows_of_ids).sum(1)

    def linear(self, name: str, rows: np.ndarray) -> np.ndarray:
        return rows @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def bilstm(self, name: str, rows: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        recurrent = self.weights[f"{name}.recurrent"].transpose(0, 2, 1)
        inputs = rows @ self.weights[f"{name}.input"].transpose(0, 2, 1) + self.weights[f"{name}.bias"][:, None]
        size, ends, sides = recurrent.shape[1], lengths.cumsum(), np.arange(2)[:, None]
        output = np.empty((2, len(rows), size), np.float32)
        hidden, cell = np.zeros((2, 2, len(lengths), size), np.float32)
        for step in range(lengths.max()):
            active = np.flatnonzero(lengths > step)
            at = np.stack([ends[active] - lengths[active] + step, ends[active] - 1 - step])
            gates = inputs[sides, at] + hidden[:, active] @ recurrent
            write, keep, _, show = np.split(0.5 + 0.5 * np.tanh(0.5 * gates), 4, axis=2)
            cell[:, active] = keep * cell[:, active] + write * np.tanh(gates[..., 2 * size : 3 * size])
            output[sides, at] = hidden[:, active] = show * np.tanh(cell[:, active])
        return np.concatenate(output, axis=1), np.concatenate(hidden, axis=1)

    def add(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first + second

    def relu(self, rows: np.ndarray) -> np.ndarray:
        return np.maximum(rows, 0)

    def take(self, rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
        return rows[indices]

    def log_softmax(self, rows: np.ndarray) -> np.ndarray:
        rows = rows - rows.max(1, keepdims=True)
        return rows - np.log(np.exp(rows).sum(1, keepdims=True))

    def best_of_each(self, rows: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        return np.stack([group.argmax(1) for group in np.split(rows, np.cumsum(sizes)[:-1], axis=1)], axis=1)
