"""The model's log-mel spectrogram, in NumPy, so that the CPU workers that feed it need not load torch."""

import functools

import numpy as np

from pnm_ray.audio.clip import SAMPLE_RATE

BANDS, WINDOW, HOP = 128, 400, 160
_MIN_SAMPLES = SAMPLE_RATE // 2
_FRAMES_AT_ONCE = 256
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


@functools.cache
def _filters() -> np.ndarray:
    """Slaney's: triangles of equal area, evenly spaced to 1 kHz and logarithmically above. (bins, bands)."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, BANDS + 2)
    corners = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.asarray(np.stack(triangles, axis=1) * 2 / (corners[2:] - corners[:-2]), np.float32)


def log_mels(samples: np.ndarray) -> np.ndarray:
    """(frames, bands). Each clip is padded on its own: the last frames of a batched one depend on its neighbours."""
    samples = samples / max(1, np.abs(samples).max())
    samples = np.pad(np.pad(samples, (0, max(0, _MIN_SAMPLES - len(samples)))), WINDOW // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[::HOP][:-1]
    mels = np.empty((len(frames), BANDS), np.float32)
    for start in range(0, len(frames), _FRAMES_AT_ONCE):
        spectrum = np.fft.rfft(frames[start : start + _FRAMES_AT_ONCE] * _HANN)
        mels[start : start + _FRAMES_AT_ONCE] = (spectrum.real**2 + spectrum.imag**2) @ _filters()
    np.log10(np.maximum(mels, 1e-10, out=mels), out=mels)
    return np.asarray((np.maximum(mels, mels.max() - 8, out=mels) + 4) / 4)
