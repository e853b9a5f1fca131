"""Fitting a `Perceptron`."""

from collections.abc import Callable

import numpy as np
import torch

from pnm_ray.alignment.hmm.perceptron import Perceptron

_HIDDEN, _PEAK_RATE = 48, 0.01


def fit_perceptron(
    evidence: np.ndarray,
    targets: np.ndarray,
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    steps: int,
    batch: int,
) -> Perceptron:
    """`loss` takes a batch's outputs and its targets."""
    rows = evidence.reshape(-1, evidence.shape[-1])
    mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.2)
    inputs, wanted = torch.from_numpy((evidence - mean) / spread), torch.from_numpy(targets.astype(np.float32))
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(len(mean), _HIDDEN), torch.nn.ReLU(), torch.nn.Linear(_HIDDEN, 1))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _PEAK_RATE * (1 - step / steps)
        chosen = torch.randint(len(inputs), (batch,))
        optimiser.zero_grad()
        loss(network(inputs[chosen])[..., 0], wanted[chosen]).backward()
        optimiser.step()
    hidden, bias, output, output_bias = (weight.detach().numpy() for weight in network.parameters())
    return Perceptron((hidden / spread).T, bias - hidden @ (mean / spread), output[0], output_bias[0])
