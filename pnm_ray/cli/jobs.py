"""What the row-by-row commands share: their run options, progress bar and summary."""

import contextlib
import functools
import inspect
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pnm_ray.cli.options import expand_options, flag_of
from pnm_ray.options import with_signature
from pnm_ray.run.options import RunOptions

if TYPE_CHECKING:
    from pnm_ray.task import Task

_SHOWN_ERRORS = 20
_LOG_EVERY_SECONDS = 15
_GIVEN = ("source", "output", "overwrite")

Source = Annotated[
    str, typer.Argument(metavar="INPUT", help="A file, folder, glob, s3:// or hf:// URL, or - for standard input.")
]
Destination = Annotated[
    str | None,
    typer.Argument(
        metavar="OUTPUT",
        help="A .jsonl, .json, .csv, .tsv or .parquet file, or a folder of Parquet. Without it, results are printed.",
    ),
]


_flag = functools.partial(flag_of, RunOptions)

# For commands that take only some of the run options.
Runner = Annotated[Literal["auto", "local", "ray"], _flag("runner")]
Workers = Annotated[int | None, _flag("workers")]
Gpus = Annotated[float | None, _flag("gpus")]
Overwrite = Annotated[bool, _flag("overwrite")]
Encoding = Annotated[str, _flag("encoding")]
InputFormat = Annotated[str | None, _flag("input_format")]
Header = Annotated[bool, _flag("header")]


def job_command(build: Callable[..., Any]) -> Callable[..., None]:
    """Make a command of a function whose parameters are a job's own options, and which returns its `Task`.

    A parameter may be a whole options class (see `expand_options`). The function may instead return the task and a
    function to call with OUTPUT once the job has finished. Its parameters `source`, `output` and `overwrite`, if it
    has them, are given INPUT, OUTPUT and that flag.
    """
    own = inspect.signature(build).parameters

    def shared(source: Source, output: Destination = None, *, run: RunOptions) -> None:
        """Holds the parameters that every job has."""

    @functools.wraps(build)
    def command(source: str, output: str | None, run: RunOptions, **options: Any) -> None:
        given = {"source": source, "output": output, "overwrite": run.overwrite}
        built = build(**options, **{name: value for name, value in given.items() if name in own})
        task, afterwards = built if isinstance(built, tuple) else (built, None)
        _run(task, source, output, run, afterwards)

    source, output, run = inspect.signature(shared).parameters.values()
    keywords = [own[name].replace(kind=own[name].KEYWORD_ONLY) for name in own if name not in _GIVEN]
    with_signature(command, [source, output, *keywords, run])
    return expand_options(command)


def _run(
    task: "Task", source: str, output: str | None, options: RunOptions, afterwards: Callable[[str], None] | None
) -> None:
    from pnm_ray.cluster.executor import RayExecutor
    from pnm_ray.run.job import run_job
    from pnm_ray.run.stream import print_job, spooled

    if output in (None, "-"):
        shown = iter(range(_SHOWN_ERRORS))

        def show_error(error: str) -> None:
            if next(shown, None) is not None:
                say(error)

        rows = sys.stdin.buffer if source == "-" else source
        summary = print_job(task, rows, options, sys.stdout.buffer, show_error, RayExecutor())
        summary["first_errors"] = []
    else:
        assert output
        with contextlib.ExitStack() as stack:
            path = stack.enter_context(spooled(sys.stdin.buffer, options)) if source == "-" else source
            summary = run_job(task, path, output, options, stack.enter_context(progress_bar(task.name)), RayExecutor())
        if afterwards:
            afterwards(output)
    end_job(summary)


def end_job(summary: dict[str, Any], more_lines: Sequence[str] = ()) -> None:
    """Print the summary, and exit with 1 if too many rows failed."""
    from pnm_ray.run.summary import too_many_failed

    print_summary(summary)
    for line in more_lines:
        say(f"  {line}")
    if too_many_failed(summary):
        say("Over 5% of the rows failed.")
        raise typer.Exit(1)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_summary(summary: dict[str, Any]) -> None:
    resumed = summary.get("resumed_shards")
    say(
        f"{summary['job']}: {summary['rows']:,} rows, {summary['failed']:,} failed, {summary['seconds']:,.1f} s"
        f" ({summary['rows_per_second']:,.0f} rows/s)"
        + (f"; {resumed:,} of {summary['shards']:,} shards were already done" if resumed else "")
    )
    if summary.get("input_columns"):
        say(f"  read from: {', '.join(summary['input_columns'])}")
    if summary.get("made_by_other_models"):
        say("  It was made by an earlier pnm or other models, and is left as it is; --overwrite makes it again.")
    for reason, count in summary["failures"].items():
        say(f"  {count:,} failed: {reason}")
    for error in summary["first_errors"][:3]:
        say(f"  for example: {error}")
    for name, counts in summary["counts"].items():
        if counts["total"]:
            commonest = ", ".join(f"{item[:40]} ({count:,})" for item, count in list(counts["commonest"].items())[:8])
            say(f"  {name}: {counts['total']:,}; {commonest}")
    if summary.get("ignored_files"):
        names = ", ".join(summary["first_ignored_files"])
        say(f"  {summary['ignored_files']:,} files are not part of the corpus and were not read: {names}")


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """A function of (done, total, detail="") that shows progress and ETA: a bar on a terminal, lines in a log."""
    if not sys.stderr.isatty():
        yield _ProgressLog(label)
        return
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.TextColumn("{task.fields[detail]}", markup=False))
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=600) as bar:
        item = bar.add_task(label, total=None, detail="")
        yield lambda done, total, detail="": bar.update(item, completed=done, total=total, detail=detail)


class _ProgressLog:
    def __init__(self, label: str) -> None:
        self._label = label
        self._started = self._shown = time.monotonic()
        self._first: float | None = None

    def __call__(self, done: float, total: float, detail: str = "") -> None:
        now = time.monotonic()
        if self._first is None:
            self._first, self._started = done, now
        elif now - self._shown >= _LOG_EVERY_SECONDS and done > self._first:
            self._shown = now
            left = round((total - done) * (now - self._started) / (done - self._first))
            say(f"{self._label}: {done / total:.0%}, ETA {left // 3600}:{left // 60 % 60:02}:{left % 60:02} {detail}")
