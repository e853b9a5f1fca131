"""How well `score` tells right transcripts from wrong ones.

Usage: python -m benchmarks.align_hmm_scores [--manifest M] [--model FOLDER]
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.align_hmm_measures import babble, read_rows, samples_of
from benchmarks.harness import data_dir, print_table
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.errors import RowError

THRESHOLD = 0.5


def auc(right: list[float], wrong: list[float]) -> float:
    """The chance that a right one scores above a wrong one."""
    return float(np.sign(np.subtract.outer(right, wrong)).mean() + 1) / 2


def faults(texts: list[list[str]], random: Random) -> dict[str, Callable[[list[str]], list[str]]]:
    vocabulary = [word for words in texts for word in words]

    def replaced(words: list[str], count: int) -> list[str]:
        places = random.sample(range(len(words)), max(1, count))
        return [
            random.choice([w for w in vocabulary if w != word]) if n in places else word for n, word in enumerate(words)
        ]

    def spliced(words: list[str], removed: int, added: int) -> list[str]:
        at = random.randrange(len(words) - removed + 1)
        return words[:at] + random.sample(vocabulary, added) + words[at + removed :]

    return {
        "another clip's text, of like length": lambda words: min(
            (other for other in texts if other != words), key=lambda other: abs(len(other) - len(words))
        ),
        "half the words replaced": lambda words: replaced(words, len(words) // 2),
        "a fifth of the words replaced": lambda words: replaced(words, round(len(words) / 5)),
        "one word replaced": lambda words: replaced(words, 1),
        "a third of the text left out": lambda words: spliced(words, -(-len(words) // 3), 0),
        "three words added": lambda words: spliced(words, 0, 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path)
    parser.add_argument("--model")
    options = parser.parse_args()
    rows = read_rows(options.manifest or data_dir() / "speech/librispeech_test.jsonl")
    aligner, clips, texts = HmmAligner(options.model), [*map(samples_of, rows)], [row["text"].split() for row in rows]

    def scored(words: list[str], samples: np.ndarray) -> tuple[float, list]:
        try:
            found = aligner.align(" ".join(words), [samples])
        except RowError:
            return 0.0, []
        return found.score, found.words

    def line(name: str, results: list[tuple[float, list]], separation: object = "") -> tuple:
        scores, timed = [score for score, _ in results], [w.start is not None for _, words in results for w in words]
        kept = np.mean(np.array(scores) >= THRESHOLD)
        return name, f"{np.median(scores):.2f}", f"{kept:.0%}", separation, f"{np.mean(timed):.1%}"

    rng = np.random.default_rng(0)
    right = [*map(scored, texts, clips)]
    noisy = [scored(words, babble(clips, clip, 10, rng)) for words, clip in zip(texts, clips, strict=True)]
    table, word_scores = [line("right", right), line("right, in 10 dB babble", noisy)], {True: [], False: []}
    for name, spoil in faults(texts, Random(0)).items():
        wrong = [*map(scored, map(spoil, texts), clips)]
        table.append(line(name, wrong, f"{auc([s for s, _ in right], [s for s, _ in wrong]):.3f}"))
        for words, (_, found) in zip(texts, wrong, strict=True) if name == "one word replaced" else ():
            for word, ours in zip(words, found, strict=False):
                word_scores[word == ours.word].append(ours.score)
    print_table(["transcript", "median score", f"at least {THRESHOLD}", "AUC against right", "words timed"], table)
    print(
        f"A word's score finds the one replaced word with an AUC of {auc(word_scores[True], word_scores[False]):.3f}."
    )


if __name__ == "__main__":
    main()
