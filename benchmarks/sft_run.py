"""Fine-tune SmolLM2-135M on Brain-to-text sentences with the CPU recipe, and score it. A rerun resumes.

python -m benchmarks.sft_run FOLDER [OPTIONS OF pnm train]
"""

import json
import sys
from pathlib import Path

import pnm_ray
from benchmarks.harness import PNM, data_dir, print_table, run_process, trials
from pnm_ray.evaluation.edits import word_error_rate

COLUMNS = ("true", "transformer", "gru")


def train(output: Path, *options: object) -> tuple[object, ...]:
    corpus = data_dir() / "brain_to_text/labels.jsonl.gz"
    usage = run_process(*PNM, "train", corpus, output, "--recipe", "smollm2-cpu", *options)
    summary = json.loads((output / "_summary.json").read_text())
    scores = summary["scores"]
    changes = (f"{scores['before'][name]:.1%} to {rate:.1%}" for name, rate in scores["after"].items())
    return output.name, summary["steps"], summary["tokens"], usage.cpu_seconds / 60, scores["sentences"], *changes


def repair(model: Path) -> tuple[str, ...]:
    rows = trials()
    texts = [row["text"] for row in rows]
    decoded = (pnm_ray.decode([row[column] for row in rows], model=str(model)) for column in COLUMNS)
    return model.name, *(f"{word_error_rate(texts, found):.1%}" for found in decoded)


def main(folder: Path, options: list[str]) -> None:
    header = ["run", "steps", "tokens", "CPU-minutes", "test sentences", "T2P PER", "P2T WER"]
    print_table(header, [train(folder, *options)])
    print_table(["WER of `pnm decode --model`", *COLUMNS], [repair(folder)])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
