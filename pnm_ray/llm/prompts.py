"""The model card's chat format and its two prompts, as token ids."""

from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

from pnm_ray import phones

TURN_START, TURN_END = "<|im_start|>", "<|im_end|>"
T2P_PROMPT = f"Convert to ARPABET phonemes:\n{phones.T2P_TOKEN}"
P2T_PROMPT = f"Convert ARPABET phonemes to text:\n{phones.P2T_TOKEN}"
# Qwen3's own template adds a think block, and SmolLM2's a system turn. The card's has neither.
CHAT_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)
_SILENCE = bytes([phones.SILENCE_ID])


class Example(NamedTuple):
    prompt: list[int]
    response: list[int]

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.response)


def tidy_phones(ids: Sequence[int] | bytes) -> bytes:
    """Phone ids as the card writes them: one silence between words, and none at either end."""
    return _SILENCE.join(filter(None, bytes(ids).split(_SILENCE)))


class ChatFormat:
    """Text is given as its tokens, from `encode`, and phones as a byte for each id."""

    def __init__(self, tokenizer_json: str) -> None:
        self._tokenizer = tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self._t2p, self._p2t, self._reply = self.encode(
            [
                f"{TURN_START}user\n{T2P_PROMPT}",
                f"{TURN_START}user\n{P2T_PROMPT}",
                f"{TURN_END}\n{TURN_START}assistant\n",
            ]
        )
        # From here on, a control token that is written in a user's text stays text.
        tokenizer.encode_special_tokens = True
        added = tokenizer.get_added_tokens_decoder()
        id_of = {token.content: number for number, token in added.items()}.__getitem__
        self.start, self.end, self.silence, self.turn_end = map(
            id_of, (phones.START_TOKEN, phones.END_TOKEN, phones.SILENCE_TOKEN, TURN_END)
        )
        self.phone_tokens: list[int] = [*map(id_of, phones.PHONE_TOKENS.values())]
        self._token_of = dict(enumerate([*self.phone_tokens, self.silence], 1))
        self._id_of = {token: number for number, token in self._token_of.items()}
        self.control_tokens = sorted(
            number for number, token in added.items() if token.special or token.content in phones.TOKENS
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
