"""`pnm decode` on real neural-decoder output: word error, confidences, streaming, speed and memory.

python -m benchmarks.decode [--rescore HuggingFaceTB/SmolLM2-135M-Instruct] [--half tune]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import pnm_ray
from benchmarks.harness import PNM, cpu_seconds, data_dir, print_table, read_records, run_process, trials
from pnm_ray.decoding.tuning.calibration import area_under_curve, calibration_error, right_words
from pnm_ray.evaluation.words import scored_words
from pnm_ray.lang.en import ENGLISH

NOISY = ("transformer", "gru", "transformer+gru")


def clips(name: str, half: str) -> tuple[list[np.ndarray], list[dict[str, str]]]:
    """Real logits and their references. The even clips are the tuning half."""
    lines = (data_dir() / "logits/references.jsonl").read_text("utf-8").splitlines()
    rows, arrays = [*map(json.loads, lines[half == "report" :: 2])], np.load(data_dir() / f"logits/model_{name}.npz")
    return [arrays[row["id"]].astype(np.float32) for row in rows], rows


def word_error(hypotheses: list[str], references: list[str]) -> str:
    score = pnm_ray.evaluate(hypotheses, references, kind="text", per=False)["scores"]["wer"]
    return "{:.1%} ({:.1%} to {:.1%})".format(score["rate"], *score["interval"])


def accuracy(half: str, columns: tuple[str, ...], **options: Any) -> Iterator[tuple[object, ...]]:
    """A name such as `transformer+gru` stands for those decoders together."""
    rows = trials(half)
    texts = [row["text"] for row in rows]
    for column in columns:
        phones = {name: [row[name] for row in rows] for name in column.split("+")}
        pnm_ray.decode(dict.fromkeys(phones, "HH AY | DH EH R | Z Z"), **options)
        found: list[str] = []
        seconds = cpu_seconds(lambda: found.extend(pnm_ray.decode(phones, **options)))  # noqa: B023
        yield column, word_error(found, texts), len(rows) / seconds


def confidences(half: str) -> Iterator[tuple[object, ...]]:
    rows, decoding = trials(half), ENGLISH.decoding()
    inputs = {name: ({one: [row[one] for row in rows] for one in name.split("+")}, rows) for name in NOISY}
    for name, (given, references) in (inputs | {f"model_{name}": clips(name, half) for name in "ab"}).items():
        found = [row["decoded_words"] for row in pnm_ray.decode(given, words=True)]
        chances = np.array([word["confidence"] for words in found for word in words])
        written = ([word["word"] for word in words] for words in found)
        pairs = zip(written, references, strict=True)
        right = np.concatenate([right_words(words, scored_words(row["text"]), decoding) for words, row in pairs])
        yield name, f"{calibration_error(chances, right):.3f}", f"{area_under_curve(chances, right):.3f}"


def streaming(half: str) -> Iterator[tuple[object, ...]]:
    """A frame's CPU time, in sentences and in all of them run together as one."""
    logits, stream = clips("a", half)[0], pnm_ray.Stream()
    for name, rows in (("sentences", logits), ("one long trial", [np.concatenate(logits)])):
        times, same = [], 0
        for frames, offline in zip(rows, pnm_ray.decode(rows), strict=True):
            for frame in frames:
                started = time.thread_time()
                stream.feed(frame)
                times.append(1000 * (time.thread_time() - started))
            same += stream.finish() == offline
        yield name, len(times), *(f"{ms:.2f}" for ms in np.percentile(times, [50, 99, 100])), f"{same} of {len(rows)}"


def commands(folder: Path) -> Iterator[tuple[object, ...]]:
    """Whole processes, files in and out. The decoder keeps no result from one row for another."""
    clean = [row["phonemes"] for row in read_records("brain_to_text/labels.jsonl.gz")]
    noisy = [row[column] for row in trials() for column in NOISY[:2]]
    for name, lines in (("one sentence", clean[:1]), ("clean", clean * 2), ("noisy", noisy * 5)):
        (folder / "in.txt").write_text("\n".join(lines) + "\n")
        run = partial(run_process, *PNM, "decode", folder / "in.txt", folder / "out.parquet", "--overwrite")
        usage = run("--runner", "local")
        yield name, len(lines), usage.cpu_seconds, len(lines) / usage.cpu_seconds, usage.peak_mb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rescore")
    parser.add_argument("--half", choices=("report", "tune"), default="report")
    options = parser.parse_args()
    pa.set_cpu_count(1)
    header = ["WER (95% interval)", "sentences per CPU-second"]
    if options.rescore:
        print_table(["with the model", *header], accuracy(options.half, NOISY[:2], rescore=options.rescore))
        return
    print_table(["default", *header], accuracy(options.half, ("true", *NOISY)))
    print_table(["--correct always", *header], accuracy(options.half, NOISY[:2], correct="always"))
    print_table(["confidences", "calibration error", "AUC"], confidences(options.half))
    print_table(["Stream", "frames", "median ms", "99th percentile", "most", "as offline"], streaming(options.half))
    with tempfile.TemporaryDirectory() as folder:
        print_table(["pnm decode", "rows", "CPU-seconds", "rows per CPU-second", "peak MB"], commands(Path(folder)))


if __name__ == "__main__":
    main()
