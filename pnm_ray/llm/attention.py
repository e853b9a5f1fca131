"""Attention on a kernel whose memory does not grow with the square of the length, on every device."""

import torch
import torch.nn.functional as F
from torch import Tensor


def attention_dtype(states: Tensor) -> torch.dtype:
    """The CPU's 16-bit attention kernel is several times slower than its float32 one."""
    return torch.float32 if states.device.type == "cpu" else states.dtype


@torch.compiler.assume_constant_result
def _has_flash_kernels() -> bool:
    return torch.cuda.get_device_capability() >= (8, 0)


def shares_key_heads(states: Tensor) -> bool:
    """Only the flash kernels let query heads share keys. A T4 has none, nor has any GPU in float32."""
    if states.device.type == "cpu":
        return True
    return states.dtype != torch.float32 and _has_flash_kernels()


def causal_attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """Each is (sequences, heads, positions, head size)."""
    sharing = query.shape[1] // key.shape[1]
    if sharing > 1 and not shares_key_heads(query):
        key, value = key.repeat_interleave(sharing, 1), value.repeat_interleave(sharing, 1)
    return F.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=key.shape[1] < query.shape[1])
