"""Accuracy, normalisation, coverage and speed of each language, beside espeak-ng in the same run.

python -m benchmarks.languages [MEASURE ...] [TAG ...]

A module of `MODULES` lists its `BenchedLanguage`s as `LANGUAGES`.
"""

import sys
from importlib import import_module

from benchmarks.harness import print_table
from benchmarks.languages import accuracy, speed

MODULES = ("european", "korean")
_SPEED_COLUMNS = ["words", "distinct", "command", "Python call", "espeak-ng", "command ratio", "call ratio", "MB"]
MEASURES = {
    "words": (["unseen words", "right %", "espeak-ng %"], accuracy.words),
    "stress": (["unseen words", "stress right %", "espeak-ng %"], accuracy.stress),
    "normalisation": (["tuning half %", "reported half %", "its cases"], accuracy.normalisation),
    "coverage": (["treebank words", "skipped %", "guessed %"], accuracy.coverage),
    "speed": (_SPEED_COLUMNS, speed.bulk),
    "start": (["one sentence, CPU seconds", "peak MB"], speed.one_sentence),
}


def main(arguments: list[str]) -> None:
    languages = [language for name in MODULES for language in import_module(f"{__package__}.{name}").LANGUAGES]
    unknown = set(arguments) - {*MEASURES, *(language.tag for language in languages)}
    if unknown:
        sys.exit(f"neither a measure nor a language: {', '.join(sorted(unknown))}")
    languages = [language for language in languages if language.tag in arguments] or languages
    for name in [name for name in MEASURES if name in arguments] or MEASURES:
        header, measure = MEASURES[name]
        rows = ((language.tag, *row) for language in languages if (row := measure(language)))
        print_table(["language", *header], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
