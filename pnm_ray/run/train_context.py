"""The contract between a training loop and whatever runs it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class TrainContext:
    """All that a loop knows of its surroundings. With `world_size` over 1, `torch.distributed` is initialised."""

    # Rank 0 passes its metrics and the folder of a checkpoint to keep, or None. The folder is copied before the
    # call returns. Calls from other ranks do nothing.
    report: Callable[[Mapping[str, float], Path | None], None]
    rank: int = 0
    world_size: int = 1
    device: str = "cpu"
    # A local copy of the last checkpoint that was reported, when the run resumes.
    checkpoint: Path | None = None
    # Where this worker finds the files and folders that the driver named.
    files: Mapping[str, Path] = field(default_factory=dict)


# Called on each worker with its configuration. It may be resumed from its final checkpoint, with nothing left to do.
Loop = Callable[[Any, TrainContext], None]
OnReport = Callable[[dict[str, float]], None]
