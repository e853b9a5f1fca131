"""The model card's chat format and its two prompts, as token ids."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from tokenizers import Tokenizer

from pnm_ray.errors import RowError
from pnm_ray.phones import ARPABET, END_TOKEN, P2T_TOKEN, SILENCE, SILENCE_TOKEN, START_TOKEN, T2P_TOKEN

TURN_START, TURN_END = "<|im_start|>", "<|im_end|>"
# Qwen3's own template adds a think block, and SmolLM2's a system turn. The card's has neither.
_CHAT_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


class Example(NamedTuple):
    prompt: list[int]
    response: list[int]

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.response)


@dataclass(frozen=True)
class PromptStyle:
    """What a model was taught to read and write. The defaults are the card's."""

    # A phone's id is its place here, from 1. The silence between words has the next.
    phones: tuple[str, ...] = ARPABET
    # What begins every prompt, for models such as Gemma that are lost without their start token.
    opening: str = ""

    @classmethod
    def of(cls, info: Mapping[str, Any]) -> Self:
        return cls(tuple(info.get("phones", cls.phones)), info.get("opening", ""))

    @property
    def alphabet(self) -> str:
        return "ARPABET" if self.phones == ARPABET else "IPA"

    @property
    def t2p_prompt(self) -> str:
        return f"Convert to {self.alphabet} phonemes:\n{T2P_TOKEN}"

    @property
    def p2t_prompt(self) -> str:
        return f"Convert {self.alphabet} phonemes to text:\n{P2T_TOKEN}"

    @property
    def chat_template(self) -> str:
        return f"{{{{ {self.opening!r} }}}}" * bool(self.opening) + _CHAT_TEMPLATE

    @cached_property
    def phone_tokens(self) -> dict[str, str]:
        return {phone: f"<|PNM_{phone}|>" for phone in self.phones}

    @property
    def tokens(self) -> tuple[str, ...]:
        return START_TOKEN, END_TOKEN, T2P_TOKEN, P2T_TOKEN, SILENCE_TOKEN, *self.phone_tokens.values()

    @cached_property
    def silence(self) -> bytes:
        return bytes([len(self.phones) + 1])

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate([*self.phones, SILENCE], 1)}

    def tidy(self, ids: Sequence[int] | bytes) -> bytes:
        """One silence between words, and none at either end."""
        return self.silence.join(filter(None, bytes(ids).split(self.silence)))

    def ids(self, symbols: Iterable[str]) -> bytes:
        """Of phones and `|`."""
        try:
            return self.tidy(bytes(map(self._ids.__getitem__, symbols)))
        except KeyError as error:
            raise RowError(f"unknown phone: {error}") from None

    def words(self, ids: bytes) -> list[list[str]]:
        return [[self.phones[number - 1] for number in word] for word in ids.split(self.silence) if word]


class ChatFormat:
    """Text is given as its tokens, from `encode`, and phones as a byte for each id."""

    def __init__(self, tokenizer_json: str, style: PromptStyle) -> None:
        self.style = style
        self._tokenizer = tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        asks = [f"{style.opening}{TURN_START}user\n{prompt}" for prompt in (style.t2p_prompt, style.p2t_prompt)]
        self._t2p, self._p2t, self._reply = self.encode([*asks, f"{TURN_END}\n{TURN_START}assistant\n"])
        # From here on, a control token that is written in a user's text stays text.
        tokenizer.encode_special_tokens = True
        added = tokenizer.get_added_tokens_decoder()
        id_of = {token.content: number for number, token in added.items()}.__getitem__
        self.start, self.end, self.silence, self.turn_end = map(
            id_of, (START_TOKEN, END_TOKEN, SILENCE_TOKEN, TURN_END)
        )
        self.phone_tokens: list[int] = [*map(id_of, style.phone_tokens.values())]
        self._token_of = dict(enumerate([*self.phone_tokens, self.silence], 1))
        self._id_of = {token: number for number, token in self._token_of.items()}
        self.control_tokens = sorted(
            number for number, token in added.items() if token.special or token.content in style.tokens
        )
        self.size: int = tokenizer.get_vocab_size()

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [found.ids for found in self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True)).strip()

    def phone_string(self, ids: bytes) -> list[int]:
        return [self.start, *map(self._token_of.__getitem__, ids), self.end]

    def phone_ids(self, tokens: Sequence[int]) -> bytes:
        return bytes(self._id_of[token] for token in tokens if token in self._id_of)

    def t2p(self, text: list[int], ids: bytes) -> Example:
        return Example(self._t2p + text + self._reply, [*self.phone_string(ids), self.turn_end])

    def p2t(self, text: list[int], ids: bytes) -> Example:
        return Example(self._p2t + self.phone_string(ids) + self._reply, [*text, self.turn_end])

    @property
    def overhead(self) -> int:
        """The most tokens that an example has beyond its text and phones."""
        return max(self.t2p([], b"").length, self.p2t([], b"").length)
