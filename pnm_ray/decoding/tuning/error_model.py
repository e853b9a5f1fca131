"""Fitting an error model. A few thousand errors cannot fill its tables, so each is log-linear in phonetic features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import optimize

from pnm_ray.kernels import compiled
from pnm_ray.search.articulation import BOUNDARY, NOTHING, articulation
from pnm_ray.search.errors import PLACES, ErrorModel

# Of each weight's prior, which is centred on the model that the fit starts from.
_VARIANCE = 0.15
_LIKELIEST_DROP = 0.5


class ErrorFitter:
    def __init__(self, ipa: Sequence[str]) -> None:
        traits = zip(NOTHING, *map(articulation, ipa), BOUNDARY, strict=True)
        self._kind, self._place, self._manner, self._voice = (np.unique(one, return_inverse=True)[1] for one in traits)
        self._size = size = len(ipa) + 2
        self._pairs = _numbered(self._pair_features(*np.indices((PLACES, size, size), sparse=True)))
        self._gaps = _numbered(self._gap_features(*np.indices((size, size, size), sparse=True)))

    def _pair_features(self, within: Any, said: Any, written: Any) -> list[tuple[Any, ...]]:
        kind, place, manner = self._kind, self._place, self._manner
        kinds = (kind[said], kind[written])
        alike = [trait[said] == trait[written] for trait in (place, manner, self._voice)]
        either_way = [
            (np.minimum(one[said], one[written]), np.maximum(one[said], one[written])) for one in (place, manner)
        ]
        features = [
            kinds, (written,), (said, written), (np.minimum(said, written), np.maximum(said, written)), *either_way,
            (*kinds, *alike), *((*kinds, same) for same in alike),
            (within, *kinds), (within, manner[said], manner[written]), (within, written), (within, said, written),
        ]  # fmt: skip
        return [(said == written, *feature) for feature in features]

    def _gap_features(self, before: Any, after: Any, phone: Any) -> list[tuple[Any, ...]]:
        kind, place, manner = self._kind, self._place, self._manner
        sides = [
            one
            for side in (before, after)
            for one in ((kind[side], phone), (kind[side], kind[phone]), (manner[side], manner[phone]))
        ]
        doubled = (phone == before) | (phone == after)
        same_place = (place[phone] == place[before]) | (place[phone] == place[after])
        whole = (kind[before], kind[after], kind[phone])
        return [whole, (kind[phone],), (phone,), *sides, (doubled, kind[phone]), (same_place, kind[phone])]

    def fit(self, pairs: Sequence[tuple[bytes, bytes]], start: ErrorModel) -> ErrorModel:
        """`pairs` are the ids that were said and those that were written."""
        model, size = start, self._size
        for _ in range(2):
            counts = np.zeros((PLACES, size, size))
            drops, phones, insertions, gaps = np.zeros((4, size, size, size))
            costs = -np.log(model.placed.mean(axis=0))
            costs[0] = -np.log(model.inserted.mean(axis=(0, 1)))
            for said, written in pairs:
                ids = (np.frombuffer(side, np.uint8) for side in (said, written))
                _count(*ids, costs, counts, drops, phones, insertions, gaps)
            placed = start.placed * _rates(self._pairs, counts, counts.sum(axis=2, keepdims=True) * start.placed)
            dropped = start.dropped * _rates(self._gaps, drops, phones * start.dropped)
            inserted = start.inserted * _rates(self._gaps, insertions, gaps * start.inserted)
            placed /= placed.sum(axis=2, keepdims=True)
            model = ErrorModel(placed, np.minimum(dropped, _LIKELIEST_DROP), np.minimum(inserted, _LIKELIEST_DROP))
        return model


def _numbered(features: list[tuple[Any, ...]]) -> np.ndarray:
    """[cell of the table, feature]: the number of the weight that it has."""
    shape = np.broadcast_shapes(*(np.shape(part) for feature in features for part in feature))
    columns, first = [], 0
    for feature in features:
        key = sum(np.asarray(part, np.int64) << 8 * at for at, part in enumerate(feature))
        values, numbers = np.unique(key, return_inverse=True)
        columns.append(np.broadcast_to(first + numbers.reshape(np.shape(key)), shape).ravel())
        first += len(values)
    return np.column_stack(columns).astype(np.int32)


def _rates(design: np.ndarray, events: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Poisson regression: by how much each cell's `events` pass what was `expected`."""
    used = expected.ravel() > 0
    cells, counts, exposure = design[used], events.ravel()[used], expected.ravel()[used]
    size, base = design.max() + 1, np.log((counts.sum() + 1) / (exposure.sum() + 1))

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(cells.ravel(), values.repeat(cells.shape[1]), size)

    # Weights in units of their uncertainty converge in far fewer steps.
    units = (summed(np.maximum(counts, exposure)) + 1 / _VARIANCE) ** -0.5

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * units
        logs = base + weights[cells].sum(axis=1)
        rates = exposure * np.exp(logs)
        value = rates.sum() - counts @ logs + weights @ weights / (2 * _VARIANCE)
        return value, (summed(rates - counts) + weights / _VARIANCE) * units

    weights = optimize.minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", options={"maxiter": 40}).x * units
    return np.asarray(np.exp(base + weights[design].sum(axis=1)).reshape(events.shape))


@compiled()
def _count(
    said: np.ndarray, written: np.ndarray, costs: np.ndarray, counts: np.ndarray, drops: np.ndarray, phones: np.ndarray,
    insertions: np.ndarray, gaps: np.ndarray,
) -> None:  # fmt: skip
    """Align the two, and count each outcome, and each chance of it, between the ids that were written around it."""
    boundary = len(costs) - 1
    table = np.full((len(said) + 1, len(written) + 1), np.inf)
    moves = np.zeros((*table.shape, 2), np.int8)
    table[0, 0] = 0
    for i, j in np.ndindex(table.shape):
        for back, up in ((1, 1), (1, 0), (0, 1)):
            if back <= i and up <= j:
                cost = table[i - back, j - up] + costs[said[i - 1] if back else 0, written[j - 1] if up else 0]
                if cost < table[i, j]:
                    table[i, j], moves[i, j, 0], moves[i, j, 1] = cost, back, up
    i, j = len(said), len(written)
    while i or j:
        back, up = moves[i, j, 0], moves[i, j, 1]
        before = written[j - up - 1] if j > up else boundary
        after = written[j] if j < len(written) else boundary
        gaps[before, written[j - 1] if up else after, 1:] += 1
        if back:
            counts[(before == boundary) + 2 * (after == boundary), said[i - 1], written[j - 1] if up else 0] += 1
            phones[before, after, said[i - 1]] += 1
            drops[before, after, said[i - 1]] += 1 - up
        else:
            insertions[before, after, written[j - 1]] += 1
        i, j = i - back, j - up
