"""A job from INPUT to OUTPUT: plan it, resume it, run what is left and finish it."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pnm_ray.corpus import storage
from pnm_ray.corpus.discover import discover, normal_encoding
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import MAX_SHARD_BYTES, Shard, fingerprint, make_shards, survey_files, survey_table
from pnm_ray.corpus.read import ShardReader
from pnm_ray.errors import PnmError
from pnm_ray.run.layout import Layout
from pnm_ray.run.named_files import named_files_version
from pnm_ray.run.options import RunOptions
from pnm_ray.run.rows import Tally
from pnm_ray.run.summary import summarise
from pnm_ray.run.user_files import describe_options, with_absolute_paths
from pnm_ray.run.worker import ShardResult, ShardWorker
from pnm_ray.task import IGNORED_FILES, Task

_SHARD_SECONDS = 30
_MIN_SHARD_BYTES = 1 << 10
# A local Ray takes some ten seconds to start, and each worker loads its own stage.
_SECONDS_THAT_REPAY_RAY = 60
_RECORDS_AT_ONCE = 1024
_SAMPLED_SHARDS = 128

# Called with the input bytes done and their total.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Plan:
    layout: Layout
    shards: list[Shard]
    ignored_files: list[str]


def on_cluster() -> bool:
    """Whether this process was submitted to, pointed at or already connected to a Ray cluster."""
    ray = sys.modules.get("ray")
    submitted = os.environ.get("RAY_ADDRESS") or os.environ.get("RAY_JOB_CONFIG_JSON_ENV_VAR")
    return bool(submitted or (ray and ray.is_initialized()))


def _shard_bytes(task: Task, options: RunOptions) -> int:
    if options.shard_mb:
        return max(1, int(options.shard_mb * 2**20))
    wanted = int(_SHARD_SECONDS / task.seconds_per_megabyte() * 2**20)
    return min(max(wanted, _MIN_SHARD_BYTES), MAX_SHARD_BYTES)


def plan_job(task: Task, source: str, options: RunOptions, output: Output | None, use_ray: bool = False) -> Plan:
    ignored: list[str] = []
    listed = task.list_input(source, normal_encoding(options.encoding))
    if listed is not None:
        corpus = survey_table(listed, storage.absolute(source), _shard_bytes(task.bind(listed.schema), options))
        ignored = json.loads((listed.schema.metadata or {}).get(IGNORED_FILES, "[]"))
    else:
        listing = discover(source, options.input_format, options.encoding, output.url if output else None)
        if output and listing.holds_excluded and not storage.stat(output.job_url):
            raise PnmError(f"OUTPUT holds one of the input's files, or is one; choose a place other than {output.url}")
        ordered_map: Any = map
        if use_ray:
            from pnm_ray.cluster.data import ordered_map
        corpus = survey_files(listing.files, _shard_bytes(task, options), task.column_names(), ordered_map)
        ignored = listing.ignored
    layout = Layout.of(task, corpus.schema, options.prefix, keeps_input=output is not None)
    shards = make_shards(corpus.pieces, _shard_bytes(layout.task, options))
    reader = ShardReader(corpus.schema, layout.task.required_columns())
    spread = shards[:: -(-len(shards) // _SAMPLED_SHARDS)]
    task = storage.outlast_outage(lambda: layout.task.sampled(reader.read(shard.pieces) for shard in spread))
    if _shard_bytes(task, options) != _shard_bytes(layout.task, options):
        shards = make_shards(corpus.pieces, _shard_bytes(task, options))
    return Plan(replace(layout, task=task), shards, ignored)


def run_job(
    task: Task, source: str, destination: str, options: RunOptions | None = None, progress: Progress | None = None
) -> dict[str, Any]:
    """Run `task` over the corpus at `source`, or finish an earlier run of the same. Returns the summary."""
    started = time.monotonic()
    options = options or RunOptions()
    task, output = with_absolute_paths(task), Output.at(destination)
    refuse_job_folder(output.url)
    use_ray = options.runner == "ray" or (options.runner == "auto" and on_cluster())
    with contextlib.ExitStack() as stack:
        if use_ray:
            from pnm_ray.cluster.session import connect

            stack.enter_context(connect())
        plan = plan_job(task, source, options, output, use_ray)
        layout, shards = plan.layout, plan.shards
        job = {
            "job": task.name,
            "options": describe_options(layout.task) | {"prefix": options.prefix},
            "input": fingerprint(layout.input_schema, shards),
            "named_files": named_files_version(layout, shards, use_ray),
            "shards": len(shards),
        }
        output = stack.enter_context(output.claim(job, options.overwrite))
        if summary := output.summary(len(shards)):
            return summary | {"resumed_shards": len(shards)}
        output.begin()

        tally, cpu_seconds, done = Tally(), 0.0, set()
        total_bytes, done_bytes = sum(shard.size for shard in shards), 0

        def count(results: Iterable[ShardResult]) -> None:
            nonlocal cpu_seconds, done_bytes
            for result in results:
                # Ray reports a shard again when it retries the block that held it.
                if result.index not in done:
                    done.add(result.index)
                    tally.add(result.tally)
                    cpu_seconds += result.cpu_seconds
                    done_bytes += shards[result.index].size
                    if progress:
                        progress(done_bytes, total_bytes)

        count(_finished_results(output))
        resumed_shards, resumed_rows = len(done), tally.rows
        pending = [shard for shard in shards if shard.index not in done]
        if progress:
            progress(done_bytes, total_bytes)
        use_ray = use_ray or (options.runner == "auto" and _ray_pays(layout.task, pending, options))
        if use_ray and pending:
            from pnm_ray.cluster.data import run_shards

            count(stack.enter_context(contextlib.closing(run_shards(layout, output, pending, options))))
        else:
            count(map(ShardWorker(layout, output), pending))
        summary = summarise(
            task.name,
            tally,
            time.monotonic() - started,
            tally.rows - resumed_rows,
            input=storage.absolute(source),
            encoding=options.encoding,
            input_format=options.input_format,
            input_bytes=total_bytes,
            worker_cpu_seconds=round(cpu_seconds, 3),
            runner="ray" if use_ray else "local",
            shards=len(shards),
            resumed_shards=resumed_shards,
            ignored_files=len(plan.ignored_files),
            first_ignored_files=plan.ignored_files[:5],
        )
        storage.outlast_outage(lambda: output.finish(len(shards), layout.schema, summary))
        return summary


def refuse_job_folder(url: str) -> None:
    """Ray runs a submitted job in a temporary copy of its working directory, and deletes that afterwards."""
    if "/runtime_resources/working_dir_files/" in url:
        raise PnmError(
            "OUTPUT is inside the job's temporary working directory, which Ray deletes;"
            " give an s3:// URL or an absolute path on shared storage"
        )


def _finished_results(output: Output) -> Iterator[ShardResult]:
    parts = sorted(output.parts())
    for start in range(0, len(parts), _RECORDS_AT_ONCE):
        indices = parts[start : start + _RECORDS_AT_ONCE]
        for index, record in zip(indices, storage.map_io(output.record, indices, output.url), strict=True):
            if record:
                yield ShardResult.from_record(index, record)


def _ray_pays(task: Task, shards: list[Shard], options: RunOptions) -> bool:
    if options.gpus or (options.workers or 0) > 1:
        return True
    seconds = sum(shard.size for shard in shards) / 2**20 * task.seconds_per_megabyte()
    # In-process, a model already has every core, or the GPU.
    parallel = len(shards) > 1 and options.workers is None and (os.cpu_count() or 1) > 1 and not task.wants_gpu()
    return parallel and seconds > _SECONDS_THAT_REPAY_RAY
