"""What is trained: the network, and the vectors of the features that phones are made of."""

from dataclasses import replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pnm_ray.alignment.hmm.phone_model import PAUSE_FEATURE, PhoneModel, weighted_features
from pnm_ray.alignment.hmm.states import STATES_PER_PHONE
from pnm_ray.training.aligner.network import AcousticNetwork

# A state's vector is a sum of a dozen, so each learns at this share of the rate.
_SCALE = 0.4
# By a feature's first character: how often a sound's own features, and its letter, are left out of a step. That
# makes articulation enough by itself, as it must be for a sound that was never heard.
_LEFT_OUT = {"[": 0.3, "/": 0.1}
# Training adds this much of a sound's log frequency to its logit, so the model need not favour common sounds.
_PRIOR_WEIGHT, _USUAL_SOUNDS, _RAREST = 0.6, 40, 0.03
_ABSENT = -50.0


class PhoneLearner(nn.Module):
    """`languages` are those of the corpus. A language's classes are the pause and its inventory's states."""

    rows: torch.Tensor
    weights: torch.Tensor
    starts: torch.Tensor
    left_out: torch.Tensor
    priors: torch.Tensor

    def __init__(self, network: AcousticNetwork, phones: PhoneModel, languages: list[str]) -> None:
        super().__init__()
        self.network, self._phones = network, phones
        self._features = {name: number for number, name in enumerate(phones.features or [PAUSE_FEATURE])}
        size = 1 + STATES_PER_PHONE * max(len(phones.inventories[language]) for language in languages)
        priors, bags = np.full((len(languages), size + -size % 16), _ABSENT, np.float32), []
        for row, language in zip(priors, languages, strict=True):
            counts = np.array(list(phones.inventories[language].values()))
            frequencies = np.maximum(counts / counts.sum() * _USUAL_SOUNDS, _RAREST)
            own = np.append(0, np.repeat(_PRIOR_WEIGHT * np.log(frequencies), STATES_PER_PHONE))
            row[: len(own)] = own
            bags += self._bags(language) + [[]] * (len(row) - len(own))
        rows, weights = zip(*(item for bag in bags for item in bag), strict=True)
        names = list(self._features)
        buffers = {
            "rows": rows,
            "weights": np.array(weights, np.float32) * _SCALE,
            "starts": np.cumsum([0, *map(len, bags[:-1])]),
            "left_out": [_LEFT_OUT.get(names[row // STATES_PER_PHONE][0], 0.0) for row in rows],
            "priors": priors,
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.tensor(values), persistent=False)
        vectors = torch.randn(len(names), STATES_PER_PHONE, network.last.out_channels) * 0.02
        if phones.features:
            vectors[: len(phones.features)] = torch.from_numpy(phones.vectors) / _SCALE
        self.vectors = nn.Parameter(vectors.flatten(0, 1))

    def _bags(self, language: str) -> list[list[tuple[int, float]]]:
        """For each class, its rows of `vectors` and their weights."""
        states = [(0, {PAUSE_FEATURE: 1.0})]
        for sound in self._phones.inventories[language]:
            states += enumerate(weighted_features(sound, language))
        numbers = self._features
        return [
            [(STATES_PER_PHONE * numbers.setdefault(name, len(numbers)) + state, own[name]) for name in own]
            for state, own in states
        ]

    def forward(self, features: torch.Tensor, languages: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
        """(batch, frames, MELS), and the index of each chunk's language, to logits."""
        weights = self.weights * (torch.rand_like(self.weights) >= self.left_out) if self.training else self.weights
        table = functional.embedding_bag(self.rows, self.vectors, self.starts, mode="sum", per_sample_weights=weights)
        classes = table.view(*self.priors.shape, -1).index_select(0, languages)
        with torch.autocast(features.device.type, dtype, enabled=dtype != torch.float32):
            return torch.baddbmm(self.priors[languages][:, None], self.network(features.to(dtype)), classes.mT).float()

    def phones(self) -> PhoneModel:
        vectors = self.vectors.detach().cpu().numpy().reshape(len(self._features), STATES_PER_PHONE, -1) * _SCALE
        return replace(self._phones, features=list(self._features), vectors=vectors)
