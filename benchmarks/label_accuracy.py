"""The `spoken` rules beside g2p_en on written forms, and their unknown-word model on words that it never saw.

    python -m benchmarks.label_accuracy [--show-misses]

scripts/train_homographs.py prints the homographs' scores, and `pnm kit evaluate` those on held-out CMUdict words.
"""

import sys
from collections.abc import Iterator

import pnm_ray
from benchmarks.harness import print_table, read_table
from pnm_ray.kit.tagger import Tagger
from pnm_ray.phones import strip_stress
from pnm_ray.training.tagger.scores import reading_scores

KINDS = {
    "cardinal",
    "decimal",
    "fraction",
    "ordinal",
    "money",
    "date",
    "time",
    "measure",
    "range",
    "roman",
    "whitelist",
}
RULES = ("spoken", "g2p_en")


def without_and(texts: list[str], rules: str) -> list[str]:
    rows = pnm_ray.label(texts, rules=rules, words=True)
    return [" ".join(word["phones"] for word in row["words"] if word["word"] != "and") for row in rows]


def normalisation(show_misses: bool) -> Iterator[tuple[object, ...]]:
    """A case is right if its phones are those of the reference's words. The rules were written on the even rows."""
    rows = read_table("english/normalisation.tsv")
    for half, name in enumerate(("even rows", "odd rows")):
        cases = [row for row in rows[half::2] if row["kind"] in KINDS]
        written, spoken = ([case[side] for case in cases] for side in ("written", "spoken"))
        for rules in RULES:
            found, wanted = (pnm_ray.label(texts, rules=rules, silence=False) for texts in (written, spoken))
            exact = [one == other for one, other in zip(found, wanted, strict=True)]
            loose = map(str.__eq__, without_and(written, rules), without_and(spoken, rules))
            yield name, rules, len(cases), f"{sum(exact) / len(cases):.1%}", f"{sum(loose) / len(cases):.1%}"
            if show_misses and rules == "spoken":
                for case, row, right in zip(cases, pnm_ray.label(written, words=True), exact, strict=True):
                    if not right:
                        said = " ".join(word["word"] for word in row["words"])
                        print(f"{case['written']}\t{case['spoken']}\t{said}", file=sys.stderr)


def unseen_words() -> Iterator[tuple[object, ...]]:
    answers: dict[str, list[tuple[str, ...]]] = {}
    for row in read_table("english/unseen_words.tsv.gz"):
        word, readings = row.values()
        answers.setdefault(word, []).extend(tuple(strip_stress(own.split())) for own in readings.split("|"))
    # The `spoken` rules have these words in their dictionary.
    systems = {
        "en-g2p": [tuple(strip_stress(found)) for found in Tagger.load("en-g2p").words(list(answers))],
        "g2p_en": [tuple(line.split()) for line in pnm_ray.label(list(answers), rules="g2p_en", silence=False)],
    }
    for name, found in systems.items():
        scores = reading_scores(list(answers.values()), found, "g2p")
        yield name, len(found), f"{1 - scores['word accuracy']:.1%}", f"{scores['PER']:.1%}"


if __name__ == "__main__":
    header = ["normalisation.tsv", "rules", "cases", "right", "right, but for an `and`"]
    print_table(header, normalisation("--show-misses" in sys.argv))
    print_table(["unseen_words.tsv", "words", "WER", "PER"], unseen_words())
