"""A causal language model that reads many sentences a token at a time, each going on from any of the last step's."""

from collections.abc import Sequence
from typing import Any

import torch

_ROWS_AT_ONCE = {"cpu": 512, "cuda": 2048}
# A row of brain-to-text data is often a phrase, so a comma ends one too.
_ENDS = (".", "?", "!", ",", "\n", '."', '?"', '!"', ',"')
_LOGITS_AT_ONCE = 64


class StepwiseModel:
    # Stands for all the tokens that end a sentence.
    END = -1

    def __init__(self, model: Any, tokenizer: Any, opening: str) -> None:
        self._model, self._tokenizer = model, tokenizer
        self.rows_at_once = _ROWS_AT_ONCE.get(self._model.device.type, _ROWS_AT_ONCE["cpu"])
        # Only a model that was trained with a start token gets one: a chat model's opens a turn, not a text.
        start = [token for token in self._tokenizer("a")["input_ids"][:1] if token == self._tokenizer.bos_token_id]
        self._opening = [*start, *self._ids(opening)]
        self._ends = sorted({self._ids(f"a{end}")[-1] for end in _ENDS if len(self._ids(f"a{end}")) == 2})
        self._longest = getattr(self._model.config, "max_position_embeddings", None) or 1024
        self._read = torch.zeros(0)
        self._cache: Any = None
        # For each row of the last step, its row in `_read`: rows that have read the same share one.
        self._places = [0]

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False)["input_ids"])

    def encode(self, text: str) -> tuple[int, ...]:
        """The tokens of `text` in the middle of a line, where no tokenizer adds a space of its own."""
        before, both = self._ids("\n\n0"), self._ids(f"\n\n0{text}")
        return tuple((both[len(before) :] if both[: len(before)] == before else self._ids(text)) or self._opening[-1:])

    def begin(self) -> int:
        """Forget what was read. Gives the token that the first step reads, with 0 as its parent."""
        self._read, self._cache = torch.tensor([self._opening[:-1]], dtype=torch.long, device=self._model.device), None
        self._places = [0]
        return self._opening[-1]

    @torch.inference_mode()
    def step(self, steps: Sequence[tuple[int, int]], wanted: Sequence[Sequence[int]]) -> list[list[float]]:
        """A step is a row of the last step and a token. Gives the cost in nats of its `wanted` next tokens."""
        steps = [(self._places[row], token) for row, token in steps]
        distinct = {step: at for at, step in enumerate(dict.fromkeys(steps))}
        device = self._model.device
        parents, tokens = torch.tensor(list(distinct), device=device).T
        self._places = [distinct[step] for step in steps]
        self._read = torch.cat([self._read[parents], tokens[:, None]], dim=1)
        logits = self._next_logits(parents)
        totals = torch.cat([part.float().logsumexp(dim=1) for part in logits.split(_LOGITS_AT_ONCE)])
        ends = logits[:, self._ends].float().logsumexp(dim=1)
        sizes = [len(own) for own in wanted]
        rows = torch.tensor(self._places, device=device).repeat_interleave(torch.tensor(sizes, device=device))
        flat = torch.tensor([token for own in wanted for token in own], dtype=torch.long, device=device)
        costs = totals[rows] - torch.where(flat == self.END, ends[rows], logits[rows, flat].float())
        return [part.tolist() for part in costs.cpu().split(sizes)]

    def _next_logits(self, parents: torch.Tensor) -> torch.Tensor:
        if self._cache is None or self._read.shape[1] > self._longest:
            # The first step, and every step of a model that gives no cache, reads the whole text.
            output = self._model(input_ids=self._read[:, -self._longest :], use_cache=True, logits_to_keep=1)
        else:
            self._cache.reorder_cache(parents)
            output = self._model(input_ids=self._read[:, -1:], use_cache=True, cache=self._cache)
        self._cache = output.get("cache")
        return output.logits[:, -1]
