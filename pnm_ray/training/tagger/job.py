"""`pnm kit train`: encode a prepared folder, run the loop on the shared wiring, and write the model."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pnm_ray.errors import PnmError
from pnm_ray.folders import refuse_unfinished
from pnm_ray.kit.folder import ENCODER, FLOAT_WEIGHTS, ModelFolder
from pnm_ray.kit.vocabulary import Vocabulary
from pnm_ray.run.options import RunOptions
from pnm_ray.run.train_context import OnReport
from pnm_ray.training.session import open_training
from pnm_ray.training.tagger import dataset, examples
from pnm_ray.training.tagger.recipe import KitRecipe
from pnm_ray.training.tagger.tables import write_model


def describe(metrics: Mapping[str, float]) -> str:
    if not metrics:
        return "kit train: reusing the encoder"
    scores = "".join(f", {name} {value:.2%}" for name, value in metrics.items() if name.startswith("dev "))
    phase = "lexicon" if metrics["phase"] == 1 else "sentences"
    return f"{phase} epoch {metrics['epoch']}: loss {metrics['loss']:.3f}{scores} ({metrics['cpu_seconds']:.0f} CPU-s)"


def train(
    data: str,
    destination: str,
    recipe: KitRecipe,
    encoder: str | None = None,
    options: RunOptions | None = None,
    on_report: OnReport = lambda _: None,
) -> dict[str, Any]:
    """Train a model, or finish an earlier run of the same. Returns the summary."""
    refuse_unfinished(data)
    manifest, direction = dataset.read_manifest(data), recipe.direction
    earlier = _earlier_model(encoder, direction) if encoder else None
    if earlier:
        recipe = KitRecipe.model_validate(recipe.model_dump() | {"lexicon": earlier.settings["recipe"]["lexicon"]})
    sources = {"data": data} | ({"encoder": f"{earlier.url}/{ENCODER}"} if earlier else {})
    with open_training(destination, "kit train", recipe, sources, options, reads=[encoder]) as run:
        if run.summary:
            return run.summary
        import torch

        from pnm_ray.training.tagger.loop import LEXICON, SENTENCES, LoopConfig, fit, read_checkpoint
        from pnm_ray.training.tagger.network import weights_of

        # Workers need only the arrays that are made of it.
        folder = str(run.files.pop("data"))
        pairs = {split: dataset.read_pairs(folder, direction, split) for split in dataset.SPLITS}
        hints = examples.lexicon_hints([pair for split in pairs.values() for pair in split], direction)
        files = {}
        if earlier:
            vocabulary = dataclasses.replace(earlier.vocabulary, features=[], tags={})
        else:
            alignment = manifest["aligners"][direction]
            vocabulary = examples.word_vocabulary(pairs["train"], direction, alignment, recipe.lexicon.labels)
            learnt = {split: pairs[split] for split in ("train", "dev")}
            files["lexicon"] = _saved(run.scratch / "lexicon.npz", examples.word_arrays(learnt, vocabulary, hints))
        if recipe.sentences.epochs and manifest["counts"]["train sentences"]:
            vocabulary, arrays = _encode_sentences(folder, vocabulary, hints, recipe)
            files["sentences"] = _saved(run.scratch / "sentences.npz", arrays)
        trained = run.fit(fit, LoopConfig(recipe, vocabulary), on_report, files)

        best, result = read_checkpoint(trained.checkpoint).tensors, run.scratch / "model"
        weights = weights_of({**best[LEXICON], **best.get(SENTENCES, {})})
        result.mkdir()
        torch.save(best[LEXICON], result / ENCODER)
        _saved(result / FLOAT_WEIGHTS, weights)
        write_model(result, vocabulary, recipe, pairs, hints, manifest["language"])
        parameters = sum(weight.size for weight in weights.values())
        summary = {"job": "kit train", "parameters": parameters, "history": [*filter(None, trained.history)]}
        run.publish(result, summary)
        return summary


def _earlier_model(source: str, direction: str) -> ModelFolder:
    refuse_unfinished(source)
    model = ModelFolder(source)
    if model.exported or model.vocabulary.direction != direction:
        raise PnmError(f"--encoder takes the OUTPUT of `pnm kit train` for {direction}, which {source} is not")
    return model


def _encode_sentences(
    folder: str, vocabulary: Vocabulary, hints: examples.Hints, recipe: KitRecipe
) -> tuple[Vocabulary, examples.Arrays]:
    sentences = {
        split: dataset.read_sentences(folder, split) if split != dataset.TEXT or recipe.sentences.text else []
        for split in examples.SENTENCE_SPLITS
    }
    vocabulary = examples.sentence_vocabulary(vocabulary, sentences, hints, recipe.sentences.features)
    return vocabulary, examples.sentence_arrays(sentences, vocabulary, hints)


def _saved(path: Path, arrays: examples.Arrays) -> Path:
    np.savez(path, allow_pickle=False, **arrays)
    return path
