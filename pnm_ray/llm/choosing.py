"""Choosing the next token: which ones each task allows, and greedy or sampled choice among them."""

import random
from collections.abc import Sequence
from typing import Protocol

import torch

from pnm_ray.llm.prompts import ChatFormat
from pnm_ray.llm.sampling import Sampling


class Constraint(Protocol):
    # The token that ends an answer, and the token of each column of `logits`.
    stop: int
    tokens: torch.Tensor

    def logits(self, hidden: torch.Tensor, previous: torch.Tensor) -> torch.Tensor:
        """Minus infinity for what may not follow `previous`."""


class PhoneString:
    """Words of phones with one silence between them. Only 41 rows of the output layer are ever multiplied."""

    def __init__(self, chat: ChatFormat, head: torch.Tensor) -> None:
        self.stop = chat.end
        self.tokens = torch.tensor([*chat.phone_tokens, chat.silence, chat.end], device=head.device)
        self._head = head.detach()[self.tokens].float()
        self._word_starts = torch.tensor([chat.start, chat.silence], device=head.device)

    def logits(self, hidden: torch.Tensor, previous: torch.Tensor) -> torch.Tensor:
        logits = hidden.float() @ self._head.T
        logits[:, -2:].masked_fill_(torch.isin(previous, self._word_starts)[:, None], -torch.inf)
        return logits


class PlainText:
    """Any text, without phones or control tokens."""

    def __init__(self, chat: ChatFormat, head: torch.Tensor) -> None:
        self.stop = chat.turn_end
        self.tokens = torch.arange(chat.size, device=head.device)
        self._head = head.detach()[: chat.size]
        self._barred = torch.tensor([token for token in chat.control_tokens if token != self.stop], device=head.device)

    def logits(self, hidden: torch.Tensor, previous: torch.Tensor) -> torch.Tensor:
        return (hidden.to(self._head.dtype) @ self._head.T).float().index_fill_(1, self._barred, -torch.inf)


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
