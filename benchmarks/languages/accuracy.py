"""How much of a language is read rightly."""

import re
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.harness import PNM, data_dir, read_lines, run_process
from benchmarks.languages import espeak
from benchmarks.languages.entry import BenchedLanguage

Row = tuple[object, ...] | None


def _percent(hits: Sequence[bool]) -> str:
    return f"{100 * sum(hits) / len(hits):.2f}"


def _readings(language: BenchedLanguage, unseen: list[str]) -> list[list[tuple[str, str]]]:
    """Ours, then espeak-ng's."""
    readers = (language.guess, partial(espeak.read_words, voice=language.voice))
    return [list(zip(unseen, read(unseen), strict=True)) for read in readers]


def words(language: BenchedLanguage) -> Row:
    right = {word: set(map(language.fold, variants)) for word, variants in language.references().items()}
    systems = _readings(language, list(right))
    return len(right), *(_percent([language.fold(ipa) in right[word] for word, ipa in read]) for read in systems)


def stress(language: BenchedLanguage) -> Row:
    if language.stresses is None:
        return None
    right, place = language.stresses(), language.vowels_before_stress
    systems = _readings(language, list(right))
    return len(right), *(_percent([place(ipa) in right[word] for word, ipa in read]) for read in systems)


def labelled(lines: list[str], tag: str) -> list[dict]:
    """The rows of `pnm label --words`."""
    with tempfile.TemporaryDirectory() as scratch:
        text, output = Path(scratch, "text.txt"), Path(scratch, "out.parquet")
        text.write_text("\n".join(lines) + "\n", encoding="utf-8")
        run_process(*PNM, "label", text, output, "--language", tag, "--words", "--runner", "local")
        return pq.read_table(output).to_pylist()


def spoken(row: dict) -> str:
    return " ".join(word["word"] for word in row["words"])


def normalisation(language: BenchedLanguage) -> Row:
    """The grammars were written with the odd lines in view, and the even lines unread."""
    name = f"languages/{language.folder}/normalisation.tsv"
    if not (data_dir() / name).exists():
        return None

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower().replace("ё", "е"))

    cases = [line.split("\t")[1:] for line in read_lines(name)]
    rows = labelled([written for written, *_ in cases], language.tag)
    hits = [letters(spoken(row)) in map(letters, accepted) for row, (_, *accepted) in zip(rows, cases, strict=True)]
    return _percent(hits[::2]), _percent(hits[1::2]), len(hits[1::2])


def treebank_sentences(language: BenchedLanguage) -> list[str]:
    name = f"languages/{language.folder}/treebank.conllu.gz"
    lines = read_lines(name) if (data_dir() / name).exists() else []
    return [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]


def coverage(language: BenchedLanguage) -> Row:
    if not (sentences := treebank_sentences(language)):
        return None
    rows = labelled(sentences, language.tag)
    sources = [word["source"] for row in rows for word in row["words"]]
    skipped = sum(len(row["skipped"]) for row in rows)
    total = len(sources) + skipped
    return total, f"{100 * skipped / total:.3f}", _percent([source == "model" for source in sources])
