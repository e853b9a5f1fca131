"""Muon (Jordan et al., 2024): momentum, orthogonalised. Its steps have AdamW's size, so the two share a learning rate.

torch's own takes no convolutions and works in bfloat16, one matrix at a time, which is slow on most CPUs.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import torch

_MOMENTUM = 0.9
_UPDATE_RMS = 0.2
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5
# Up to this many rows, as in LoRA's matrices, an exact answer is quicker than iterating.
_THIN = 32


def _orthogonalised(matrices: torch.Tensor, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """A stack of matrices that are no taller than wide."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-20)
    if matrices.shape[1] <= _THIN:
        values, vectors = torch.linalg.eigh(matrices @ matrices.mT)
        return (vectors * (values.clamp(min=0) + 1e-5).rsqrt()[:, None]) @ vectors.mT @ matrices
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrices = matrices.to(dtype)
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices


class Muon(torch.optim.Optimizer):
    def __init__(
        self, weights: Iterable[Any], rate: float = 0.0, weight_decay: float = 0.0, dtype: torch.dtype = torch.float32
    ) -> None:
        """`dtype` is that of the orthogonalisation, for which bfloat16 is enough."""
        self._dtype = dtype
        super().__init__(weights, {"lr": rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            alike = defaultdict(list)
            for weight in group["params"]:
                if not self.state[weight]:
                    self.state[weight]["momentum"] = torch.zeros_like(weight)
                momentum = self.state[weight]["momentum"]
                update = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM).flatten(1)
                tall = len(update) > update.shape[1]
                alike[tuple(sorted(update.shape))].append((weight, update.T if tall else update, tall))
            for (_, width), found in alike.items():
                updates = _orthogonalised(torch.stack([update for _, update, _ in found]), self._dtype)
                for (weight, _, tall), update in zip(found, updates, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    step = (update.T if tall else update).reshape(weight.shape)
                    weight.sub_(step, alpha=group["lr"] * _UPDATE_RMS * math.sqrt(width))


def muon_and_adamw(
    weights: Mapping[str, torch.Tensor],
    hidden: Iterable[str],
    rate: float,
    weight_decay: float,
    dtype: torch.dtype = torch.float32,
) -> list[torch.optim.Optimizer]:
    """Muon for the weights named in `hidden`, and AdamW for the rest."""
    others = dict(weights)
    muon = Muon([others.pop(name) for name in hidden], rate, weight_decay, dtype)
    return [muon, torch.optim.AdamW(others.values(), rate, (0.9, 0.98), weight_decay=weight_decay, fused=True)]
