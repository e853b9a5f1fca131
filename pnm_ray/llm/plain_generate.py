"""The general path: transformers' own `generate`, which runs any causal model but checks no draft."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig

from pnm_ray.llm.backbone import context_length
from pnm_ray.llm.choosing import Constraint, choose
from pnm_ray.llm.drafts import Acceptance
from pnm_ray.llm.generate import Answer
from pnm_ray.llm.sampling import Sampling

_BATCH_TOKENS = {"cpu": 1 << 12, "cuda": 1 << 14}


class PlainGenerator:
    def __init__(self, model: Any, constraint: Constraint, sampling: Sampling) -> None:
        self._model, self._constraint, self._sampling = model, constraint, sampling
        self.acceptance = Acceptance()
        # The model's own settings, such as a repetition penalty, would fill in what `_generate` leaves unsaid.
        getattr(model, "get_base_model", lambda: model)().generation_config = GenerationConfig()

    def __call__(self, answers: Sequence[Answer]) -> None:
        """Fill in each answer."""
        waiting = sorted((answer for answer in answers if not answer.done), key=lambda answer: -len(answer.prompt))
        longest = context_length(self._model.config)
        while waiting:
            width = len(waiting[0].prompt)
            size = max(1, _BATCH_TOKENS[self._model.device.type] // (width + waiting[0].limit))
            # Every row of a batch runs as far as the longest, which must stay within the model's positions.
            size = next((at for at, answer in enumerate(waiting[1:size], 1) if width + answer.limit > longest), size)
            self._generate(waiting[:size])
            del waiting[:size]

    def _generate(self, batch: list[Answer]) -> None:
        stop, device = self._constraint.stop, self._model.device
        prompts = pad_sequence([torch.tensor(answer.prompt) for answer in batch], True, -1, "left").to(device)

        def force_choice(tokens: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            histories = (answer.prompt + answer.output for answer in batch)
            chosen = choose(
                logits[:, self._constraint.columns], tokens[:, -1], histories, self._constraint, self._sampling
            )
            for answer, token in zip(batch, chosen.tolist(), strict=True):
                if not answer.done:
                    answer.ended = token == stop
                    answer.output += [] if answer.ended else [token]
            following = torch.tensor([[stop if answer.done else answer.output[-1]] for answer in batch], device=device)
            return torch.full_like(logits, -torch.inf).scatter_(1, following, 0)

        most = max(answer.limit for answer in batch)
        self._model.generate(
            input_ids=prompts.where(prompts >= 0, stop),
            attention_mask=(prompts >= 0).long(),
            generation_config=GenerationConfig(max_new_tokens=most, eos_token_id=stop, pad_token_id=stop),
            logits_processor=[force_choice],
        )
