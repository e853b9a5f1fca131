"""`graph` recorded as ONNX models with INT8 weights.

Activations stay in float. Scaling them on the fly, as dynamic quantisation does, would make a word's reading depend on
the rest of its batch.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from pnm_ray.kit.runtime import graph
from pnm_ray.kit.vocabulary import FEATURE_COUNT

_OPSET, _IR_VERSION = 17, 8
# ONNX orders an LSTM's gates input, output, forget, cell; torch orders them input, forget, cell, output.
_GATES = [0, 3, 1, 2]


class Weight(NamedTuple):
    values: np.ndarray
    # For each row of INT8 values, or None for floats.
    scales: np.ndarray | None


def quantise(weights: Mapping[str, np.ndarray]) -> dict[str, Weight]:
    result = {}
    for name, values in weights.items():
        scales = np.maximum(np.abs(values).max(-1, keepdims=True), 1e-12) / 127
        rounded = np.rint(values / scales).astype(np.int8)
        result[name] = Weight(values, None) if name.endswith(".bias") else Weight(rounded, scales)
    return result


class _Recorder(graph.Operations):
    def __init__(self, weights: Mapping[str, Weight]) -> None:
        self.weights = weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._layout: tuple[str, str] | None = None

    def _node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = f"{kind}_{len(self._nodes)}"
        outputs = [name, f"{name}_final"] if kind == "LSTM" else [name]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return name

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, order="C"), name))
        return name

    def _weight(self, name: str, arrange: Any = lambda array: array) -> str:
        """ONNX Runtime folds the cast and the product when it loads the model."""
        values, scales = self.weights[name]
        if scales is None:
            return self._constant(arrange(values))
        return self._node("Mul", self._node("Cast", arrange(values), to=TensorProto.FLOAT), arrange(scales))

    def embed(self, name: str, ids: str) -> str:
        return self.take(self._weight(f"{name}.weight"), ids)

    def embed_sum(self, name: str, rows_of_ids: str) -> str:
        return self._node("ReduceSum", self.embed(name, rows_of_ids), [1], keepdims=0)

    def linear(self, name: str, rows: str) -> str:
        return self._node("Gemm", rows, self._weight(f"{name}.weight"), self._weight(f"{name}.bias"), transB=1)

    def _grid(self, lengths: str) -> tuple[str, str]:
        """The row at each [time, sequence], and each row's two places among the [time, direction, sequence] states."""
        if self._layout is None:
            node, zero, one = self._node, np.int32(0), np.int32(1)
            longest, count = (
                node("ReduceMax", lengths, keepdims=0),
                node("Cast", node("Size", lengths), to=TensorProto.INT32),
            )
            times = node("Unsqueeze", node("Range", zero, longest, one), [1])
            grid = node(
                "Add", node("CumSum", lengths, zero, exclusive=1), node("Min", times, node("Sub", lengths, one))
            )
            present = node("Transpose", node("Less", times, lengths))
            pairs = node("Cast", node("Transpose", node("NonZero", present)), to=TensorProto.INT32)
            sequence, time = (node("Gather", pairs, [column], axis=1) for column in (0, 1))
            planes = node("Add", node("Add", time, time), np.array([0, 1], np.int32))
            self._layout = grid, node("Add", node("Mul", planes, count), sequence)
        return self._layout

    def bilstm(self, name: str, rows: str, lengths: str) -> tuple[str, str]:
        size = self.weights[f"{name}.recurrent"].values.shape[2]

        def gates(array: np.ndarray) -> np.ndarray:
            return array.reshape(2, 4, size, -1)[:, _GATES].reshape(array.shape)

        grid, places = self._grid(lengths)
        matrices = self._weight(f"{name}.input", gates), self._weight(f"{name}.recurrent", gates)
        bias = self._weight(f"{name}.bias", lambda array: np.pad(gates(array), ((0, 0), (0, 4 * size))))
        states = self._node(
            "LSTM", self.take(rows, grid), *matrices, bias, lengths, direction="bidirectional", hidden_size=size
        )
        both = (
            self.take(self._node("Reshape", states, [-1, size]), places),
            self._node("Transpose", f"{states}_final", perm=[1, 0, 2]),
        )
        output, final = (self._node("Reshape", value, [-1, 2 * size]) for value in both)
        return output, final

    def add(self, first: str, second: str) -> str:
        return self._node("Add", first, second)

    def relu(self, rows: str) -> str:
        return self._node("Relu", rows)

    def take(self, rows: str, indices: str) -> str:
        return self._node("Gather", rows, indices)

    def log_softmax(self, rows: str) -> str:
        return self._node("LogSoftmax", rows)

    def best_of_each(self, rows: str, sizes: Sequence[int]) -> str:
        # A short group repeats its last column, and ArgMax takes the first of equals.
        starts = np.cumsum([0, *sizes[:-1]])[:, None]
        columns = starts + np.minimum(np.arange(max(sizes)), np.array(sizes)[:, None] - 1)
        return self._node("ArgMax", self._node("Gather", rows, columns, axis=1), axis=2, keepdims=0)

    def model(self, inputs: Mapping[str, tuple[int, list[Any]]], outputs: Mapping[str, str]) -> bytes:
        nodes, needed = (
            [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()],
            {*outputs.values()},
        )
        for node in reversed(self._nodes):
            if needed.intersection(node.output):
                nodes.insert(0, node)
                needed.update(node.input)
        kinds = {name: TensorProto.INT64 if name == "tags" else TensorProto.FLOAT for name in outputs}
        recorded = helper.make_graph(
            nodes,
            "pnm-kit",
            [helper.make_tensor_value_info(name, *form) for name, form in inputs.items()],
            [helper.make_tensor_value_info(name, kind, [None, None]) for name, kind in kinds.items()],
            [constant for constant in self._constants if constant.name in needed],
        )
        model = helper.make_model(recorded, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
        onnx.checker.check_model(model)
        return bytes(model.SerializeToString())


def words_model(weights: Mapping[str, Weight]) -> bytes:
    recorder = _Recorder(weights)
    inputs = {"symbols": (TensorProto.INT32, ["symbol"]), "lengths": (TensorProto.INT32, ["word"])}
    return recorder.model(inputs, graph.words(recorder, *inputs))


def sentences_model(weights: Mapping[str, Weight], heads: Sequence[int]) -> bytes:
    recorder = _Recorder(weights)
    summary_size, state_size = weights["summary.weight"].values.shape
    inputs = {
        "features": (TensorProto.INT32, ["word", FEATURE_COUNT]),
        "summaries": (TensorProto.FLOAT, ["word", summary_size]),
        "lengths": (TensorProto.INT32, ["sentence"]),
        "states": (TensorProto.FLOAT, ["symbol", state_size]),
        "owners": (TensorProto.INT32, ["symbol"]),
    }
    return recorder.model(inputs, graph.sentences(recorder, heads, *inputs))
