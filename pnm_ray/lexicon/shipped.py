"""The files in which lexicons and small models ship.

A dictionary maps a word to its pronunciations joined by `|`, the usual one first, each with spaces between its phones.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pnm_ray.errors import PnmError

VERSION = 1


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    if arrays.pop("version") != VERSION:
        raise PnmError(f"{path} belongs to another version of pnm_ray; reinstall the package")
    return arrays


def save_arrays(path: Path, **arrays: np.ndarray) -> None:
    np.savez_compressed(path, allow_pickle=False, version=VERSION, **arrays)


def pack_lines(lines: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def unpack_lines(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")


def load_dictionary(path: Path) -> dict[str, str]:
    arrays = load_arrays(path)
    return dict(zip(unpack_lines(arrays["words"]), unpack_lines(arrays["entries"]), strict=True))


def save_dictionary(path: Path, dictionary: Mapping[str, str]) -> None:
    words = sorted(dictionary)
    save_arrays(path, words=pack_lines(words), entries=pack_lines([dictionary[word] for word in words]))


def first(entry: str) -> str:
    """A dictionary entry's usual pronunciation."""
    return entry.partition("|")[0]
