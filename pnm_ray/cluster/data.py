"""Shards on Ray Data.

The dataset's rows are the shards' descriptions, not their contents: each actor reads, computes and commits its
shard itself, so a retry rewrites the same part and no row passes through the object store.
"""

import collections
import dataclasses
import functools
import itertools
import logging
import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

import pyarrow as pa
import ray
import ray.data
from ray.exceptions import RayError

from pnm_ray import devices, storage
from pnm_ray.cluster.session import can_have_gpus, connect, worker_slots
from pnm_ray.cluster.shipping import ShippedTask, StoreAccess, not_shared, original_error
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import Shard
from pnm_ray.errors import PnmError
from pnm_ray.run.layout import Layout
from pnm_ray.run.options import RunOptions
from pnm_ray.run.worker import ShardResult, ShardWorker
from pnm_ray.task import Stage, Task

# Ray Data keeps some kilobytes on the driver for each block.
_MAX_BLOCKS = 20_000
_FED_AHEAD = 4


@ray.remote(max_retries=-1)
def _call(access: StoreAccess, function: Callable[[Any], Any], item: Any) -> Any:
    access.apply()
    try:
        return function(item)
    except FileNotFoundError as error:
        raise not_shared(error.filename or str(error)) from None


def ordered_map(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """`map` over the cluster. A single item is not worth a worker's start."""
    items = list(items)
    if len(items) == 1:
        yield function(items[0])
        return
    access = StoreAccess()
    # Tasks that wait for a CPU would make an autoscaler start GPU nodes for them.
    for reference in _ahead((_call.remote(access, function, item) for item in items), max(1, worker_slots(1, 0) - 1)):
        try:
            yield ray.get(reference)
        except RayError as error:
            raise original_error(error) from None


def _ahead(references: Iterator[Any], count: int) -> Iterator[Any]:
    """Keep `count` tasks submitted beyond the one that is waited for."""
    waiting = collections.deque(itertools.islice(references, count))
    while waiting:
        waiting.extend(itertools.islice(references, 1))
        yield waiting.popleft()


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
    for reference in _ahead((submit(StoreAccess(), task, batch) for batch in batches), _FED_AHEAD):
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


class _ShardActor:
    def __init__(self, layout: Layout, shipped: ShippedTask, output: Output, remote_feeder: bool) -> None:
        self._arguments = layout, shipped, output, remote_feeder
        self._worker: ShardWorker | None = None

    def _start(self) -> ShardWorker:
        layout, shipped, output, remote_feeder = self._arguments
        keep_to_grant()
        task = shipped.unpack()
        if not storage.outlast_outage(lambda: storage.stat(output.job_url)):
            raise not_shared(output.url)
        feed = functools.partial(_feed, task) if remote_feeder and task.build_feeder() else None
        return ShardWorker(dataclasses.replace(layout, task=task), output, feed)

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        for description in batch.column("shard").to_pylist():
            # Errors go back as values: Ray would print a traceback for one that is meant to be read.
            try:
                self._worker = self._worker or self._start()
                outcome: object = self._worker(pickle.loads(description))
            except FileNotFoundError as error:
                outcome = not_shared(error.filename or str(error))
            except PnmError as error:
                outcome = error
            except OSError as error:
                outcome = PnmError(str(error))
            yield pa.table({"outcome": [pickle.dumps(outcome)]})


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


def _quiet_context() -> Any:
    context = ray.data.DataContext.get_current().copy()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    # Report each shard as it ends, instead of gathering results into a large block.
    context.target_max_block_size = 1
    for handler in logging.getLogger("ray.data").handlers:
        if not isinstance(handler, logging.FileHandler) and handler.name != "file":
            handler.setLevel(logging.ERROR)
    return context


def shard_blocks(shards: list[Shard]) -> list[pa.Table]:
    step = -(-len(shards) // _MAX_BLOCKS)
    groups = (shards[start : start + step] for start in range(0, len(shards), step))
    return [pa.table({"shard": [pickle.dumps(shard) for shard in group]}) for group in groups]


@ray.remote(max_calls=1)
def _try_out(layout: Layout, shipped: ShippedTask, output: Output, shard: Shard) -> None:
    keep_to_grant()
    task = shipped.unpack()
    if not storage.outlast_outage(lambda: storage.stat(output.job_url)):
        raise not_shared(output.url)
    ShardWorker(dataclasses.replace(layout, task=task), output).try_out(shard)


def try_out(layout: Layout, output: Output, shard: Shard, options: RunOptions) -> None:
    cpus, gpus = actor_resources(layout.task, options.gpus)
    trial = _try_out.options(num_cpus=cpus, num_gpus=gpus)
    try:
        ray.get(trial.remote(layout, ShippedTask.pack(layout.task), output, shard))
    except RayError as error:
        raise original_error(error) from None


def run_shards(
    layout: Layout, output: Output, shards: list[Shard], options: RunOptions
) -> Generator[ShardResult, None, None]:
    with connect():
        cpus, gpus = actor_resources(layout.task, options.gpus)
        most = min(options.workers or len(shards), len(shards), worker_slots(cpus, gpus))
        # Actors that wait for a node are what makes an autoscaler start one; the others work meanwhile.
        pool = ray.data.ActorPoolStrategy(size=most, max_tasks_in_flight_per_actor=1 if len(shards) < 8 * most else 2)
        with ray.data.DataContext.current(_quiet_context()):
            outcomes = ray.data.from_blocks(shard_blocks(shards)).map_batches(
                _ShardActor,
                fn_constructor_args=(layout, ShippedTask.pack(layout.task), output, _feeds_ahead(gpus)),
                batch_size=None,
                batch_format="pyarrow",
                compute=pool,
                num_cpus=cpus,
                num_gpus=gpus,
            )
        for batch in outcomes.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for outcome in map(pickle.loads, batch.column("outcome").to_pylist()):
                if isinstance(outcome, Exception):
                    raise outcome
                yield outcome
