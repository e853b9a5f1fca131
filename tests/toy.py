"""A small job for testing the runner: it upper-cases text, and fails in each way on request."""

import dataclasses
import os
import signal
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pnm_ray.cluster.executor import RayExecutor
from pnm_ray.columns import TEXT_NAMES, find_column, text_values
from pnm_ray.run.job import run_job
from pnm_ray.run.options import RunOptions
from pnm_ray.task import Stage, Task


@dataclasses.dataclass(frozen=True, kw_only=True)
class Shout(Task):
    name = "shout"
    file_fields = ("suffix_file",)
    text_column: str | None = None
    suffix_file: str | None = None
    fed: bool = False

    def column_names(self):
        return (self.text_column,) if self.text_column else TEXT_NAMES

    def bind(self, schema):
        return dataclasses.replace(self, text_column=find_column(schema, self.text_column, TEXT_NAMES, "--text-column"))

    def required_columns(self):
        return (self.text_column,)

    def added_fields(self):
        return [pa.field("decoded", pa.string())]

    def build(self):
        return ShoutStage(self)

    def build_feeder(self):
        return Feeder() if self.fed else None

    def seconds_per_megabyte(self):
        return 0.01

    def line_column(self):
        return "decoded"


class Feeder(Stage):
    def __call__(self, table):
        return pa.table({"feeder_pid": [os.getpid()] * len(table)})


class ShoutStage(Stage):
    def __init__(self, task):
        self.task = task
        self.suffix = Path(task.suffix_file).read_text() if task.suffix_file else ""
        self.letters = Counter()

    def __call__(self, table):
        texts = text_values(table, self.task.text_column).to_pylist()
        if "raise!" in texts:
            raise ValueError("asked to")
        if "crash!" in texts:
            os.kill(os.getpid(), signal.SIGALRM)
        if os.environ.get("TOY_STOP_AT") in texts:
            raise KeyboardInterrupt
        self.letters.update(text[:1] for text in texts)
        loud = [None if text == "refuse!" else text.upper() + self.suffix for text in texts]
        if self.task.fed:
            loud = ["here" if pid == os.getpid() else "elsewhere" for pid in table["feeder_pid"].to_pylist()]
        loud = [
            os.environ.get("PNM_GRANTED_GPUS") if text == "gpus?" else out
            for text, out in zip(texts, loud, strict=True)
        ]
        errors = ["refused: asked to" if text == "refuse!" else None for text in texts]
        return pa.table({"decoded": pa.array(loud, pa.string()), "error": pa.array(errors, pa.string())})

    def take_counts(self):
        letters, self.letters = self.letters, Counter()
        return {"initials": letters}


def shout(source, output, task=None, **options):
    options = RunOptions(**{"runner": "local", **options})
    return run_job(task or Shout(), str(source), str(output), options, cluster=RayExecutor())


def read_parts(folder):
    return pa.concat_tables(pq.read_table(part) for part in sorted(Path(folder).glob("part-*.parquet")))


def numbered_lines(path, count, **replaced):
    """A text file of `count` different lines; `at_7="x"` replaces line 7. Returns the lines."""
    lines = [replaced.get(f"at_{number}", f"line number {number}") for number in range(1, count + 1)]
    Path(path).write_text("".join(line + "\n" for line in lines))
    return lines
