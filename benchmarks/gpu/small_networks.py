"""A few steps of the kit's tagger and of the built-in aligner, with the optimisers and checkpoint that they share."""

import copy
from collections.abc import Iterator

import torch
from torch import nn

from benchmarks.gpu.bench import Bench, Check, relative_error
from pnm_ray.alignment.hmm.features import MELS
from pnm_ray.kit.vocabulary import Vocabulary
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.aligner.network import AcousticNetwork
from pnm_ray.training.checkpoint import Checkpoint, copied
from pnm_ray.training.muon import muon_and_adamw
from pnm_ray.training.steps import Stepper
from pnm_ray.training.tagger.network import WordNetwork
from pnm_ray.training.tagger.recipe import LexiconPhase


def _flat(network: nn.Module) -> torch.Tensor:
    return torch.cat([weight.detach().flatten() for weight in network.parameters()]).cpu()


def _change(network: nn.Module, inputs: torch.Tensor, device: str) -> torch.Tensor:
    """Of the weights, over two steps with a resume between them."""
    before, network = _flat(network), copy.deepcopy(network).to(device)
    network.to(memory_format=torch.channels_last)
    weights, stored = dict(network.named_parameters()), None
    for _ in range(2):
        optimisers = muon_and_adamw(weights, [name for name in weights if weights[name].ndim > 1], 1e-3, 0.0)
        stepper = Stepper(weights, optimisers, TrainContext(lambda *_: None, device=device), max_norm=1.0)
        if stored:
            stepper.restore(stored)
        stepper.add(network(inputs.to(device))[0].sin().mean())
        stepper.step()
        stored = Checkpoint({}, {name: copied(group) for name, group in stepper.checkpoint({}).tensors.items()})
    return _flat(network) - before


def run(bench: Bench) -> Iterator[Check]:
    torch.manual_seed(0)
    tagger = WordNetwork(Vocabulary("g2p", [*"abcdefgh"], [*"abcd"], {}), LexiconPhase(dropout=0), hints=0)
    aligner = AcousticNetwork(96 if bench.full else 12).eval()
    for name, network, inputs in (
        ("the kit's tagger", tagger, torch.randint(8, (9, 64))),
        ("the built-in aligner", aligner, torch.randn(8, 128, MELS)),
    ):
        changes = (_change(network, inputs, device) for device in (bench.device, "cpu"))
        yield Check(f"training {name}", "update's relative error", relative_error(*changes), 0.2)
