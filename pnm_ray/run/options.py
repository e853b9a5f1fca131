"""How a job runs, as opposed to what it computes."""

from dataclasses import dataclass

from pnm_ray.errors import PnmError

RUNNERS = ("auto", "local", "ray")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    runner: str = "auto"
    # None: as many as the cluster holds.
    workers: int | None = None
    # For each worker. None: one for a model that gains from it, where the cluster can have GPUs.
    gpus: float | None = None
    overwrite: bool = False
    # Put before the name of each added column.
    prefix: str = ""
    encoding: str = "utf-8"
    input_format: str | None = None
    header: bool = True
    # None: about half a minute of work, at most 8 MB.
    shard_mb: float | None = None

    def __post_init__(self) -> None:
        if self.runner not in RUNNERS:
            raise PnmError(f"unknown runner {self.runner!r}; choose from {', '.join(RUNNERS)}")
        if self.workers is not None and self.workers < 1:
            raise PnmError("--workers must be at least 1")
        if self.gpus is not None and self.gpus < 0:
            raise PnmError("--gpus cannot be negative")
        if self.shard_mb is not None and not 0 < self.shard_mb <= 256:
            raise PnmError("--shard-mb must be above 0 and at most 256")
