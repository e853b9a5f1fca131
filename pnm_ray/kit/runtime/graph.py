"""The network, written once over operations that each runtime supplies, and that the ONNX export records.

A matrix has a row for each symbol of each word, or each word of each sentence, and `lengths` says where they end.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

Matrix = Any
Integers = Any


class Operations(ABC):
    """`name` is that of a layer, whose weights are `name.weight`, `name.bias` and so on."""

    weights: Mapping[str, Any]

    @abstractmethod
    def embed(self, name: str, ids: Integers) -> Matrix: ...

    @abstractmethod
    def embed_sum(self, name: str, rows_of_ids: Integers) -> Matrix: ...

    @abstractmethod
    def linear(self, name: str, rows: Matrix) -> Matrix: ...

    @abstractmethod
    def bilstm(self, name: str, rows: Matrix, lengths: Integers) -> tuple[Matrix, Matrix]:
        """Each row's two states, and each sequence's two final states. The gates are in torch's order."""

    @abstractmethod
    def add(self, first: Matrix, second: Matrix) -> Matrix: ...

    @abstractmethod
    def relu(self, rows: Matrix) -> Matrix: ...

    @abstractmethod
    def take(self, rows: Matrix, indices: Integers) -> Matrix: ...

    @abstractmethod
    def log_softmax(self, rows: Matrix) -> Matrix: ...

    @abstractmethod
    def best_of_each(self, rows: Matrix, sizes: Sequence[int]) -> Integers:
        """The place of the highest value within each consecutive group of columns."""


def _layers(ops: Operations, name: str, rows: Matrix, lengths: Integers) -> tuple[Matrix, Matrix]:
    rows, final = ops.bilstm(f"{name}.0", rows, lengths)
    layer = 1
    while f"{name}.{layer}.bias" in ops.weights:
        output, final = ops.bilstm(f"{name}.{layer}", rows, lengths)
        rows, layer = ops.add(rows, output), layer + 1
    return rows, final


def words(ops: Operations, symbols: Integers, lengths: Integers) -> dict[str, Matrix]:
    """Each symbol's label `scores` without context. The rest is what `sentences` needs."""
    states, final = _layers(ops, "encoder", ops.embed("symbols", symbols), lengths)
    outputs = {"scores": ops.log_softmax(ops.linear("output", states))}
    if "summary.bias" in ops.weights:
        outputs |= {"states": states, "summaries": ops.linear("summary", final)}
    return outputs


def sentences(
    ops: Operations,
    heads: Sequence[int],
    features: Integers,
    summaries: Matrix,
    lengths: Integers,
    states: Matrix,
    owners: Integers,
) -> dict[str, Matrix]:
    """Each word's `tags`, and the label `scores` in context of the symbols `states`, whose words are `owners`."""
    context, _ = _layers(ops, "context", ops.add(ops.embed_sum("features", features), summaries), lengths)
    feedback = ops.add(ops.linear("from_symbol", states), ops.take(ops.linear("from_word", context), owners))
    logits = ops.add(ops.linear("output", states), ops.linear("correction", ops.relu(feedback)))
    return {"tags": ops.best_of_each(ops.linear("tags", context), heads), "scores": ops.log_softmax(logits)}
