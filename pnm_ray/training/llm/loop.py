"""The training loop, as each worker runs it."""

import logging
import math
import time
from typing import Any

import torch

from pnm_ray.errors import PnmError
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.checkpoint import WEIGHTS, Checkpoint, Tensors, assign, copied
from pnm_ray.training.llm.dataset import Dataset
from pnm_ray.training.llm.learner import FlatLearner, load_learner
from pnm_ray.training.llm.scores import held_out_scores
from pnm_ray.training.llm.step import BatchStepper
from pnm_ray.training.steps import rate_factor

_BEST = "best"
# Compiling takes about a minute, which a shorter run would not win back.
_COMPILED_FROM_STEPS = 1000
_log = logging.getLogger(__name__)


def train(dataset: Dataset, context: TrainContext) -> None:
    """Train to the last step. The last checkpoint has the best weights, and their scores on the test split."""
    try:
        _train(dataset, context)
    except torch.OutOfMemoryError:
        raise PnmError(
            "the GPU ran out of memory; rerun with --set pass_tokens=2048 or --set gradient_checkpointing=true"
        ) from None


def _train(dataset: Dataset, context: TrainContext) -> None:
    recipe = dataset.recipe
    earlier = Checkpoint.read(context.checkpoint) if context.checkpoint else Checkpoint({"step": 0, "tokens": 0}, {})
    progress = earlier.progress
    if "scores" in progress:
        return
    learner = load_learner(str(context.files.get("model", recipe.model)), recipe, dataset.style, context.device)
    # A short trial run is not kept waiting for a long evaluation.
    test = dataset.test[: dataset.examples]
    if "before" not in progress:
        progress["before"] = held_out_scores(learner, test, context)
    stepper = BatchStepper(learner, context)
    if context.checkpoint:
        stepper.restore(earlier)
    long_run = context.device != "cpu" and dataset.steps - progress["step"] >= _COMPILED_FROM_STEPS
    if isinstance(learner, FlatLearner) and (long_run if recipe.compile is None else recipe.compile):
        compile_if_possible(learner)
    best = _steps(dataset, stepper, progress, earlier.tensors.get(_BEST, {}), context)
    if best:
        assign(learner.weights, best)
    after = held_out_scores(learner, test, context)
    progress["scores"] = {"sentences": len(test), "before": progress.pop("before"), "after": after}
    Checkpoint(progress, {WEIGHTS: learner.weights}).report(context, {"step": progress["step"]})


def compile_if_possible(learner: FlatLearner, backend: str = "inductor") -> bool:
    """Many images lack the C compiler that torch needs. A trial pass finds that out before it can cost a step."""
    learner.compile(backend)
    try:
        loss = learner.loss([learner.chat.t2p([0] * size, bytes([1] * size)) for size in range(2, 12)])
        torch.autograd.grad(loss, [*learner.weights.values()], allow_unused=True)
    except torch._dynamo.exc.TorchDynamoException as error:
        _log.warning("Training without compiling, which failed: %s", str(error).strip().partition("\n")[0])
        learner.compile(None)
        return False
    return True


def _steps(
    dataset: Dataset, stepper: BatchStepper, progress: dict[str, Any], best: Tensors, context: TrainContext
) -> Tensors:
    """Returns the weights that scored best on the evaluation pairs, if there are any."""
    recipe, steps, learner = dataset.recipe, dataset.steps, stepper.learner
    saved = reported = time.monotonic()
    tokens_reported = progress["tokens"]
    for batch in dataset.batches(learner.chat, progress["step"]):
        # Dropout then goes on after a resume as it would have without one.
        torch.manual_seed(hash((recipe.seed, progress["step"], context.rank)))
        factor = rate_factor(progress["step"], steps, recipe.warmup_steps, recipe.schedule)
        stepper.learn(batch, factor)
        step = progress["step"] = progress["step"] + 1
        progress["tokens"] += sum(example.length for example in batch)

        evaluating = dataset.eval and (step == steps or step % recipe.eval_steps == 0)
        saving = step == steps or time.monotonic() - saved >= recipe.checkpoint_seconds
        # The workers' clocks differ, so only the step may decide when they all exchange their metrics.
        metrics: dict[str, float] = {"step": step}
        if logs := evaluating or step in (1, steps) or step % recipe.log_steps == 0:
            metrics |= {
                "epoch": min(step * recipe.step_examples, dataset.examples) / dataset.epoch_examples,
                "loss": stepper.take_loss(),
                "learning_rate": factor * recipe.learning_rate,
                "tokens_per_second": (progress["tokens"] - tokens_reported) / (time.monotonic() - reported),
            }
        if evaluating:
            metrics |= _evaluate(dataset, stepper, context)
            rank = [metrics["eval_per"] + metrics["eval_wer"], metrics["eval_loss"]]
            if rank <= progress.get("best_rank", [math.inf]):
                progress.update(best_rank=rank, best_step=step)
                best = copied(learner.weights) if step < steps else {}
        if saving:
            stepper.checkpoint(progress, **{_BEST: best}).report(context, metrics)
            saved = time.monotonic()
        elif logs:
            context.report(metrics, None)
        if logs:
            reported, tokens_reported = time.monotonic(), progress["tokens"]
    return best


def _evaluate(dataset: Dataset, stepper: BatchStepper, context: TrainContext) -> dict[str, float]:
    learner = stepper.learner
    pairs = dataset.eval[: dataset.examples]
    per, wer = held_out_scores(learner, pairs, context).values()
    loss = stepper.evaluate([task(*pair) for pair in pairs for task in (learner.chat.t2p, learner.chat.p2t)])
    return {"eval_loss": loss, "eval_per": per, "eval_wer": wer}
