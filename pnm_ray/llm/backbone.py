"""The fast path: a Llama-like decoder run on a flat sequence of tokens, with attention left to whoever laid them out.

It computes what transformers and peft do, from their modules' weights, in under half the operations: projections of
one input are one product, and so are their adapters. A layer is a plain function of tensors, so it compiles whole.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from pnm_ray.llm.norms import rms_norm

# These have full causal attention, and logits that are a plain product with the output embeddings.
FAST_MODEL_TYPES = ("qwen3", "qwen2", "llama", "mistral", "smollm3")
_PROJECTIONS = (
    ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    ("self_attn.o_proj",),
    ("mlp.gate_proj", "mlp.up_proj"),
    ("mlp.down_proj",),
)
_ADAPTER = "default"


class TokenLayout(Protocol):
    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Each tensor is (tokens, heads, head size)."""


def has_fast_path(config: Any) -> bool:
    plain = not getattr(config, "quantization_config", None) and not getattr(config, "attention_dropout", 0)
    return config.model_type in FAST_MODEL_TYPES and plain and config.hidden_act == "silu"


def context_length(config: Any) -> int:
    """The longest sequence that the model can be given. The fast path has no sliding window."""
    window = getattr(config, "sliding_window", None) if has_fast_path(config) else None
    positions = getattr(config.get_text_config(), "max_position_embeddings", None)
    return int(min(length for length in (positions, window, 1 << 20) if length))


class _Projection(NamedTuple):
    """`x @ (weight + down @ up) + bias`."""

    weight: Tensor
    bias: Tensor | None
    down: Tensor | None
    up: Tensor | None
    dropout: float

    def adapted(self, adapter: tuple[Any, Any, float]) -> "_Projection":
        return _Projection(self.weight, self.bias, *adapter)

    def of(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        y = x @ self.weight if residual is None else torch.addmm(residual, x, self.weight)
        if self.down is not None and self.up is not None:
            y = y.addmm_((F.dropout(x, self.dropout) if self.dropout else x) @ self.down, self.up)
        return y if self.bias is None else y + self.bias


class _Layer(NamedTuple):
    # One for each group of `_PROJECTIONS`.
    projections: tuple[_Projection, ...]
    attention_norm: Tensor
    mlp_norm: Tensor
    # A row for each query head, then for each key head.
    head_norm: Tensor | None
    rotates: bool


class _Sizes(NamedTuple):
    query_heads: int
    key_heads: int
    head: int
    epsilon: float


def _run_layer(
    x: Tensor, cos: Tensor, sin: Tensor, layer: _Layer, sizes: _Sizes, layout: TokenLayout, index: int
) -> Tensor:
    qkv, output, gate_and_up, down = layer.projections
    heads = qkv.of(rms_norm(x, layer.attention_norm, sizes.epsilon)).unflatten(1, (-1, sizes.head))
    turned, value = heads.split([sizes.query_heads + sizes.key_heads, sizes.key_heads], 1)
    if layer.head_norm is not None:
        turned = rms_norm(turned, layer.head_norm, sizes.epsilon)
    if layer.rotates:
        turned = torch.addcmul(turned * cos, turned.roll(sizes.head // 2, 2), sin)
    query, key = turned.split([sizes.query_heads, sizes.key_heads], 1)
    x = output.of(layout.attend(index, query, key, value).flatten(1), x)
    gate, up = gate_and_up.of(rms_norm(x, layer.mlp_norm, sizes.epsilon)).chunk(2, 1)
    return down.of(F.silu(gate) * up, x)


def _joined(parts: Sequence[Tensor | None], dtype: torch.dtype) -> Tensor | None:
    """Frozen parts become views of the result, so that no weight is held twice."""
    present = [part for part in parts if part is not None]
    if not present:
        return None
    whole = torch.cat([part.to(dtype) for part in present])
    if not any(part.requires_grad for part in present):
        for part, view in zip(present, whole.split([len(part) for part in present]), strict=True):
            part.data = view
    return whole


def _adapters(layers: Sequence[Sequence[Any]], dtype: torch.dtype) -> Sequence[tuple[Any, Any, float]]:
    """For each layer, the LoRA matrices of some projections as one pair. All layers are joined at once."""
    adapted = [at for at, module in enumerate(layers[0]) if hasattr(module, "lora_A")]
    if not adapted:
        return [(None, None, 0.0)] * len(layers)

    def stacked(name: str, at: int) -> Tensor:
        return torch.stack([getattr(layer[at], name)[_ADAPTER].weight for layer in layers]).to(dtype)

    first, widths = layers[0][adapted[0]], [module.out_features for module in layers[0]]
    down = torch.cat([stacked("lora_A", at) for at in adapted], 1)
    # Block by block along the diagonal: each adapter writes to its own projection's outputs alone.
    blocks = [F.pad(stacked("lora_B", at).mT, (sum(widths[:at]), sum(widths[at + 1 :]))) for at in adapted]
    up = torch.cat(blocks, 1) * first.scaling[_ADAPTER]
    dropout = getattr(first.lora_dropout[_ADAPTER], "p", 0.0) if first.training else 0.0
    return [(*pair, dropout) for pair in zip(down.mT.unbind(), up.unbind(), strict=True)]


class Backbone:
    """The arithmetic is in `dtype`, by default the model's. Adapters must be added to the model first."""

    def __init__(self, model: Any, dtype: torch.dtype | None = None) -> None:
        config, self._decoder, self.dtype = model.config, model.get_decoder(), dtype or model.dtype
        head = self._decoder.layers[0].self_attn.head_dim
        self._sizes = _Sizes(config.num_attention_heads, config.num_key_value_heads, head, config.rms_norm_eps)
        self._modules = [
            [[*map(layer.get_submodule, names)] for layer in self._decoder.layers] for names in _PROJECTIONS
        ]
        self._frozen = not self._decoder.norm.weight.requires_grad
        self.embeddings: Tensor = _unwrapped(model.get_input_embeddings()).weight
        self.head: Tensor = _unwrapped(model.get_output_embeddings()).weight
        self.recomputes = False
        self._compiled: Callable[..., Tensor] | None = None
        with torch.no_grad():
            self._layers = self._bare = self._read_layers()

    def _read_layers(self) -> list[_Layer]:
        layers, dtype = [], self.dtype
        for layer, *groups in zip(self._decoder.layers, *self._modules, strict=True):
            projections = []
            for group in groups:
                weight, bias = (_joined([getattr(part, name) for part in group], dtype) for name in ("weight", "bias"))
                projections.append(_Projection(weight.T, bias, None, None, 0.0))  # type: ignore[union-attr]
            attention, head_norm = layer.self_attn, None
            if hasattr(attention, "q_norm"):
                rows = [attention.q_norm.weight] * self._sizes.query_heads
                head_norm = torch.stack(rows + [attention.k_norm.weight] * self._sizes.key_heads).to(dtype)
            norms = layer.input_layernorm.weight.to(dtype), layer.post_attention_layernorm.weight.to(dtype)
            layers.append(_Layer(tuple(projections), *norms, head_norm, bool(getattr(attention, "use_rope", True))))
        return layers

    def refresh(self) -> None:
        """Take up the present values of the weights that are in training. Each backward pass needs its own call."""
        if not self._frozen:
            self._layers = self._read_layers()
            return
        adapters = zip(*(_adapters(group, self.dtype) for group in self._modules), strict=True)
        self._layers = [
            _Layer(tuple(map(_Projection.adapted, layer.projections, own)), *layer[1:])
            for layer, own in zip(self._bare, adapters, strict=True)
        ]

    def compile(self, backend: str | None) -> None:
        """Compile one layer for all, which takes a small part of the time that the whole model would."""
        # Without `fullgraph`, a shape that would need too many compilations runs uncompiled instead of failing.
        self._compiled = torch.compile(_run_layer, backend=backend) if backend else None

    def __call__(self, embedded: Tensor, positions: Tensor, layout: TokenLayout) -> Tensor:
        """The last hidden state of each token."""
        x = embedded.to(self.dtype)
        cos, sin = (part[0, :, None] for part in self._decoder.rotary_emb(x, positions[None]))
        # With this sign, a roll does the rotary embedding's half turn.
        sin = torch.cat([-sin[..., : self._sizes.head // 2], sin[..., self._sizes.head // 2 :]], 2)
        compiled = self._compiled if torch.is_grad_enabled() else None
        run = compiled or _run_layer
        if self.recomputes and torch.is_grad_enabled():
            run = functools.partial(checkpoint, run, use_reentrant=False)
        for index, layer in enumerate(self._layers):
            for rows in (x, cos, sin) if compiled else ():
                torch._dynamo.maybe_mark_dynamic(rows, 0)
            x = run(x, cos, sin, layer, self._sizes, layout, index)
        return rms_norm(x, self._decoder.norm.weight.to(self.dtype), self._sizes.epsilon)


def _unwrapped(module: Any) -> Any:
    """The layer that peft has wrapped to train some of its rows."""
    return module.token_adapter.get_base_layer() if hasattr(module, "token_adapter") else module
