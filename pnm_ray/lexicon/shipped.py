"""Reading the data files that ship with the English labeller."""

from pathlib import Path

import numpy as np

from pnm_ray.errors import PnmError

DATA = Path(__file__).parent / "data"
VERSION = 1


def load_arrays(name: str) -> dict[str, np.ndarray]:
    with np.load(DATA / name, allow_pickle=False) as archive:
        arrays = dict(archive)
    if arrays.pop("version") != VERSION:
        raise PnmError(f"{DATA / name} belongs to another version of pnm_ray; reinstall the package")
    return arrays


def save_arrays(name: str, **arrays: np.ndarray) -> None:
    np.savez_compressed(DATA / name, allow_pickle=False, version=VERSION, **arrays)


def pack_lines(lines: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def unpack_lines(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")
