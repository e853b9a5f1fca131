"""The training loop, on one worker or several: the lexicon phase, then the sentence phase.

A checkpoint has each phase's best weights under the phase's name, and the state of the phase under way.
"""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pnm_ray.kit.vocabulary import Vocabulary
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.checkpoint import OPTIMISERS, WEIGHTS, Checkpoint, Tensors, copied
from pnm_ray.training.muon import muon_and_adamw
from pnm_ray.training.steps import Stepper, rate_factor, summed
from pnm_ray.training.tagger.network import WordNetwork
from pnm_ray.training.tagger.phases import LexiconTrainer, SentenceTrainer, Trainer
from pnm_ray.training.tagger.recipe import KitRecipe

PHASES = LEXICON, SENTENCES = "lexicon", "sentences"
# Shares of a phase's steps: until the learning rate is at its peak, and until it begins to fall.
_WARM_UP, _HOLD = 0.02, 0.2


@dataclass(frozen=True)
class LoopConfig:
    recipe: KitRecipe
    vocabulary: Vocabulary


def fit(config: LoopConfig, context: TrainContext) -> None:
    """The files are `lexicon` or a trained `encoder`, and optionally `sentences`."""
    recipe, vocabulary, files = config.recipe, config.vocabulary, context.files
    state = read_checkpoint(context.checkpoint) if context.checkpoint else Checkpoint({"finished": 0}, {})
    if "encoder" in files and not state.progress["finished"]:
        state = Checkpoint({"finished": 1}, {LEXICON: torch.load(files["encoder"], "cpu", weights_only=True)})
        state.report(context, {})
    if state.progress["finished"] < 1:
        torch.manual_seed(recipe.seed)
        trainer: Trainer = LexiconTrainer(files[LEXICON], context.device, vocabulary, recipe)
        state = _run_phase(trainer, 1, recipe.seed, state, context)
    if state.progress["finished"] < 2 and SENTENCES in files:
        words = WordNetwork(vocabulary, recipe.lexicon, hints=0)
        words.load_state_dict({name: value for name, value in state.tensors[LEXICON].items() if "hints." not in name})
        torch.manual_seed(recipe.seed)
        trainer = SentenceTrainer(files[SENTENCES], context.device, vocabulary, recipe, words)
        _run_phase(trainer, 2, recipe.seed, state, context)


def _is_recurrent(name: str) -> bool:
    return ".layers." in name and "weight" in name


def _run_phase(trainer: Trainer, phase: int, seed: int, state: Checkpoint, context: TrainContext) -> Checkpoint:
    weights, settings = dict(trainer.network.named_parameters()), trainer.settings
    optimisers = muon_and_adamw(weights, filter(_is_recurrent, weights), settings.learning_rate, settings.weight_decay)
    stepper = Stepper(weights, optimisers, context, max_norm=1.0)
    progress: dict[str, Any] = {"epoch": 0, "best_epoch": 0, "best_score": -1.0} | state.progress
    best = {name: group for name, group in state.tensors.items() if name in PHASES}
    if progress["epoch"]:
        stepper.restore(state)
    while state.progress["finished"] < phase:
        started, epoch = time.process_time(), progress["epoch"]
        # Seeding each epoch makes a resumed run the same as an unbroken one.
        random = np.random.default_rng([seed, phase, epoch])
        torch.manual_seed(int(random.integers(2**31)) + context.rank)
        loss = _run_epoch(trainer, stepper, epoch, random, context)
        with torch.no_grad():
            trainer.network.eval()
            scores = trainer.dev_scores()
        # All ranks must stop together, whatever their hardware rounds to.
        score = float(summed(torch.tensor(sum(scores.values()), device=context.device), context)) / context.world_size
        progress["epoch"] = epoch = epoch + 1
        if score >= progress["best_score"]:
            progress.update(best_score=score, best_epoch=epoch)
            best[PHASES[phase - 1]] = copied(weights)
        finished = epoch >= settings.epochs or epoch - progress["best_epoch"] >= settings.patience
        state = Checkpoint({"finished": phase}, best) if finished else stepper.checkpoint(progress, **best)
        metrics = {"phase": phase, "epoch": epoch, "loss": loss, "cpu_seconds": time.process_time() - started}
        state.report(context, metrics | {f"dev {name}": value for name, value in scores.items()})
    return state


def _run_epoch(
    trainer: Trainer, stepper: Stepper, epoch: int, random: np.random.Generator, context: TrainContext
) -> float:
    """Every rank takes its share of each chunk, so all make the same number of steps. Returns the loss per row."""
    trainer.network.train()
    settings, chunks = trainer.settings, trainer.chunks(epoch, random)
    steps = np.array_split(random.permutation(len(chunks)), -(-len(chunks) // trainer.chunks_in_step))
    total = settings.epochs * len(steps)
    for number, step in enumerate(steps, epoch * len(steps)):
        for rows in (chunks[index][context.rank :: context.world_size] for index in step):
            if len(rows):
                stepper.add(trainer.loss(rows) / settings.batch)
        stepper.step(rate_factor(number, total, _WARM_UP * total, hold=_HOLD))
    return stepper.take_loss() * len(steps) * settings.batch / sum(map(len, chunks))


def read_checkpoint(folder: Path) -> Checkpoint:
    """The first release's is one `state.pt`, in which each optimiser numbers its weights."""
    if not (folder / "state.pt").exists():
        return Checkpoint.read(folder)
    stored: dict[str, Any] = torch.load(folder / "state.pt", "cpu", weights_only=True)
    progress = stored.get("progress", {})
    tensors: dict[str, Tensors] = {name: stored[name] for name in PHASES if name in stored}
    if progress:
        weights = tensors[WEIGHTS] = progress.pop("network")
        names = [[name for name in weights if _is_recurrent(name) == muon] for muon in (True, False)]
        tensors[OPTIMISERS] = {
            f"{own[number]}/{field}": value
            for own, optimiser in zip(names, progress.pop("optimisers"), strict=True)
            for number, values in optimiser["state"].items()
            for field, value in values.items()
        }
    return Checkpoint(progress | {"finished": stored["finished"]}, tensors)
