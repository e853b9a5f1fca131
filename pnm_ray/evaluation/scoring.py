"""Error rates, exact match and confusions, summed over any number of rows."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pnm_ray.evaluation.edits import Units, bootstrap_interval, confusions, edit_distances


class Measure:
    """The edits between one kind of unit, such as words."""

    def __init__(self, show: Callable[[Any], str] | None = None) -> None:
        """With `show`, which writes a unit, confusions are counted too."""
        self._show = show
        self._errors: list[np.ndarray] = []
        self._lengths: list[np.ndarray] = []
        self._confusions: Counter[tuple[object, object]] = Counter()

    def add(self, references: Sequence[Units], hypotheses: Sequence[Units]) -> None:
        wrong = [row for row, (one, other) in enumerate(zip(references, hypotheses, strict=True)) if one != other]
        differing = [references[row] for row in wrong], [hypotheses[row] for row in wrong]
        errors = np.zeros(len(references), np.int32)
        errors[wrong] = edit_distances(*differing)
        self._errors.append(errors)
        self._lengths.append(np.fromiter(map(len, references), np.int32, len(references)))
        if self._show:
            self._confusions.update(confusions(*differing))

    def error_rate(self) -> dict[str, Any]:
        return _rate(np.concatenate(self._errors), np.concatenate(self._lengths))

    def exact_match(self) -> dict[str, Any]:
        exact = np.concatenate(self._errors) == 0
        return _rate(exact, np.ones_like(exact))

    def edits(self, commonest: int) -> dict[str, Any]:
        """How many edits there are of each kind, and the commonest."""
        assert self._show
        kinds = Counter(dict.fromkeys(("substitutions", "deletions", "insertions"), 0))
        for (reference, hypothesis), count in self._confusions.items():
            kinds["insertions" if reference is None else "deletions" if hypothesis is None else "substitutions"] += (
                count
            )
        listed = [
            {"reference": first and self._show(first), "hypothesis": second and self._show(second), "count": count}
            for (first, second), count in self._confusions.most_common(commonest)
        ]
        return {**kinds, "commonest": listed}


def _rate(counts: np.ndarray, totals: np.ndarray) -> dict[str, Any]:
    count, total = int(counts.sum()), int(totals.sum())
    return {"rate": count / max(1, total), "interval": bootstrap_interval(counts, totals), "count": count, "of": total}
