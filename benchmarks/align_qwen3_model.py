"""The Qwen3 aligner's real classes with random weights, and transformers' own pipeline over them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import tokenizers
import torch
import transformers
from transformers.initialization import no_init_weights

REAL_SIZES = {
    "audio_config": {"output_dim": 1024},
    "text_config": {"hidden_size": 1024, "intermediate_size": 3072, "num_hidden_layers": 28},
}
TINY_SIZES = {
    "audio_config": {
        "encoder_layers": 2,
        "encoder_attention_heads": 2,
        "encoder_ffn_dim": 64,
        "d_model": 32,
        "output_dim": 32,
        "downsample_hidden_size": 8,
    },
    "text_config": {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 16,
    },
}
_HEADS = {"num_attention_heads": 16, "num_key_value_heads": 8, "head_dim": 128}
_AUDIO_TOKENS = {
    "audio_bos_token": "<|audio_start|>",
    "audio_token": "<|audio_pad|>",
    "audio_eos_token": "<|audio_end|>",
}
_TEMPLATE = (
    "".join(_AUDIO_TOKENS.values())
    + "{% for item in messages[0].content if item.type == 'text' %}{{ item.text }}<timestamp><timestamp>{% endfor %}"
)


def random_aligner(texts: Sequence[str], sizes: dict[str, dict[str, Any]], spread: float = 0.02) -> tuple[Any, Any]:
    """A model and its processor, with a vocabulary learnt from `texts`."""
    pairs = tokenizers.ByteLevelBPETokenizer()
    pairs.train_from_iterator([word for text in texts for word in text.split()], 8000, 1, show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=pairs._tokenizer, pad_token="<|pad|>", extra_special_tokens=_AUDIO_TOKENS
    )
    tokenizer.add_tokens(["<timestamp>"], special_tokens=True)
    processor = transformers.Qwen3ASRProcessor(transformers.Qwen3ASRFeatureExtractor(), tokenizer, _TEMPLATE)
    config = transformers.Qwen3ASRConfig(
        audio_config=sizes["audio_config"],
        text_config={"vocab_size": len(tokenizer), **_HEADS, **sizes["text_config"]},
        audio_token_id=processor.audio_token_id,
        timestamp_token_id=tokenizer.convert_tokens_to_ids("<timestamp>"),
        pad_token_id=tokenizer.pad_token_id,
        eos_token_id=tokenizer.pad_token_id,
        num_labels=5000,
    )
    with no_init_weights():
        model = transformers.Qwen3ASRForTokenClassification(config)
    return randomise(model, spread).eval(), processor


def randomise(model: Any, spread: float = 0.02) -> Any:
    # Drawing 760 million numbers would take longer than the benchmark, so the weights are cut from fewer.
    noise = torch.randn(1 << 23, generator=torch.Generator().manual_seed(0)) * spread
    for index, (name, weight) in enumerate(model.named_parameters()):
        start = index * 1009 % (len(noise) - min(weight.numel(), len(noise)) + 1)
        source = noise.repeat(math.ceil(weight.numel() / len(noise))) if weight.numel() > len(noise) else noise
        weight.data.copy_(source[start : start + weight.numel()].view_as(weight))
        if weight.ndim == 1 and name.endswith("weight"):
            weight.data += 1
    return model


@torch.inference_mode()
def reference_align(
    model: Any, processor: Any, clips: Sequence[np.ndarray], texts: Sequence[str], language: str = "English"
) -> tuple[list[list[dict[str, Any]]], torch.Tensor]:
    """One padded batch. Returns each clip's words, and the logits at all the timestamp slots."""
    inputs, words = processor.prepare_forced_aligner_inputs(list(clips), list(texts), language)
    inputs = inputs.to(model.device, model.dtype)
    logits, slot = model(**inputs, use_cache=False).logits, model.config.timestamp_token_id
    aligned = processor.decode_forced_alignment(logits, inputs["input_ids"], words, slot)
    return aligned, logits[inputs["input_ids"] == slot]
