"""A checkpoint: the trainable weights, the optimisers' state and how far the run has come. Nothing is pickled."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from pnm_ray.errors import PnmError
from pnm_ray.training.llm.step import Stepper

FORMAT_VERSION = 1
_WEIGHTS, _OPTIMIZERS, _STATE = "weights.safetensors", "optimizers.safetensors", "state.json"


def save(folder: Path, stepper: Stepper, state: dict[str, Any]) -> None:
    weights = stepper.learner.weights
    names = {weight: name for name, weight in weights.items()}
    tensors, plain = {}, {}
    for optimizer in stepper.optimizers:
        for weight, values in optimizer.state.items():
            for field, value in values.items():
                if isinstance(value, torch.Tensor):
                    # A copy, since 8-bit AdamW shares its tables between weights and safetensors refuses that.
                    tensors[f"{names[weight]}/{field}"] = value.to("cpu", copy=True)
                else:
                    plain[f"{names[weight]}/{field}"] = value
    save_file({name: weight.detach().cpu() for name, weight in weights.items()}, folder / _WEIGHTS)
    save_file(tensors, folder / _OPTIMIZERS)
    (folder / _STATE).write_text(json.dumps({"format_version": FORMAT_VERSION, "run": state, "optimizers": plain}))


def _stored(folder: Path) -> dict[str, Any]:
    stored = json.loads((folder / _STATE).read_text())
    if stored["format_version"] != FORMAT_VERSION:
        raise PnmError("the checkpoint is from another version of pnm; give --overwrite to train again")
    return dict(stored)


def read_state(folder: Path) -> dict[str, Any]:
    return dict(_stored(folder)["run"])


@torch.no_grad()
def restore_weights(folder: Path, weights: dict[str, torch.Tensor]) -> None:
    stored = load_file(folder / _WEIGHTS)
    if {name: weight.shape for name, weight in weights.items()} != {name: kept.shape for name, kept in stored.items()}:
        raise PnmError("the checkpoint does not fit the base model, which must have changed; give --overwrite")
    for name, weight in weights.items():
        weight.copy_(stored[name])


def restore(folder: Path, stepper: Stepper) -> dict[str, Any]:
    stored, weights = _stored(folder), stepper.learner.weights
    restore_weights(folder, weights)
    owners = {
        weight: optimizer
        for optimizer in stepper.optimizers
        for group in optimizer.param_groups
        for weight in group["params"]
    }
    for key, value in (load_file(folder / _OPTIMIZERS) | stored["optimizers"]).items():
        name, field = key.split("/")
        weight = weights[name]
        owners[weight].state[weight][field] = value.to(weight.device, copy=True) if torch.is_tensor(value) else value
    return dict(stored["run"])
