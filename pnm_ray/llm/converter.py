"""A model in the card's format, as two functions: text to phones, and phones to text."""

from collections.abc import Sequence
from typing import Self

from pnm_ray.errors import PnmError
from pnm_ray.llm.backbone import Backbone
from pnm_ray.llm.choosing import PhoneString, PlainText
from pnm_ray.llm.generate import Answer, Generator
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.llm.prompts import TURN_END, TURN_START, ChatFormat
from pnm_ray.llm.sampling import Sampling
from pnm_ray.phones import TOKENS

_SPARE_TOKENS = 24


class Converter:
    def __init__(self, backbone: Backbone, chat: ChatFormat, sampling: Sampling | None = None) -> None:
        self.chat, self.context_length = chat, backbone.context_length
        self.t2p = Generator(backbone, PhoneString(chat, backbone.head), sampling or Sampling())
        self.p2t = Generator(backbone, PlainText(chat, backbone.head), sampling or Sampling())

    @classmethod
    def load(cls, name: str, sampling: Sampling | None = None) -> Self:
        model, tokenizer = load_causal_lm(name)
        if missing := {*TOKENS, TURN_START, TURN_END} - tokenizer.get_vocab().keys():
            raise PnmError(f"{name} has no {min(missing)} token, so it knows no phones; fine-tune it with `pnm train`")
        return cls(Backbone(model), ChatFormat(tokenizer.backend_tokenizer.to_str()), sampling)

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
