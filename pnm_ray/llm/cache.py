"""Keys and values for a batch of rows that each advance by their own number of tokens."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F

_SPARE_POSITIONS = 32


class RaggedCache:
    """A rejected draft needs no undoing: its places are hidden by the mask, and written again later."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        # By layer: (keys or values, rows, heads, positions, head size).
        self._layers: dict[int, torch.Tensor] = {}

    def keep(self, rows: Sequence[int]) -> None:
        """Go on with these rows. One may be named several times, to share what it holds."""
        index = torch.tensor(rows, device=self._device)
        for layer, held in self._layers.items():
            self._layers[layer] = held.index_select(1, index)

    def lay_out(self, starts: Sequence[int], counts: Sequence[int]) -> torch.Tensor:
        """The next pass has `counts[row]` tokens for each row, from `starts[row]`. Returns their positions."""
        rows = np.repeat(np.arange(len(counts)), counts)
        columns = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        positions = np.asarray(starts)[rows] + columns
        self._shape, self._length = (len(counts), max(counts)), int(positions.max()) + 1
        self._rows, self._columns, self._positions = torch.from_numpy(np.stack([rows, columns, positions])).to(
            self._device
        )
        self._last_seen = torch.zeros(self._shape, dtype=torch.int64, device=self._device)
        self._last_seen[self._rows, self._columns] = self._positions
        self._mask: torch.Tensor | None = None
        return self._positions

    def attend(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        (rows, width), (_, heads, size) = self._shape, key.shape
        held = self._layers[layer] if layer in self._layers else key.new_zeros(2, rows, heads, 0, size)
        if held.shape[3] < self._length:
            held = self._layers[layer] = F.pad(held, (0, 0, 0, self._length + _SPARE_POSITIONS - held.shape[3]))
        held[0, self._rows, :, self._positions] = key
        held[1, self._rows, :, self._positions] = value

        # The query heads that share a key head go as further queries, which every attention kernel accepts.
        sharing = query.shape[1] // heads
        queries = query.new_zeros(rows, heads, width, sharing, size)
        queries[self._rows, :, self._columns] = query.unflatten(1, (heads, sharing))
        if self._mask is None:
            last_seen = self._last_seen.repeat_interleave(sharing, 1)[:, None, :, None]
            hidden = torch.arange(self._length, device=self._device) > last_seen
            self._mask = query.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf)
        keys, values = held[:, :, :, : self._length]
        output = F.scaled_dot_product_attention(queries.flatten(2, 3), keys, values, self._mask, scale=scale)
        return output.unflatten(2, (width, sharing))[self._rows, :, self._columns].flatten(1, 2)
