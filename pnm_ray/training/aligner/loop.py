"""The training loop: rounds of aligning the corpus with the model so far, and learning those alignments."""

import copy
import functools
import itertools
import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from pnm_ray.alignment.hmm.features import FRAME_RATE, features_of, mel_amplitudes, normalise
from pnm_ray.alignment.hmm.model import NETWORK_FILE, Scorer
from pnm_ray.alignment.hmm.viterbi import Penalties
from pnm_ray.errors import PnmError
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.aligner.augment import Augmenter
from pnm_ray.training.aligner.bootstrap import WHOLE_TEXT, fit_gaussians
from pnm_ray.training.aligner.corpus import Corpus
from pnm_ray.training.aligner.labels import IGNORED, Labels, label_clip
from pnm_ray.training.aligner.network import Network, from_onnx, to_onnx
from pnm_ray.training.aligner.recipe import AlignerRecipe
from pnm_ray.training.muon import muon_and_adamw
from pnm_ray.training.steps import Stepper

_LATEST_FILE, _STATE_FILE = "latest.onnx", "state.json"
_VERSION = 1
_CHUNK_FRAMES, _POOL_BATCHES = 128, 8
_BOOTSTRAP_FRAMES, _BOOTSTRAP_CLIP_FRAMES = 3600 * FRAME_RATE, 40 * FRAME_RATE
_WARM_UP_STEPS, _REPORT_STEPS = 20, 25
_SMOOTHING = 0.02

Labeller = Callable[[int], Labels]


def _gaussian_labeller(corpus: Corpus, seed: int) -> Labeller:
    clips = np.random.default_rng(seed).permutation(np.flatnonzero(corpus.frames <= _BOOTSTRAP_CLIP_FRAMES))
    if not len(clips):
        raise PnmError("training from scratch needs clips of at most 40 s; cut some, or adapt the shipped model")
    clips = clips[np.cumsum(corpus.frames[clips]) <= _BOOTSTRAP_FRAMES]
    model = fit_gaussians([features_of(corpus.samples(clip)) for clip in clips], [*map(corpus.graph, clips)])

    @functools.cache
    def label(clip: int) -> Labels:
        features = normalise(mel_amplitudes(corpus.blocks(clip))[0])
        return label_clip(features, model.costs(features), corpus.graph(clip), WHOLE_TEXT)

    return label


def _network_labeller(corpus: Corpus, network: Network) -> Labeller:
    """A clip is aligned when it is first drawn, so a round costs no more on a huge corpus."""
    scorer = Scorer(to_onnx(network))

    @functools.cache
    def label(clip: int) -> Labels:
        amplitudes = mel_amplitudes(corpus.blocks(clip))[0]
        return label_clip(normalise(amplitudes), scorer.costs(amplitudes), corpus.graph(clip), Penalties())

    return label


def _batches(
    corpus: Corpus, label: Labeller, recipe: AlignerRecipe, rng: np.random.Generator
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Examples are laid end to end and cut into equal chunks, which need no padding."""
    augmenter, size = Augmenter(corpus, recipe.augment, rng), round(recipe.batch_seconds * FRAME_RATE / _CHUNK_FRAMES)
    chunks = size * _POOL_BATCHES
    while True:
        examples, frames = [], 0
        while frames < chunks * _CHUNK_FRAMES:
            clip = corpus.draw(rng)
            examples.append(augmenter.example(clip, label(clip)))
            frames += len(examples[-1][1])
        features, classes = (np.concatenate(part)[: chunks * _CHUNK_FRAMES] for part in zip(*examples, strict=True))
        features, classes = features.reshape(chunks, _CHUNK_FRAMES, -1), classes.reshape(chunks, -1).astype(np.int64)
        for chosen in rng.permutation(chunks).reshape(-1, size):
            yield torch.from_numpy(features[chosen]), torch.from_numpy(classes[chosen])


def _starting_point(recipe: AlignerRecipe, context: TrainContext) -> tuple[Network, Network, int]:
    """The network, its average over recent steps, and the steps done."""
    if folder := context.checkpoint:
        state = json.loads((folder / _STATE_FILE).read_text())
        if state["version"] != _VERSION:
            raise PnmError("the checkpoint is from another version of pnm_ray; give --overwrite to train again")
        return (
            from_onnx((folder / _LATEST_FILE).read_bytes()),
            from_onnx((folder / NETWORK_FILE).read_bytes()),
            state["step"],
        )
    torch.manual_seed(recipe.seed)
    network = (
        Network(recipe.width)
        if recipe.from_scratch
        else from_onnx((context.files["model"] / NETWORK_FILE).read_bytes())
    )
    return network, copy.deepcopy(network), 0


def _checkpoint(network: Network, average: Network, metrics: dict[str, float], context: TrainContext) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, _LATEST_FILE).write_bytes(to_onnx(network))
        Path(folder, NETWORK_FILE).write_bytes(to_onnx(average))
        Path(folder, _STATE_FILE).write_text(json.dumps({"version": _VERSION, "step": metrics["step"]}))
        context.report(metrics, Path(folder))


def train_loop(recipe: AlignerRecipe, context: TrainContext) -> None:
    corpus = Corpus(context.files["corpus"])
    network, average, done = _starting_point(recipe, context)
    for each in (network, average):
        each.to(context.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    weights = dict(network.named_parameters())
    hidden = [name for name, weight in network.named_parameters() if weight.ndim > 1 and "classes" not in name]
    for first in range(done, recipe.steps, recipe.round_steps):
        # A round depends on nothing but the two networks, so a resumed run repeats an unbroken one.
        rng = np.random.default_rng([recipe.seed, context.rank, first])
        torch.manual_seed(int(rng.integers(1 << 62)))
        stepper = Stepper(weights, muon_and_adamw(weights, hidden, recipe.learning_rate, recipe.weight_decay), context)
        fresh = recipe.from_scratch and not first
        label = _gaussian_labeller(corpus, recipe.seed) if fresh else _network_labeller(corpus, average)
        last, recent = min(first + recipe.round_steps, recipe.steps), []
        batches = itertools.islice(_batches(corpus, label, recipe, rng), last - first)
        for step, (features, classes) in enumerate(batches, first + 1):
            logits, classes = network(features.to(context.device)).flatten(0, 1), classes.to(context.device).flatten()
            labelled = (classes != IGNORED).sum().clamp(min=1)
            loss = functional.cross_entropy(logits, classes, reduction="sum", label_smoothing=_SMOOTHING) / labelled
            stepper.add(loss / context.world_size)
            decay = min(1, 1.5 * (1 - (step - 1) / recipe.steps))
            stepper.step(decay * min(1, (step - first) / _WARM_UP_STEPS))
            with torch.no_grad():
                for mean, weight in zip(average.parameters(), network.parameters(), strict=True):
                    mean.lerp_(weight, max(0.01, 9 / (step + 8)))
            recent.append((loss.item(), labelled.item() / len(classes)))
            if step == last or step % _REPORT_STEPS == 0:
                mean_loss, share = np.mean(recent, axis=0).tolist()
                if not np.isfinite(mean_loss):
                    raise PnmError(f"training diverged by step {step}; lower learning_rate")
                metrics, recent = {"step": step, "loss": mean_loss, "labelled_share": share}, []
                if step == last:
                    _checkpoint(network, average, metrics, context)
                else:
                    context.report(metrics, None)
