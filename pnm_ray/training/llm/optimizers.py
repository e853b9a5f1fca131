"""The optimisers that a recipe can name."""

from typing import Any

import torch

from pnm_ray.training.llm.learner import Learner
from pnm_ray.training.llm.recipe import SftRecipe
from pnm_ray.training.muon import Muon


def build_optimizers(learner: Learner, recipe: SftRecipe) -> list[torch.optim.Optimizer]:
    def group(weights: list[Any], peak: float, decay: float = 0.0) -> list[dict[str, Any]]:
        return [{"params": weights, "lr": peak, "weight_decay": decay}] if weights else []

    weights = [weight for weight in learner.weights.values() if all(weight is not rows for rows in learner.token_rows)]
    matrices = group([weight for weight in weights if weight.ndim > 1], recipe.learning_rate, recipe.weight_decay)
    others = group([weight for weight in weights if weight.ndim == 1], recipe.learning_rate)
    others += group(learner.token_rows, recipe.token_learning_rate)
    if recipe.optimizer == "muon":
        return [Muon(matrices), torch.optim.AdamW(others, betas=(0.9, 0.99), fused=True)]
    if recipe.optimizer == "adamw_8bit":
        import bitsandbytes

        return [bitsandbytes.optim.AdamW8bit(matrices + others)]
    return [torch.optim.AdamW(matrices + others, fused=True)]
