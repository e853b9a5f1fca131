"""A round's batches. They are made in other processes, and each depends only on the teacher and its own number."""

import functools
from dataclasses import dataclass

import numpy as np
import torch

from pnm_ray.alignment.hmm.articulation import describe
from pnm_ray.alignment.hmm.encoder import FrameEncoder
from pnm_ray.alignment.hmm.features import FRAME_RATE, MELS, features_of, mel_amplitudes, normalise
from pnm_ray.alignment.hmm.model import AcousticModel
from pnm_ray.alignment.hmm.phone_model import PhoneModel
from pnm_ray.alignment.hmm.states import FIRST_PHONE, NAT, PAUSE
from pnm_ray.alignment.hmm.version1 import ArpabetModel
from pnm_ray.alignment.hmm.viterbi import Penalties
from pnm_ray.errors import PnmError
from pnm_ray.training.aligner.augment import Augmenter
from pnm_ray.training.aligner.bootstrap import WHOLE_TEXT, Gaussians, fit_gaussians
from pnm_ray.training.aligner.corpus import TrainingCorpus
from pnm_ray.training.aligner.labels import IGNORED, Labels, label_clip
from pnm_ray.training.aligner.recipe import AlignerRecipe

_CHUNK_FRAMES, _SHORTEST_EXAMPLE = 320, 40
_BOOTSTRAP_FRAMES, _BOOTSTRAP_CLIP_FRAMES = 3600 * FRAME_RATE, 40 * FRAME_RATE
# A training transcript is trusted more than any other.
_PENALTIES = Penalties(skip=100 * NAT, filler=40 * NAT)

# By language, the sounds in the order of their classes.
Inventories = dict[str, list[str]]


@dataclass
class ModelTeacher:
    network: bytes
    phones: PhoneModel | ArpabetModel
    # For a new network, which has no offsets of its own.
    with_offsets: bool = False

    @functools.cached_property
    def _model(self) -> AcousticModel:
        return AcousticModel(FrameEncoder(self.network), self.phones)

    def label(self, corpus: TrainingCorpus, clip: int, sounds: list[str]) -> Labels:
        amplitudes = mel_amplitudes(corpus.blocks(clip))[0]
        sound_set = self._model.exactly(corpus.language_of[clip], sounds)
        # With the pause's handicap, words would grow wider with every round.
        costs = self._model.costs(amplitudes, sound_set, handicapped=False)
        offsets = sound_set.offsets if self.with_offsets else None
        return label_clip(normalise(amplitudes), costs, corpus.graph(clip, sounds), _PENALTIES, offsets)


class GaussianTeacher:
    def __init__(self, corpus: TrainingCorpus, inventories: Inventories, seed: int) -> None:
        self._models: dict[str, Gaussians] = {}
        for language in corpus.languages:
            usable = (corpus.frames <= _BOOTSTRAP_CLIP_FRAMES) & (np.array(corpus.language_of) == language)
            clips = np.random.default_rng(seed).permutation(np.flatnonzero(usable))
            if not len(clips):
                raise PnmError("training from scratch needs clips of at most 40 s; cut some, or give --model")
            clips, sounds = clips[np.cumsum(corpus.frames[clips]) <= _BOOTSTRAP_FRAMES], inventories[language]
            features = [features_of(corpus.samples(clip)) for clip in clips]
            graphs = [corpus.graph(clip, sounds) for clip in clips]
            self._models[language] = fit_gaussians(features, graphs, len(sounds))

    def label(self, corpus: TrainingCorpus, clip: int, sounds: list[str]) -> Labels:
        features = normalise(mel_amplitudes(corpus.blocks(clip))[0])
        costs = self._models[corpus.language_of[clip]].costs(features)
        return label_clip(features, costs, corpus.graph(clip, sounds), WHOLE_TEXT)


def _holdable(sounds: list[str]) -> np.ndarray:
    """For each class, whether it is the middle of a vowel or a nasal."""
    middles = [not {"vowel", "nasal"}.isdisjoint(describe(sound)[1]) for sound in sounds]
    return np.append([False] * FIRST_PHONE, np.outer(middles, [False, True, False]))


class Batches(torch.utils.data.Dataset):
    """By step: features, classes, and the language of each chunk. A chunk is a few examples laid end to end."""

    def __init__(
        self,
        corpus: TrainingCorpus,
        inventories: Inventories,
        teacher: ModelTeacher | GaussianTeacher,
        recipe: AlignerRecipe,
        rank: int,
    ) -> None:
        self._corpus, self._inventories, self._teacher = corpus, inventories, teacher
        self._recipe, self._rank = recipe, rank
        self._holdable = [_holdable(inventories[language]) for language in corpus.languages]
        # A clip is aligned when it is first drawn, so a round costs no more on a huge corpus.
        self._labels: dict[int, Labels] = {}

    def _labels_of(self, clip: int) -> Labels:
        if clip not in self._labels:
            sounds = self._inventories[self._corpus.language_of[clip]]
            self._labels[clip] = self._teacher.label(self._corpus, clip, sounds)
        return self._labels[clip]

    def __getitem__(self, step: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        corpus, recipe = self._corpus, self._recipe
        rng = np.random.default_rng([recipe.seed, self._rank, step])
        augmenter, chunks = Augmenter(corpus, recipe.augment, rng), recipe.batch_seconds * FRAME_RATE / _CHUNK_FRAMES
        languages = np.array([corpus.draw_language(rng) for _ in range(max(1, round(chunks)))])
        features = np.zeros((len(languages), _CHUNK_FRAMES, MELS), np.float32)
        classes = np.full((len(languages), _CHUNK_FRAMES), IGNORED)
        for chunk, language in enumerate(languages):
            start = 0
            while (room := _CHUNK_FRAMES - start) >= _SHORTEST_EXAMPLE:
                clip = corpus.draw(language, rng)
                heard, taught = augmenter.example(clip, self._labels_of(clip), room, self._holdable[language])
                end = start + len(taught)
                features[chunk, start:end], classes[chunk, start:end], start = heard, taught, end
        # The network's first class is the pause.
        return features, np.where(classes == IGNORED, IGNORED, classes - PAUSE), languages
