"""Set a trained aligner's boundary offsets from speech whose phone boundaries are known.

Without them an HMM has habits of its own: it gives a glide much of the next vowel, for one. The offsets are a sum of
effects of the two kinds of sound and of their pair, fitted to the least absolute error. Boundaries at pauses get none.
Each manifest is one voice from synthesise_boundaries.py. Each is first scored with offsets fitted to the others.

Usage: python -m scripts.fit_aligner_offsets MODEL_FOLDER MANIFEST.jsonl...
"""

import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.align_hmm_measures import read_rows, samples_of
from pnm_ray.alignment.hmm.articulation import sound_of
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.alignment.hmm.model import read_phones, write_phones
from pnm_ray.alignment.hmm.phone_model import SIDES, PhoneModel
from pnm_ray.lang import registry

# Each effect is shrunk as though this many more boundaries had shown none.
SHRINKAGE = 40
KINDS = len(SIDES) - 1


def effects(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    kinds = np.eye(KINDS)
    return np.c_[np.full(len(left), 10.0), kinds[left], kinds[right], np.eye(KINDS * KINDS)[left * KINDS + right]]


def misses(model: Path, phones: PhoneModel, manifest: Path) -> np.ndarray:
    """A row for each boundary between two phones: their kinds, and the milliseconds from ours to the true one."""
    rows, found = read_rows(manifest), []
    aligner = HmmAligner(str(model), language=registry.for_training(rows[0]["language"]))
    for row in rows:
        ours = aligner.align("", [samples_of(row)], row["phonemes"]).phones
        for (left, before), (right, after) in pairwise(zip(ours, row["gold_phones"], strict=True)):
            if left.end == right.start and before[2] == after[1]:
                kinds = phones.sides(sound_of(left.phone))[1], phones.sides(sound_of(right.phone))[0]
                found.append((*kinds, round(1000 * (after[1] - right.start))))
    return np.array(found)


def fit(boundaries: np.ndarray) -> np.ndarray:
    design, wanted = effects(*boundaries.T[:2]), boundaries[:, 2]
    weights = np.ones(len(wanted))
    for _ in range(8):
        weighted = design.T * weights / weights.mean()
        sizes = np.linalg.solve(weighted @ design + SHRINKAGE * np.eye(len(weighted)), weighted @ wanted)
        weights = 1 / np.maximum(np.abs(wanted - design @ sizes), 5)
    return np.pad((effects(*np.indices((KINDS, KINDS)).reshape(2, -1)) @ sizes).reshape(KINDS, KINDS), (0, 1))


def main(model: Path, manifests: list[Path]) -> None:
    phones = read_phones(model)
    assert isinstance(phones, PhoneModel), "a model of version 1 keeps its offsets"
    write_phones(model, replace(phones, offsets=0 * phones.offsets))
    sets = [misses(model, phones, manifest) for manifest in manifests]
    for manifest, own in zip(manifests, sets, strict=True):
        if others := [other for other in sets if other is not own]:
            after = own[:, 2] - fit(np.concatenate(others))[own[:, 0], own[:, 1]]
            print(
                f"{manifest.name}: {np.abs(own[:, 2]).mean():.2f} ms without offsets, {np.abs(after).mean():.2f} with"
            )
    write_phones(model, replace(phones, offsets=fit(np.concatenate(sets))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
