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
        to_hidden, to_trained = [], torch.zeros_like(trained) if learning else trained
        size = max(1, _CHUNK_LOGITS[hidden.device.type] // len(head))
        for start in range(0, len(hidden), size):
            states, wanted = hidden[start : start + size], labels[start : start + size, None]
            log_chances = (states @ head.T).log_softmax(1, dtype=torch.float32)
            total = total - log_chances.gather(1, wanted).sum()
            if learning:
                # The floor keeps denormal numbers, which are slow on a CPU, out of the products.
                chances = log_chances.clamp_(min=-50).exp_()
                slopes = chances.scatter_add_(1, wanted, chances.new_full(wanted.shape, -1)).to(head.dtype)
                to_hidden.append(slopes @ head)
                to_trained += slopes[:, rows].T @ states
        if learning:
            context.save_for_backward(torch.cat(to_hidden), to_trained)
        return total

    @staticmethod
    def backward(context: Any, *slopes: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return *(gradient * slopes[0] for gradient in context.saved_tensors), None, None, None, None


def summed_loss(
    hidden: torch.Tensor, labels: torch.Tensor, head: torch.Tensor, trained: torch.Tensor, rows: torch.Tensor | slice
) -> torch.Tensor:
    """The loss of `hidden @ head.T`, summed over tokens. `head[rows]` equals `trained`, which gets their gradient."""
    return _SummedLoss.apply(hidden, trained, head.detach().to(hidden.dtype), rows, labels, torch.is_grad_enabled())
