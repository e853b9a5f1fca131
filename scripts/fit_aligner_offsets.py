"""Set a trained aligner's boundary offsets from speech whose phone boundaries are known.

Without them an HMM has habits of its own: it gives a glide much of the next vowel, for one. The offsets are a sum of
effects of the two phones and of their manners, fitted to the least absolute error. Boundaries at pauses get none.
Each manifest is in timit.jsonl's layout. With several, each is first scored with offsets fitted to the others.

Usage: python -m scripts.fit_aligner_offsets MODEL_FOLDER MANIFEST.jsonl...
"""

import sys
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.align_hmm_measures import read_rows, samples_of
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.alignment.hmm.model import SIDES, write_offsets
from pnm_ray.phones import ARPABET

CONSONANTS = ["L R W Y", "M N NG", "P T K CH", "B D G JH", "F S SH TH HH", "V Z ZH DH"]
MANNERS = np.array([sum(n for n, group in enumerate(CONSONANTS, 1) if phone in group.split()) for phone in ARPABET])
# Each effect is shrunk as though this many more boundaries had shown none.
SHRINKAGE = 20
# Added to every boundary. It is the one number that was fitted on the TIMIT sample.
SHIFT_MS = 4


def effects(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    kinds, phones = len(CONSONANTS) + 1, np.eye(len(ARPABET))
    manners = np.eye(kinds * kinds)[MANNERS[left] * kinds + MANNERS[right]]
    return np.c_[np.full(len(left), 10.0), 2 * manners, phones[left], phones[right]]


def misses(aligner: HmmAligner, manifest: Path) -> np.ndarray:
    """A row for each boundary between two phones: their indices, and the milliseconds from ours to the true one."""
    found = []
    for row in read_rows(manifest):
        gold, ours = row["gold_phones"], aligner.align(row["text"], [samples_of(row)]).phones
        for a, b, size in Levenshtein.opcodes([p[0] for p in gold], [p.phone for p in ours]).as_matching_blocks():
            for n in range(1, size):
                left, right, true = ours[b + n - 1], ours[b + n], gold[a + n][1]
                if left.end == right.start and gold[a + n - 1][2] == true:
                    found.append(
                        (SIDES.index(left.phone), SIDES.index(right.phone), round(1000 * (true - right.start)))
                    )
    return np.array(found)


def fit(boundaries: np.ndarray) -> np.ndarray:
    design, wanted = effects(*boundaries.T[:2]), boundaries[:, 2]
    weights = np.ones(len(wanted))
    for _ in range(8):
        weighted = design.T * weights / weights.mean()
        sizes = np.linalg.solve(weighted @ design + SHRINKAGE * np.eye(len(weighted)), weighted @ wanted)
        weights = 1 / np.maximum(np.abs(wanted - design @ sizes), 5)
    pairs = np.indices((len(ARPABET), len(ARPABET)))
    return np.pad((effects(*pairs.reshape(2, -1)) @ sizes).reshape(pairs.shape[1:]), (0, 1))


def main(model: Path, manifests: list[Path]) -> None:
    write_offsets(model, np.zeros((len(SIDES), len(SIDES))))
    aligner = HmmAligner(str(model))
    sets = [misses(aligner, manifest) for manifest in manifests]
    for manifest, own in zip(manifests, sets, strict=True):
        if others := [other for other in sets if other is not own]:
            after = own[:, 2] - fit(np.concatenate(others))[own[:, 0], own[:, 1]]
            print(
                f"{manifest.name}: {np.abs(own[:, 2]).mean():.2f} ms without offsets, {np.abs(after).mean():.2f} with"
            )
    write_offsets(model, fit(np.concatenate(sets)) + SHIFT_MS)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
