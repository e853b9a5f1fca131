"""Shards on Ray Data.

The dataset's rows are the shards' descriptions, not their contents: each actor reads, computes and commits its
shard itself, so a retry rewrites the same part and no row passes through the object store.
"""

import logging
import pickle
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import ray
import ray.data

from pnm_ray.cluster.session import worker_slots
from pnm_ray.cluster.worker import ClusterWorker
from pnm_ray.corpus.plan import Shard
from pnm_ray.run.worker import ShardResult, ShardWorker

# Ray Data keeps some kilobytes on the driver for each block.
_MAX_BLOCKS = 20_000


class _ShardActor:
    def __init__(self, worker: ClusterWorker) -> None:
        self._worker = worker

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        for shard in map(pickle.loads, batch.column("shard").to_pylist()):
            yield pa.table({"outcome": [pickle.dumps(self._worker.attempt(ShardWorker.__call__, shard))]})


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


def run_shards(worker: ClusterWorker, shards: list[Shard], workers: int | None) -> Iterator[ShardResult]:
    most = min(workers or len(shards), len(shards), worker_slots(worker.cpus, worker.gpus))
    # Actors that wait for a node are what makes an autoscaler start one; the others work meanwhile.
    pool = ray.data.ActorPoolStrategy(size=most, max_tasks_in_flight_per_actor=1 if len(shards) < 8 * most else 2)
    with ray.data.DataContext.current(_quiet_context()):
        outcomes = ray.data.from_blocks(shard_blocks(shards)).map_batches(
            _ShardActor,
            fn_constructor_args=(worker,),
            batch_size=None,
            batch_format="pyarrow",
            compute=pool,
            num_cpus=worker.cpus,
            num_gpus=worker.gpus,
        )
    for batch in outcomes.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        for outcome in map(pickle.loads, batch.column("outcome").to_pylist()):
            if isinstance(outcome, Exception):
                raise outcome
            yield outcome
