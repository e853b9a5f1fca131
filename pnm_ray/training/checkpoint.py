"""The checkpoint of every training loop: groups of tensors, and how far the run has come. Nothing is pickled."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file

from pnm_ray.errors import PnmError
from pnm_ray.run.train_context import TrainContext

FORMAT_VERSION = 1
WEIGHTS, OPTIMISERS = "weights", "optimizers"
_STATE = "state.json"

Tensors = Mapping[str, torch.Tensor]


@dataclass(frozen=True)
class Checkpoint:
    # The loop's own JSON values, such as its step.
    progress: dict[str, Any]
    # Each group is one safetensors file. `Stepper` has `WEIGHTS` and `OPTIMISERS`; a loop adds others, such as "best".
    tensors: dict[str, Tensors]
    # What the optimisers hold besides tensors.
    counters: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        stored = json.loads((folder / _STATE).read_text())
        if stored.get("format_version") != FORMAT_VERSION:
            raise PnmError("the checkpoint is from a newer pnm; upgrade, or give --overwrite to train again")
        tensors: dict[str, Tensors] = {file.stem: load_file(file) for file in folder.glob("*.safetensors")}
        return cls(stored["run"], tensors, stored[OPTIMISERS])

    def report(self, context: TrainContext, metrics: Mapping[str, float]) -> None:
        """Store it with these metrics. Every rank may call this; the first one's is kept."""
        if context.rank:
            return
        with tempfile.TemporaryDirectory(prefix="pnm-checkpoint-") as folder:
            for group, tensors in self.tensors.items():
                save_file(copied(tensors), Path(folder, f"{group}.safetensors"))
            state = {"format_version": FORMAT_VERSION, "run": self.progress, OPTIMISERS: self.counters}
            Path(folder, _STATE).write_text(json.dumps(state))
            context.report(metrics, Path(folder))


def copied(tensors: Tensors) -> dict[str, torch.Tensor]:
    """On the CPU, each with storage of its own."""
    layout = torch.contiguous_format
    return {name: tensor.detach().to("cpu", copy=True, memory_format=layout) for name, tensor in tensors.items()}


@torch.no_grad()
def assign(weights: Tensors, stored: Tensors) -> None:
    """Give `weights` the `stored` values."""
    if {name: weight.shape for name, weight in weights.items()} != {name: kept.shape for name, kept in stored.items()}:
        raise PnmError("the checkpoint does not fit the model, which must have changed; give --overwrite")
    for name, weight in weights.items():
        weight.copy_(stored[name])
