"""How much like a language's words some phones sound."""

from collections.abc import Sequence
from typing import Self

import numpy as np


class SoundModel:
    """Trigrams of phone ids."""

    def __init__(self, ids: np.ndarray, offsets: np.ndarray, boundary: int) -> None:
        """`ids` are those of many words, which start at `offsets`."""
        self.boundary, size = boundary, boundary + 1
        ids = np.insert(ids, np.repeat(offsets, 2), boundary)
        counts = np.bincount((ids[:-2] * size + ids[1:-1]) * size + ids[2:], minlength=size**3).reshape([size] * 3)
        # Between two words, the second boundary predicts nothing.
        counts[:, -1, -1] = 0
        chances = np.full(size, 1 / size)
        for seen in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
            chances = (seen + 8 * chances) / (seen.sum(axis=-1, keepdims=True) + 8)
        self._costs = -np.log(chances)
        self._costs[:, -1, -1] = 0

    @classmethod
    def of_words(cls, words: Sequence[bytes], boundary: int) -> Self:
        return cls(np.frombuffer(b"".join(words), np.uint8).astype(int), np.cumsum([0, *map(len, words)]), boundary)

    def cost(self, ids: bytes) -> float:
        """In nats. Two boundaries part one word from the next."""
        edge = bytes([self.boundary])
        padded = np.frombuffer(edge * 2 + ids + edge, np.uint8)
        return float(self._costs[padded[:-2], padded[1:-1], padded[2:]].sum())
