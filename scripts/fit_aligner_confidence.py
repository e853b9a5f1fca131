"""Fit the small network that scores words, on speakers whom the aligner never heard.

Each clip is heard clean, hurried, in rooms and in noise, with its own transcript and with spoilt ones.
Usage: python -m scripts.fit_aligner_confidence MODEL_FOLDER MANIFEST.jsonl NOISE.jsonl ROOMS.jsonl
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.align_hmm_measures import read_rows, samples_of
from pnm_ray.alignment.hmm import confidence
from pnm_ray.alignment.hmm.features import mel_amplitudes
from pnm_ray.alignment.hmm.model import AcousticModel
from pnm_ray.alignment.hmm.perceptron import DATA, Perceptron
from pnm_ray.alignment.hmm.reader import GraphBuilder, TranscriptReader, sounds_of
from pnm_ray.alignment.hmm.search import search
from pnm_ray.alignment.hmm.states import FILLER
from pnm_ray.alignment.hmm.transcript import Said
from pnm_ray.errors import RowError
from pnm_ray.lang import registry
from pnm_ray.training.aligner.backgrounds import mixed, reverberate, varied_room
from pnm_ray.training.aligner.perceptron import fit_perceptron

STEPS, BATCH = 2500, 512
# The share of right transcripts that are to score 0.5 or more.
PASSING = 0.985
RIGHT, WRONG, UNTAUGHT = 1.0, 0.0, -1.0


class Trial(NamedTuple):
    """One transcript against one recording."""

    is_right: bool
    # For each word with a time: its measures, and `RIGHT`, `WRONG` or `UNTAUGHT`.
    evidence: np.ndarray
    labels: np.ndarray


def versions(spoken: list[Said], pool: list[Said], rng: np.random.Generator) -> Iterator[list[tuple[Said, float]]]:
    """The right words, and then spoilt ones."""

    def other(than: Said) -> tuple[Said, float]:
        word = pool[rng.integers(len(pool))]
        return word, UNTAUGHT if set(word.word.variants) & set(than.word.variants) else WRONG

    right = [(said, RIGHT) for said in spoken]
    yield right
    for share in (0, 0, 0.1, 0.15, 0.2, rng.choice([0.4, 1])):
        changed = {rng.integers(len(spoken)), *np.flatnonzero(rng.random(len(spoken)) < share)}
        yield [other(said) if place in changed else (said, RIGHT) for place, said in enumerate(spoken)]
    at = rng.integers(len(spoken))
    yield [*right[:at], other(spoken[at]), *right[at:]]
    if len(spoken) > 2:
        # A word that the text lacks makes its neighbours' times wrong, unless it is left as a gap.
        yield [(said, WRONG if abs(place - at) == 1 else RIGHT) for place, said in enumerate(spoken) if place != at]


def conditions(
    samples: np.ndarray, noises: list[np.ndarray], rooms: list[np.ndarray], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Mel amplitudes."""
    clean = mel_amplitudes([samples])[0]
    yield clean
    yield clean[np.arange(0, len(clean), rng.uniform(1.3, 1.7)).astype(int)]
    for room in rng.choice(len(rooms), 2):
        yield mel_amplitudes([reverberate(samples, varied_room(rooms[room], rng))])[0]
    noise = np.resize(noises[rng.integers(len(noises))], len(samples))
    yield mel_amplitudes([mixed(samples, noise, rng.uniform(3, 20))])[0]


def trials(model: AcousticModel, rows: list[dict], noises: list, rooms: list) -> Iterator[Trial]:
    reader, rng = TranscriptReader(registry.find(registry.DEFAULT)), np.random.default_rng(0)
    readable, pools = [], defaultdict(list)
    for row in rows:
        if language := registry.named(row["language"]):
            try:
                readable.append((row, language.code, reader(row["text"], language)))
            except RowError:
                continue
            pools[language.code] += readable[-1][2].spoken
    for row, code, transcript in readable:
        for amplitudes in conditions(samples_of(row), noises, rooms, rng):
            texts = list(versions(transcript.spoken, pools[code], rng))
            sounds = sounds_of(replace(transcript, spoken=[said for text in texts for said, _ in text]))
            sound_set = model.sound_set(code, sounds.values())
            costs = model.costs(amplitudes, sound_set)
            graph_of = GraphBuilder(sounds, sound_set.sounds)
            for text in texts:
                visits = search(costs, graph_of([said for said, _ in text]))
                is_left_as_gap = len(text) < len(transcript.spoken) and FILLER in visits.classes
                if visits.spoken().any() and not is_left_as_gap:
                    words, evidence = confidence.word_evidence(costs, visits, len(text))
                    yield Trial(text is texts[0], evidence, np.array([label for _, label in text], np.float32)[words])


def fit(found: list[Trial]) -> Perceptron:
    evidence, labels = (np.concatenate(part) for part in list(zip(*found, strict=True))[1:])
    taught, loss = labels != UNTAUGHT, torch.nn.functional.binary_cross_entropy_with_logits
    return fit_perceptron(evidence[taught], labels[taught], loss, STEPS, BATCH)


def calibrated(network: Perceptron, found: list[Trial]) -> Perceptron:
    """With the lowest last bias that lets `PASSING` of the right transcripts pass."""
    right = [trial.evidence for trial in found if trial.is_right]
    for shift in np.arange(-2, 6, 0.1, dtype=np.float32):
        shifted = network._replace(output_bias=network.output_bias + shift)
        if np.mean([confidence.row_score(confidence.weigh(words, shifted)) >= 0.5 for words in right]) >= PASSING:
            break
    return shifted


def main(model: Path, *manifests: Path) -> None:
    rows, *backgrounds = map(read_rows, manifests)
    found = list(trials(AcousticModel.load(model), rows, *([*map(samples_of, part)] for part in backgrounds)))
    np.savez(DATA / confidence.WEIGHTS, **calibrated(fit(found), found)._asdict())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
