"""Muon (Jordan et al., 2024) for the hidden layers, and AdamW for the rest.

torch's own Muon takes no convolutions and works in bfloat16, which most CPUs only emulate.
"""

import torch

from pnm_ray.align.hmm.train.network import Network

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.775, 2.0315)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=_QUINTIC[1], alpha=_QUINTIC[2]), matrix, beta=_QUINTIC[0]
        )
    return matrix


class Optimiser:
    def __init__(self, network: Network, weight_decay: float) -> None:
        named = dict(network.named_parameters())
        hidden = [name for name, value in named.items() if value.ndim > 1 and not name.startswith("classes")]
        self._hidden = [named.pop(name) for name in hidden]
        self._momenta = [torch.zeros_like(weight) for weight in self._hidden]
        self._adam = torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0)
        self._weight_decay = weight_decay

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, momentum in zip(self._hidden, self._momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            update = _orthogonalised(weight.grad.lerp(momentum, _MOMENTUM).flatten(1))
            # Scaled to the size of an AdamW update, so that one rate serves both.
            weight.mul_(1 - rate * self._weight_decay).sub_(
                update.view(weight.shape), alpha=0.2 * rate * max(update.shape) ** 0.5
            )
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
