"""A batch of examples, divided between the workers and into forward passes."""

from collections.abc import Iterator, Sequence

import torch

from pnm_ray.llm.prompts import Example
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.llm.learner import Learner
from pnm_ray.training.llm.optimizers import build_optimizers
from pnm_ray.training.steps import Stepper, summed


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


class BatchStepper(Stepper):
    """Every worker is given the whole of each batch, and takes its own share."""

    def __init__(self, learner: Learner, context: TrainContext) -> None:
        recipe, self.learner = learner.recipe, learner
        optimisers = build_optimizers(learner, recipe)
        super().__init__(learner.weights, optimisers, context, recipe.max_grad_norm, learner.dtype == torch.float16)
        self._pass_tokens = recipe.pass_tokens or learner.tokens_that_fit()

    def _losses(self, examples: Sequence[Example]) -> Iterator[torch.Tensor]:
        """This worker's parts of the mean loss over all the responses' tokens."""
        tokens = sum(len(example.response) for example in examples)
        for part in passes(own_share(examples, self._context.rank, self._context.world_size), self._pass_tokens):
            yield self.learner.loss(part) / tokens

    def learn(self, examples: Sequence[Example], factor: float = 1.0) -> None:
        for loss in self._losses(examples):
            self.add(loss)
        self.step(factor)

    def evaluate(self, examples: Sequence[Example]) -> float:
        with self.learner.evaluating():
            return float(
                summed(sum(self._losses(examples), torch.zeros((), device=self.learner.device)), self._context)
            )
