"""The network in torch, and its way to and from ONNX.

Two layers at 10 ms keep the detail that places a boundary. The wider ones, at 20 ms, tell which phone it is.
"""

from typing import cast

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn import functional

from pnm_ray.alignment.hmm.features import MELS
from pnm_ray.alignment.hmm.model import STRIDE
from pnm_ray.alignment.hmm.states import CLASSES

_DILATIONS = (1, 2, 4, 2)
_DROPOUT = 0.05


def _layer(inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1) -> nn.Conv2d:
    """Two-dimensional, with a height of 1, because both runtimes have quicker kernels for that."""
    layer = nn.Conv2d(inputs, outputs, (1, size), (1, stride), (0, dilation * (size - 1) // 2), (1, dilation))
    nn.init.normal_(layer.weight, std=(inputs * size) ** -0.5)
    return layer


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        inner = width * 5 // 3
        self.first, self.second = _layer(MELS, width, 5), _layer(width, width, 3)
        self.down = _layer(width, inner, 4, STRIDE)
        self.blocks = nn.ModuleList(_layer(inner, inner, 3, dilation=dilation) for dilation in _DILATIONS)
        self.up, self.joined = _layer(inner, width, 1), _layer(width, width * 4 // 3, 3)
        self.classes = _layer(width * 4 // 3, CLASSES, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """(batch, frames, MELS) to logits, (batch, frames, CLASSES)."""
        fine = self.second(self.first(features[:, None].permute(0, 3, 1, 2)).relu_()).relu_()
        coarse = self.down(fine).relu_()
        for block in self.blocks:
            coarse = coarse + block(functional.dropout2d(coarse, _DROPOUT, self.training)).relu_()
        both = fine + functional.interpolate(self.up(coarse), scale_factor=(1, STRIDE))
        return self.classes(self.joined(both).relu_()).permute(0, 2, 3, 1)[:, 0]


def to_onnx(network: Network) -> bytes:
    """Written node by node: torch's exporter takes longer than a round of training, and renames the weights."""
    nodes: list[onnx.NodeProto] = []

    def node(kind: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def layer(name: str, value: str, rectified: bool = True) -> str:
        module = cast(nn.Conv2d, network.get_submodule(name))
        shape = {"strides": module.stride, "dilations": module.dilation, "pads": module.padding * 2}
        value = node("Conv", value, f"{name}.weight", f"{name}.bias", **shape)
        return node("Relu", value) if rectified else value

    fine = layer("second", layer("first", "features"))
    coarse = layer("down", fine)
    for index in range(len(network.blocks)):
        coarse = node("Add", coarse, layer(f"blocks.{index}", coarse))
    nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    both = node("Add", fine, node("Resize", layer("up", coarse, False), "", "scales", **nearest))
    logits = node("Transpose", layer("classes", layer("joined", both), False), perm=(0, 2, 3, 1))
    arrays = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    arrays["scales"] = np.array([1, 1, 1, STRIDE], np.float32)
    result = helper.make_tensor_value_info(node("LogSoftmax", logits), TensorProto.FLOAT, [1, 1, "frames", CLASSES])
    graph = helper.make_graph(
        nodes,
        "aligner",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, MELS, 1, "frames"])],
        [result],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    return bytes(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()
    )


def from_onnx(data: bytes) -> Network:
    stored = onnx.load_from_string(data).graph.initializer
    weights = {
        tensor.name: torch.tensor(np.frombuffer(tensor.raw_data, "<f4")).reshape(*tensor.dims)
        for tensor in stored
        if tensor.name != "scales"
    }
    network = Network(len(weights["first.bias"]))
    network.load_state_dict(weights)
    return network
