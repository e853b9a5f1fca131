"""The training loop, on one worker or several: the lexicon phase, then the sentence phase."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn

from pnm_ray.errors import PnmError
from pnm_ray.kit.vocabulary import Vocabulary
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.muon import muon_and_adamw, step_all
from pnm_ray.training.tagger.network import WordNetwork
from pnm_ray.training.tagger.phases import LexiconTrainer, SentenceTrainer, Trainer
from pnm_ray.training.tagger.recipe import KitRecipe

STATE = "state.pt"
_WARM_UP = 0.02
# The share of the schedule over which the learning rate falls to nothing.
_DECAY = 0.8


@dataclass(frozen=True)
class LoopConfig:
    recipe: KitRecipe
    vocabulary: Vocabulary


def load_state(path: Path) -> dict[str, Any]:
    state: dict[str, Any] = torch.load(path, "cpu", weights_only=True)
    return state


def fit(config: LoopConfig, context: TrainContext) -> None:
    """The files are `lexicon` or a trained `encoder`, and optionally `sentences`.

    The state has each phase's best weights under "lexicon" and "sentences", and the progress of the phase under way.
    """
    recipe, vocabulary, files = config.recipe, config.vocabulary, context.files
    state: dict[str, Any] = load_state(context.checkpoint / STATE) if context.checkpoint else {"finished": 0}
    if "encoder" in files and not state["finished"]:
        state = {"finished": 1, "lexicon": load_state(files["encoder"])}
        _report(context, {}, state)
    if state["finished"] < 1:
        torch.manual_seed(recipe.seed)
        _run_phase(LexiconTrainer(files["lexicon"], context.device, vocabulary, recipe), 1, recipe.seed, state, context)
    if state["finished"] < 2 and "sentences" in files:
        words = WordNetwork(vocabulary, recipe.lexicon, hints=0)
        words.load_state_dict({name: value for name, value in state["lexicon"].items() if "hints." not in name})
        torch.manual_seed(recipe.seed)
        trainer = SentenceTrainer(files["sentences"], context.device, vocabulary, recipe, words)
        _run_phase(trainer, 2, recipe.seed, state, context)


def _run_phase(trainer: Trainer, phase: int, seed: int, state: dict[str, Any], context: TrainContext) -> None:
    network, settings = trainer.network, trainer.settings
    recurrent = [name for name, _ in network.named_parameters() if ".layers." in name and "weight" in name]
    optimisers = muon_and_adamw(network, recurrent, settings.weight_decay)
    progress = state.setdefault("progress", {"epoch": 0, "best_epoch": 0, "best_score": -1.0})
    if progress["epoch"]:
        network.load_state_dict(progress["network"])
        for optimiser, saved in zip(optimisers, progress["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
    while state["finished"] < phase:
        started, epoch = time.process_time(), progress["epoch"]
        # Seeding each epoch makes a resumed run the same as an unbroken one.
        random = np.random.default_rng([seed, phase, epoch])
        torch.manual_seed(int(random.integers(2**31)) + context.rank)
        loss = _run_epoch(trainer, optimisers, epoch, random, context)
        with torch.no_grad():
            network.eval()
            scores = trainer.dev_scores()
        # All ranks must stop together, whatever their hardware rounds to.
        score = float(_summed(torch.tensor(sum(scores.values()), device=context.device), context)) / context.world_size
        progress["epoch"] = epoch = epoch + 1
        if score >= progress["best_score"]:
            progress.update(best_score=score, best_epoch=epoch)
            best = {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
            state["lexicon" if phase == 1 else "sentences"] = best
        progress.update(network=network.state_dict(), optimisers=[optimiser.state_dict() for optimiser in optimisers])
        if epoch >= settings.epochs or epoch - progress["best_epoch"] >= settings.patience:
            state["finished"] = phase
            del state["progress"]
        metrics = {"phase": phase, "epoch": epoch, "loss": loss, "cpu_seconds": time.process_time() - started}
        _report(context, metrics | {f"dev {name}": value for name, value in scores.items()}, state)


def _run_epoch(
    trainer: Trainer,
    optimisers: list[torch.optim.Optimizer],
    epoch: int,
    random: np.random.Generator,
    context: TrainContext,
) -> float:
    """Every rank takes its share of each chunk, so all make the same number of steps. Returns the loss per row."""
    network, settings = trainer.network.train(), trainer.settings
    parameters, chunks = list(network.parameters()), trainer.chunks(epoch, random)
    steps = np.array_split(random.permutation(len(chunks)), -(-len(chunks) // trainer.chunks_in_step))
    for parameter in parameters:
        parameter.grad = torch.zeros_like(parameter)
    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    total = torch.zeros((), device=context.device)
    for number, step in enumerate(steps):
        network.zero_grad(set_to_none=False)
        for rows in (chunks[index][context.rank :: context.world_size] for index in step):
            if len(rows):
                loss = trainer.loss(rows)
                (loss / settings.batch).backward()
                total += loss.detach()
        if context.world_size > 1:
            summed = _summed(nn.utils.parameters_to_vector(gradients), context)
            for gradient, part in zip(gradients, summed.split([g.numel() for g in gradients]), strict=True):
                gradient.copy_(part.view_as(gradient))
        nn.utils.clip_grad_norm_(parameters, 1.0)
        done = (epoch + (number + 0.5) / len(steps)) / settings.epochs
        step_all(optimisers, settings.learning_rate * min(done / _WARM_UP, 1, (1 - done) / _DECAY))
    if not _summed(total, context).isfinite():
        raise PnmError("training diverged; lower the recipe's learning_rate")
    return float(total) / sum(map(len, chunks))


def _summed(values: Tensor, context: TrainContext) -> Tensor:
    if context.world_size > 1:
        distributed.all_reduce(values)
    return values


def _report(context: TrainContext, metrics: dict[str, float], state: dict[str, Any]) -> None:
    if context.rank == 0:
        with tempfile.TemporaryDirectory(prefix="pnm-kit-") as folder:
            torch.save(state, Path(folder, STATE))
            context.report(metrics, Path(folder))
