"""Examples as one flat sequence without padding, in which a prefix that several share is computed once.

Only attention needs to know where an example ends. It runs on groups of examples of like length.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pnm_ray.devices import to_device
from pnm_ray.llm.attention import attention_dtype, causal_attention
from pnm_ray.llm.prompts import Example

_GROUPS = 3


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """How many tokens two sequences begin with in common."""
    shortest = min(len(first), len(second))
    return next((at for at in range(shortest) if first[at] != second[at]), shortest)


def _grouped(rows: list[list[int]]) -> list[list[list[int]]]:
    """Longest first. Each cut is made where it saves the most padding."""
    rows, cuts = sorted(rows, key=len, reverse=True), [0, len(rows)]
    for _ in range(min(_GROUPS, len(rows)) - 1):
        savings = (
            ((len(rows[start]) - len(rows[cut])) * (end - cut), cut)
            for start, end in itertools.pairwise(cuts)
            for cut in range(start + 1, end)
        )
        cuts = sorted([*cuts, max(savings)[1]])
    return [rows[start:end] for start, end in itertools.pairwise(cuts)]


@dataclass(frozen=True)
class Pack:
    tokens: Tensor
    positions: Tensor
    # The places in `tokens` that predict a response's token, and those tokens.
    predicting: Tensor
    labels: Tensor
    # Each group is a grid of places, with a row for each example. Then one cell of all the grids for each place.
    groups: tuple[Tensor, ...]
    cell_of_place: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], device: str, compiled: bool = False) -> "Pack":
        """For `compiled` code all packs differ in their sizes alone, so that it is compiled once."""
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

        groups = _grouped(rows)
        if compiled:
            # The compiler treats sizes of 0 and 1 apart.
            groups += [[[0, 1]]] * (_GROUPS - len(groups))
            groups = [group if len(group) > 1 else [*group, []] for group in groups]
        # Padding comes last, where causal attention hides it from every real token.
        grids = [np.array([row + [-1] * (len(group[0]) - len(row)) for row in group]) for group in groups]
        cells = np.concatenate([grid.ravel() for grid in grids])
        places, first_cells = np.unique(cells, return_index=True)

        def tensor(values: list[int] | np.ndarray) -> Tensor:
            made = to_device(torch.from_numpy(np.asarray(values, np.int64)), device)
            if compiled:
                torch._dynamo.maybe_mark_dynamic(made, [*range(made.ndim)])
            return made

        flat = map(tensor, (tokens, positions, predicting, labels))
        return cls(*flat, tuple(tensor(grid.clip(0)) for grid in grids), tensor(first_cells[places >= 0]))  # type: ignore[call-arg,arg-type]

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        heads = [query.shape[1], key.shape[1], value.shape[1]]
        states = torch.cat([query, key, value], 1).to(attention_dtype(query))
        cells = states.index_select(0, torch.cat([grid.flatten() for grid in self.groups]))
        outputs = []
        for grid, own in zip(self.groups, cells.split([grid.numel() for grid in self.groups]), strict=True):
            queries, keys, values = own.unflatten(0, grid.shape).transpose(1, 2).split(heads, 1)
            outputs.append(causal_attention(queries, keys, values).transpose(1, 2).flatten(0, 1))
        return torch.cat(outputs).to(query.dtype).index_select(0, self.cell_of_place)
