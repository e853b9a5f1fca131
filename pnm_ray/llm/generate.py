"""Batched generation in which one forward pass verifies many tokens of a draft.

A draft token is kept only if the model would have chosen it, so the answer is that of plain greedy decoding.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F

from pnm_ray.devices import to_device
from pnm_ray.llm.backbone import Backbone
from pnm_ray.llm.cache import RaggedCache
from pnm_ray.llm.choosing import Constraint, choose
from pnm_ray.llm.drafts import Acceptance, realign
from pnm_ray.llm.packing import shared_length
from pnm_ray.llm.sampling import Sampling

_LOGITS_AT_ONCE = 1 << 25


@dataclass(frozen=True)
class _Capacity:
    rows: int
    cached_tokens: int
    # What a pass costs before any token, counted in tokens: reading the weights, or launching the kernels.
    pass_overhead: int
    few_shapes: bool


_CAPACITIES = {"cpu": _Capacity(128, 1 << 13, 64, False), "cuda": _Capacity(512, 1 << 15, 2048, True)}


@dataclass
class Answer:
    """A request, and then its result."""

    prompt: list[int]
    # The most tokens to generate, and a guess at them that ends with the stop token.
    limit: int
    draft: list[int] = field(default_factory=list)
    # Without the stop token. `ended` is False if the limit came first.
    output: list[int] = field(default_factory=list)
    ended: bool = False
    # How many of its tokens the cache holds, and the next place in the draft.
    cached: int = 0
    place: int = 0

    @property
    def done(self) -> bool:
        return self.ended or len(self.output) >= self.limit


class DraftGenerator:
    def __init__(self, backbone: Backbone, constraint: Constraint, sampling: Sampling) -> None:
        self._backbone, self._constraint, self._sampling = backbone, constraint, sampling
        self._device = backbone.embeddings.device
        self._capacity = _CAPACITIES[self._device.type]
        # A few rows of the output layer cost nothing in float32, which spares their logits the rounding.
        whole = isinstance(constraint.columns, slice)
        self._head = backbone.head.detach()[constraint.columns].to(backbone.dtype if whole else torch.float32)
        self.acceptance = Acceptance()

    @torch.no_grad()
    def __call__(self, answers: Sequence[Answer]) -> None:
        """Fill in each answer."""
        for batch in self._batches(answers):
            cache = RaggedCache(self._device, len(batch), self._capacity.few_shapes)
            self._share_prefix(batch, cache)
            while active := [row for row, answer in enumerate(batch) if not answer.done]:
                if len(active) <= (0.5 if self._capacity.few_shapes else 0.7) * len(batch):
                    cache.keep(active)
                    batch = [batch[row] for row in active]
                self._advance(batch, cache, len(active))

    def _batches(self, answers: Sequence[Answer]) -> Iterator[list[Answer]]:
        def expected(answer: Answer) -> int:
            return len(answer.prompt) + (len(answer.draft) or answer.limit // 2)

        waiting = sorted(answers, key=expected, reverse=True)
        start = 0
        while start < len(waiting):
            size = max(1, min(self._capacity.rows, self._capacity.cached_tokens // expected(waiting[start])))
            if self._capacity.few_shapes:
                size = 1 << size.bit_length() - 1
            yield waiting[start : start + size]
            start += size

    def _share_prefix(self, batch: list[Answer], cache: RaggedCache) -> None:
        prompts = [answer.prompt[:-1] for answer in batch]
        shared = shared_length(min(prompts), max(prompts))
        if shared * (len(batch) - 1) > self._capacity.pass_overhead:
            cache.keep([0])
            self._forward(cache, [0], [prompts[0][:shared]])
            cache.keep([0] * len(batch))
            for answer in batch:
                answer.cached = shared

    def _forward(self, cache: RaggedCache, starts: list[int], feeds: list[list[int]]) -> tuple[torch.Tensor, ...]:
        positions = cache.lay_out(starts, [len(feed) for feed in feeds])
        tokens = to_device(torch.tensor([token for feed in feeds for token in feed]), self._device)
        return tokens, self._backbone(F.embedding(tokens, self._backbone.embeddings), positions, cache)

    def _advance(self, batch: list[Answer], cache: RaggedCache, active: int) -> None:
        """One pass: each unfinished row gains the draft tokens that the model agrees with, and one of its own."""
        # Beside the pass's own overhead, each row has its cache read.
        length = self.acceptance.best_length(self._capacity.pass_overhead / active + 0.25) * self._sampling.is_greedy
        asked: list[int] = []
        rows, feeds, fed = [], [], 0
        for answer in batch:
            feed = []
            if not answer.done:
                room = min(length, answer.limit - len(answer.output) - 1, max(0, len(answer.draft) - 1 - answer.place))
                offer = answer.draft[answer.place : answer.place + room]
                feed = (answer.prompt + answer.output)[answer.cached :] + offer
                fed += len(feed)
                asked += range(fed - len(offer) - 1, fed)
                rows.append((answer, len(offer)))
            feeds.append(feed)
        tokens, hidden = self._forward(cache, [answer.cached for answer in batch], feeds)
        index = to_device(torch.tensor(asked), self._device)
        chosen, start = self._choose(hidden[index], tokens[index], [answer for answer, _ in rows]), 0
        for answer, offered in rows:
            self._accept(answer, chosen[start : start + offered + 1])
            start += offered + 1

    def _choose(self, hidden: torch.Tensor, previous: torch.Tensor, answers: list[Answer]) -> list[int]:
        step, chosen = max(1, _LOGITS_AT_ONCE // len(self._head)), []
        for rows in (slice(start, start + step) for start in range(0, len(hidden), step)):
            logits = hidden[rows].to(self._head.dtype) @ self._head.T
            histories = (answer.prompt + answer.output for answer in answers[rows])
            chosen.append(choose(logits, previous[rows], histories, self._constraint, self._sampling))
        return torch.cat(chosen).tolist()

    def _accept(self, answer: Answer, chosen: list[int]) -> None:
        """`chosen` is the model's choice before each offered token, and after the last."""
        agreed = shared_length(answer.draft[answer.place : answer.place + len(chosen)], chosen)
        answer.output += chosen[: agreed + 1]
        answer.cached = len(answer.prompt) + len(answer.output) - 1
        answer.place += agreed
        if answer.output[-1] == self._constraint.stop:
            answer.output.pop()
            answer.ended = True
        if answer.draft:
            self.acceptance.accepted += agreed
            if agreed < len(chosen):
                self.acceptance.rejected += 1
                answer.place = realign(answer.draft, answer.place + 1, answer.output)
