"""`pnm decode` on real neural-decoder output: word error, speed and memory.

python -m benchmarks.decode [--rescore HuggingFaceTB/SmolLM2-135M-Instruct] [--half tune]
"""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pnm_ray
from benchmarks.harness import PNM, cpu_seconds, print_table, read_records, run_process, trials

COLUMNS = ("true", "transformer", "gru")


def word_error(hypotheses: list[str], references: list[str]) -> str:
    score = pnm_ray.evaluate(hypotheses, references, kind="text", per=False)["scores"]["wer"]
    return "{:.1%} ({:.1%} to {:.1%})".format(score["rate"], *score["interval"])


def accuracy(half: str, **options: str) -> Iterator[tuple[object, ...]]:
    rows = trials(half)
    pnm_ray.decode("HH AY | DH EH R | Z Z", **options)
    for column in COLUMNS:
        found: list[str] = []
        phones = [row[column] for row in rows]
        seconds = cpu_seconds(lambda: found.extend(pnm_ray.decode(phones, **options)))  # noqa: B023
        yield column, word_error(found, [row["text"] for row in rows]), len(rows) / seconds


def commands(folder: Path) -> Iterator[tuple[object, ...]]:
    """Whole processes, files in and out. The decoder keeps no result from one row for another."""
    clean = [row["phonemes"] for row in read_records("brain_to_text/labels.jsonl.gz")]
    noisy = [row[column] for row in trials() for column in COLUMNS[1:]]
    for name, lines in (("one sentence", clean[:1]), ("clean", clean * 10), ("noisy", noisy * 20)):
        (folder / "in.txt").write_text("\n".join(lines) + "\n")
        run = partial(run_process, *PNM, "decode", folder / "in.txt", folder / "out.parquet", "--overwrite")
        usage = run("--runner", "local")
        yield name, len(lines), usage.cpu_seconds, len(lines) / usage.cpu_seconds, usage.peak_mb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rescore")
    parser.add_argument("--half", choices=("report", "tune"), default="report")
    options = parser.parse_args()
    header = ["WER (95% interval)", "sentences per CPU-second"]
    print_table(["default", *header], accuracy(options.half))
    if options.rescore:
        print_table(["rescored", *header], accuracy(options.half, rescore=options.rescore))
    with tempfile.TemporaryDirectory() as folder:
        print_table(["pnm decode", "rows", "CPU-seconds", "rows per CPU-second", "peak MB"], commands(Path(folder)))


if __name__ == "__main__":
    main()
