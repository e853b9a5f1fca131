"""What training hears besides the speaker: rooms and music."""

from functools import cache

import numpy as np

from pnm_ray.audio.clip import SAMPLE_RATE

_FFT_BLOCK = 1 << 14
_SECOND = np.arange(SAMPLE_RATE) / SAMPLE_RATE
# In samples: the direct sound ends this long after it begins, which is this long before it is at half its peak.
_DIRECT, _RISE = 40, 8
_TUNES, _TUNE_SECONDS = 60, 8


def from_direct_sound(response: np.ndarray) -> np.ndarray:
    """A room's impulse response that does not delay the speech."""
    return response[max(0, int(np.argmax(np.abs(response) > np.abs(response).max() / 2)) - _RISE) :]


def varied_room(response: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The room as it is, or with more furniture and the speaker nearer."""
    response = from_direct_sound(response)[: 2 * SAMPLE_RATE].copy()
    if rng.random() < 0.5:
        echoes = response[_DIRECT:]
        echoes *= np.exp(np.arange(len(echoes)) * (-8 * rng.random() ** 2 / SAMPLE_RATE)) * rng.uniform(0.2, 1)
    return response


def made_up_room(rng: np.random.Generator) -> np.ndarray:
    """Echoes as decaying noise."""
    response = rng.standard_normal(SAMPLE_RATE) * 10 ** (-3 * _SECOND / rng.uniform(0.15, 1.0)) * (_SECOND > 0.003)
    response *= 10 ** (-rng.uniform(-9, 15) / 20) / np.linalg.norm(response)
    response[0] = 1
    return response


def reverberate(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    size = ((len(samples) + len(response)) // _FFT_BLOCK + 1) * _FFT_BLOCK
    spectrum = np.fft.rfft(samples, size, norm="ortho") * np.fft.rfft(response.astype(np.float32), size, norm="ortho")
    return np.fft.irfft(spectrum, norm="forward")[: len(samples)]


def mixed(samples: np.ndarray, other: np.ndarray, decibels: float) -> np.ndarray:
    """With `other` that much quieter."""
    return samples + other * np.float32(10 ** (-decibels / 20) * np.sqrt(samples @ samples / (other @ other + 1e-12)))


def music(length: int, rng: np.random.Generator) -> np.ndarray:
    """A few instruments that play random notes, held or struck, with a drum at times."""
    mix, turn = np.zeros(length, np.float32), np.arange(1024) * 2 * np.pi / 1024
    for _ in range(rng.integers(1, 5)):
        harmonics = np.arange(1, rng.integers(2, 16))
        wave = (rng.random(len(harmonics)) * harmonics ** -rng.uniform(0, 2)) @ np.sin(np.outer(harmonics, turn))
        if rng.random() < 0.15:
            wave = rng.standard_normal(1 << 16)
        seconds = np.arange(int(SAMPLE_RATE * 2 ** rng.uniform(-3, 1.3))) / SAMPLE_RATE
        envelope = np.minimum(1, seconds / rng.uniform(0.002, 0.08)) * np.exp(-seconds * 30 * rng.random() ** 3)
        clock = seconds + rng.choice([0, 0.0003]) * np.sin(35 * seconds)
        lowest = rng.uniform(55, 500)
        for start in range(0, length, len(seconds)):
            hertz = lowest * 2 ** (rng.integers(15) / 12)
            note = wave[(clock * (hertz * 1024)).astype(np.int64) & (len(wave) - 1)] * envelope
            mix[start : start + len(note)] += note[: length - start]
    return mix


@cache
def _tune(number: int) -> np.ndarray:
    return music(_TUNE_SECONDS * SAMPLE_RATE, np.random.default_rng(number))


def any_tune(rng: np.random.Generator) -> np.ndarray:
    return _tune(int(rng.integers(_TUNES)))
