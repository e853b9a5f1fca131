"""A model in the card's format, as two functions: text to phones, and phones to text."""

from collections.abc import Sequence
from typing import Any, Self

from pnm_ray.errors import PnmError
from pnm_ray.llm.backbone import Backbone, context_length, has_fast_path
from pnm_ray.llm.choosing import PhoneString, PlainText
from pnm_ray.llm.generate import Answer, DraftGenerator
from pnm_ray.llm.loading import load_causal_lm, model_info, model_source
from pnm_ray.llm.plain_generate import PlainGenerator
from pnm_ray.llm.prompts import TURN_END, TURN_START, ChatFormat, PromptStyle
from pnm_ray.llm.sampling import Sampling

_SPARE_TOKENS = 24


class Converter:
    def __init__(self, model: Any, backbone: Backbone | None, chat: ChatFormat, sampling: Sampling) -> None:
        """Without a `backbone`, transformers runs the model."""
        self.chat, self.context_length = chat, context_length(model.config)
        self.t2p, self.p2t = (
            DraftGenerator(backbone, allowed, sampling) if backbone else PlainGenerator(model, allowed, sampling)
            for allowed in (PhoneString(chat, model.device), PlainText(chat, model.device))
        )

    @classmethod
    def load(cls, name: str, sampling: Sampling | None = None) -> Self:
        model, tokenizer = load_causal_lm(name)
        style = PromptStyle.of(model_info(model_source(name)))
        if missing := {*style.tokens, TURN_START, TURN_END} - tokenizer.get_vocab().keys():
            raise PnmError(f"{name} has no {min(missing)} token, so it knows no phones; fine-tune it with `pnm train`")
        backbone = Backbone(model.requires_grad_(False)) if has_fast_path(model.config) else None
        return cls(model, backbone, ChatFormat(tokenizer.backend_tokenizer.to_str(), style), sampling or Sampling())

    def _answer(self, prompt: list[int], limit: int, draft: list[int]) -> Answer:
        return Answer(prompt, min(limit + _SPARE_TOKENS, self.context_length - len(prompt)), draft)

    def to_phones(self, texts: Sequence[list[int]], guesses: Sequence[bytes], draft: bool = True) -> list[Answer]:
        """`guesses` are the lexicon's phones. They are the drafts, and an answer twice as long has run away."""
        answers = []
        for text, guess in zip(texts, guesses, strict=True):
            start, *rest = self.chat.phone_string(guess)
            limit = 2 * max(len(guess), len(text))
            answers.append(self._answer([*self.chat.t2p(text, b"").prompt, start], limit, rest if draft else []))
        self.t2p(answers)
        return answers

    def to_text(self, rows: Sequence[bytes], drafts: Sequence[list[int]] | None = None) -> list[Answer]:
        answers = []
        for phones, draft in zip(rows, drafts or [[]] * len(rows), strict=True):
            prompt, response = self.chat.p2t(draft, phones)
            answers.append(self._answer(prompt, len(phones), response if draft else []))
        self.p2t(answers)
        return answers
