"""Fine-tune SmolLM2-135M on Brain-to-text sentences with the CPU recipe, go on with `--noise`, and score both models.

    python -m benchmarks.sft_run FOLDER [OPTIONS OF THE FIRST RUN]

A rerun resumes. The scores from real decoder output are on the half that the noise was not estimated from.
"""

import json
import sys
from pathlib import Path

import pnm_ray
from benchmarks.harness import PNM, data_dir, print_table, run_process, trials
from pnm_ray.evaluation.edits import word_error_rate

COLUMNS = ("true", "transformer", "gru")
# Fewer examples than the first run's, at a lower rate, and in another order.
NOISY_RUN = (
    "--noise",
    "--max-steps",
    500,
    "--set",
    "noise=1",
    "--set",
    "learning_rate=5e-4",
    "--set",
    "seed=1",
    "--set",
    "token_learning_rate=3e-4",
)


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
    clean, noisy = folder / "clean", folder / "noise"
    runs = ((clean, options), (noisy, ("--model", clean / "merged", *NOISY_RUN)))
    header = ["run", "steps", "tokens", "CPU-minutes", "test sentences", "T2P PER", "P2T WER"]
    print_table(header, (train(output, *own) for output, own in runs))
    print_table(["WER of `pnm decode --model`", *COLUMNS], map(repair, (clean, noisy)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
