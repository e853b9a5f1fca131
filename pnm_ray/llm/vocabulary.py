"""Adding the card's control tokens and a token for each phone to a tokenizer, and a first embedding for each."""

from typing import Any

import torch

from pnm_ray import phones
from pnm_ray.llm.loading import grow_embeddings
from pnm_ray.llm.prompts import TURN_END, TURN_START, PromptStyle

# A new token starts as the mean of these spellings, so that what the model knows of letters carries over to phones.
_PHONE_SPELLINGS = {
    "AA": "o ah", "AE": "a A", "AH": "u uh", "AO": "aw au", "AW": "ow ou", "AY": "igh I", "CH": "ch Ch", "DH": "th the",
    "EH": "e E", "ER": "er ur", "EY": "ay ai", "HH": "h H", "IH": "i ih", "IY": "ee y", "JH": "j J", "K": "k c",
    "NG": "ng ing", "OW": "oa O", "OY": "oy oi", "SH": "sh Sh", "TH": "th Th", "UH": "oo oul", "UW": "oo ew",
    "Z": "z s", "ZH": "zh sion",
}  # fmt: skip
_SPELLINGS = {
    phones.SILENCE_TOKEN: [" ", " |"],
    phones.START_TOKEN: ["[", " ["],
    phones.END_TOKEN: ["]", " ]"],
    phones.T2P_TOKEN: ['"', ' "'],
    phones.P2T_TOKEN: [">", " >"],
    TURN_START: ["#", "\n"],
    TURN_END: [".", "\n"],
}


def extend_tokenizer(tokenizer: Any, style: PromptStyle) -> list[str]:
    """Give the tokenizer the card's tokens and chat template. Returns the tokens that were new to it."""
    known = tokenizer.get_vocab()
    new = [token for token in (*style.tokens, TURN_START, TURN_END) if token not in known]
    tokenizer.add_special_tokens({"extra_special_tokens": new}, replace_extra_special_tokens=False)
    tokenizer.chat_template = style.chat_template
    tokenizer.eos_token = TURN_END
    tokenizer.pad_token = tokenizer.pad_token or TURN_END
    return new


def _spellings(phone: str) -> list[str]:
    if phone.isupper():
        return _PHONE_SPELLINGS.get(phone, f"{phone.lower()} {phone}").split()
    # A model has seldom seen IPA, so a phone begins half as the nearest English one.
    nearest = phones.IPA_TO_ARPABET.get(phone) or phones.IPA_TO_ARPABET.get(phone[0])
    return [phone, *(_spellings(nearest) if nearest else ())]


@torch.no_grad()
def extend_model(model: Any, tokenizer: Any, style: PromptStyle) -> list[int]:
    """Extend both. Returns the ids of the tokens whose embeddings must be trained."""
    new = extend_tokenizer(tokenizer, style)
    grow_embeddings(model, len(tokenizer))
    spellings = _SPELLINGS | {token: _spellings(phone) for phone, token in style.phone_tokens.items()}
    for weight in {model.get_input_embeddings().weight, model.get_output_embeddings().weight}:
        for token in new:
            spelt = [number for text in spellings[token] for number in tokenizer.encode(text, add_special_tokens=False)]
            # A tokenizer may have no token for a lone space.
            weight[tokenizer.convert_tokens_to_ids(token)] = weight[spelt or [0]].float().mean(0)
    return sorted(tokenizer.convert_tokens_to_ids(list({*style.tokens, *new})))
