"""Sequences end to end, with no padding between them, and computed so that none depends on its neighbours.

Matrix libraries choose their kernel, and so their rounding, by shape. Here every product has one shape, a tile,
and a sequence attends at a padded length that follows from its own length alone.
"""

import contextlib
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad, scaled_dot_product_attention


def whole_tiles(rows: Tensor, tile: int) -> Tensor:
    extra = -len(rows) % tile
    return pad(rows, (0, 0) * (rows.ndim - 1) + (0, extra)) if extra else rows


def by_tile(function: Callable[..., Tensor], tile: int, *tensors: Tensor) -> Tensor:
    """`function` of rows, for tensors of whole tiles."""
    results = [function(*parts) for parts in zip(*(tensor.split(tile) for tensor in tensors), strict=True)]
    return torch.cat(results) if len(results) > 1 else results[0]


class PackedAttention:
    """Attention within each sequence: one call for all the sequences of a padded length."""

    def __init__(self, lengths: Sequence[int], widths: Sequence[int], rows: int, causal: bool, device: torch.device):
        sizes, padded = np.array(lengths), np.array(widths)
        starts = np.cumsum(sizes) - sizes
        self._causal = causal
        self._groups: list[tuple[Tensor, Tensor | None]] = []
        places, done = np.zeros(rows, np.int64), 0
        for width in np.unique(padded):
            size, start = sizes[padded == width, None], starts[padded == width, None]
            real = np.arange(width) < size
            members = start + np.minimum(np.arange(width), size - 1)
            places[members[real]] = done + np.flatnonzero(real)
            done += members.size
            # Causal attention never looks at the padding, which comes last.
            mask = None if causal else torch.as_tensor(real[:, None, None], device=device)
            self._groups.append((torch.as_tensor(members, device=device), mask))
        self._places = torch.as_tensor(places, device=device)

    def __call__(self, projected: Tensor, heads: int) -> Tensor:
        """From (rows, query heads + key heads + value heads, head size) to (rows, heads * head size)."""
        shared = (projected.shape[1] - heads) // 2
        # Flash attention splits its sums by the size of the batch.
        kernels = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
        results = []
        with sdpa_kernel(kernels) if projected.is_cuda else contextlib.nullcontext():
            for members, mask in self._groups:
                query, key, value = projected[members].transpose(1, 2).split([heads, shared, shared], 1)
                if shared < heads:
                    key, value = (part.repeat_interleave(heads // shared, 1) for part in (key, value))
                mixed = scaled_dot_product_attention(query, key, value, mask, is_causal=self._causal)
                results.append(mixed.transpose(1, 2).reshape(members.numel(), -1))
        return torch.cat(results)[self._places]
