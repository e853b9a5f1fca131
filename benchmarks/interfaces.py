"""Every command and language through each interface, on one row and on many.

python -m benchmarks.interfaces [--no-submit] [NAME ...]

A NAME is a language's tag, the start of a command's case, or `dataset`. The command and Python are timed in
CPU-seconds, Python after a first call has loaded the models. Ray is timed by the clock: leave the machine idle.
"""

import argparse
import contextlib
import itertools
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

import pnm_ray
from benchmarks.harness import PNM, cpu_seconds, print_table, run_process
from benchmarks.interface_cases import Case, command_cases, language_cases, write_rows
from pnm_ray.cluster.session import connect
from tests.loopback import LoopbackCluster

# One row cannot be split into rows to fit and rows to score.
_FEWEST_ROWS = {"tune": 20}
_serial = itertools.count()


def seconds(action: Callable[[], Any]) -> float:
    started = time.monotonic()
    action()
    return time.monotonic() - started


def measure(name: str, case: Case, folder: Path, cluster: LoopbackCluster | None) -> list[object]:
    """The rows, then the command, Python and `ray job submit`, each on one row and on all."""

    def output() -> Path:
        return folder / f"out-{next(_serial)}"

    command, python, submitted = [], [], []
    for rows in (case.rows[: _FEWEST_ROWS.get(name, 1)], case.rows):
        source = case.prepare(write_rows(folder / f"in-{next(_serial)}.jsonl", rows))
        is_command = bool(case.arguments(source, output()))
        if is_command and not command:
            # The very first run compiles kernels.
            run_process(*PNM, *case.arguments(source, output()))
        command.append(run_process(*PNM, *case.arguments(source, output())).cpu_seconds if is_command else "")
        if case.call and not python:
            case.call(rows, source, output())
        python.append(cpu_seconds(partial(case.call, rows, source, output())) if case.call else "")
        submit = cluster and is_command and partial(cluster.submit, *case.arguments(source, output()))
        submitted.append(seconds(lambda: submit().check_returncode()) if submit else "")  # noqa: B023
    return [len(case.rows), *command, *python, *submitted]


def chosen_cases(names: list[str], folder: Path) -> Iterator[tuple[str, Case]]:
    yield from ((name, case) for name, case in command_cases() if not names or name.startswith(tuple(names)))
    for language in pnm_ray.languages():
        if not names or language["tag"] in names:
            yield from ((f"{language['tag']}: {job}", case) for job, case in language_cases(language, folder))


def on_datasets(folder: Path) -> Iterator[tuple[object, ...]]:
    import ray.data

    english = next(language for language in pnm_ray.languages() if language["tag"] == "en")
    for job, case in language_cases(english, folder):
        tables = [pa.Table.from_pylist(rows) for rows in (case.rows[:1], case.rows)]
        yield job, len(case.rows), *(seconds(getattr(pnm_ray, job)(ray.data.from_arrow(t)).materialize) for t in tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--no-submit", action="store_true")
    options = parser.parse_args()
    header = [f"{way}, {rows}" for way in ("command", "Python", "submitted") for rows in ("one", "all")]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with contextlib.nullcontext() if options.no_submit else LoopbackCluster(head_cpus=2) as cluster:
            cases = chosen_cases(options.names, folder)
            print_table(["", "rows", *header], ([name, *measure(name, case, folder, cluster)] for name, case in cases))
        if "dataset" in options.names or not (options.names or options.no_submit):
            with connect():
                print_table(["ray.data.Dataset", "rows", "one", "all"], on_datasets(folder))


if __name__ == "__main__":
    main()
