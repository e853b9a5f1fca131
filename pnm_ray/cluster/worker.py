"""A row job's worker on Ray: what it is granted, how it starts, and the tasks that feed it."""

import dataclasses
import functools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
import ray
from ray.exceptions import RayError, WorkerCrashedError

from pnm_ray import devices, storage
from pnm_ray.cluster.mapping import ahead
from pnm_ray.cluster.session import can_have_gpus, worker_slots
from pnm_ray.cluster.shipping import ShippedTask, StoreAccess, not_shared
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import Shard
from pnm_ray.errors import PnmError
from pnm_ray.run.layout import Layout
from pnm_ray.run.options import RunOptions
from pnm_ray.run.worker import ShardWorker
from pnm_ray.task import Stage, Task

_FED_AHEAD = 4


@functools.lru_cache(maxsize=1)
def _feeder(task: Task) -> Stage | None:
    return task.build_feeder()


@ray.remote(max_retries=1)
def _feed_batch(access: StoreAccess, task: Task, batch: pa.Table) -> pa.Table | None:
    access.apply()
    devices.grant(0)
    feeder = _feeder(task)
    return feeder(batch) if feeder else None


def _feed(task: Task, batches: Iterable[pa.Table]) -> Iterator[pa.Table | None]:
    # No CPU is reserved: the actor that waits for these tasks holds them, so they cannot be starved.
    submit = _feed_batch.options(num_cpus=0, scheduling_strategy=_this_node()).remote
    for reference in ahead((submit(StoreAccess(), task, batch) for batch in batches), _FED_AHEAD):
        try:
            yield ray.get(reference)
        except RayError:
            # The actor then does this batch itself, which finds the row at fault.
            yield None


def _this_node() -> Any:
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    return NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)


def keep_to_grant() -> None:
    """Keep Arrow, and libraries that load later, to the CPUs and GPUs that Ray gave this worker."""
    granted = ray.get_runtime_context().get_assigned_resources()
    devices.grant(granted.get("GPU", 0))
    threads = max(1, int(granted.get("CPU", 1)))
    pa.set_cpu_count(threads)
    os.environ["OMP_NUM_THREADS"] = str(threads)


def actor_resources(task: Task, gpus: float | None) -> tuple[int, float]:
    """CPUs and GPUs for each worker. A GPU worker holds the CPUs that feed it."""
    if gpus is None:
        gpus = 1 if task.wants_gpu() and can_have_gpus() else 0
    worker_slots(1, gpus)
    if not gpus:
        return 1, 0
    for cpus in range(_FED_AHEAD, 1, -1):
        try:
            if worker_slots(cpus, gpus) == worker_slots(1, gpus):
                return cpus, gpus
        except PnmError:
            continue
    return 1, gpus


def _feeds_ahead(gpus: float) -> bool:
    """Without a GPU, the feeder and the stage would only compete for the worker's one CPU."""
    return gpus > 0


class ClusterWorker:
    """Made on the driver, and started where it first gets a shard."""

    def __init__(self, layout: Layout, output: Output, options: RunOptions) -> None:
        self.cpus, self.gpus = actor_resources(layout.task, options.gpus)
        self._layout, self._shipped, self._output = layout, ShippedTask.pack(layout.task), output
        self._remote_feeder = _feeds_ahead(self.gpus)
        self._worker: ShardWorker | None = None

    def _start(self) -> ShardWorker:
        keep_to_grant()
        task, output = self._shipped.unpack(), self._output
        if not storage.outlast_outage(lambda: storage.stat(output.job_url)):
            raise not_shared(output.url)
        feed = functools.partial(_feed, task) if self._remote_feeder and task.build_feeder() else None
        return ShardWorker(dataclasses.replace(self._layout, task=task), output, feed)

    def attempt(self, work: Callable[[ShardWorker, Shard], Any], shard: Shard) -> Any:
        """The result, or an error as a value: Ray would print a traceback for one that is meant to be read."""
        try:
            self._worker = self._worker or self._start()
            return work(self._worker, shard)
        except FileNotFoundError as error:
            return not_shared(error.filename or str(error))
        except PnmError as error:
            return error
        except OSError as error:
            return PnmError(str(error))

    def run_as_task(self, work: Callable[[ShardWorker, Shard], Any], shard: Shard, retries: int) -> Any:
        """One piece of work, without the seconds that Ray Data takes to start."""
        submit = _attempt.options(num_cpus=self.cpus, num_gpus=self.gpus, max_retries=retries).remote
        try:
            outcome = ray.get(submit(self, work, shard))
        except WorkerCrashedError:
            raise PnmError("a worker keeps dying while it loads; it may need more memory") from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


# The process ends afterwards, and so frees its model.
@ray.remote(max_calls=1)
def _attempt(worker: ClusterWorker, work: Callable[[ShardWorker, Shard], Any], shard: Shard) -> Any:
    return worker.attempt(work, shard)
