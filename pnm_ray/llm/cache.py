"""Keys and values for a batch of rows that each advance by their own number of tokens."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F

from pnm_ray.devices import to_device
from pnm_ray.llm.attention import attention_dtype

_POSITION_STEP = 32


class RaggedCache:
    """A rejected draft needs no undoing: its places are hidden by the mask, and written again later.

    With `few_shapes`, attention is padded to sizes that recur, since a GPU's libraries prepare anew for each shape.
    """

    def __init__(self, device: torch.device, rows: int, few_shapes: bool) -> None:
        self._device, self._few_shapes = device, few_shapes
        self._row_count = self._rounded(rows)
        # By layer: (keys or values, rows, heads, positions, head size).
        self._layers: dict[int, torch.Tensor] = {}

    def _rounded(self, size: int) -> int:
        return 1 << (size - 1).bit_length() if self._few_shapes else size

    def keep(self, rows: Sequence[int]) -> None:
        """Go on with these rows. One may be named several times, to share what it holds."""
        self._row_count = self._rounded(len(rows))
        index = to_device(torch.tensor([*rows, *[0] * (self._row_count - len(rows))]), self._device)
        for layer, held in self._layers.items():
            self._layers[layer] = held.index_select(1, index)

    def lay_out(self, starts: Sequence[int], counts: Sequence[int]) -> torch.Tensor:
        """The next pass has `counts[row]` tokens for each row, from `starts[row]`. Returns their positions."""
        rows = np.repeat(np.arange(len(counts)), counts)
        columns = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        positions = np.asarray(starts)[rows] + columns
        self._width, self._length = self._rounded(max(counts)), int(positions.max()) + 1
        if self._few_shapes:
            self._length += -self._length % (2 * _POSITION_STEP)
        last_seen = np.zeros((self._row_count, self._width), np.int64)
        last_seen[rows, columns] = positions
        self._last_seen = to_device(torch.from_numpy(last_seen), self._device)
        places = torch.from_numpy(np.stack([rows, columns, positions]))
        self._rows, self._columns, self._positions = to_device(places, self._device)
        self._mask: torch.Tensor | None = None
        return self._positions

    def attend(self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
        rows, width, (_, heads, size), dtype = self._row_count, self._width, key.shape, attention_dtype(key)
        held = self._layers[layer] if layer in self._layers else key.new_zeros(2, rows, heads, 0, size, dtype=dtype)
        if held.shape[3] < self._length:
            room = self._length + -self._length % _POSITION_STEP
            held = self._layers[layer] = F.pad(held, (0, 0, 0, room - held.shape[3]))
        held[:, self._rows, :, self._positions] = torch.stack([key, value], 1).to(dtype)

        # The query heads that share a key head go as further queries, which every attention kernel accepts.
        sharing = query.shape[1] // heads
        queries = held.new_zeros(rows, heads, width, sharing, size)
        queries[self._rows, :, self._columns] = query.unflatten(1, (heads, sharing)).to(dtype)
        if self._mask is None:
            last_seen = self._last_seen.repeat_interleave(sharing, 1)[:, None, :, None]
            hidden = torch.arange(self._length, device=self._device) > last_seen
            self._mask = held.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf)
        keys, values = held[:, :, :, : self._length]
        output = F.scaled_dot_product_attention(queries.flatten(2, 3), keys, values, self._mask)
        return output.unflatten(2, (width, sharing))[self._rows, :, self._columns].flatten(1, 2).to(query.dtype)
