"""RMS normalisation. torch has one kernel for it on a GPU, but on a CPU takes some twenty passes, in float32."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


class _UnitRms(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, epsilon: float) -> Tensor:
        length = torch.linalg.vector_norm(x, dim=-1, keepdim=True, dtype=torch.float32)
        scale = torch.addcmul(torch.tensor(epsilon), length, length, value=1 / x.shape[-1]).rsqrt_().to(x.dtype)
        context.save_for_backward(unit := x * scale, scale)
        return unit

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor, None]:
        unit, scale = context.saved_tensors
        return torch.addcmul(slopes[0], unit, (slopes[0] * unit).mean(-1, keepdim=True), value=-1).mul_(scale), None


def rms_norm(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    """Over the last axis. `weight` may have a row for each head."""
    if x.device.type == "cpu" and not torch.compiler.is_compiling():
        return _UnitRms.apply(x, epsilon) * weight
    if weight.ndim == 1:
        return F.rms_norm(x, weight.shape, weight, epsilon)
    return F.rms_norm(x, weight.shape[1:], None, epsilon) * weight
