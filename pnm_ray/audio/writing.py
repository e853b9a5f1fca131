"""Stretches of a stream of samples, and samples as a file."""

import io
from collections.abc import Iterable, Iterator

import numpy as np
import soundfile

# FLAC's fastest setting makes speech a few percent larger than its slowest.
_COMPRESSION = {"FLAC": 0.0}


def stretches(blocks: Iterable[np.ndarray], spans: Iterable[tuple[int, int]]) -> Iterator[np.ndarray]:
    """The samples of each (start, end), for spans in order of their starts. One past the stream's end is shorter."""
    blocks, held, position = iter(blocks), np.zeros(0, np.float32), 0
    for start, end in spans:
        while position + len(held) < end and (block := next(blocks, None)) is not None:
            spent = min(len(held), max(0, start - position))
            held, position = np.concatenate([held[spent:], block]), position + spent
        yield held[start - position : end - position]


def encode(samples: np.ndarray, rate: int, file_format: str) -> bytes:
    """Mono float32 as WAV, FLAC or MP3. What was read from 16 bits comes back bit for bit in the first two."""
    whole = np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16)
    soundfile.write(
        buffer := io.BytesIO(), whole, rate, format=file_format, compression_level=_COMPRESSION.get(file_format)
    )
    return buffer.getvalue()
