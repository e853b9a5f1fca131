"""Log-mel features. Frame `t` stands for the 10 ms that begin at sample `t * HOP`."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pnm_ray.audio.clip import SAMPLE_RATE

HOP = 160
FRAME_RATE = SAMPLE_RATE // HOP
MELS = 40
# Shorter than the usual 25 ms, which smears a loud phone over its quiet neighbour.
_WINDOW = 320
_FRAMES_AT_ONCE = 256
# Each band is divided by its mean over this many frames to either side: a long file changes speaker and level.
LEVEL_FRAMES = 200
_FLOOR = 0.003
_COMPACT_FRAMES = 2 * 3600 * FRAME_RATE


@cache
def _filters() -> tuple[np.ndarray, np.ndarray]:
    hertz = np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)
    edges = np.geomspace(700 + 60, 700 + 7700, MELS + 2) - 700
    triangles = np.stack([np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(MELS)], axis=1)
    emphasis = np.abs(1 - 0.95 * np.exp(2j * np.pi * hertz / SAMPLE_RATE)) ** 2
    return np.hanning(_WINDOW + 2)[1:-1].astype(np.float32), (triangles * emphasis[:, None]).astype(np.float32)


def mel_amplitudes(blocks: Iterable[np.ndarray]) -> tuple[np.ndarray, int]:
    """(frames, MELS), and the number of samples. What is left of a frame at the end is dropped."""
    window, filters = _filters()
    margin = (_WINDOW - HOP) // 2
    # A bytearray grows in place, where joining arrays would need twice the memory.
    held, samples, found = np.zeros(margin, np.float32), 0, bytearray()

    def analyse(signal: np.ndarray) -> np.ndarray:
        if len(signal) < _WINDOW:
            return signal
        frames = sliding_window_view(signal, _WINDOW)[::HOP]
        for at in range(0, len(frames), _FRAMES_AT_ONCE):
            # With the default norm, NumPy works in double precision.
            spectra = np.fft.rfft(frames[at : at + _FRAMES_AT_ONCE] * window, norm="ortho")
            found.extend(np.sqrt((spectra.real**2 + spectra.imag**2) @ filters).data)
        return signal[len(frames) * HOP :]

    for block in blocks:
        samples += len(block)
        held = analyse(np.concatenate([held, block], dtype=np.float32))
    analyse(np.concatenate([held, np.zeros(margin, np.float32)]))
    return np.frombuffer(found, np.float32).reshape(-1, MELS), samples


def levels_of(amplitudes: np.ndarray) -> np.ndarray:
    """Each frame's amplitude over all bands."""
    return np.sqrt(np.einsum("ij,ij->i", amplitudes, amplitudes, dtype=np.float32))


def compact(amplitudes: np.ndarray) -> np.ndarray:
    """Hours of frames in half the memory, at another gain. Fewer are left as they are."""
    if len(amplitudes) < _COMPACT_FRAMES:
        return amplitudes
    return np.multiply(amplitudes, 6e4 / amplitudes.max(), out=np.empty(amplitudes.shape, np.float16), casting="unsafe")


def normalise(amplitudes: np.ndarray) -> np.ndarray:
    """The network's input, which does not depend on the recording's gain."""
    count = len(amplitudes)
    sums = np.zeros((count + 1, MELS))
    np.cumsum(amplitudes, axis=0, out=sums[1:], dtype=np.float64)
    frames = np.arange(count)
    first, last = np.maximum(frames - LEVEL_FRAMES, 0), np.minimum(frames + LEVEL_FRAMES + 1, count)
    level = (sums[last] - sums[first]).astype(np.float32) / (last - first).astype(np.float32)[:, None]
    floor = level @ np.full((MELS, 1), _FLOOR / MELS, np.float32) + np.float32(1e-9)
    return np.log((amplitudes + floor) / (level + 10 * floor))


def features_of(samples: np.ndarray) -> np.ndarray:
    return normalise(mel_amplitudes([samples])[0])
