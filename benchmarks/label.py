"""English labelling beside its peers. Every figure is of a whole process, with files in and out.

    python -m benchmarks.label [--words 20000000]

Cold is all of Dolly. Warm is what more words cost after that: Dolly's lines again, each begun at a random word.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import PNM, Usage, print_table, read_lines, run_process

RULES = ("spoken", "g2p_en", "b2t")
# The slow peers are timed on the start of Dolly. The cached one learns as it goes, so it is given all of it.
PEERS = {"card": 1500, "espeak": 12_000, "cached": None}
NAMES = {"card": "the card's function", "cached": "the same with a word cache", "espeak": "espeak-ng in phonemizer"}


def write_corpus(path: Path, lines: list[str], more_words: int = 0) -> int:
    """`lines`, then at least `more_words` in lines that hardly ever repeat. Gives the number of words."""
    rows, generator = [line.split() for line in lines], random.Random(0)
    words = once = sum(map(len, rows))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
        while words < once + more_words:
            for row in rows:
                cut = generator.randrange(len(row) + 1)
                file.write(" ".join(row[cut:] + row[:cut]) + "\n")
            words += once
    return words


def ours(source: Path, rules: str) -> Usage:
    output = source.with_suffix(".out")
    return run_process(*PNM, "label", source, output, "--rules", rules, "--runner", "local", "--overwrite")


def peer(source: Path, name: str) -> Usage:
    return run_process(sys.executable, "-m", "benchmarks.label_peers", name, source, source.with_suffix(".parquet"))


def cold(folder: Path, dolly: list[str]) -> Iterator[tuple[object, ...]]:
    source = folder / "cold.txt"
    words = write_corpus(source, dolly)
    for rules in RULES:
        usage = ours(source, rules)
        yield f"pnm label --rules {rules}", words, words / usage.cpu_seconds, usage.peak_mb
    for name, lines in PEERS.items():
        write_corpus(source, [])
        # A peer on a sample is not charged for starting up.
        start_up = peer(source, name).cpu_seconds if lines else 0
        words = write_corpus(source, dolly[:lines])
        usage = peer(source, name)
        yield NAMES[name], words, words / (usage.cpu_seconds - start_up), usage.peak_mb


def warm(folder: Path, dolly: list[str], more_words: int) -> Iterator[tuple[object, ...]]:
    short, long = folder / "short.txt", folder / "long.txt"
    words = write_corpus(long, dolly, more_words) - write_corpus(short, dolly)
    runs = {f"pnm label --rules {rules}": (ours, rules) for rules in RULES} | {"a loop over a dict": (peer, "loop")}
    for name, (run, option) in runs.items():
        first, second = run(short, option), run(long, option)
        yield name, words, words / (second.cpu_seconds - first.cpu_seconds), second.peak_mb


def one_sentence() -> Iterator[tuple[object, ...]]:
    for rules in RULES:
        runs = [run_process(*PNM, "label", "-", "--rules", rules, stdin="I read of Zorblat in 1984.") for _ in range(3)]
        yield rules, min(usage.seconds for usage in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--words", type=int, default=20_000_000)
    more_words, dolly = parser.parse_args().words, read_lines("english/dolly.txt.gz")
    measures = ["words", "words per CPU-second", "peak MB"]
    print_table(["one sentence", "seconds"], one_sentence())
    with tempfile.TemporaryDirectory() as folder:
        print_table(["warm", *measures], warm(Path(folder), dolly, more_words))
        print_table(["cold", *measures], cold(Path(folder), dolly))


if __name__ == "__main__":
    main()
