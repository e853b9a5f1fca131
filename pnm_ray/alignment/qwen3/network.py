"""The forward pass of transformers' `Qwen3ASRForTokenClassification`, over its own modules, for packed clips."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu, linear, rms_norm, silu

from pnm_ray.alignment.qwen3.packing import PackedAttention, by_tile, whole_tiles

# Rows of a matrix product and chunks of a convolution: the fewest that keep the device at full speed.
_TILES = {"cpu": (128, 1), "cuda": (4096, 64)}
_WIDTH_STEP = 32


def _joined(*layers: torch.nn.Linear) -> tuple[Tensor, Tensor | None]:
    """One product for several of the same input. The layers keep views of it, so no weight is held twice."""
    weight = torch.cat([layer.weight.data for layer in layers])
    for layer, part in zip(layers, weight.split([layer.out_features for layer in layers]), strict=True):
        layer.weight.data = part
    return weight, None if layers[0].bias is None else torch.cat([layer.bias.data for layer in layers])


def _normalise(rows: Tensor, norm: Any) -> Tensor:
    return rms_norm(rows, rows.shape[-1:], norm.weight, norm.variance_epsilon)


def _after_convolutions(frames: int) -> int:
    return -(-frames // 8)


class _EncoderLayer:
    def __init__(self, layer: Any) -> None:
        self._layer, attention = layer, layer.self_attn
        self.heads: int = attention.num_heads
        self._projection = _joined(attention.q_proj, attention.k_proj, attention.v_proj)

    def project(self, rows: Tensor) -> Tensor:
        return linear(self._layer.self_attn_layer_norm(rows), *self._projection).unflatten(1, (3 * self.heads, -1))

    def finish(self, rows: Tensor, attended: Tensor) -> Tensor:
        layer = self._layer
        rows = layer.self_attn.out_proj(attended).add_(rows)
        rows = layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(rows)))).add_(rows)
        limit = torch.finfo(rows.dtype).max - 1000
        return rows.clamp_(-limit, limit) if rows.dtype == torch.float16 else rows


class _DecoderLayer:
    def __init__(self, layer: Any) -> None:
        self._layer, attention = layer, layer.self_attn
        self.heads: int = attention.config.num_attention_heads
        self._shared: int = attention.config.num_key_value_heads
        self._projection = _joined(attention.q_proj, attention.k_proj, attention.v_proj)
        self._gate_and_up = _joined(layer.mlp.gate_proj, layer.mlp.up_proj)

    def project(self, rows: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        attention = self._layer.self_attn
        projected = linear(_normalise(rows, self._layer.input_layernorm), *self._projection)
        projected = projected.unflatten(1, (-1, attention.head_dim))
        query, key, _ = projected.split([self.heads, self._shared, self._shared], 1)
        for part, norm in ((query, attention.q_norm), (key, attention.k_norm)):
            normal = _normalise(part, norm)
            part.copy_(torch.addcmul(normal * cos, normal.roll(attention.head_dim // 2, -1), sin))
        return projected

    def finish(self, rows: Tensor, attended: Tensor) -> Tensor:
        layer = self._layer
        rows = layer.self_attn.o_proj(attended).add_(rows)
        gate, up = linear(_normalise(rows, layer.post_attention_layernorm), *self._gate_and_up).chunk(2, 1)
        return layer.mlp.down_proj(silu(gate).mul_(up)).add_(rows)


class Network:
    def __init__(self, model: Any) -> None:
        self._model, self._tower, self._text = model, model.model.audio_tower, model.model.language_model
        self._tile, self._chunk_tile = _TILES.get(model.device.type, _TILES["cuda"])
        self._chunk = 2 * self._tower.n_window
        self._convolutions = [self._tower.conv2d1, self._tower.conv2d2, self._tower.conv2d3]
        for convolution in self._convolutions:
            convolution.to(memory_format=torch.channels_last)
        self._encoder = [_EncoderLayer(layer) for layer in self._tower.layers]
        self._decoder = [_DecoderLayer(layer) for layer in self._text.layers]

    def audio_tokens(self, frames: int) -> int:
        chunks, rest = divmod(frames, self._chunk)
        return chunks * _after_convolutions(self._chunk) + _after_convolutions(rest)

    def bytes_per_token(self) -> int:
        """An upper estimate of the activations that are alive at once, for a token that is a slot."""
        config = self._text.config
        projected = (config.num_attention_heads + 2 * config.num_key_value_heads) * config.head_dim
        return int((5 * projected + 4 * config.hidden_size) * self._model.dtype.itemsize + 8 * self._model.num_labels)

    @torch.inference_mode()
    def __call__(self, mels: Sequence[np.ndarray], ids: Sequence[np.ndarray]) -> Tensor:
        """Log-probabilities of the time classes at every clip's timestamp slots, in order."""
        model, tile, tokens = self._model, self._tile, np.concatenate(ids)
        on_device = functools.partial(torch.as_tensor, device=model.device)
        rows = whole_tiles(self._text.embed_tokens(on_device(tokens)), tile)
        rows[on_device(np.flatnonzero(tokens == model.config.audio_token_id))] = self._encode(mels)
        slots = on_device(np.flatnonzero(tokens == model.config.timestamp_token_id))

        lengths = [len(sequence) for sequence in ids]
        widths = [length + -length % max(_WIDTH_STEP, 1 << length.bit_length() >> 3) for length in lengths]
        attend = PackedAttention(lengths, widths, len(rows), True, model.device)
        positions = whole_tiles(on_device(np.concatenate([np.arange(length) for length in lengths])), tile)
        cos, sin = (part[0, :, None] for part in self._text.rotary_emb(rows, positions[None]))
        # With this sign, a roll does the rotary embedding's half turn.
        sin[..., : sin.shape[-1] // 2] *= -1
        for layer in self._decoder:
            attended = attend(by_tile(layer.project, tile, rows, cos, sin), layer.heads)
            if layer is self._decoder[-1]:
                rows, attended = whole_tiles(rows[slots], tile), whole_tiles(attended[slots], tile)
            rows = by_tile(layer.finish, tile, rows, attended)
        return by_tile(self._classify, tile, rows)[: len(slots)]

    def _classify(self, rows: Tensor) -> Tensor:
        return self._model.score(_normalise(rows, self._text.norm)).float().log_softmax(1)

    def _encode(self, mels: Sequence[np.ndarray]) -> Tensor:
        model, tile, per_chunk = self._model, self._tile, _after_convolutions(self._chunk)
        counts = [self.audio_tokens(len(clip)) for clip in mels]
        padded = np.concatenate([np.pad(clip, ((0, -len(clip) % self._chunk), (0, 0))) for clip in mels])
        chunks = torch.as_tensor(padded, device=model.device).to(model.dtype).unflatten(0, (-1, self._chunk))
        maps = by_tile(self._convolve, self._chunk_tile, whole_tiles(chunks, self._chunk_tile))
        real = np.flatnonzero(np.concatenate([np.arange(count + -count % per_chunk) < count for count in counts]))
        kept = torch.as_tensor(real, device=model.device)
        rows = by_tile(self._tower.conv_out, tile, whole_tiles(maps[kept], tile))
        rows[: len(kept)] += self._tower.positional_embedding(per_chunk).to(rows.dtype)[kept % per_chunk]

        window = per_chunk * (self._tower.n_window_infer // self._chunk)
        lengths = [min(window, count - start) for count in counts for start in range(0, count, window)]
        attend = PackedAttention(lengths, [window] * len(lengths), len(rows), False, model.device)
        for layer in self._encoder:
            rows = by_tile(layer.finish, tile, rows, attend(by_tile(layer.project, tile, rows), layer.heads))
        project = model.model.multi_modal_projector
        return by_tile(lambda part: project(self._tower.ln_post(part)), tile, rows)[: len(kept)]

    def _convolve(self, chunks: Tensor) -> Tensor:
        maps = chunks.transpose(1, 2)[:, None].contiguous(memory_format=torch.channels_last)
        for convolution in self._convolutions:
            maps = gelu(convolution(maps))
        return maps.permute(0, 3, 1, 2).flatten(2).flatten(0, 1)
