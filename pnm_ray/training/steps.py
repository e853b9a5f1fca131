"""The schedule, gradient exchange and optimiser step of every training loop. No step waits for the device."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import torch
import torch.distributed

from pnm_ray.errors import PnmError
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.checkpoint import OPTIMISERS, WEIGHTS, Checkpoint, Tensors, assign

Decay = Literal["cosine", "linear", "constant"]
# The gradients' norm is taken in blocks of this many: in one sum of millions, float32 drops the small terms.
_BLOCK = 4096
_SCALER = "loss scaler"


def rate_factor(step: int, steps: int, warm_up: float, decay: Decay = "linear", hold: float = 0.0) -> float:
    """The share of the peak learning rate at `step`, counted from 0. No step has a rate of 0.

    It rises for `warm_up` steps, holds until the share `hold` of the run is done, and then decays.
    """
    if step < warm_up:
        return min(1.0, (step + 1) / warm_up)
    start = max(warm_up, hold * steps)
    done = max(0.0, step - start) / (steps - start)
    return {"cosine": (1 + math.cos(math.pi * done)) / 2, "linear": 1 - done, "constant": 1.0}[decay]


def summed(values: torch.Tensor, context: TrainContext) -> torch.Tensor:
    """Over all the workers, in place."""
    if context.world_size > 1:
        torch.distributed.all_reduce(values)
    return values


class Stepper:
    """Call `add` for each pass of a step, then `step`. Every worker holds the same weights and optimiser state.

    Gradients are summed over the workers, so divide a loss by the examples of all of them.
    """

    def __init__(
        self,
        weights: Tensors,
        optimisers: Sequence[torch.optim.Optimizer],
        context: TrainContext,
        max_norm: float = math.inf,
        float16: bool = False,
    ) -> None:
        """Each optimiser's learning rates are taken as its peaks. With `float16`, the loss is scaled."""
        self.weights, self.optimisers, self._context, self._max_norm = weights, optimisers, context, max_norm
        self._peaks = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
        self._scaler = torch.amp.GradScaler(torch.device(context.device).type, enabled=float16)
        # It sets itself up at its first use, and a worker may have no example in the first step.
        self._scaler.scale(torch.zeros((), device=context.device))
        # One buffer, so that one exchange sums all the gradients.
        size = sum(weight.numel() for weight in weights.values())
        self._gradients, start = torch.zeros(size + -size % _BLOCK, device=context.device), 0
        for weight in weights.values():
            weight.grad = self._gradients.as_strided(weight.shape, weight.stride(), start)
            start += weight.numel()
        self._loss, self._steps = torch.zeros((), device=context.device), 0

    def add(self, loss: torch.Tensor) -> None:
        self._scaler.scale(loss).backward()
        self._loss += loss.detach()

    def step(self, factor: float = 1.0) -> None:
        """Learn from what was added, at `factor` times the peak learning rates."""
        scaler, gradients = self._scaler, summed(self._gradients, self._context)
        for optimiser in self.optimisers:
            scaler.unscale_(optimiser)
        norm = gradients.view(-1, _BLOCK).norm(dim=1).norm()
        if not scaler.is_enabled():
            # A gradient that is not finite shows in the next `take_loss`. The scaler skips such a step instead.
            self._loss += 0 * norm
        gradients.mul_((self._max_norm / (norm + 1e-6)).clamp(max=1)).nan_to_num_(0, 0, 0)
        for group, peak in self._peaks:
            group["lr"] = peak * factor
        for optimiser in self.optimisers:
            scaler.step(optimiser)
        scaler.update()
        gradients.zero_()
        self._steps += 1

    def take_loss(self) -> float:
        """The mean loss of a step since the last call. It waits for the device, and every worker must call it."""
        loss = float(summed(self._loss, self._context)) / max(1, self._steps)
        self._loss, self._steps = torch.zeros_like(self._loss), 0
        if not math.isfinite(loss):
            raise PnmError("training diverged: the loss or its gradient is not finite; lower learning_rate")
        return loss

    def checkpoint(self, progress: dict[str, Any], **groups: Tensors) -> Checkpoint:
        """The weights and the optimisers' state, with the loop's own `progress` and further `groups` of tensors."""
        names = {weight: name for name, weight in self.weights.items()}
        state = {
            f"{names[weight]}/{field}": value
            for optimiser in self.optimisers
            for weight, values in optimiser.state.items()
            for field, value in values.items()
        }
        tensors = {key: state.pop(key) for key in list(state) if torch.is_tensor(state[key])}
        counters = state | {_SCALER: self._scaler.state_dict()}
        return Checkpoint(progress, {WEIGHTS: self.weights, OPTIMISERS: tensors, **groups}, counters)

    def restore(self, checkpoint: Checkpoint) -> None:
        assign(self.weights, checkpoint.tensors[WEIGHTS])
        state = {**checkpoint.tensors[OPTIMISERS], **checkpoint.counters}
        if scaler := state.pop(_SCALER, None):
            self._scaler.load_state_dict(scaler)
        groups = [(optimiser, group) for optimiser in self.optimisers for group in optimiser.param_groups]
        owners = {weight: optimiser for optimiser, group in groups for weight in group["params"]}
        for key, value in state.items():
            name, field = key.split("/")
            weight = self.weights[name]
            if torch.is_tensor(value):
                # A fused optimiser needs its state laid out as the weight is.
                like = weight if value.shape == weight.shape else value
                value = torch.empty_like(like, dtype=value.dtype, device=weight.device).copy_(value)
            owners[weight].state[weight][field] = value
