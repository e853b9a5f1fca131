"""The training loop, as each worker runs it."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from pnm_ray.errors import PnmError
from pnm_ray.llm.prompts import ChatFormat
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.llm import checkpoints
from pnm_ray.training.llm.dataset import Dataset
from pnm_ray.training.llm.learner import Learner
from pnm_ray.training.llm.optimizers import rate_factor
from pnm_ray.training.llm.step import Stepper


def train(dataset: Dataset, context: TrainContext) -> None:
    """Train to the last step, then score the model on the test split beside the untrained one."""
    recipe = dataset.recipe
    source = str(context.files.get("model", recipe.model))
    try:
        stepper = Stepper(Learner.load(source, recipe, context.device), recipe, context.rank, context.world_size)
        chat = ChatFormat(stepper.learner.tokenizer.backend_tokenizer.to_str())
        state: dict[str, Any] = {"step": 0, "tokens": 0}
        if context.checkpoint:
            state = checkpoints.restore(context.checkpoint, stepper)
        _steps(dataset, stepper, chat, state, context)
        if "scores" not in state:
            from pnm_ray.training.llm.scores import held_out_scores

            # A short trial run is not kept waiting for a long evaluation.
            pairs = dataset.test[: dataset.examples]
            after = held_out_scores(stepper.learner, chat, pairs, context)
            before = held_out_scores(Learner.load(source, recipe, context.device), chat, pairs, context)
            state["scores"] = {"sentences": len(pairs), "before": before, "after": after}
            _report(context, {"step": state["step"]}, stepper, state)
    except torch.OutOfMemoryError:
        raise PnmError(
            "the GPU ran out of memory; rerun with --set pass_tokens=2048 or --set gradient_checkpointing=true"
        ) from None


@dataclass
class _Interval:
    """What has happened since the last report."""

    started: float
    steps: int = 0
    tokens: int = 0
    loss: float = 0.0


def _steps(dataset: Dataset, stepper: Stepper, chat: ChatFormat, state: dict[str, Any], context: TrainContext) -> None:
    recipe, steps = dataset.recipe, dataset.steps
    held_out = [task(*pair) for pair in dataset.eval[: dataset.examples] for task in (chat.t2p, chat.p2t)]
    saved = time.monotonic()
    interval = _Interval(saved)
    for batch in dataset.batches(chat, state["step"]):
        # Dropout then goes on after a resume as it would have without one.
        torch.manual_seed(hash((recipe.seed, state["step"], context.rank)))
        factor, tokens = rate_factor(recipe, state["step"], steps), sum(example.length for example in batch)
        interval.loss += stepper.step(batch, factor)
        interval.steps, interval.tokens = interval.steps + 1, interval.tokens + tokens
        step = state["step"] = state["step"] + 1
        state["tokens"] += tokens

        now, last = time.monotonic(), step == steps
        evaluating = held_out and (last or step % recipe.eval_steps == 0)
        saving = last or now - saved >= recipe.checkpoint_seconds
        if not (evaluating or saving or step == 1 or step % recipe.log_steps == 0):
            continue
        metrics = {
            "step": step,
            "epoch": min(step * recipe.step_examples, dataset.examples) / dataset.epoch_examples,
            "loss": interval.loss / interval.steps,
            "learning_rate": factor * recipe.learning_rate,
            "tokens_per_second": interval.tokens / (now - interval.started),
        } | ({"eval_loss": stepper.evaluate(held_out)} if evaluating else {})
        if saving:
            _report(context, metrics, stepper, state)
            saved = time.monotonic()
        else:
            context.report(metrics, None)
        interval = _Interval(time.monotonic())


def _report(context: TrainContext, metrics: dict[str, float], stepper: Stepper, state: dict[str, Any]) -> None:
    if context.rank == 0:
        with tempfile.TemporaryDirectory(prefix="pnm-checkpoint-") as folder:
            checkpoints.save(Path(folder), stepper, state)
            context.report(metrics, Path(folder))
