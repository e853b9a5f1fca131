"""English labelling beside its peers. Every figure is of a whole process, with files in and out.

    python -m benchmarks.label [--words 20000000] [--g2p-en]

Fresh is Dolly and Switchboard, 2.0M words. Warm is what more words cost after that:
the same lines again, each begun at a random word. No thread variable is set.
"""

import argparse
import os
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import PNM, Usage, cpu_seconds, print_table, read_lines, run_process
from benchmarks.languages.espeak import phonemise

SETTINGS = {
    "pnm label": (),
    "--language en-GB": ("--language", "en-GB"),
    "--format espeak": ("--format", "espeak"),
    "--words": ("--words",),
    "--rules g2p_en": ("--rules", "g2p_en"),
    "--rules b2t": ("--rules", "b2t"),
}
# The slow peers are timed on every so many lines. The cached one learns as it goes, so it is given them all.
PEERS = {"card": 40, "cached": 1}
NAMES = {"card": "g2p_en word by word", "cached": "the same with a word cache"}
ESPEAK_STEP, REPEATS = 5, 3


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


def ours(source: Path, setting: str) -> Usage:
    return run_process(*PNM, "label", source, source.with_suffix(".out"), "--overwrite", *SETTINGS[setting])


def peer(source: Path, name: str) -> Usage:
    return run_process(sys.executable, "-m", "benchmarks.label_peers", name, source, source.with_suffix(".parquet"))


def fresh(folder: Path, lines: list[str], slow_peers: bool) -> Iterator[tuple[object, ...]]:
    source, sample = folder / "fresh.txt", lines[::ESPEAK_STEP]
    phonemise(["start"], "en-us")
    espeak_rate = sum(len(line.split()) for line in sample) / cpu_seconds(lambda: phonemise(sample, "en-us"))
    yield "espeak-ng's library, without start-up", espeak_rate, 1.0, ""
    words = write_corpus(source, lines)
    for setting, options in SETTINGS.items():
        usage = min((ours(source, setting) for _ in range(1 if options else REPEATS)), key=lambda run: run.cpu_seconds)
        yield setting, words / usage.cpu_seconds, words / usage.cpu_seconds / espeak_rate, usage.peak_mb
    for name, step in PEERS.items() if slow_peers else ():
        write_corpus(source, [])
        # A peer on a sample is not charged for starting up.
        start_up = peer(source, name).cpu_seconds if step > 1 else 0
        words = write_corpus(source, lines[::step])
        usage = peer(source, name)
        rate = words / (usage.cpu_seconds - start_up)
        yield NAMES[name], rate, rate / espeak_rate, usage.peak_mb


def warm(folder: Path, lines: list[str], more_words: int) -> Iterator[tuple[object, ...]]:
    short, long = folder / "short.txt", folder / "long.txt"
    words = write_corpus(long, lines, more_words) - write_corpus(short, lines)
    for name, run, option in (("pnm label", ours, "pnm label"), ("a loop over a dict", peer, "loop")):
        first, second = run(short, option), run(long, option)
        yield name, words / (second.cpu_seconds - first.cpu_seconds), second.peak_mb


def one_sentence() -> Iterator[tuple[object, ...]]:
    for setting, options in SETTINGS.items():
        runs = [run_process(*PNM, "label", "-", *options, stdin="I read of Zorblat in 1984.") for _ in range(REPEATS)]
        yield setting, min(usage.cpu_seconds for usage in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--words", type=int, default=20_000_000)
    parser.add_argument("--g2p-en", action="store_true", help="time g2p_en too, which takes a minute")
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.endswith("_NUM_THREADS")]:
        del os.environ[name]
    lines = read_lines("english/dolly.txt.gz") + read_lines("english/switchboard.txt.gz")
    with tempfile.TemporaryDirectory() as folder:
        header = ["fresh", "words per CPU-second", "times espeak-ng", "peak MB"]
        print_table(header, fresh(Path(folder), lines, arguments.g2p_en))
        print_table(["warm", "words per CPU-second", "peak MB"], warm(Path(folder), lines, arguments.words))
    print_table(["one sentence", "CPU-seconds"], one_sentence())


if __name__ == "__main__":
    main()
