"""Models of version 1, whose network gives the log-probabilities of ARPABET's states. Other phones take the nearest."""

from typing import Any, Self

import numpy as np

from pnm_ray.alignment.hmm.articulation import Features, describe, sound_of
from pnm_ray.alignment.hmm.states import STATES_PER_PHONE
from pnm_ray.phones import ARPABET, ARPABET_TO_IPA, UNSTRESSED, UNSTRESSED_IPA

_SOUNDS = [sound_of(ARPABET_TO_IPA[phone]) for phone in ARPABET]
_KNOWN = {sound: number for number, sound in enumerate(_SOUNDS)} | {
    sound_of(symbol): ARPABET.index(UNSTRESSED[phone]) for phone, symbol in UNSTRESSED_IPA.items()
}
_SIDES = (*ARPABET, "pause")
_CLASSES = np.eye(1 + STATES_PER_PHONE * len(ARPABET), dtype=np.float32)


def _distance(one: Features, other: Features) -> float:
    return sum((one.get(name, 0) - other.get(name, 0)) ** 2 for name in sorted({*one, *other}))


def _nearest(sound: str, state: int) -> int:
    if sound in _KNOWN:
        return _KNOWN[sound]
    return int(np.argmin([_distance(describe(sound)[state], describe(other)[state]) for other in _SOUNDS]))


class ArpabetModel:
    """It answers what a `PhoneModel` does."""

    pause_handicap = 0.0

    def __init__(self, settings: dict[str, Any]) -> None:
        offsets = np.array([settings["offsets_ms"][side] for side in _SIDES], float)
        self.offsets = np.asarray_chkfinite(offsets.reshape(len(_SIDES), len(_SIDES)))

    @classmethod
    def without_offsets(cls) -> Self:
        return cls({"offsets_ms": dict.fromkeys(_SIDES, [0] * len(_SIDES))})

    def pause_vector(self) -> np.ndarray:
        return _CLASSES[:1]

    def state_vectors(self, sound: str, language: str) -> np.ndarray:
        return _CLASSES[[1 + STATES_PER_PHONE * _nearest(sound, state) + state for state in range(STATES_PER_PHONE)]]

    def rivals(self, language: str) -> list[str]:
        return _SOUNDS

    def sides(self, sound: str) -> tuple[int, int]:
        return _nearest(sound, 0), _nearest(sound, STATES_PER_PHONE - 1)
