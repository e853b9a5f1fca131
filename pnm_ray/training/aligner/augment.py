"""Changes to training audio that leave its labels right."""

import numpy as np
import soxr

from pnm_ray.alignment.hmm.features import HOP, MELS, mel_amplitudes, normalise
from pnm_ray.alignment.hmm.states import PAUSE
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.training.aligner.corpus import Corpus
from pnm_ray.training.aligner.labels import Labels
from pnm_ray.training.aligner.recipe import Augmentation

_CROP_FRAMES = (200, 700)
_SPEEDS = (0.85, 1.18)
_FFT_BLOCK = 1 << 14


def reverberate(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A room's echoes as decaying noise. The direct sound is not delayed."""
    seconds = np.arange(SAMPLE_RATE * 2 // 5) / SAMPLE_RATE
    response = rng.standard_normal(len(seconds)) * 10 ** (-3 * seconds / rng.uniform(0.15, 0.8)) * (seconds > 0.003)
    response *= 10 ** (-rng.uniform(0, 15) / 20) / np.linalg.norm(response)
    response[0] = 1
    size = ((len(samples) + len(response)) // _FFT_BLOCK + 1) * _FFT_BLOCK
    spectrum = np.fft.rfft(samples, size, norm="ortho") * np.fft.rfft(response.astype(np.float32), size, norm="ortho")
    return np.fft.irfft(spectrum, norm="forward")[: len(samples)]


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


def _mixed(samples: np.ndarray, other: np.ndarray, decibels: float) -> np.ndarray:
    return samples + other * np.float32(10 ** (-decibels / 20) * np.sqrt(samples @ samples / (other @ other + 1e-12)))


class Augmenter:
    def __init__(self, corpus: Corpus, shares: Augmentation, rng: np.random.Generator) -> None:
        self._corpus, self._shares, self._rng = corpus, shares, rng
        self._hiss = mel_amplitudes([rng.standard_normal(20 * SAMPLE_RATE, np.float32)])[0]

    def _gets(self, share: float) -> bool:
        return self._rng.random() < share

    def _curve(self, spread: float) -> np.ndarray:
        """Smooth random gains for the bands."""
        return np.exp(np.interp(range(MELS), np.linspace(0, MELS, 5), self._rng.normal(0, spread, 5)), dtype=np.float32)

    def _noise(self, frames: int) -> np.ndarray:
        noise = self._hiss[self._rng.integers(len(self._hiss) - frames) :][:frames]
        return noise * self._curve(1.0) * np.geomspace(1, 10 ** -self._rng.uniform(0, 2.5), MELS, dtype=np.float32)

    def _disturbed(self, samples: np.ndarray) -> np.ndarray:
        rng, shares = self._rng, self._shares
        if self._gets(shares.reverberation):
            samples = reverberate(samples, rng)
        if self._gets(shares.babble):
            voices = [self._corpus.any_speech(len(samples), rng) for _ in range(rng.integers(3, 9))]
            samples = _mixed(samples, sum(voices[1:], voices[0]), rng.uniform(4, 20))
        if self._gets(shares.music):
            samples = _mixed(samples, music(len(samples), rng), rng.uniform(3, 25))
        return samples

    def _features(self, samples: np.ndarray) -> np.ndarray:
        rng, amplitudes = self._rng, mel_amplitudes([samples])[0]
        if self._gets(self._shares.noise):
            noise = self._noise(len(amplitudes))
            gain = np.linalg.norm(amplitudes) / np.linalg.norm(noise) * 10 ** (-rng.uniform(3, 35) / 20)
            amplitudes = np.hypot(amplitudes, noise * np.float32(gain))
        amplitudes = amplitudes * self._curve(0.5)
        if self._gets(self._shares.telephone):
            # From 60-350 Hz up to 3.2-4 kHz.
            corners = np.repeat([rng.uniform(-1, 5), rng.uniform(28, 30.5)], 2) + np.array([-3, 0, 0, 2])
            amplitudes *= 10 ** np.interp(range(MELS), corners, [-2, 0, 0, -5]).astype(np.float32)
        return normalise(amplitudes)

    def example(self, clip: int, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
        """The features and classes of a changed stretch of the clip."""
        rng, length = self._rng, int(self._rng.integers(*_CROP_FRAMES))
        if self._gets(self._shares.no_speech):
            sound = music(length * HOP, rng) if self._gets(0.8) else rng.standard_normal(length * HOP, np.float32)
            sound[: rng.integers(len(sound)) * self._gets(0.3)] = 0
            return self._features(reverberate(sound, rng) if self._gets(0.4) else sound), np.full(length, PAUSE)
        # A start beyond either end is moved in, so that a clip's first and last words are drawn as often as the rest.
        frames = self._corpus.frames[clip]
        start = int(np.clip(rng.integers(-length // 2, frames - length // 2), 0, max(0, frames - length)))
        samples, speed = self._corpus.samples(clip, start, start + length), 1.0
        if self._gets(self._shares.speed):
            speed = round(rng.uniform(*_SPEEDS), 2)
            samples = soxr.resample(samples, round(100 * speed), 100, "MQ")
        classes = labels.at(start + (np.arange(len(samples) // HOP) + 0.5) * speed)
        if self._gets(0.05):
            # Edited recordings have pauses of digital silence.
            samples[: len(classes) * HOP].reshape(-1, HOP)[classes == PAUSE] = 0
        features = self._features(self._disturbed(samples))
        if self._gets(0.5):
            features[:, rng.integers(MELS) :][:, : rng.integers(1, 7)] = features.mean()
        return features, classes
