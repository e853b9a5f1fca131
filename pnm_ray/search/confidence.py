"""How likely each decoded word is to be right."""

from collections.abc import Sequence

import numpy as np

from pnm_ray.search.arrays import NO_WORD
from pnm_ray.search.decoder import Stretch
from pnm_ray.search.lattice import PathWord

# What a word's confidence is a logistic function of.
SIGNS = ("bias", "odds", "chance", "neighbours", "row", "mismatch", "lm_cost", "length", "is_new")
# Takes the lattice's own chances as they are.
PLAIN_CALIBRATION = dict.fromkeys(SIGNS, 0.0) | {"odds": 0.7}
_FAINT = 1e-4


def shares(path: Sequence[PathWord], rivals: Sequence[tuple[str, int, int, float]]) -> np.ndarray:
    """For each word, the summed chances of the `rivals` (spelling, start, end, chance) that have it in its place."""
    by_spelling: dict[str, list[tuple[int, int, float]]] = {word.spelling: [] for word in path}
    for spelling, start, end, chance in rivals:
        if spelling in by_spelling:
            by_spelling[spelling].append((start, end, chance))
    found = [
        sum(
            chance
            for start, end, chance in by_spelling[word.spelling]
            if start <= (word.start + word.end - 1) / 2 < end
        )
        for word in path
    ]
    return np.clip(found, _FAINT, 1 - _FAINT)


def lattice_shares(stretch: Stretch, path: Sequence[PathWord]) -> np.ndarray:
    assert stretch.doubts
    edges, name = stretch.doubts.edges, stretch.doubts.name
    edges = edges[(edges["chance"] > _FAINT / 10) & (edges["word"] != NO_WORD)]
    return shares(path, [(name(word), start, end, chance) for _, _, word, start, end, _, _, chance in edges.tolist()])


def signs(stretch: Stretch, path: Sequence[PathWord], chances: np.ndarray, lm_weight: float) -> np.ndarray:
    """A row of `SIGNS` for each word, whose share of all readings is `chances`."""
    if not path:
        return np.zeros((0, len(SIGNS)))
    window, padded = stretch.window, np.concatenate([[1], chances, [1]])
    mismatches = [word.cost - lm_weight * word.lm_cost - window.reading_cost(word.start, word.end) for word in path]
    columns = (
        np.ones(len(path)),
        np.log(chances / (1 - chances)),
        chances,
        (padded[:-2] + padded[2:]) / 2,
        np.full(len(path), chances.mean()),
        np.clip(mismatches, -5, 20) / 5,
        np.array([word.lm_cost for word in path]) / 5,
        np.log([word.end - word.start for word in path]),
        [window.is_new(word) for word in path],
    )
    return np.column_stack(columns)


def confidences(signs: np.ndarray, calibration: dict[str, float]) -> np.ndarray:
    return np.asarray(1 / (1 + np.exp(-signs @ [calibration[name] for name in SIGNS])))
