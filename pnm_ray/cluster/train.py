"""A training loop on Ray Train.

Ray Train places the workers and forms their process group. Checkpoints go through `TrainOutput`, so that a run can
move between runners, and reports through a queue, since `ray.train.report` holds each step for the controller's poll.
"""

import contextlib
import logging
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import ray
import ray.train
from ray.exceptions import RayActorError
from ray.train.torch import TorchTrainer, get_device
from ray.train.v2.api.config import LoggingConfig
from ray.util.queue import Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from pnm_ray import devices, storage
from pnm_ray.cluster.session import can_have_gpus, worker_slots
from pnm_ray.cluster.shipping import Parcel, StoreAccess, not_shared
from pnm_ray.errors import PnmError
from pnm_ray.faults import MachineFault
from pnm_ray.run.options import RunOptions
from pnm_ray.run.train_context import Loop, OnReport
from pnm_ray.run.train_output import TrainOutput
from pnm_ray.run.train_worker import run_rank

# Failures in a row, with no new checkpoint between them, after which a run gives up.
MAX_FAILURES = 3
_GPU_WORKER_CPUS = 4
# Beyond these, a step's share is too small to keep a GPU or a thread busy. --workers starts any number of GPUs.
_MOST_GPUS_STARTED, _MOST_CPUS_EACH = 8, 32
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RayTrainExecutor:
    workers: int
    # For each worker.
    gpus: float
    runner = "ray"

    @classmethod
    def sized(cls, options: RunOptions) -> Self:
        """By default a worker for each GPU that is up or can be started, or else one in all."""
        gpus = int(can_have_gpus()) if options.gpus is None else options.gpus
        slots = worker_slots(1, gpus)
        running = int(ray.cluster_resources().get("GPU", 0))
        workers = options.workers or (min(slots, max(running, _MOST_GPUS_STARTED)) if gpus >= 1 else 1)
        if workers > slots:
            kind = "GPU" if gpus else "CPU"
            raise PnmError(f"--workers is {workers}, but this cluster can never run more than {slots} {kind} workers")
        if workers > 1 and 0 < gpus < 1:
            raise PnmError("training workers cannot share a GPU; give --gpus 1")
        return cls(workers, gpus)

    def cpus_each(self) -> int:
        """A CPU worker gets an equal share of the CPUs that are free or can be started, as far as a node has them."""
        share = _GPU_WORKER_CPUS
        if not self.gpus:
            busy = ray.cluster_resources().get("CPU", 0) - ray.available_resources().get("CPU", 0)
            share = min(int(worker_slots(1, 0) - busy) // self.workers, _MOST_CPUS_EACH)
        for cpus in range(share, 1, -1):
            with contextlib.suppress(PnmError):
                if worker_slots(cpus, self.gpus) >= self.workers:
                    return cpus
        return 1

    def fit(self, loop: Loop, config: Any, output: TrainOutput, files: Mapping[str, Path], on_report: OnReport) -> None:
        """Train to the end, restarting from the last checkpoint when a worker fails."""
        parcels, access = {name: Parcel.pack(path) for name, path in files.items()}, StoreAccess()
        workers, cpus, gpus = self.workers, self.cpus_each(), self.gpus

        def work(mailbox: Queue) -> None:
            import torch

            access.apply()
            pa.set_cpu_count(cpus)
            torch.set_num_threads(cpus)
            devices.grant(gpus)
            try:
                device = "cpu" if devices.choose_device() == "cpu" else str(get_device())
                if not storage.outlast_outage(lambda: storage.stat(output.job_url)):
                    raise not_shared(output.url)
                paths = {name: parcel.unpack() for name, parcel in parcels.items()}
                rank = ray.train.get_context().get_world_rank()
                run_rank(loop, config, output, paths, mailbox.put, device, rank, workers)
            except (PnmError, OSError) as error:
                if not storage.is_outage(error):
                    mailbox.put(error if isinstance(error, MachineFault) else PnmError(str(error)))
                raise

        resources = {"CPU": cpus} | ({"GPU": gpus} if gpus else {})
        if gpus:
            _check_gpu(gpus)
        scaling = ray.train.ScalingConfig(num_workers=workers, use_gpu=bool(gpus), resources_per_worker=resources)
        _with_restarts(work, scaling, output, on_report)


def _check_gpu(gpus: float) -> None:
    """Ray Train would fail on its own, with NCCL's words, before a worker could say what is wrong."""

    @ray.remote(num_cpus=0, num_gpus=gpus)
    def check() -> PnmError | None:
        try:
            devices.grant(gpus)
            devices.choose_device()
        except PnmError as error:
            return error
        return None

    if error := ray.get(check.remote()):
        raise error


@contextlib.contextmanager
def _mailbox(on_report: OnReport, errors: list[PnmError]) -> Iterator[Queue]:
    """A queue from the workers to the driver, for reports and for the errors that users are meant to read."""
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    queue = Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here})

    def deliver() -> None:
        for message in iter(queue.get, None):
            errors.append(message) if isinstance(message, PnmError) else on_report(message)

    reader = threading.Thread(target=deliver, daemon=True)
    reader.start()
    try:
        yield queue
    finally:
        queue.put(None)
        reader.join()
        queue.shutdown()


def _with_restarts(work: Any, scaling: Any, output: TrainOutput, on_report: OnReport) -> None:
    failures, checkpoint = 0, output.checkpoint_name()
    while failure := _attempt(work, scaling, on_report):
        before, checkpoint = checkpoint, storage.outlast_outage(output.checkpoint_name)
        failures = failures + 1 if checkpoint == before else 1
        if failures >= MAX_FAILURES:
            causes = getattr(failure, "worker_failures", {}).values()
            if any(isinstance(getattr(cause, "health_check_failure", cause), RayActorError) for cause in causes):
                raise PnmError(
                    f"workers died {failures} times in a row, perhaps for lack of memory; rerun the command to resume"
                )
            raise failure
        _log.warning("A training worker failed. Restarting from the last checkpoint.")


def _attempt(work: Any, scaling: Any, on_report: OnReport) -> Exception | None:
    """The failure that is worth another attempt, if there was one."""
    errors: list[PnmError] = []
    failure, interrupt = None, signal.getsignal(signal.SIGINT)
    with tempfile.TemporaryDirectory(prefix="pnm-ray-train-") as records, _mailbox(on_report, errors) as mailbox:
        run = ray.train.RunConfig(storage_path=records, logging_config=LoggingConfig(log_level="CRITICAL"))
        try:
            TorchTrainer(lambda: work(mailbox), scaling_config=scaling, run_config=run).fit()
        except ray.train.TrainingFailedError as error:
            failure = error
        except SystemExit:
            # Ray Train answers Ctrl-C by exiting with 0, which would pass for success.
            raise KeyboardInterrupt from None
        finally:
            if signal.getsignal(signal.SIGINT) is not interrupt:
                signal.signal(signal.SIGINT, interrupt)
    for lasting in errors:
        if not isinstance(lasting, MachineFault):
            raise lasting
    return errors[0] if errors else failure
