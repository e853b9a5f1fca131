"""What a job reports when it ends."""

from typing import Any

from pnm_ray.run.rows import Tally

MAX_FAILED_SHARE = 0.05
_SHOWN_COUNTS = 50


def summarise(job: str, tally: Tally, seconds: float, rows_this_run: int, **details: Any) -> dict[str, Any]:
    counts = {
        name: {"total": total, "commonest": dict(_most_common(tally, name))} for name, total in tally.totals.items()
    }
    return {
        "job": job,
        "rows": tally.rows,
        "failed": tally.failures.total(),
        "failures": dict(tally.failures.most_common()),
        "first_errors": tally.examples,
        "counts": counts,
        "seconds": round(seconds, 3),
        "rows_per_second": round(rows_this_run / max(seconds, 1e-9), 1),
        **details,
    }


def _most_common(tally: Tally, name: str) -> list[tuple[str, int]]:
    return sorted(tally.commonest.get(name, {}).items(), key=lambda item: (-item[1], item[0]))[:_SHOWN_COUNTS]


def too_many_failed(summary: dict[str, Any]) -> bool:
    return bool(summary["failed"] > MAX_FAILED_SHARE * summary["rows"])
