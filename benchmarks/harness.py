"""What the benchmarks share: the data folder, timers and a table printer."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

PNM = (sys.executable, "-m", "pnm_ray")
# A child's peak memory starts at its parent's, so a small process stands between the benchmark and the command.
_MEASURE = """
import os, sys, time
started = time.monotonic()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=sys.stderr)
sys.exit(status > 0)
"""


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str


def data_dir() -> Path:
    if not os.environ.get("PNM_DATA"):
        sys.exit("set PNM_DATA to the folder of the public data sets (docs/models.md)")
    return Path(os.environ["PNM_DATA"])


def cpu_seconds(action: Callable[[], Any], repeats: int = 1) -> float:
    """The least CPU time, over all threads, of `repeats` calls."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    return min(times)


def run_process(*command: object, stdin: str = "") -> Usage:
    """Run a command that must succeed. CPU time and memory include the children that it waits for."""
    launch = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
    done = subprocess.run(launch, input=stdin, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-3000:]}")
    seconds, cpu, peak = map(float, done.stderr.split()[-3:])
    return Usage(seconds, cpu, peak, done.stdout)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time, so that a long benchmark shows its results as they come."""
    print("| " + " | ".join(header) + " |\n|" + " --- |" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)
    print()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def read_lines(name: str) -> list[str]:
    """A file of the data folder."""
    with pa.input_stream(data_dir() / name) as stream:
        return stream.read().decode().removesuffix("\n").split("\n")


def read_records(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_lines(name)]


def read_table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(read_lines(name), delimiter="\t", quoting=csv.QUOTE_NONE))


def trials(half: str = "report") -> list[dict[str, Any]]:
    """Real neural-decoder output. The even rows are for tuning, and the odd rows for reporting."""
    return read_records("brain_to_text/decoder_outputs.jsonl.gz")[("tune", "report").index(half) :: 2]
