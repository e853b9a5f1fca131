"""`pnm kit train`: encode a prepared folder, run the loop on the shared wiring, and write the model."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from pnm_ray.errors import PnmError
from pnm_ray.kit import dataset
from pnm_ray.kit.files import write_json
from pnm_ray.kit.train import examples
from pnm_ray.kit.train.recipe import KitRecipe
from pnm_ray.kit.vocabulary import Vocabulary
from pnm_ray.run.options import RunOptions
from pnm_ray.run.train import open_training
from pnm_ray.training import OnReport

_ENCODER = "encoder.pt"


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
    manifest, direction = dataset.read_manifest(data), recipe.direction
    sources = {"data": data} | ({"earlier": encoder} if encoder else {})
    with open_training(destination, "kit train", recipe.model_dump(), sources, options) as run:
        if run.summary:
            return run.summary
        import torch

        from pnm_ray.kit.train.loop import STATE, LoopConfig, fit, load_state
        from pnm_ray.kit.train.network import weights_of

        folder = str(run.files["data"])
        pairs = {split: dataset.read_pairs(folder, direction, split) for split in dataset.SPLITS}
        hints = examples.lexicon_hints([pair for split in pairs.values() for pair in split], direction)
        files = {}
        if encoder:
            earlier = orjson.loads((run.files["earlier"] / "model.json").read_bytes())
            vocabulary = dataclasses.replace(Vocabulary(**earlier["vocabulary"]), features=[], tags={})
            recipe = KitRecipe.model_validate(recipe.model_dump() | {"lexicon": earlier["recipe"]["lexicon"]})
            files["encoder"] = run.files["earlier"] / _ENCODER
        else:
            alignment = manifest["aligners"][direction]
            vocabulary = examples.word_vocabulary(pairs["train"], direction, alignment, recipe.lexicon.labels)
            files["lexicon"] = run.scratch / "lexicon.npz"
            np.savez(
                files["lexicon"], **examples.word_arrays({s: pairs[s] for s in ("train", "dev")}, vocabulary, hints)
            )
        if recipe.sentences.epochs and manifest["counts"]["train sentences"]:
            sentences = {
                split: dataset.read_sentences(folder, split) if split != dataset.TEXT or recipe.sentences.text else []
                for split in examples.SENTENCE_SPLITS
            }
            vocabulary = examples.sentence_vocabulary(vocabulary, sentences, hints, recipe.sentences.features)
            files["sentences"] = run.scratch / "sentences.npz"
            np.savez(files["sentences"], **examples.sentence_arrays(sentences, vocabulary, hints))
            del sentences
        trained = run.fit(fit, LoopConfig(recipe, vocabulary), on_report, files)
        state = load_state(trained.checkpoint / STATE)
        weights = weights_of(state["lexicon"] | state.get("sentences", {}))
        result = run.scratch / "model"
        result.mkdir()
        torch.save(state["lexicon"], result / _ENCODER)
        np.savez(result / "weights.npz", **weights)
        write_json(
            str(result / "model.json"),
            {"version": 1, "vocabulary": dataclasses.asdict(vocabulary), "recipe": recipe.model_dump()},
        )
        summary = {
            "job": "kit train",
            "parameters": sum(w.size for w in weights.values()),
            "history": [*filter(None, trained.history)],
        }
        run.publish(result, summary)
        return summary
