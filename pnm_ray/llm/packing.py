"""Examples as one flat sequence without padding, in which a prefix that several share is computed once.

Only attention needs to know where an example ends. It runs on groups of examples of like length.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F

from pnm_ray.llm.prompts import Example

# An example joins a group if it is at least this share of the group's longest.
_LIKE_LENGTH = 0.7


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """How many tokens two sequences begin with in common."""
    shortest = min(len(first), len(second))
    return next((at for at in range(shortest) if first[at] != second[at]), shortest)


@dataclass(frozen=True)
class Pack:
    tokens: torch.Tensor
    positions: torch.Tensor
    # The places in `tokens` that predict a response's token, and those tokens.
    predicting: torch.Tensor
    labels: torch.Tensor
    # Each group's examples and padded length; the place of each cell of the groups; one cell for each place.
    groups: list[tuple[int, int]]
    place_of_cell: torch.Tensor
    cell_of_place: torch.Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], device: str) -> "Pack":
        tokens: list[int] = []
        positions: list[int] = []
        predicting: list[int] = []
        labels: list[int] = []
        rows: list[list[int]] = []
        previous: list[int] = []
        # In sorted order, an example's longest shared prefix is with the one before.
        for prompt, response in sorted(examples):
            sequence = prompt + response[:-1]
            shared = shared_length(previous, sequence)
            row = (rows[-1][:shared] if rows else []) + list(range(len(tokens), len(tokens) + len(sequence) - shared))
            tokens += sequence[shared:]
            positions += range(shared, len(sequence))
            predicting += row[len(prompt) - 1 :]
            labels += response
            rows.append(row)
            previous = sequence

        groups: list[tuple[int, int]] = []
        cells: list[int] = []
        real: list[int] = []
        for row in sorted(rows, key=len, reverse=True):
            count, width = groups.pop() if groups and len(row) >= _LIKE_LENGTH * groups[-1][1] else (0, len(row))
            groups.append((count + 1, width))
            real += range(len(cells), len(cells) + len(row))
            # Padding comes last, where causal attention hides it from every real token.
            cells += row + [0] * (width - len(row))
        cell_of_place = np.empty(len(tokens), np.int64)
        cell_of_place[np.array(cells)[real]] = real

        def tensor(values: list[int] | np.ndarray) -> torch.Tensor:
            return torch.from_numpy(np.asarray(values, np.int64)).to(device)

        return cls(
            tensor(tokens), tensor(positions), tensor(predicting), tensor(labels), groups, tensor(cells),
            tensor(cell_of_place),
        )  # fmt: skip

    def attend(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        sizes = [count * width for count, width in self.groups]
        gathered = (states.index_select(0, self.place_of_cell).split(sizes) for states in (query, key, value))
        outputs = []
        for shape, *states in zip(self.groups, *gathered, strict=True):
            queries, keys, values = (part.unflatten(0, shape).transpose(1, 2) for part in states)
            output = F.scaled_dot_product_attention(queries, keys, values, is_causal=True, scale=scale, enable_gqa=True)
            outputs.append(output.transpose(1, 2).flatten(0, 1))
        return torch.cat(outputs).index_select(0, self.cell_of_place)
