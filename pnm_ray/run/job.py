"""A job from INPUT to OUTPUT: plan it, resume it, run what is left and finish it."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pnm_ray import storage
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import Shard
from pnm_ray.run.executor import Executor, asked_for, repays_cluster
from pnm_ray.run.options import RunOptions
from pnm_ray.run.plan import plan_job
from pnm_ray.run.rows import Tally
from pnm_ray.run.summary import summarise
from pnm_ray.run.user_files import default_options, with_absolute_paths
from pnm_ray.run.worker import ShardResult
from pnm_ray.task import Task

_RECORDS_AT_ONCE = 1024

# Called with the input bytes done and their total.
Progress = Callable[[int, int], None]


def run_job(
    task: Task,
    source: str,
    destination: str | Output,
    options: RunOptions | None = None,
    progress: Progress | None = None,
    cluster: Executor | None = None,
) -> dict[str, Any]:
    """Run `task` over the corpus at `source`, or finish an earlier run of the same. Returns the summary.

    It runs on `cluster` if the options ask for that or the job is large, and otherwise in this process.
    """
    started, options = time.monotonic(), options or RunOptions()
    output = destination if isinstance(destination, Output) else Output.for_job(destination)
    executor = asked_for(options, cluster)
    with contextlib.ExitStack() as stack:
        # Plan.
        stack.enter_context(executor.connect())
        plan = plan_job(with_absolute_paths(task), source, options, output, executor.map)
        layout, shards = plan.layout, plan.shards

        def executor_for(work: list[Shard]) -> Executor:
            chosen = cluster if cluster and work and repays_cluster(layout.task, work, options) else executor
            stack.enter_context(chosen.connect())
            return chosen

        def try_out() -> None:
            executor_for(shards).try_out(layout, output, shards[0], options)

        # Resume.
        record = plan.record(executor.map)
        output = stack.enter_context(output.claim(record, options.overwrite, try_out, default_options(task)))
        if summary := output.summary(len(shards)):
            return summary | {"resumed_shards": len(shards), "made_by_other_models": output.other_models(record)}
        output.begin()
        totals = _Totals(shards, progress)
        totals.add(_committed_results(output))
        resumed_shards, resumed_rows, pending = len(totals.done), totals.tally.rows, totals.pending()

        # Run.
        executor = executor_for(pending)
        if pending:
            totals.add(stack.enter_context(contextlib.closing(executor.run_shards(layout, output, pending, options))))

        # Finish.
        summary = summarise(
            task.name,
            totals.tally,
            time.monotonic() - started,
            totals.tally.rows - resumed_rows,
            input=storage.absolute(source),
            encoding=options.encoding,
            input_format=options.input_format,
            header=options.header,
            input_bytes=totals.all_bytes,
            worker_cpu_seconds=round(totals.cpu_seconds, 3),
            runner=executor.name,
            shards=len(shards),
            resumed_shards=resumed_shards,
            **plan.details(),
        )
        storage.outlast_outage(lambda: output.finish(len(shards), layout.schema, summary))
        return summary


class _Totals:
    """The sum of the shards that are done, and the progress that it makes."""

    def __init__(self, shards: list[Shard], progress: Progress | None) -> None:
        self.tally, self.cpu_seconds = Tally(), 0.0
        self.done: set[int] = set()
        self.all_bytes, self._done_bytes = sum(shard.size for shard in shards), 0
        self._shards, self._progress = shards, progress or (lambda done, total: None)

    def add(self, results: Iterable[ShardResult]) -> None:
        self._progress(self._done_bytes, self.all_bytes)
        for result in results:
            if result.index not in self.done:
                self.done.add(result.index)
                self.tally.add(result.tally)
                self.cpu_seconds += result.cpu_seconds
                self._done_bytes += self._shards[result.index].size
                self._progress(self._done_bytes, self.all_bytes)

    def pending(self) -> list[Shard]:
        return [shard for shard in self._shards if shard.index not in self.done]


def _committed_results(output: Output) -> Iterator[ShardResult]:
    parts = sorted(output.parts())
    for start in range(0, len(parts), _RECORDS_AT_ONCE):
        indices = parts[start : start + _RECORDS_AT_ONCE]
        for index, record in zip(indices, storage.map_io(output.record, indices, output.url), strict=True):
            if record:
                yield ShardResult.from_record(index, record)
