"""The contract between a training loop and whatever runs it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class TrainContext:
    """All that a loop knows of its surroundings. With `world_size` over 1, `torch.distributed` is initialised."""

    # Every rank calls this at the same steps; rank 0 passes the folder of a checkpoint to keep, or None.
    report: Callable[[Mapping[str, float], Path | None], None]
    rank: int = 0
    world_size: int = 1
    device: str = "cpu"
    # A local copy of the last checkpoint that was reported, when the run resumes.
    checkpoint: Path | None = None
