"""The training loop: rounds of aligning the corpus with the model so far, and learning those alignments."""

import copy
import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from pnm_ray import devices
from pnm_ray.alignment.hmm.model import NETWORK_FILE, SHIPPED, read_phones
from pnm_ray.alignment.hmm.phone_model import SIDES, PhoneModel
from pnm_ray.alignment.hmm.version1 import ArpabetModel
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.aligner.batches import Batches, GaussianTeacher, ModelTeacher
from pnm_ray.training.aligner.corpus import TrainingCorpus
from pnm_ray.training.aligner.exchange import from_onnx, to_onnx
from pnm_ray.training.aligner.labels import IGNORED
from pnm_ray.training.aligner.learner import PhoneLearner
from pnm_ray.training.aligner.network import AcousticNetwork
from pnm_ray.training.aligner.recipe import AlignerRecipe
from pnm_ray.training.checkpoint import Checkpoint, assign
from pnm_ray.training.muon import muon_and_adamw
from pnm_ray.training.steps import Stepper, rate_factor

# The checkpoint's weights averaged over recent steps: they align each round, and become the model.
AVERAGE = "average"
_WARM_UP_STEPS, _REPORT_STEPS, _MAX_DATA_WORKERS = 20, 25, 8


def starting_learner(recipe: AlignerRecipe, model: Path | None, corpus: TrainingCorpus) -> PhoneLearner:
    """A model of version 1 has another kind of network: it teaches the shipped one instead."""
    torch.manual_seed(recipe.seed)
    if recipe.from_scratch or not model:
        network = AcousticNetwork(recipe.width)
        phones = PhoneModel([], np.zeros(0), {}, np.zeros((len(SIDES), len(SIDES))))
    else:
        folder = SHIPPED if isinstance(read_phones(model), ArpabetModel) else model
        network, stored = from_onnx((folder / NETWORK_FILE).read_bytes()), read_phones(folder)
        assert isinstance(stored, PhoneModel)
        phones = stored
    inventories = dict(phones.inventories)
    for language, counts in corpus.inventories.items():
        merged = Counter(counts)
        merged.update(inventories.get(language, {}))
        inventories[language] = dict(merged.most_common())
    return PhoneLearner(network, replace(phones, inventories=inventories), corpus.languages)


def _first_teacher(recipe: AlignerRecipe, context: TrainContext) -> ModelTeacher | None:
    if context.checkpoint and _is_version_1(context.checkpoint):
        return ModelTeacher((context.checkpoint / NETWORK_FILE).read_bytes(), ArpabetModel.without_offsets())
    if model := context.files.get("teacher") or context.files.get("model"):
        phones = read_phones(model)
        is_other = recipe.from_scratch or isinstance(phones, ArpabetModel)
        return ModelTeacher((model / NETWORK_FILE).read_bytes(), phones, with_offsets=is_other)
    return None


def _is_version_1(checkpoint: Path) -> bool:
    """Such a run begins again, from the alignments that it had reached."""
    return bool(json.loads((checkpoint / "state.json").read_text()).get("version") == 1)


def _loader(batches: Batches, steps: range, recipe: AlignerRecipe, device: str) -> torch.utils.data.DataLoader:
    usual = 1 if device == "cpu" else min(_MAX_DATA_WORKERS, os.cpu_count() or 1)
    workers = usual if recipe.data_workers is None else recipe.data_workers
    return torch.utils.data.DataLoader(batches, None, sampler=steps, num_workers=workers, pin_memory=device != "cpu")


def train_loop(recipe: AlignerRecipe, context: TrainContext) -> None:
    corpus, device = TrainingCorpus(context.files["corpus"]), context.device
    learner = starting_learner(recipe, context.files.get("model"), corpus)
    learner.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    average, dtype = copy.deepcopy(learner).eval().requires_grad_(False), devices.fast_dtype(device)
    weights, averages = dict(learner.named_parameters()), dict(average.named_parameters())
    hidden = [name for name, weight in weights.items() if weight.ndim == 4 and weight.shape[1] > 1]
    optimisers = muon_and_adamw(weights, hidden, recipe.learning_rate, recipe.weight_decay, dtype)
    stepper = Stepper(weights, optimisers, context)
    inventories = {language: list(counts) for language, counts in learner.phones().inventories.items()}
    done = 0
    if context.checkpoint and not _is_version_1(context.checkpoint):
        checkpoint = Checkpoint.read(context.checkpoint)
        stepper.restore(checkpoint)
        assign(averages, checkpoint.tensors[AVERAGE])
        done = checkpoint.progress["step"]

    for first in range(done, recipe.steps, recipe.round_steps):
        # A round depends on nothing but its checkpoint, so a resumed run repeats an unbroken one.
        torch.manual_seed(int(np.random.default_rng([recipe.seed, context.rank, first]).integers(1 << 62)))
        teacher = ModelTeacher(to_onnx(average.network), average.phones()) if first else _first_teacher(recipe, context)
        batches = Batches(
            corpus, inventories, teacher or GaussianTeacher(corpus, inventories, recipe.seed), recipe, context.rank
        )
        steps, shares = range(first, min(first + recipe.round_steps, recipe.steps)), []
        for step, batch in enumerate(_loader(batches, steps, recipe, device), first + 1):
            features, classes, languages = (part.to(device, non_blocking=True) for part in batch)
            logits, labelled = learner(features, languages, dtype).flatten(0, 1), (classes != IGNORED).sum()
            loss = functional.cross_entropy(logits, classes.flatten(), reduction="sum") / labelled.clamp(min=1)
            stepper.add(loss / context.world_size)
            stepper.step(rate_factor(step - 1, recipe.steps, _WARM_UP_STEPS, hold=1 / 3))
            with torch.no_grad():
                torch._foreach_lerp_(list(averages.values()), list(weights.values()), max(0.005, 9 / (step + 8)))
            # On the CPU's copy, so that no step waits for the device.
            shares.append((batch[1][batch[0].any(2)] != IGNORED).float().mean().item())
            if step == steps.stop or step % _REPORT_STEPS == 0:
                metrics = {"step": step, "loss": stepper.take_loss(), "labelled_share": float(np.mean(shares))}
                shares.clear()
                if step == steps.stop:
                    stepper.checkpoint({"step": step}, **{AVERAGE: averages}).report(context, metrics)
                else:
                    context.report(metrics, None)
