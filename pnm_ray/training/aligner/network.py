"""The network in torch. It gives each 10 ms frame a vector, whose product with a state's vector is that state's logit.

Layers at 10 ms keep the detail that places a boundary. Wider ones, at 20 and 40 ms, tell which phone it is.
"""

import torch
from torch import nn
from torch.nn import functional

from pnm_ray.alignment.hmm.features import MELS

_DILATIONS = (1, 2, 4, 2, 1)
_MAPS = 32
_DROPOUT = 0.1


class TimeConvolution(nn.Conv2d):
    """Over (batch, frames, channels). Two-dimensional inside, because torch has quicker kernels for that."""

    def __init__(self, inputs: int, outputs: int, size: int = 1, dilation: int = 1, gain: float = 1.0) -> None:
        super().__init__(inputs, outputs, (1, size), 1, (0, dilation * (size - 1) // 2), (1, dilation))
        nn.init.normal_(self.weight, std=gain * (inputs * size) ** -0.5)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return super().forward(frames[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).squeeze(1)


def _at_rate(frames: torch.Tensor, factor: float) -> torch.Tensor:
    """Lay pairs of frames side by side, or part them again."""
    return frames.reshape(len(frames), int(frames.shape[1] * factor), -1)


class AcousticNetwork(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        middle, wide, layer = 2 * width, width * 8 // 3, TimeConvolution
        self.first, self.second = layer(MELS, width, 5), layer(width, width, 3)
        # These slide along frequency too, so what they learn holds for a higher or a lower voice.
        self.patches, self.shapes = nn.Conv2d(1, _MAPS, (4, 6), 2, (1, 2)), nn.Conv2d(_MAPS, _MAPS, 3, (1, 2), 1)
        self.to_middle, self.early = layer(middle + _MAPS * MELS // 4, middle), layer(middle, middle, 3)
        self.to_wide = layer(2 * middle, wide)
        self.spreads = nn.ModuleList(layer(wide, wide, 3, dilation) for dilation in _DILATIONS)
        self.mixes = nn.ModuleList(layer(wide, wide, gain=0.3) for _ in _DILATIONS)
        self.from_wide, self.late = layer(wide, 2 * middle, gain=0.5), layer(middle, middle, 3)
        self.from_middle, self.last = layer(middle, middle, gain=0.5), layer(width, width * 4 // 3, 3)

    def _dropped(self, frames: torch.Tensor) -> torch.Tensor:
        return frames * functional.dropout(torch.ones_like(frames[:, :1]), _DROPOUT) if self.training else frames

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """(batch, frames, MELS) to (batch, frames, size). The number of frames is a multiple of 4."""
        fine = self.second(self.first(features).relu()).relu()
        maps = self.shapes(self.patches(features[..., None].permute(0, 3, 1, 2)).relu()).relu()
        middle = self.to_middle(torch.cat([_at_rate(fine, 0.5), maps.permute(0, 2, 3, 1).flatten(2)], 2)).relu()
        middle = middle + self.early(self._dropped(middle)).relu()
        wide = self.to_wide(_at_rate(middle, 0.5))
        for spread, mix in zip(self.spreads, self.mixes, strict=True):
            wide = wide + mix(self._dropped(spread(wide).relu()))
        middle = middle + _at_rate(self.from_wide(self._dropped(wide)), 2)
        middle = middle + self.late(middle).relu()
        return self.last(fine + _at_rate(self.from_middle(middle), 2)).relu()
