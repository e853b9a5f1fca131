"""Each row job through each interface, on one row and on many. Wall-clock times: leave the machine otherwise idle.

python -m benchmarks.interfaces
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

import pnm_ray
from benchmarks.align_hmm_measures import read_rows
from benchmarks.harness import PNM, data_dir, print_table, read_lines, run_process
from pnm_ray.cluster.session import connect
from tests.loopback import LoopbackCluster

Rows = list[dict[str, str]]


def seconds(action: Callable[[], Any]) -> float:
    started = time.monotonic()
    action()
    return time.monotonic() - started


def inputs() -> dict[str, Rows]:
    turns = read_lines("english/switchboard.txt.gz")
    clips = read_rows(data_dir() / "speech/librispeech_test.jsonl")
    return {
        "label": [{"text": turn} for turn in turns] * 100,
        "decode": [{"phonemes": phones} for phones in pnm_ray.label(turns)] * 3,
        "align": [{"audio_filepath": clip["path"], "text": clip["text"]} for clip in clips] * 8,
    }


def in_python(job: str, rows: Rows) -> tuple[float, ...]:
    """After a first call, which loads the models."""
    call, table = getattr(pnm_ray, job), pa.Table.from_pylist(rows)
    call(*rows[0].values())
    each = seconds(lambda: [call(*row.values()) for row in rows[:50]]) / 50
    return 1000 * each, seconds(partial(call, *table.to_pydict().values())), seconds(partial(call, table))


def on_a_dataset(job: str, rows: Rows) -> float:
    import ray.data

    table = pa.Table.from_pylist(rows)
    dataset = ray.data.from_arrow([table.slice(0, len(rows) // 2), table.slice(len(rows) // 2)][-len(rows) :])
    return seconds(getattr(pnm_ray, job)(dataset).materialize)


def as_commands(jobs: dict[str, Rows], folder: Path) -> Iterator[tuple[object, ...]]:
    with LoopbackCluster(head_cpus=2) as cluster:
        for job, every in jobs.items():
            for rows in (every[:1], every):
                (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
                arguments = job, folder / "in.jsonl", folder / "out", "--overwrite"
                submitted = seconds(lambda: cluster.submit(*arguments).check_returncode())  # noqa: B023
                yield job, len(rows), run_process(*PNM, *arguments).seconds, submitted


def main() -> None:
    jobs = inputs()
    header = ["Python", "rows", "one row, ms", "list, s", "table, s"]
    print_table(header, ((job, len(rows), *in_python(job, rows)) for job, rows in jobs.items()))
    with connect():
        timed = [(job, on_a_dataset(job, rows[:1]), on_a_dataset(job, rows)) for job, rows in jobs.items()]
    print_table(["ray.data.Dataset", "one row, s", "all rows, s"], timed)
    with tempfile.TemporaryDirectory() as folder:
        print_table(["job", "rows", "pnm, s", "ray job submit, s"], as_commands(jobs, Path(folder)))


if __name__ == "__main__":
    main()
