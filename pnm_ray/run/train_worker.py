"""What runs a training loop, and one rank of a run on either runner."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from pnm_ray import storage
from pnm_ray.faults import MachineFault, is_machine_fault
from pnm_ray.run.train_context import Loop, OnReport, TrainContext
from pnm_ray.run.train_output import TrainOutput


class TrainExecutor(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def runner(self) -> str: ...

    def fit(self, loop: Loop, config: Any, output: TrainOutput, files: Mapping[str, Path], on_report: OnReport) -> None:
        """Run `loop` to its end on every worker."""


@dataclass(frozen=True)
class LocalTrainExecutor:
    device: str
    runner = "local"
    workers = 1

    def fit(self, loop: Loop, config: Any, output: TrainOutput, files: Mapping[str, Path], on_report: OnReport) -> None:
        run_rank(loop, config, output, files, on_report, self.device)


def run_rank(
    loop: Loop,
    config: Any,
    output: TrainOutput,
    files: Mapping[str, Path],
    on_report: OnReport,
    device: str,
    rank: int = 0,
    world_size: int = 1,
) -> None:
    """Run `loop` from the output's last checkpoint, and store there those that it reports."""
    with tempfile.TemporaryDirectory(prefix=f"pnm-rank-{os.getpid()}-") as scratch:
        earlier = storage.outlast_outage(lambda: output.fetch_checkpoint(Path(scratch)))
        history = earlier or []
        if world_size > 1:
            import torch.distributed

            # Rank 0 must not replace the checkpoint while another rank still reads it.
            torch.distributed.barrier()

        def report(metrics: Mapping[str, float], checkpoint: Path | None) -> None:
            if rank:
                return
            history.append({name: value if isinstance(value, int) else float(value) for name, value in metrics.items()})
            if checkpoint:
                storage.outlast_outage(lambda: output.save_checkpoint(checkpoint, history))
            on_report(history[-1])

        checkpoint = None if earlier is None else Path(scratch)
        try:
            loop(config, TrainContext(report, rank, world_size, device, checkpoint, files))
        except (RuntimeError, MemoryError) as error:
            if is_machine_fault(error):
                raise MachineFault.of(error) from None
            raise
