"""One optimiser step, shared between the workers. It needs no Ray."""

from collections.abc import Iterator, Sequence

import torch
import torch.distributed

from pnm_ray.errors import PnmError
from pnm_ray.llm.prompts import Example
from pnm_ray.training.llm.learner import Learner
from pnm_ray.training.llm.optimizers import build_optimizers
from pnm_ray.training.llm.recipe import SftRecipe

_PASS_TOKENS = {"cpu": 1024, "cuda": 4096}


def own_share(examples: Sequence[Example], rank: int, world_size: int) -> list[Example]:
    """The longest example goes to the worker with the least to do, and so on, so that none waits long."""
    loads, share = [0] * world_size, []
    for example in sorted(examples, key=lambda example: -example.length):
        idlest = loads.index(min(loads))
        loads[idlest] += example.length
        if idlest == rank:
            share.append(example)
    return share


def passes(examples: Sequence[Example], most_tokens: int) -> Iterator[list[Example]]:
    """Forward passes of even size. Examples that begin alike stay together, to share their prefix."""
    total = sum(example.length for example in examples)
    even = total / max(1, -(-total // most_tokens))
    held: list[Example] = []
    tokens = 0
    for example in sorted(examples):
        if held and (tokens >= even or tokens + example.length > most_tokens):
            yield held
            held, tokens = [], 0
        held.append(example)
        tokens += example.length
    if held:
        yield held


class Stepper:
    """Every worker is given the whole of each batch, and holds the same weights and optimiser state."""

    def __init__(self, learner: Learner, recipe: SftRecipe, rank: int = 0, world_size: int = 1) -> None:
        self.learner, self.optimizers = learner, build_optimizers(learner, recipe)
        self._rank, self._world_size, self._max_norm = rank, world_size, recipe.max_grad_norm
        self._pass_tokens = recipe.pass_tokens or _PASS_TOKENS[torch.device(learner.device).type]
        weights = list(learner.weights.values())
        sizes = [weight.numel() for weight in weights]
        # The gradients, then the loss: one buffer, which one exchange a step sums over the workers.
        self._sums = torch.zeros(sum(sizes) + 1, device=learner.device)
        for weight, gradient in zip(weights, self._sums[:-1].split(sizes), strict=True):
            weight.grad = gradient.view_as(weight)

    def _losses(self, examples: Sequence[Example]) -> Iterator[torch.Tensor]:
        """This worker's parts of the mean loss over all the responses' tokens."""
        tokens = sum(len(example.response) for example in examples)
        for part in passes(own_share(examples, self._rank, self._world_size), self._pass_tokens):
            yield self.learner.loss(part) / tokens

    def _sum_over_workers(self, values: torch.Tensor) -> None:
        if self._world_size > 1:
            torch.distributed.all_reduce(values)

    def step(self, examples: Sequence[Example], rate_factor: float = 1.0) -> float:
        """Learn from a batch, and give its loss."""
        self._sums.zero_()
        for loss in self._losses(examples):
            loss.backward()
            self._sums[-1] += loss.detach()
        self._sum_over_workers(self._sums)
        norm = torch.nn.utils.get_total_norm([weight.grad for weight in self.learner.weights.values()])
        if not norm.isfinite():
            raise PnmError("training diverged: the gradient is not finite; lower learning_rate")
        self._sums[:-1] *= (self._max_norm / (norm + 1e-6)).clamp(max=1)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * rate_factor
            optimizer.step()
        return float(self._sums[-1])

    @torch.no_grad()
    def evaluate(self, examples: Sequence[Example]) -> float:
        self.learner.model.eval()
        total = sum(self._losses(examples), torch.zeros(1, device=self.learner.device))
        self.learner.model.train()
        self._sum_over_workers(total)
        return float(total)
