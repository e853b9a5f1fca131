"""All that is decided before a job writes anything: its columns, its shards and the record of what it is made from."""

import json
from dataclasses import dataclass, replace
from typing import Any

from pnm_ray import provenance, storage
from pnm_ray.corpus.discover import discover, normal_encoding
from pnm_ray.corpus.job_record import JobRecord
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.ownership import refuse_overlap
from pnm_ray.corpus.plan import (
    MAX_SHARD_BYTES,
    Corpus,
    OrderedMap,
    Shard,
    fingerprint,
    make_shards,
    survey_files,
    survey_table,
)
from pnm_ray.corpus.read import ShardReader
from pnm_ray.corpus.trials.listing import list_trials
from pnm_ray.errors import PnmError
from pnm_ray.run.layout import Layout
from pnm_ray.run.named_files import named_files_version
from pnm_ray.run.options import RunOptions
from pnm_ray.run.user_files import describe_options, named_paths
from pnm_ray.task import IGNORED_FILES, Task

_SHARD_SECONDS = 30
_MIN_SHARD_BYTES = 1 << 10
_SAMPLED_SHARDS = 128


@dataclass(frozen=True)
class Plan:
    layout: Layout
    shards: list[Shard]
    # Names of the files in INPUT that are not read.
    ignored_files: list[str]

    def record(self, ordered_map: OrderedMap = map) -> JobRecord:
        task = self.layout.task
        return {
            "job": task.name,
            "options": describe_options(task) | {"prefix": self.layout.prefix},
            "models": {"pnm_ray": provenance.own_version(), **task.models()},
            "input": fingerprint(self.layout.input_schema, self.shards),
            "named_files": named_files_version(self.layout, self.shards, ordered_map),
            "shards": len(self.shards),
        }

    def details(self) -> dict[str, Any]:
        """What the summary says of the input."""
        return {
            "input_columns": list(self.layout.task.required_columns()),
            "ignored_files": len(self.ignored_files),
            "first_ignored_files": self.ignored_files[:5],
        }


def plan_job(
    task: Task, source: str, options: RunOptions, output: Output | None, ordered_map: OrderedMap = map
) -> Plan:
    corpus, ignored = _survey(task, source, options, output, ordered_map)
    if output:
        refuse_overlap(output.url, [source, *named_paths(task)])
    layout = Layout.of(task, corpus.schema, options.prefix, keeps_input=output is not None)
    shards = make_shards(corpus.pieces, _shard_bytes(layout.task, options))
    reader = ShardReader(corpus.schema, layout.task.required_columns())
    spread = shards[:: -(-len(shards) // _SAMPLED_SHARDS)]
    task = storage.outlast_outage(
        lambda: layout.task.sampled(layout.stage_input(reader.read(shard.pieces)) for shard in spread)
    )
    if _shard_bytes(task, options) != _shard_bytes(layout.task, options):
        shards = make_shards(corpus.pieces, _shard_bytes(task, options))
    return Plan(replace(layout, task=task), shards, ignored)


def _survey(
    task: Task, source: str, options: RunOptions, output: Output | None, ordered_map: OrderedMap
) -> tuple[Corpus, list[str]]:
    source = task.locate_input(source)
    listed = task.list_input(source, normal_encoding(options.encoding))
    if listed is None and not options.input_format:
        listed = list_trials(source)
    if listed is not None:
        corpus = survey_table(listed, storage.absolute(source), _shard_bytes(task.bind(listed.schema), options))
        return corpus, json.loads((listed.schema.metadata or {}).get(IGNORED_FILES, "[]"))
    listing = discover(source, options.input_format, options.encoding, output.url if output else None, options.header)
    if output and listing.holds_excluded and not storage.stat(output.job_url):
        raise PnmError(f"OUTPUT holds one of the input's files, or is one; choose a place other than {output.url}")
    corpus = survey_files(listing.files, _shard_bytes(task, options), task.column_names(), ordered_map)
    return corpus, listing.ignored


def _shard_bytes(task: Task, options: RunOptions) -> int:
    if options.shard_mb:
        return max(1, int(options.shard_mb * 2**20))
    wanted = int(_SHARD_SECONDS / task.seconds_per_megabyte() * 2**20)
    return min(max(wanted, _MIN_SHARD_BYTES), MAX_SHARD_BYTES)
