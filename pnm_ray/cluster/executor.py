"""Ray as the executor of row jobs. Ray itself is imported only once a job turns out to need it."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from pnm_ray.cluster import session
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import Shard
from pnm_ray.run.executor import Executor
from pnm_ray.run.layout import Layout
from pnm_ray.run.options import RunOptions
from pnm_ray.run.worker import ShardResult, ShardWorker


class RayExecutor(Executor):
    name = "ray"

    def is_joined(self) -> bool:
        return session.on_cluster()

    def connect(self) -> AbstractContextManager[None]:
        return session.connect()

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        from pnm_ray.cluster import mapping

        return mapping.ordered_map(function, items)

    def try_out(self, layout: Layout, output: Output, shard: Shard, options: RunOptions) -> None:
        from pnm_ray.cluster.worker import ClusterWorker

        ClusterWorker(layout, output, options).run_as_task(ShardWorker.try_out, shard, retries=3)

    def run_shards(
        self, layout: Layout, output: Output, shards: list[Shard], options: RunOptions
    ) -> Generator[ShardResult, None, None]:
        from pnm_ray.cluster.worker import ClusterWorker

        worker = ClusterWorker(layout, output, options)
        if len(shards) == 1:
            yield worker.run_as_task(ShardWorker.__call__, shards[0], retries=-1)
            return
        from pnm_ray.cluster import data

        yield from data.run_shards(worker, shards, options.workers)
