"""One rank of a training run, on either runner."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pnm_ray import storage
from pnm_ray.run.train_context import Loop, OnReport, TrainContext
from pnm_ray.run.train_output import TrainOutput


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

        loop(config, TrainContext(report, rank, world_size, device, None if earlier is None else Path(scratch), files))
