"""The part of a model that knows phones: their states' vectors, and how far to move the boundaries between them."""

import io
import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from pnm_ray.alignment.hmm.articulation import describe, own_features
from pnm_ray.alignment.hmm.states import STATES_PER_PHONE

VERSION = 2
PAUSE_FEATURE = "pause"
# The rows and columns of the offsets. A sound is of the first kind whose name is one of its features.
SIDES = (
    *("throat", "vowel", "approximant", "lateral", "nasal", "trill", "tap", "affricate", "voiceless stop"),
    *("voiced stop", "voiceless fricative", "voiced fricative", PAUSE_FEATURE),
)
# A language has some forty sounds. Those that make up less of its speech than this are left out of its rivals.
_USUAL_SOUNDS, _RAREST_RIVAL = 48, 0.002


def weighted_features(sound: str, language: str) -> list[dict[str, float]]:
    """For each state of the sound."""
    return [state | dict.fromkeys(own_features(sound, language), 1.0) for state in describe(sound)]


@dataclass(frozen=True)
class PhoneModel:
    # In nats. Training has far more pause than any state, and faint speech would pass for it.
    pause_handicap: ClassVar[float] = 2.0

    # The names of the features, and for each a vector per state: (features, STATES_PER_PHONE, size).
    features: list[str]
    vectors: np.ndarray
    # By language code, how often training heard each sound, in IPA.
    inventories: dict[str, dict[str, int]]
    # Milliseconds to add to the boundary between two of `SIDES`.
    offsets: np.ndarray

    @classmethod
    def parse(cls, settings: dict[str, Any], vectors: bytes) -> Self:
        stored = np.load(io.BytesIO(vectors)).astype(np.float32)
        offsets = np.array([settings["offsets_ms"][side] for side in SIDES], float).reshape(len(SIDES), len(SIDES))
        return cls(
            settings["features"],
            np.asarray_chkfinite(stored.reshape(len(settings["features"]), STATES_PER_PHONE, -1)),
            {language: dict(counts) for language, counts in settings["inventories"].items()},
            np.asarray_chkfinite(offsets),
        )

    def serialise(self) -> tuple[bytes, bytes]:
        """The settings and the vectors."""
        offsets = dict(zip(SIDES, self.offsets.round(1).tolist(), strict=True))
        fields = {"version": VERSION, "alphabet": "IPA", "inventories": self.inventories}
        fields |= {"offsets_ms": offsets, "features": self.features}
        lines = [f"{json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items()]
        np.save(vectors := io.BytesIO(), self.vectors.astype(np.float16))
        return ("{" + ",\n ".join(lines) + "}\n").encode(), vectors.getvalue()

    @cached_property
    def _by_feature(self) -> dict[str, np.ndarray]:
        return dict(zip(self.features, self.vectors, strict=True))

    def pause_vector(self) -> np.ndarray:
        return self._by_feature[PAUSE_FEATURE][:1]

    def state_vectors(self, sound: str, language: str) -> np.ndarray:
        """A feature that training never met counts for nothing."""
        found = np.zeros(self.vectors.shape[1:], np.float32)
        for state, features in enumerate(weighted_features(sound, language)):
            for name, weight in features.items():
                if name in self._by_feature:
                    found[state] += weight * self._by_feature[name][state]
        return found

    def rivals(self, language: str) -> list[str]:
        """The sounds that a transcript's own compete with: the language's, or else the commonest of all languages."""
        shares: Counter[str] = Counter()
        for counts in [self.inventories[language]] if language in self.inventories else self.inventories.values():
            total = sum(counts.values())
            shares.update({sound: count / total for sound, count in counts.items()})
        return [sound for sound, share in shares.most_common(_USUAL_SOUNDS) if share >= _RAREST_RIVAL]

    def sides(self, sound: str) -> tuple[int, int]:
        """The column of the offsets for the sound's start, and the row for its end."""
        first, _, last = describe(sound)
        start, end = (next(n for n, side in enumerate(SIDES) if side in state) for state in (first, last))
        return start, end
