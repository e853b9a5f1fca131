"""Changes to training audio that leave its labels right."""

from functools import cache

import numpy as np
import soxr

from pnm_ray.alignment.hmm.features import HOP, MELS, mel_amplitudes, normalise
from pnm_ray.alignment.hmm.states import PAUSE
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.training.aligner.backgrounds import any_tune, made_up_room, mixed, reverberate, varied_room
from pnm_ray.training.aligner.corpus import TrainingCorpus
from pnm_ray.training.aligner.labels import Labels
from pnm_ray.training.aligner.recipe import Augmentation

_SPEEDS, _TEMPOS = (0.84, 1.2), (0.85, 1.45)
# A held vowel gains this many frames.
_HOLDS = (15, 55)
_CUT_OUT = 1e-6
# Most examples keep at most this many frames of a clip's first and last silence, which teach little.
_EDGE_FRAMES = 40


@cache
def _hiss() -> np.ndarray:
    return mel_amplitudes([np.random.default_rng(0).standard_normal(20 * SAMPLE_RATE, np.float32)])[0]


def _interpolated(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    places = np.clip(places, 0, len(rows) - 1)
    low = places.astype(np.int64)
    share = (places - low).astype(np.float32)[:, None]
    return np.asarray(rows[low] * (1 - share) + rows.take(low + 1, axis=0, mode="clip") * share)


def _set_apart(lasts: np.ndarray, held: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> None:
    """Cut out the speech between a held sound and the pause on one side or both, which leaves a hesitation."""
    pauses = np.flatnonzero(classes == PAUSE)
    before, after = pauses[pauses < held[0]], pauses[pauses > held[-1]]
    if len(before) and rng.random() < 0.8:
        lasts[before[-1] + 1 : held[0]] = _CUT_OUT
    if len(after) and rng.random() < 0.8:
        lasts[held[-1] + 1 : after[0]] = _CUT_OUT


class Augmenter:
    def __init__(self, corpus: TrainingCorpus, shares: Augmentation, rng: np.random.Generator) -> None:
        self._corpus, self._shares, self._rng = corpus, shares, rng

    def _gets(self, share: float) -> bool:
        return self._rng.random() < share

    def _curve(self, spread: float) -> np.ndarray:
        """Smooth random values for the bands."""
        return np.interp(range(MELS), np.linspace(0, MELS, 5), self._rng.normal(0, spread, 5)).astype(np.float32)

    def _stretch_of(self, sound: np.ndarray, length: int) -> np.ndarray:
        return np.resize(sound[self._rng.integers(max(1, len(sound) - length)) :][:length], length)

    def _any(self, sounds: list[np.ndarray]) -> np.ndarray:
        return sounds[self._rng.integers(len(sounds))]

    def _disturbed(self, samples: np.ndarray) -> np.ndarray:
        rng, shares, corpus = self._rng, self._shares, self._corpus
        if self._gets(shares.reverberation):
            room = varied_room(self._any(corpus.rooms), rng) if corpus.rooms and self._gets(0.7) else made_up_room(rng)
            samples = reverberate(samples, room)
        if self._gets(shares.babble):
            voices = [corpus.any_speech(len(samples), rng) for _ in range(rng.integers(3, 9))]
            samples = mixed(samples, sum(voices[1:], voices[0]), rng.uniform(5, 22))
        if corpus.noises and self._gets(shares.noise):
            samples = mixed(samples, self._stretch_of(self._any(corpus.noises), len(samples)), rng.uniform(3, 28))
        if self._gets(shares.music):
            samples = mixed(samples, self._stretch_of(any_tune(rng), len(samples)), rng.uniform(3, 25))
        return samples

    def _features(self, amplitudes: np.ndarray) -> np.ndarray:
        rng = self._rng
        if self._gets(self._shares.noise):
            slope = np.geomspace(1, 10 ** -rng.uniform(0, 2.5), MELS, dtype=np.float32) * np.exp(self._curve(1.0))
            noise = _hiss()[rng.integers(len(_hiss()) - len(amplitudes)) :][: len(amplitudes)] * slope
            gain = np.linalg.norm(amplitudes) / np.linalg.norm(noise) * 10 ** (-rng.uniform(5, 38) / 20)
            amplitudes = np.hypot(amplitudes, noise * np.float32(gain))
        amplitudes = amplitudes * np.exp(self._curve(0.5))
        if self._gets(self._shares.telephone):
            # From 60-350 Hz up to 3.2-4 kHz.
            corners = np.repeat([rng.uniform(-1, 5), rng.uniform(28, 30.5)], 2) + np.array([-3, 0, 0, 2])
            amplitudes *= 10 ** np.interp(range(MELS), corners, [-2, 0, 0, -5]).astype(np.float32)
        return normalise(amplitudes)

    def _revoiced(self, features: np.ndarray) -> np.ndarray:
        rng = self._rng
        shifts = self._curve(0.8) * np.minimum(1, np.minimum(range(MELS), range(MELS, 0, -1)) / 8)
        features = _interpolated(features.T, np.arange(MELS) + shifts).T * np.float32(rng.uniform(0.88, 1.12))
        features += self._curve(0.15) + np.float32(rng.normal(0.08, 0.15))
        for _ in range(rng.integers(3)):
            features[:, rng.integers(MELS) :][:, : rng.integers(1, 7)] = features.mean()
        return features

    def _moments(self, classes: np.ndarray, holdable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each new frame's middle lies among the old ones, and a tremble that keeps a held sound lifelike."""
        rng, lasts = self._rng, np.ones(len(classes))
        if self._gets(self._shares.tempo):
            lasts /= rng.uniform(*_TEMPOS)
            frames = np.flatnonzero(holdable[np.maximum(classes, 0)])
            if len(frames) and self._gets(0.5):
                held = frames[np.abs(frames - rng.choice(frames)) <= 4]
                lasts[held] += rng.uniform(*_HOLDS) / len(held)
                if self._gets(0.6):
                    _set_apart(lasts, held, classes, rng)
        ends = np.append(0, np.cumsum(lasts))
        moments = np.interp(np.arange(max(1, int(ends[-1]))) + 0.5, ends, range(len(ends)))
        return moments, (lasts.take(moments.astype(int), mode="clip") > 2) * rng.uniform(-1, 1, len(moments))

    def _no_speech(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        rng, noises = self._rng, self._corpus.noises
        sound = self._stretch_of(self._any(noises) if noises and self._gets(0.5) else any_tune(rng), length * HOP)
        sound[: rng.integers(len(sound)) * self._gets(0.3)] = 0
        return self._features(mel_amplitudes([sound])[0]), np.full(length, PAUSE)

    def _crop(self, clip: int, labels: Labels, length: int) -> tuple[int, int]:
        rng, first, last = self._rng, 0, int(self._corpus.frames[clip])
        if len(labels.ends) > 2 and self._gets(0.85):
            if labels.classes[0] == PAUSE:
                first = max(first, int(labels.ends[0] - rng.integers(_EDGE_FRAMES)))
            if labels.classes[-1] == PAUSE:
                last = min(last, int(labels.ends[-2] + rng.integers(5, _EDGE_FRAMES)))
        # A start beyond either end is moved in, so that a clip's first and last words are drawn as often as the rest.
        start = int(np.clip(rng.integers(first, last + 1) - length // 2, first, max(first, last - length)))
        return start, min(last, start + length)

    def example(self, clip: int, labels: Labels, length: int, holdable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The features and classes of at most `length` changed frames. `holdable` marks classes that may be held."""
        if self._gets(self._shares.no_speech):
            return self._no_speech(min(length, 200))
        speed = round(self._rng.uniform(*_SPEEDS), 2) if self._gets(self._shares.speed) else 1.0
        start, end = self._crop(clip, labels, int(length * speed * 1.2))
        samples = self._corpus.samples(clip, start, end)
        if speed != 1:
            samples = soxr.resample(samples, round(100 * speed), 100, "MQ")
        classes = labels.at(start + (np.arange(len(samples) // HOP) + 0.5) * speed)
        if self._gets(0.04):
            # Edited recordings have pauses of digital silence.
            samples[: len(classes) * HOP].reshape(-1, HOP)[classes == PAUSE] = 0
        moments, tremble = (part[:length] for part in self._moments(classes, holdable))
        amplitudes = mel_amplitudes([self._disturbed(samples)])[0]
        features = self._features(np.exp(_interpolated(np.log(amplitudes + 1e-9), moments + tremble - 0.5)))
        if self._gets(self._shares.voice):
            features = self._revoiced(features)
        return features, labels.at(start + moments * speed)
