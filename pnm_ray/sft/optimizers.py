"""The optimisers that a recipe can name, and the schedule of their learning rates."""

import math
from collections import defaultdict
from typing import Any

import torch

from pnm_ray.sft.learner import Learner
from pnm_ray.sft.recipe import SftRecipe

_MOMENTUM = 0.9
# The size of AdamW's usual update, so that one learning rate means much the same to both.
_UPDATE_RMS = 0.2


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised. LoRA's matrices are thin, so that is done exactly, on their small Gram matrices.

    torch's own Muon iterates in bfloat16, one matrix at a time, which is slow on most CPUs.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            alike = defaultdict(list)
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                update = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM)
                weight, update = (weight, update) if len(weight) <= weight.shape[1] else (weight.T, update.T)
                alike[weight.shape].append((weight, update))
            for (_, width), pairs in alike.items():
                updates = torch.stack([update for _, update in pairs])
                updates /= updates.norm(dim=(1, 2), keepdim=True) + 1e-20
                values, vectors = torch.linalg.eigh(updates @ updates.mT)
                whitening = (vectors * (values.clamp(min=0) + 1e-5).rsqrt()[:, None]) @ vectors.mT
                for (weight, _), update in zip(pairs, whitening @ updates, strict=True):
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(update, alpha=group["lr"] * _UPDATE_RMS * math.sqrt(width))


def build_optimizers(learner: Learner, recipe: SftRecipe) -> list[torch.optim.Optimizer]:
    """Each group's `peak` is its learning rate before the schedule."""

    def group(weights: list[Any], peak: float, decay: float = 0.0) -> list[dict[str, Any]]:
        return [{"params": weights, "lr": peak, "peak": peak, "weight_decay": decay}] if weights else []

    weights = [weight for weight in learner.weights.values() if all(weight is not rows for rows in learner.token_rows)]
    matrices = group([weight for weight in weights if weight.ndim > 1], recipe.learning_rate, recipe.weight_decay)
    others = group([weight for weight in weights if weight.ndim == 1], recipe.learning_rate)
    others += group(learner.token_rows, recipe.token_learning_rate)
    if recipe.optimizer == "muon":
        return [Muon(matrices, {}), torch.optim.AdamW(others, betas=(0.9, 0.99), fused=True)]
    if recipe.optimizer == "adamw_8bit":
        import bitsandbytes

        return [bitsandbytes.optim.AdamW8bit(matrices + others)]
    return [torch.optim.AdamW(matrices + others, fused=True)]


def rate_factor(recipe: SftRecipe, step: int, steps: int) -> float:
    """The share of the peak learning rate at `step`, counted from 0. No step has a rate of 0."""
    if step < recipe.warmup_steps:
        return (step + 1) / recipe.warmup_steps
    done = (step - recipe.warmup_steps) / (steps - recipe.warmup_steps)
    return {"cosine": (1 + math.cos(math.pi * done)) / 2, "linear": 1 - done, "constant": 1.0}[recipe.schedule]
