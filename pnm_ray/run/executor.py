"""Where a job's work is done: in this process, or on the cluster that the caller hands over."""

import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, ClassVar

from pnm_ray import devices
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import Shard
from pnm_ray.errors import PnmError
from pnm_ray.run.layout import Layout
from pnm_ray.run.options import RunOptions
from pnm_ray.run.worker import ShardResult, ShardWorker
from pnm_ray.task import Task

# A local Ray takes some ten seconds to start, and each worker loads its own stage.
_SECONDS_THAT_REPAY_A_CLUSTER = 60


class Executor(ABC):
    # As `--runner` and the summary call it.
    name: ClassVar[str]

    def is_joined(self) -> bool:
        """Whether this process already belongs to the cluster, so that even a small job should use it."""
        return False

    def connect(self) -> AbstractContextManager[None]:
        """The other methods work inside this block, which may be entered again."""
        return contextlib.nullcontext()

    @abstractmethod
    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Like the builtin, in order."""

    @abstractmethod
    def try_out(self, layout: Layout, output: Output, shard: Shard, options: RunOptions) -> None:
        """Raise what would keep a worker from starting on `shard`. Writes nothing."""

    @abstractmethod
    def run_shards(
        self, layout: Layout, output: Output, shards: list[Shard], options: RunOptions
    ) -> Generator[ShardResult, None, None]:
        """Compute and commit each shard, in any order. A shard may be reported twice."""


class LocalExecutor(Executor):
    name = "local"

    def __init__(self) -> None:
        self._worker: ShardWorker | None = None

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        return map(function, items)

    def try_out(self, layout: Layout, output: Output, shard: Shard, options: RunOptions) -> None:
        self._worker = ShardWorker(layout, output)
        with devices.granted(options.gpus):
            self._worker.try_out(shard)

    def run_shards(
        self, layout: Layout, output: Output, shards: list[Shard], options: RunOptions
    ) -> Generator[ShardResult, None, None]:
        with devices.granted(options.gpus):
            yield from map(self._worker.writing_to(output) if self._worker else ShardWorker(layout, output), shards)


def asked_for(options: RunOptions, cluster: Executor | None) -> Executor:
    """The executor that the options or the surroundings call for, before the job's size is known."""
    if options.runner == "ray" and not cluster:
        raise PnmError("the ray runner needs a cluster executor")
    if cluster and (options.runner == "ray" or (options.runner == "auto" and cluster.is_joined())):
        return cluster
    return LocalExecutor()


def repays_cluster(task: Task, shards: list[Shard], options: RunOptions) -> bool:
    """Whether the `auto` runner should start a cluster on this machine for these shards."""
    if options.runner != "auto":
        return False
    if options.gpus or (options.workers or 0) > 1:
        return True
    seconds = sum(shard.size for shard in shards) / 2**20 * task.seconds_per_megabyte()
    # In-process, a model already has every core, or the GPU.
    parallel = len(shards) > 1 and options.workers is None and (os.cpu_count() or 1) > 1 and not task.wants_gpu()
    return parallel and seconds > _SECONDS_THAT_REPAY_A_CLUSTER
