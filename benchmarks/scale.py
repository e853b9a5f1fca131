"""Labelling at scale: on Ray beside a Ray Data copy, on one worker and two, on tiny files, and planning alone.

    python -m benchmarks.scale [ray] [files] [planning] [--words 200000000]

These are wall-clock times, so leave the machine otherwise idle.
"""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import PNM, print_table, read_lines, run_process
from benchmarks.label import write_corpus

COPY = """
import sys, ray.data
from pnm_ray.cluster.session import connect
with connect():
    ray.data.read_text(sys.argv[1], drop_empty_lines=False).write_parquet(sys.argv[2])
"""
PLAN = """
import sys
from pnm_ray.cluster.data import shard_blocks
from pnm_ray.corpus.plan import fingerprint
from pnm_ray.labelling.task import LabelTask
from pnm_ray.run.plan import plan_job
from pnm_ray.run.options import RunOptions
plan = plan_job(LabelTask(), sys.argv[1], RunOptions(shard_mb=64 / 2**20), None)
kept = fingerprint(plan.layout.input_schema, plan.shards), shard_blocks(plan.shards)
print(len(plan.shards))
"""
FILES = 20


def watched(*command: object) -> tuple[float, float]:
    """Seconds, and the most megabytes that any one process of the job held."""
    started, peak = time.monotonic(), 0
    with psutil.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while True:
            try:
                assert job.wait(1) == 0, command
                return time.monotonic() - started, peak / 2**20
            except psutil.TimeoutExpired:
                workers = (child.as_dict(["memory_info"])["memory_info"] for child in (job, *job.children(True)))
                peak = max([peak, *(memory.rss for memory in workers if memory)])


def on_ray(folder: Path, wanted: int) -> Iterator[tuple[object, ...]]:
    dolly, output = read_lines("english/dolly.txt.gz"), folder / "out"
    (folder / "parts").mkdir()
    each = write_corpus(folder / "parts/00.txt", dolly, wanted // FILES - 3_000_000)
    with (folder / "whole.txt").open("wb") as whole:
        for number in range(FILES):
            whole.write((folder / "parts/00.txt").read_bytes())
            if number:
                shutil.copy(folder / "parts/00.txt", folder / f"parts/{number:02}.txt")

    def label(source: str, *options: object) -> tuple[object, ...]:
        return *PNM, "label", folder / source, output, "--runner", "ray", *options

    runs = {
        "a Ray Data copy, 20 files": (FILES, (sys.executable, "-c", COPY, folder / "parts", output)),
        "2 workers, 2 files": (2, label("parts/0[01].txt", "--workers", 2)),
        "2 workers, 20 files": (FILES, label("parts", "--workers", 2)),
        "2 workers, 1 huge file": (FILES, label("whole.txt", "--workers", 2)),
        "2 workers, 20 files, g2p_en rules": (FILES, label("parts", "--workers", 2, "--rules", "g2p_en")),
        "1 worker, 2 files": (2, label("parts/0[01].txt", "--workers", 1)),
        "1 worker, 20 files": (FILES, label("parts", "--workers", 1)),
    }
    for name, (files, command) in runs.items():
        seconds, peak = watched(*command)
        shutil.rmtree(output)
        yield name, files * each, seconds, files * each / seconds, peak


def file_shapes(folder: Path) -> Iterator[tuple[object, ...]]:
    lines = read_lines("english/dolly.txt.gz")
    (folder / "tiny").mkdir()
    for number in range(100_000):
        (folder / f"tiny/{number:06}.txt").write_text(lines[number % len(lines)] + "\n", "utf-8")
    lines *= 10
    texts = {
        "corpus.txt": "\n".join(lines),
        "corpus.jsonl": "\n".join(json.dumps({"id": at, "text": line}) for at, line in enumerate(lines)),
        "corpus.csv": "\n".join(
            ["id,text", *('{},"{}"'.format(at, s.replace('"', '""')) for at, s in enumerate(lines))]
        ),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    (folder / "corpus.txt.gz").write_bytes(gzip.compress(texts["corpus.txt"].encode(), 1))
    pairs = [("tiny", "out"), *((name, "out") for name in (*texts, "corpus.txt.gz"))]
    for source, output in [*pairs, ("corpus.txt", "out.jsonl"), ("corpus.txt", "out.csv")]:
        usage = run_process(*PNM, "label", folder / source, folder / output, "--runner", "local", "--overwrite")
        yield source, output, 100_000 if source == "tiny" else len(lines), usage.cpu_seconds, usage.peak_mb


def planning(folder: Path) -> Iterator[tuple[object, ...]]:
    (folder / "lines.txt").write_bytes((b"word " * 12 + b"end\n") * 1_000_000)
    usage = run_process(sys.executable, "-c", PLAN, folder / "lines.txt")
    yield int(usage.stdout), usage.cpu_seconds, usage.peak_mb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["ray", "files", "planning"])
    parser.add_argument("--words", type=int, default=200_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tables = {
            "ray": (
                ["on Ray", "words", "seconds", "words a second", "largest process, MB"],
                on_ray(folder, options.words),
            ),
            "files": (["input", "output", "rows", "CPU-seconds", "peak MB"], file_shapes(folder)),
            "planning": (["shards planned", "CPU-seconds", "peak MB"], planning(folder)),
        }
        for part in options.parts:
            print_table(*tables[part])


if __name__ == "__main__":
    main()
