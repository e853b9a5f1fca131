"""The rows of any job, and those that failed."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from pnm_ray.reporting.page import Section, Table, prune

_MOST_REASONS, _LONGEST_ERROR = 30, 400


class Failures:
    def __init__(self) -> None:
        self.rows = self._failed = 0
        self._reasons: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def add(self, errors: pa.Array | pa.ChunkedArray | Sequence[str | None]) -> None:
        """The next rows' errors."""
        self.rows += len(errors)
        for error in filter(None, errors if isinstance(errors, Sequence) else errors.drop_null().to_pylist()):
            reason = error.partition(":")[0][:80]
            self._failed += 1
            self._reasons[reason] += 1
            self._examples.setdefault(reason, error.partition(":")[2][:_LONGEST_ERROR])
        if prune(self._reasons):
            self._examples = {reason: self._examples[reason] for reason in self._reasons}

    def facts(self) -> list[tuple[str, str]]:
        return [(f"{self.rows:,}", "rows"), (f"{self._failed:,}", "failed")]

    def sections(self) -> list[Section]:
        commonest = self._reasons.most_common(_MOST_REASONS)
        rows: list[Sequence[str]] = [(reason, f"{count:,}", self._examples[reason]) for reason, count in commonest]
        return [Table("Failures", ("reason", "rows", "for example"), rows)] if rows else []
