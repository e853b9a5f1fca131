"""python -m benchmarks.east_asian [accuracy | normalisation | coverage | speed | start ...] [zh | yue | ja | ko ...]"""

import sys
from collections.abc import Iterator

from benchmarks.east_asian import accuracy, speed
from benchmarks.harness import data_dir, print_table
from benchmarks.languages import accuracy as shared
from benchmarks.languages.entry import BenchedLanguage

SCORES = {
    "zh": lambda: (
        accuracy.mandarin(data_dir()) | {f"{name}, news": share for name, share in accuracy.mandarin_news().items()}
    ),
    "yue": accuracy.cantonese,
    "ja": lambda: accuracy.japanese(data_dir()),
    "ko": accuracy.korean,
}
MEASURES = {
    "accuracy": ["system", "%"],
    "normalisation": ["tuning half %", "reported half %", "its cases"],
    "coverage": ["treebank words", "skipped %", "guessed %"],
    "speed": ["system", "size", "per CPU-second", "ratio", "peak MB"],
    "start": ["one sentence, CPU seconds", "with an unknown English word", "peak MB"],
}


def rows(measure: str, language: str) -> Iterator[tuple[object, ...]]:
    if measure == "accuracy":
        yield from ((language, name, f"{100 * score:.2f}") for name, score in SCORES[language]().items())
    elif measure in ("normalisation", "coverage"):
        row = getattr(shared, measure)(BenchedLanguage(language, language, language, dict, list))
        yield from [(language, *row)] if row else []
    elif measure == "speed":
        yield from speed.bulk(language)
    elif measure == "start":
        yield speed.one_sentence(language)


def main(arguments: list[str]) -> None:
    if unknown := set(arguments) - {*MEASURES, *SCORES}:
        sys.exit(f"neither a measure nor a language: {', '.join(sorted(unknown))}")
    languages = [language for language in SCORES if language in arguments] or list(SCORES)
    for measure in [name for name in MEASURES if name in arguments] or MEASURES:
        print_table(["language", *MEASURES[measure]], (row for one in languages for row in rows(measure, one)))


if __name__ == "__main__":
    main(sys.argv[1:])
