"""French labelling beside espeak-ng, and decoding, in words per CPU-second. Only espeak-ng is spared its start-up.

python -m benchmarks.french_speed
"""

import gzip
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pnm_ray
from benchmarks.harness import PNM, cpu_seconds, data_dir, print_table, run_process
from benchmarks.languages.espeak import phonemise
from pnm_ray.training.tagger.prepare.conllu import read_conllu

SENTENCE = "Les enfants de Krzysztof ont mangé 21 pommes à l'école."


def corpora() -> dict[str, list[str]]:
    folder, found = data_dir() / "french", {}
    for name in ("assemblee", "gutenberg"):
        with gzip.open(folder / f"text_{name}.txt.gz", "rt", encoding="utf-8") as file:
            found[name] = file.read().split("\n")[::2]
    treebanks = (path for name in ("gsd", "sequoia", "pud") for path in sorted(folder.glob(f"fr_{name}-*.conllu.gz")))
    found["Wikipedia and news"] = [sentence.text for path in treebanks for sentence in read_conllu(str(path))]
    return found


def write(path: Path, lines: list[str]) -> int:
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return sum(len(line.split()) for line in lines)


def bulk(scratch: Path) -> Iterator[tuple[object, ...]]:
    text, output = scratch / "text.txt", scratch / "out.parquet"
    options = (output, "--language", "fr", "--runner", "local", "--overwrite")
    phonemise(["début"], "fr")
    for name, lines in corpora().items():
        words = write(text, lines)
        usage = run_process(*PNM, "label", text, *options)
        yield name, "pnm label", words, words / usage.cpu_seconds, usage.peak_mb
        sample = lines[:: len(lines) // 3000]
        words_in_sample = sum(len(line.split()) for line in sample)
        seconds = cpu_seconds(partial(phonemise, sample, "fr"))
        yield name, "espeak-ng's library", words_in_sample, words_in_sample / seconds, ""
    usage = run_process(*PNM, "label", text, *options, "--words")
    yield name, "pnm label --words", words, words / usage.cpu_seconds, usage.peak_mb
    write(text, pnm_ray.label(lines[:6000], language="fr"))
    usage = run_process(*PNM, "decode", text, *options)
    yield name, "pnm decode", words, words / usage.cpu_seconds, usage.peak_mb


def one_sentence() -> Iterator[tuple[object, ...]]:
    phones = pnm_ray.label(SENTENCE, language="fr")
    for job, value in (("label", SENTENCE), ("decode", phones)):
        command = run_process(*PNM, job, "-", "--language", "fr", stdin=value)
        yield job, command.cpu_seconds, 1000 * cpu_seconds(partial(getattr(pnm_ray, job), value, language="fr"), 20)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["text", "command", "words", "words per CPU-second", "peak MB"], bulk(Path(scratch)))
    print_table(["one sentence", "command, CPU seconds", "Python call when loaded, ms"], one_sentence())


if __name__ == "__main__":
    main()
