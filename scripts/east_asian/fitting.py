"""Fits a `ContextClassifier` by logistic regression, and stores arrays."""

from pathlib import Path

import numpy as np
from scipy import optimize, sparse

from pnm_ray.lang.cjk.classifier import CHOICES, SCORE_STEP
from pnm_ray.lexicon.shipped import save_arrays

UNTRAINED = {"feature_steps": np.zeros(1, np.uint32), "feature_weights": np.zeros((CHOICES, 1), np.int8)}


def fit(
    keys: np.ndarray, allowed: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float, smallest: float
) -> dict[str, np.ndarray]:
    """A classifier's arrays, from a row for each case of its feature keys, its choices and their true shares.

    `penalty` is the L2 penalty. A feature whose weights differ by less than `smallest` is left out.
    """
    features, columns = np.unique(keys, return_inverse=True)
    columns = columns.reshape(keys.shape)
    # The matrix has a row for each open choice of each case, and a column for each choice of each feature.
    cases, choices = np.nonzero(allowed)
    cells, cell_columns = np.unique(columns[cases] * CHOICES + choices[:, None], return_inverse=True)
    rows = np.arange(len(cases) + 1) * keys.shape[1]
    design = sparse.csr_matrix((np.ones(cell_columns.size), cell_columns.ravel(), rows))
    firsts = np.flatnonzero(np.diff(cases, prepend=-1))
    wanted, weight = targets[cases, choices], weights[cases]
    # Scaling each column by how often it is used lets rare and common features converge together.
    scale = 1 / np.sqrt(0.05 * (design.T @ weight) + penalty)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        values = scaled * scale
        scores = design @ values
        logs = scores - np.logaddexp.reduceat(scores, firsts)[cases]
        total = -(weight * wanted) @ logs + penalty / 2 * values @ values
        return total, scale * (design.T @ (weight * (np.exp(logs) - wanted)) + penalty * values)

    found = optimize.minimize(loss, np.zeros(len(cells)), jac=True, method="L-BFGS-B", options={"maxiter": 80})
    table = np.zeros((len(features), CHOICES))
    table.flat[cells] = found.x * scale
    kept = np.ptp(table, axis=1) >= smallest
    return {
        "feature_steps": np.diff(features[kept], prepend=0).astype(np.uint32),
        "feature_weights": np.round(table[kept] / SCORE_STEP).clip(-127, 127).astype(np.int8).T.copy(),
    }


def save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    save_arrays(path, **arrays)
    print(f"{path}: {path.stat().st_size / 1e6:.2f} MB")
