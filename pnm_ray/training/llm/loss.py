"""Cross-entropy that never holds the logits of more than a few tokens."""

from typing import Any

import torch

_CHUNK_LOGITS = {"cpu": 1 << 24, "cuda": 1 << 28}


class _SummedLoss(torch.autograd.Function):
    """Each chunk's gradients are found while its logits are at hand, so that none is kept or computed twice."""

    @staticmethod
    def forward(
        context: Any,
        hidden: torch.Tensor,
        trained: torch.Tensor,
        head: torch.Tensor,
        rows: torch.Tensor | slice,
        labels: torch.Tensor,
        learning: bool,
    ) -> torch.Tensor:
        total = hidden.new_zeros((), dtype=torch.float32)
        if learning:
            context.gradients = to_hidden, to_trained = torch.empty_like(hidden), torch.zeros_like(trained)
        size = max(1, _CHUNK_LOGITS[hidden.device.type] // len(head))
        for start in range(0, len(hidden), size):
            states, wanted = hidden[start : start + size], labels[start : start + size, None]
            logits = (states @ head.T).float()
            logits -= logits.amax(1, keepdim=True)
            total -= logits.gather(1, wanted).sum()
            # The floor keeps denormal numbers, which are slow on a CPU, out of the products.
            sums = logits.clamp_(min=-50).exp_().sum(1, keepdim=True)
            total += sums.log().sum()
            if learning:
                slopes = logits.scatter_add_(1, wanted, -sums).div_(sums).to(head.dtype)
                to_hidden[start : start + size] = slopes @ head
                to_trained += slopes[:, rows].T @ states
        return total

    @staticmethod
    def backward(context: Any, *slopes: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return *(gradient.mul_(slopes[0]) for gradient in context.gradients), None, None, None, None


def summed_loss(
    hidden: torch.Tensor, labels: torch.Tensor, head: torch.Tensor, trained: torch.Tensor, rows: torch.Tensor | slice
) -> torch.Tensor:
    """The loss of `hidden @ head.T`, summed over tokens. `head[rows]` equals `trained`, which gets their gradient."""
    return _SummedLoss.apply(hidden, trained, head.detach().to(hidden.dtype), rows, labels, torch.is_grad_enabled())
