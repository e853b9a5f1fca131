"""A model folder, and the costs that its model gives to a recording's frames."""

import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from pnm_ray.alignment.hmm.encoder import FrameEncoder
from pnm_ray.alignment.hmm.offsets import Offsets
from pnm_ray.alignment.hmm.phone_model import VERSION, PhoneModel
from pnm_ray.alignment.hmm.states import to_costs
from pnm_ray.alignment.hmm.version1 import ArpabetModel
from pnm_ray.errors import PnmError
from pnm_ray.folders import refuse_unfinished

SHIPPED = Path(__file__).parent / "data"
NETWORK_FILE, SETTINGS_FILE, VECTORS_FILE = "aligner.onnx", "aligner.json", "phones.npy"


class SoundSet(NamedTuple):
    """The sounds that compete for one recording's frames. A phone's number is its place here."""

    sounds: list[str]
    # A row for the pause, and then one for each state.
    vectors: np.ndarray
    offsets: Offsets


def _read(folder: Path, name: str) -> bytes:
    if not (folder / name).is_file():
        raise PnmError(f"{folder} has no {name}; the hmm engine's model is an OUTPUT of `pnm aligner train`")
    return (folder / name).read_bytes()


def read_phones(folder: Path) -> PhoneModel | ArpabetModel:
    refuse_unfinished(str(folder))
    try:
        settings = json.loads(_read(folder, SETTINGS_FILE))
        if settings["version"] == 1:
            return ArpabetModel(settings)
        if settings["version"] != VERSION:
            raise PnmError(f"{folder} is a model of version {settings['version']}, and this pnm reads up to {VERSION}")
        return PhoneModel.parse(settings, _read(folder, VECTORS_FILE))
    except (ValueError, KeyError, TypeError, AttributeError, EOFError) as error:
        raise PnmError(f"{folder / SETTINGS_FILE} or its {VECTORS_FILE} is damaged: {error}") from None


def write_phones(folder: Path, phones: PhoneModel) -> None:
    for name, content in zip((SETTINGS_FILE, VECTORS_FILE), phones.serialise(), strict=True):
        (folder / name).write_bytes(content)


class AcousticModel:
    def __init__(self, encoder: FrameEncoder, phones: PhoneModel | ArpabetModel) -> None:
        self._encoder, self.phones = encoder, phones
        self._rivals, self._sides = lru_cache(256)(phones.rivals), lru_cache(4096)(phones.sides)
        self._state_vectors = lru_cache(4096)(phones.state_vectors)

    @classmethod
    def load(cls, folder: Path) -> Self:
        phones, network = read_phones(folder), _read(folder, NETWORK_FILE)
        try:
            encoder = FrameEncoder(network)
            if encoder.size != phones.pause_vector().size:
                raise ValueError(f"it does not fit {SETTINGS_FILE}")
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise PnmError(f"{folder / NETWORK_FILE} is damaged, or is not an aligner: {error}") from None
        return cls(encoder, phones)

    def sound_set(self, language: str, needed: Iterable[str]) -> SoundSet:
        """The language's usual sounds, and any others that are `needed`."""
        rivals = self._rivals(language)
        return self.exactly(language, rivals + sorted(set(needed).difference(rivals)))

    def exactly(self, language: str, sounds: list[str]) -> SoundSet:
        vectors = [self.phones.pause_vector(), *(self._state_vectors(sound, language) for sound in sounds)]
        sides = np.array([*map(self._sides, sounds), (-1, -1)])
        return SoundSet(sounds, np.concatenate(vectors), Offsets(self.phones.offsets, sides))

    def costs(self, amplitudes: np.ndarray, sounds: SoundSet, handicapped: bool = True) -> np.ndarray:
        costs = np.empty((len(amplitudes), len(sounds.vectors) + 1), np.uint8)
        for frames, vectors in self._encoder(amplitudes):
            logits = vectors @ sounds.vectors.T
            logits[:, 0] -= self.phones.pause_handicap * handicapped
            costs[frames] = to_costs(logits)
        return costs
