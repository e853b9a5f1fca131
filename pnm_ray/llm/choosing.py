"""Choosing the next token: which ones each task allows, and greedy or sampled choice among them."""

import random
from collections.abc import Iterable, Sequence
from typing import Protocol

import torch

from pnm_ray.llm.prompts import ChatFormat
from pnm_ray.llm.sampling import Sampling


class Constraint(Protocol):
    # The token that ends an answer, the tokens that an answer may hold, and the same as an index of the vocabulary.
    stop: int
    tokens: torch.Tensor
    columns: torch.Tensor | slice

    def bar(self, logits: torch.Tensor, previous: torch.Tensor) -> None:
        """Set what may not follow `previous` to minus infinity. `logits` has a column for each of `tokens`."""


class PhoneString:
    """Words of phones with one silence between them. Only their rows of the output layer need be multiplied."""

    def __init__(self, chat: ChatFormat, device: torch.device) -> None:
        self.stop, self._start, self._silence = chat.end, chat.start, chat.silence
        self.tokens = torch.tensor([*chat.phone_tokens, chat.silence, chat.end], device=device)
        self.columns: torch.Tensor | slice = self.tokens

    def bar(self, logits: torch.Tensor, previous: torch.Tensor) -> None:
        logits[:, -2:].masked_fill_(((previous == self._start) | (previous == self._silence))[:, None], -torch.inf)


class PlainText:
    """Any text, without phones or control tokens."""

    def __init__(self, chat: ChatFormat, device: torch.device) -> None:
        self.stop, self.tokens = chat.turn_end, torch.arange(chat.size, device=device)
        self.columns: torch.Tensor | slice = slice(chat.size)
        self._barred = torch.tensor([token for token in chat.control_tokens if token != self.stop], device=device)

    def bar(self, logits: torch.Tensor, previous: torch.Tensor) -> None:
        logits.index_fill_(1, self._barred, -torch.inf)


def choose(
    logits: torch.Tensor,
    previous: torch.Tensor,
    histories: Iterable[list[int]],
    constraint: Constraint,
    sampling: Sampling,
) -> torch.Tensor:
    """Each row's next token. `logits` has a column for each of the constraint's tokens."""
    logits = logits.float()
    constraint.bar(logits, previous)
    columns = logits.argmax(1) if sampling.is_greedy else sample(logits, constraint.tokens, [*histories], sampling)
    return constraint.tokens[columns]


def sample(
    logits: torch.Tensor, tokens: torch.Tensor, histories: Sequence[list[int]], sampling: Sampling
) -> torch.Tensor:
    """A column for each row. The draw depends on the seed and the row's own tokens, and never on its batch."""
    if sampling.repetition_penalty != 1:
        seen = torch.stack([torch.isin(tokens, torch.tensor(history, device=tokens.device)) for history in histories])
        penalised = torch.where(logits < 0, logits * sampling.repetition_penalty, logits / sampling.repetition_penalty)
        logits = torch.where(seen, penalised, logits)
    if not sampling.temperature:
        return logits.argmax(1)
    odds = ((logits - logits.amax(1, keepdim=True)) / sampling.temperature).exp()
    sums = odds.masked_fill_(odds < sampling.min_p, 0).double().cumsum(1)
    draws = [[random.Random(hash((sampling.seed, *history))).random()] for history in histories]
    return torch.searchsorted(
        sums, sums[:, -1:] * torch.tensor(draws, dtype=sums.dtype, device=sums.device), right=True
    )[:, 0]
