"""A job with standard input, standard output or both."""

import codecs
import contextlib
import dataclasses
import functools
import itertools
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import IO, Any

import orjson
import pyarrow as pa

from pnm_ray import devices
from pnm_ray.columns import TEXT_NAMES
from pnm_ray.corpus import delimited, streams
from pnm_ray.corpus.discover import InputFile, normal_encoding
from pnm_ray.corpus.lines import parse_text
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.read import ShardReader
from pnm_ray.corpus.survey import TEXT_SCHEMA, Piece, terminated
from pnm_ray.corpus.write import json_lines
from pnm_ray.errors import PnmError
from pnm_ray.run.executor import Executor
from pnm_ray.run.job import run_job
from pnm_ray.run.layout import Layout
from pnm_ray.run.options import RunOptions
from pnm_ray.run.plan import plan_job
from pnm_ray.run.rows import FedStage, RowProcessor, Tally
from pnm_ray.run.summary import summarise
from pnm_ray.task import ERROR, Task

_STDIN = InputFile("-", "standard input", 0, "", "text")


@contextlib.contextmanager
def spooled(stdin: IO[bytes], options: RunOptions) -> Iterator[str]:
    """Standard input as a file, for the work that must see all of it first."""
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/stdin.{options.input_format or 'txt'}"
        with open(path, "wb") as file:
            shutil.copyfileobj(stdin, file)
        yield path


def print_job(
    task: Task,
    source: str | IO[bytes],
    options: RunOptions,
    out: IO[bytes],
    on_error: Callable[[str], None],
    cluster: Executor | None = None,
) -> dict[str, Any]:
    """Write a line for each row, as soon as it is known. A failed row's line is empty, or JSON with its error."""
    if not isinstance(source, str) and (options.input_format not in (None, "text", "txt") or options.runner == "ray"):
        with spooled(source, options) as path:
            return print_job(task, path, options, out, on_error, cluster)
    if isinstance(source, str) and options.runner == "ray":
        return _print_from_cluster(task, source, options, out, on_error, cluster)
    started = time.monotonic()
    details: dict[str, Any] = {}
    if isinstance(source, str):
        plan = plan_job(task, source, options, None)
        layout, details = plan.layout, plan.details()
        reader = ShardReader(layout.input_schema, layout.task.required_columns())
        tables: Iterator[pa.Table] = (reader.read(shard.pieces) for shard in plan.shards)
    else:
        layout, tables = Layout.of(task, TEXT_SCHEMA, keeps_input=False), _read_lines(source, options)
    with devices.granted(options.gpus):
        processor, total = RowProcessor(layout, FedStage(layout.task)), Tally()
        for rows in tables:
            results, tally = processor(rows)
            total.add(tally)
            _print(layout.task, results, out, on_error)
    return summarise(task.name, total, time.monotonic() - started, total.rows, **details)


def _print_from_cluster(
    task: Task,
    source: str,
    options: RunOptions,
    out: IO[bytes],
    on_error: Callable[[str], None],
    cluster: Executor | None,
) -> dict[str, Any]:
    prefix = "__new_"
    with tempfile.TemporaryDirectory() as folder:
        summary = run_job(task, source, folder, dataclasses.replace(options, prefix=prefix), cluster=cluster)
        for part in Output.at(folder).read_parts(summary["shards"]):
            added = part.select([name for name in part.column_names if name.startswith(prefix)])
            _print(task, added.rename_columns([name[len(prefix) :] for name in added.column_names]), out, on_error)
    return summary


def _read_lines(stdin: IO[bytes], options: RunOptions) -> Iterator[pa.Table]:
    """Whatever whole lines have arrived, so that a person or a pipe gets each answer at once."""
    read = functools.partial(stdin.read1, streams.CHUNK_BYTES)  # type: ignore[attr-defined]
    chunks: Iterator[bytes] = iter(read, b"")
    if normal_encoding(options.encoding) != "utf-8":
        chunks = streams.transcode(chunks, options.encoding, _STDIN.name)
    head = next(chunks, b"")
    streams.check_not_wide(head, _STDIN.name)
    if not options.input_format and delimited.holds_table(head, TEXT_NAMES):
        raise PnmError(f"{_STDIN.name} looks like a table; give --input-format csv or tsv, or text to read whole lines")
    reader, line, held = ShardReader(TEXT_SCHEMA), 1, bytearray()
    for chunk in itertools.chain([head.removeprefix(codecs.BOM_UTF8)], chunks, [None]):
        held += chunk or b""
        if len(held) > streams.MAX_ROW_BYTES:
            raise PnmError(f"{_STDIN.name} has a row of over {streams.MAX_ROW_BYTES >> 20} MB; break it into lines")
        if held and (chunk is None or b"\n" in chunk):
            cut = len(held) if chunk is None else held.rfind(b"\n") + 1
            rows = parse_text(terminated(bytes(held[:cut])))
            del held[:cut]
            yield reader.to_table(rows, [Piece(_STDIN, 0, cut, cut, line, len(rows.lines))])
            line += len(rows.lines)


def _print(task: Task, results: pa.Table, out: IO[bytes], on_error: Callable[[str], None]) -> None:
    name = task.line_column()
    for batch in results.to_batches(4096):
        if name is None:
            out.write(json_lines(batch))
        else:
            out.write(b"".join([_line(value) for value in batch.column(name).to_pylist()]))
    out.flush()
    for error in results.column(ERROR).drop_null().to_pylist():
        on_error(error)


def _line(value: Any) -> bytes:
    if value is None or isinstance(value, str):
        return " ".join((value or "").splitlines()).encode() + b"\n"
    return orjson.dumps(value) + b"\n"
