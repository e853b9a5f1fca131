"""Fit a trained aligner's boundary offsets, and then the network that sharpens boundaries, to known boundaries.

Without offsets an HMM has habits of its own: it gives a glide much of the next vowel, for one. They are a sum of
effects of the two kinds of sound and of their pair, fitted to the least absolute error. Boundaries at pauses get none.
Each manifest is one voice from synthesise_boundaries.py.

Usage: python -m scripts.fit_aligner_boundaries MODEL_FOLDER MANIFEST.jsonl...
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.align_hmm_measures import read_rows, samples_of
from pnm_ray.alignment.hmm import sharpen
from pnm_ray.alignment.hmm.engine import match
from pnm_ray.alignment.hmm.features import FRAME_RATE, mel_amplitudes
from pnm_ray.alignment.hmm.given import given_transcript, spaced_words
from pnm_ray.alignment.hmm.model import AcousticModel, write_phones
from pnm_ray.alignment.hmm.perceptron import DATA, Perceptron
from pnm_ray.alignment.hmm.phone_model import SIDES, PhoneModel
from pnm_ray.alignment.hmm.reader import GraphBuilder, sounds_of
from pnm_ray.alignment.hmm.search import Visits
from pnm_ray.alignment.hmm.timing import Recording, rough_timeline
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.ipa import is_vowel
from pnm_ray.training.aligner.backgrounds import made_up_room, mixed, reverberate
from pnm_ray.training.aligner.perceptron import fit_perceptron

# Each effect is shrunk as though this many more boundaries had shown none.
SHRINKAGE = 40
HISSES = ("s", "ʃ")
KINDS = len(SIDES) - 1
STEPS, BATCH = 2500, 128


class Known(NamedTuple):
    visits: Visits
    recording: Recording
    # Each phone's true start and end, in frames.
    spans: np.ndarray


def effects(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    kinds = np.eye(KINDS)
    return np.c_[np.full(len(left), 10.0), kinds[left], kinds[right], np.eye(KINDS * KINDS)[left * KINDS + right]]


def steepest_change(samples: np.ndarray, seconds: float) -> float:
    """Milliseconds from `seconds` to where the spectrum changes most over 20 ms, within 30 ms of it."""
    middle = round(seconds * SAMPLE_RATE)
    frames = sliding_window_view(np.pad(samples, 768)[middle : middle + 1536], 256)[::32] * np.hanning(256)
    bands = np.log(np.add.reduceat(np.abs(np.fft.rfft(frames)) ** 2, [2, 8, 16, 28, 44, 64, 90], axis=1) + 1e-9)
    return 2.0 * float(np.linalg.norm(bands[10:] - bands[:-10], axis=1).argmax()) - 30


def lag(rows: list[dict]) -> float:
    """Milliseconds by which a voice's sound trails its labels, as the edges of hisses between vowels show."""
    starts, ends = [], []
    for row in rows:
        samples = samples_of(row)
        for (left, *_), (right, time, _) in pairwise(row["gold_phones"]):
            if is_vowel(left) and right in HISSES:
                starts.append(steepest_change(samples, time))
            elif left in HISSES and is_vowel(right):
                ends.append(steepest_change(samples, time))
    return float(np.median(starts) + np.median(ends)) / 2


def known_clips(model: AcousticModel, manifest: Path) -> Iterator[Known]:
    """A third are in the babble of their own voice, and a sixth in a room."""
    rows, rng = read_rows(manifest), np.random.default_rng(0)
    late = lag(rows) / 1000
    for number, row in enumerate(rows):
        samples = samples_of(row)
        if number % 3 == 1:
            voices = [np.resize(samples_of(other)[8000:], len(samples)) for other in rng.choice(rows, 5)]
            samples = mixed(samples, np.sum(voices, axis=0), rng.uniform(8, 30))
        elif number % 6 == 2:
            samples = reverberate(samples, made_up_room(rng))
        transcript, amplitudes = given_transcript(row["phonemes"], spaced_words("")), mel_amplitudes([samples])[0]
        sounds = sounds_of(transcript)
        sound_set = model.sound_set(row["language"], sounds.values())
        costs = model.costs(amplitudes, sound_set)
        visits = match(transcript, costs, GraphBuilder(sounds, sound_set.sounds)).visits
        spans = (np.array([phone[1:] for phone in row["gold_phones"]]) + late) * FRAME_RATE
        yield Known(visits, Recording(costs, amplitudes, len(samples) / SAMPLE_RATE, sound_set.offsets), spans)


def misses(clip: Known, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, sharpen.BoundaryCandidates]:
    """For each boundary whose truth is known: the frames from ours to it, its two kinds, and its candidates."""
    recording = clip.recording._replace(offsets=clip.recording.offsets._replace(milliseconds=offsets))
    edges, _, sides = rough_timeline(clip.visits, recording)
    true = np.full((len(sides), 2), np.nan)
    true[sides[:, 0] >= 0] = clip.spans
    ends, starts, kinds = true[:-1, 1], true[1:, 0], np.c_[sides[:-1, 1], sides[1:, 0]]
    is_known = ((ends == starts) | np.isnan(ends)) & sharpen.is_audible(sides)
    found = sharpen.candidates(recording.amplitudes, edges, sides)
    found = sharpen.BoundaryCandidates(*(part[is_known] for part in found))
    return (np.fmax(ends, starts) - edges[1:-1])[is_known], kinds[is_known], found


def fit_offsets(clips: list[Known]) -> np.ndarray:
    frames, kinds, _ = zip(*(misses(clip, np.zeros((KINDS + 1, KINDS + 1))) for clip in clips), strict=True)
    inner = np.concatenate(kinds).min(axis=1) >= 0
    design, wanted = effects(*np.concatenate(kinds)[inner].T), np.concatenate(frames)[inner] * 1000 / FRAME_RATE
    weights = np.ones(len(wanted))
    for _ in range(8):
        weighted = design.T * weights / weights.mean()
        sizes = np.linalg.solve(weighted @ design + SHRINKAGE * np.eye(len(weighted)), weighted @ wanted)
        weights = 1 / np.maximum(np.abs(wanted - design @ sizes), 5)
    return np.pad((effects(*np.indices((KINDS, KINDS)).reshape(2, -1)) @ sizes).reshape(KINDS, KINDS), (0, 1))


def fit_sharpener(clips: list[Known], offsets: np.ndarray) -> Perceptron:
    frames, _, found = zip(*(misses(clip, offsets) for clip in clips), strict=True)
    evidence, distances = map(np.concatenate, zip(*found, strict=True))
    true = np.concatenate(frames).clip(0.5 - sharpen.REACH, sharpen.REACH - 0.5)
    # The truth is shared between the two candidates around it.
    shares = np.maximum(1 - np.abs(distances - true[:, None]), 0)
    return fit_perceptron(evidence, shares, torch.nn.functional.cross_entropy, STEPS, BATCH)


def main(folder: Path, manifests: list[Path]) -> None:
    model = AcousticModel.load(folder)
    assert isinstance(model.phones, PhoneModel), "a model of version 1 keeps its offsets"
    clips = [clip for manifest in manifests for clip in known_clips(model, manifest)]
    offsets = fit_offsets(clips)
    write_phones(folder, replace(model.phones, offsets=offsets))
    np.savez(DATA / sharpen.WEIGHTS, **fit_sharpener(clips, offsets)._asdict())


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
