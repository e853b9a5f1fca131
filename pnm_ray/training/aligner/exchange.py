"""The network's way to and from ONNX. It is written node by node, with its matrices in 8-bit integers.

torch's exporter takes longer than a round of training, and renames the weights.
"""

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from pnm_ray.alignment.hmm.features import MELS
from pnm_ray.training.aligner.network import AcousticNetwork, TimeConvolution

# Weights use 7 bits: without VNNI, a CPU adds pairs of products in 16, which would overflow.
_LARGEST_WEIGHT = 63
_TO_THE_END = 1 << 40


class _GraphWriter:
    """Values are matrices with a row for each frame."""

    def __init__(self, network: AcousticNetwork) -> None:
        self._names = {module: name for name, module in network.named_modules()}
        self.nodes: list[onnx.NodeProto] = []
        self.arrays: dict[str, np.ndarray] = {}

    def node(self, kind: str, *inputs: str, **attributes: object) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def integers(self, *values: int) -> str:
        self.arrays[str(values)] = np.array(values, np.int64)
        return str(values)

    def reshaped(self, value: str, *shape: int) -> str:
        return self.node("Reshape", value, self.integers(*shape))

    def _stored(self, layer: nn.Module, **arrays: np.ndarray) -> list[str]:
        named = {f"{self._names[layer]}.{part}": array for part, array in arrays.items()}
        self.arrays |= named
        return list(named)

    def image_layer(self, layer: nn.Conv2d, value: str) -> str:
        stored = self._stored(layer, **{name: _array(weight) for name, weight in layer.named_parameters()})
        return self.node("Relu", self.node("Conv", value, *stored, strides=layer.stride, pads=layer.padding * 2))

    def layer(self, layer: nn.Module, value: str, rectified: bool = True) -> str:
        assert isinstance(layer, TimeConvolution) and layer.bias is not None
        matrix = _array(layer.weight)[:, :, 0].transpose(2, 1, 0).reshape(-1, layer.out_channels)
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / _LARGEST_WEIGHT
        whole = np.rint(matrix / scales).astype(np.int8)
        weight, weight_scale, bias = self._stored(layer, weight=whole, scale=scales, bias=_array(layer.bias))
        outputs = [f"{weight} input{part}" for part in ("", " scale", " zero")]
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [value], outputs))
        value, scale, zero = outputs
        if reach := int(layer.padding[1]):
            padded = self.node("Pad", value, self.integers(reach, 0, reach, 0), zero)
            starts = range(0, 2 * reach + 1, layer.dilation[1])
            limits = [(self.integers(start), self.integers(start - 2 * reach or _TO_THE_END)) for start in starts]
            value = self.node("Concat", *(self.node("Slice", padded, *ends) for ends in limits), axis=1)
        product = self.node("Cast", self.node("MatMulInteger", value, weight, zero), to=TensorProto.FLOAT)
        value = self.node("Add", self.node("Mul", product, self.node("Mul", scale, weight_scale)), bias)
        return self.node("Relu", value) if rectified else value


def _array(weight: torch.Tensor) -> np.ndarray:
    return weight.detach().cpu().contiguous().numpy()


def to_onnx(network: AcousticNetwork) -> bytes:
    graph = _GraphWriter(network)
    node, layer, reshaped = graph.node, graph.layer, graph.reshaped
    width, size = network.first.out_channels, network.last.out_channels
    frames = node("Transpose", reshaped("features", MELS, -1))
    fine = layer(network.second, layer(network.first, frames))
    maps = graph.image_layer(network.shapes, graph.image_layer(network.patches, reshaped(frames, 1, 1, -1, MELS)))
    maps = node("Flatten", node("Transpose", maps, perm=(0, 2, 3, 1)), axis=2)
    middle = layer(network.to_middle, node("Concat", reshaped(fine, -1, 2 * width), maps, axis=1))
    middle = node("Add", middle, layer(network.early, middle))
    wide = layer(network.to_wide, reshaped(middle, -1, 4 * width), False)
    for spread, mix in zip(network.spreads, network.mixes, strict=True):
        wide = node("Add", wide, layer(mix, layer(spread, wide), False))
    middle = node("Add", middle, reshaped(layer(network.from_wide, wide, False), -1, 2 * width))
    middle = node("Add", middle, layer(network.late, middle))
    both = node("Add", fine, reshaped(layer(network.from_middle, middle, False), -1, width))
    result = reshaped(layer(network.last, both), 1, 1, -1, size)
    written = helper.make_graph(
        graph.nodes,
        "aligner",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, MELS, 1, "frames"])],
        [helper.make_tensor_value_info(result, TensorProto.FLOAT, [1, 1, "frames", size])],
        [numpy_helper.from_array(array, name) for name, array in graph.arrays.items()],
    )
    model = helper.make_model(written, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return bytes(model.SerializeToString())


def from_onnx(data: bytes) -> AcousticNetwork:
    # From the raw bytes, so that a tensor cannot name another file to read.
    stored = {
        tensor.name: np.frombuffer(tensor.raw_data, helper.tensor_dtype_to_np_dtype(tensor.data_type))
        for tensor in onnx.load_from_string(data).graph.initializer
    }
    network, weights = AcousticNetwork(len(stored["first.bias"])), {}
    for name, weight in network.named_parameters():
        values = stored[name]
        if values.dtype == np.int8:
            outputs, inputs, _, size = weight.shape
            values = (values.reshape(size, inputs, outputs) * stored[name.replace("weight", "scale")]).T
        weights[name] = torch.tensor(values.reshape(weight.shape))
    network.load_state_dict(weights)
    return network
