"""A transformers decoder run on a flat sequence of tokens, with attention left to whoever laid them out."""

from typing import Any, Protocol

import torch
from transformers import AttentionInterface

from pnm_ray.errors import PnmError

# These have full causal attention, and logits that are a plain product with the output embeddings.
MODEL_TYPES = ("qwen3", "qwen2", "llama", "mistral", "smollm3")
_ATTENTION = "pnm_flat"


class TokenLayout(Protocol):
    def attend(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        """Each tensor is (tokens, heads, head size)."""


def _attention(
    module: Any, *states: torch.Tensor, layout: TokenLayout, scaling: float | None = None, **_: Any
) -> tuple[torch.Tensor, None]:
    dtype, device = states[2].dtype, states[2].device.type
    # The CPU's bfloat16 attention kernel is several times slower than its float32 one.
    inner = torch.float32 if device == "cpu" else dtype
    query, key, value = (part.squeeze(0).transpose(0, 1).to(inner) for part in states[:3])
    with torch.autocast(device, enabled=False):
        return layout.attend(module.layer_idx, query, key, value, scaling)[None].to(dtype), None


AttentionInterface.register(_ATTENTION, _attention)


def context_length(config: Any) -> int:
    """The longest sequence that the model attends to in full."""
    if config.model_type not in MODEL_TYPES:
        raise PnmError(f"{config.model_type} models are not supported; use one of {', '.join(MODEL_TYPES)}")
    return int(min(config.max_position_embeddings, getattr(config, "sliding_window", None) or float("inf")))


class Backbone:
    """Takes over the model's attention: the model can no longer be called by itself."""

    def __init__(self, model: Any) -> None:
        self.context_length = context_length(model.config)
        model.set_attn_implementation(_ATTENTION)
        self.decoder = model.get_decoder()
        self.embeddings: torch.Tensor = model.get_input_embeddings().weight
        self.head: torch.Tensor = model.get_output_embeddings().weight

    def __call__(self, embedded: torch.Tensor, positions: torch.Tensor, layout: TokenLayout) -> torch.Tensor:
        """The last hidden state of each token."""
        output = self.decoder(
            inputs_embeds=embedded[None], position_ids=positions[None], use_cache=False, layout=layout
        )
        return output.last_hidden_state.squeeze(0)
