"""A training corpus, decoded once into a folder that each worker maps into memory."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pnm_ray.alignment.hmm.features import FRAME_RATE, HOP
from pnm_ray.alignment.hmm.graph import Graph, build_graph

AUDIO, CLIPS, INVENTORIES = "audio.int16", "clips.jsonl", "inventories.json"
NOISES, ROOMS = "noises.npz", "rooms.npz"
FULL_SCALE = 32767
# A speaker's audio beyond the first minutes, and a language's, counts for less and less.
_SPEAKER_FRAMES, _SPEAKER_POWER, _LANGUAGE_POWER = 120 * FRAME_RATE, 0.55, 0.8


class TrainingCorpus:
    """A line of `CLIPS` has a clip's frames, language and speaker, a tab, and the sounds of its words' variants."""

    def __init__(self, folder: Path) -> None:
        self._audio = np.memmap(folder / AUDIO, "<i2", "r")
        lines = (folder / CLIPS).read_bytes().splitlines()
        heads, self._words = zip(*(line.split(b"\t") for line in lines), strict=True)
        frames, self.language_of, speakers = zip(*map(json.loads, heads), strict=True)
        self.frames = np.array(frames)
        self._ends = np.cumsum(self.frames)
        # By language, how often each sound is in a word's usual pronunciation.
        self.inventories: dict[str, dict[str, int]] = json.loads((folder / INVENTORIES).read_bytes())
        self.languages = sorted(self.inventories)
        self.noises, self.rooms = ([*np.load(folder / name).values()] for name in (NOISES, ROOMS))

        heard: Counter[tuple[str, str]] = Counter()
        members = defaultdict(list)
        for clip, voice in enumerate(voices := list(zip(self.language_of, speakers, strict=True))):
            heard[voice] += frames[clip]
            members[voice[0]].append(clip)
        shares = np.array([_SPEAKER_FRAMES / heard[voice] if voice[1] else 1 for voice in voices])
        weights = self.frames * np.minimum(shares, 1) ** _SPEAKER_POWER
        self._clips = [np.array(members[language]) for language in self.languages]
        self._sums = [np.cumsum(weights[clips]) for clips in self._clips]
        self._language_sums = np.cumsum([sums[-1] ** _LANGUAGE_POWER for sums in self._sums])

    def graph(self, clip: int, sounds: Sequence[str]) -> Graph:
        numbers, words = {sound: number for number, sound in enumerate(sounds)}, json.loads(self._words[clip])
        return build_graph([tuple(tuple(map(numbers.__getitem__, variant)) for variant in word) for word in words])

    def samples(self, clip: int, start: int = 0, end: int | None = None) -> np.ndarray:
        """Of the clip's frames from `start` to `end`."""
        whole = self._audio[(self._ends[clip] - self.frames[clip]) * HOP : self._ends[clip] * HOP]
        return np.asarray(whole[start * HOP : None if end is None else end * HOP], np.float32) / FULL_SCALE

    def blocks(self, clip: int) -> Iterator[np.ndarray]:
        return (self.samples(clip, start, start + 3000) for start in range(0, self.frames[clip], 3000))

    def draw_language(self, rng: np.random.Generator) -> int:
        """An index in `languages`."""
        return _draw(self._language_sums, rng)

    def draw(self, language: int, rng: np.random.Generator) -> int:
        return int(self._clips[language][_draw(self._sums[language], rng)])

    def any_speech(self, length: int, rng: np.random.Generator) -> np.ndarray:
        clip = self.draw(self.draw_language(rng), rng)
        start = int(rng.integers(max(1, self.frames[clip] - length // HOP)))
        return np.roll(np.resize(self.samples(clip, start, start + length // HOP + 1), length), rng.integers(length))


def _draw(sums: np.ndarray, rng: np.random.Generator) -> int:
    return int(np.searchsorted(sums, rng.random() * sums[-1]))
