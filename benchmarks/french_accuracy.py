"""French beyond `pnm kit evaluate`: the round trip of the test sentences, another dictionary, and recorded liaisons.

python -m benchmarks.french_accuracy [--split dev]
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pnm_ray
from benchmarks.harness import data_dir, print_table, read_lines, read_table, run_process
from pnm_ray.evaluation.edits import error_rate
from pnm_ray.kit.records import Sentence, Token
from pnm_ray.lang.fr import FRENCH_LANGUAGE
from pnm_ray.lang.fr.annotate import annotate
from pnm_ray.phones import NO_LIAISON
from pnm_ray.training.tagger.pipeline import pipeline
from pnm_ray.training.tagger.prepare.conllu import read_conllu

TREEBANKS = ("gsd", "sequoia", "rhapsodie")

DECODING = FRENCH_LANGUAGE.decoding()


def percent(values: Sequence[bool]) -> str:
    return f"{100 * sum(values) / len(values):.2f}%"


def round_trip(gold: list[Sentence]) -> tuple[str, str]:
    """Every word that is said, names and numbers included."""
    texts = [sentence.text for sentence in gold]
    said = [DECODING.write(words).lower() for words in DECODING.sentences(texts)]
    decoded = pnm_ray.decode(pnm_ray.label(texts, language="fr"), language="fr")
    words = [[re.findall(r"[^\s'-]+", text) for text in side] for side in (said, decoded)]
    return f"{error_rate(*words):.2%}", f"{error_rate(said, decoded):.2%}"


def fold(ipa: str) -> str:
    """IPA without stress, length, schwa, and the contrasts on which dictionaries differ."""
    ipa = re.sub(r"\(\w+\)|[ˈˌː‿ \-ə.]", "", ipa).replace("œ̃", "ɛ̃")
    ipa = ipa.replace("ɑ̃", "A").replace("ɔ̃", "O").replace("ɛ̃", "E")
    return ipa.translate(str.maketrans("ɔɛœɑɥwjgr", "oeøayuiɡʁ")).replace("ii", "i")


def against_wiktionary(gold: list[Sentence]) -> Iterator[tuple[str, int, str]]:
    """Each test word that WikiPron has, read alone: a reference that is not the lexicon's own source."""
    known = defaultdict(set)
    for line in read_lines("french/wikipron_fra_broad_filtered.tsv.gz"):
        word, ipa = line.split("\t")
        known[word].add(fold(ipa))
    forms = (token.form for sentence in gold for token in sentence.tokens)
    words = sorted({form for form in forms if form in known and form.isalpha() and len(form) > 1})
    espeak = run_process("espeak-ng", "-v", "fr", "-q", "--ipa", stdin="".join(f"{word}.\n" for word in words))
    for name, lines in (("pnm label", pnm_ray.label(words, language="fr")), ("espeak-ng", espeak.stdout.splitlines())):
        right = [fold(line.replace("|", "")) in known[word] for word, line in zip(words, lines, strict=True)]
        yield name, len(words), percent(right)


def liaison(split: str) -> Iterator[tuple[object, ...]]:
    every = read_table("french/rhapsodie_liaison_sites.tsv.gz")
    sites = [site for site in every if site["split"] == split]
    rows = [row for row in read_table("french/rhapsodie_spoken_phones.tsv.gz") if row["split"] == split]
    spoken = [
        Sentence(
            row["sent_id"],
            DECODING.write(row["tokens"].split(" ")),
            [Token(form, "") for form in row["tokens"].split(" ")],
        )
        for row in rows
    ]
    labelled = dict(
        zip([row["sent_id"] for row in rows], pipeline(FRENCH_LANGUAGE, spoken, "g2p", "fr-g2p"), strict=True)
    )
    votes: dict[str, int] = defaultdict(int)
    for site in every:
        if site["split"] == "train":
            votes[site["word"].lower()] += 1 if site["realised"] == "1" else -1
    systems = {
        "pnm label": [labelled[s["sent_id"]][int(s["token_index"])].liaison not in (None, NO_LIAISON) for s in sites],
        "majority per word": [votes[site["word"].lower()] > 0 for site in sites],
    }
    made = [site["realised"] == "1" for site in sites]
    for name, found in systems.items():
        hits = sum(map(min, made, found))
        yield name, len(sites), 100 * hits / sum(found), 100 * hits / sum(made), 200 * hits / (sum(found) + sum(made))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("test", "dev"), default="test", help="dev is training data here")
    split = parser.parse_args().split
    gold = {
        name: annotate(read_conllu(str(data_dir() / f"french/fr_{name}-ud-{split}.conllu.gz"))) for name in TREEBANKS
    }
    every = [sentence for part in gold.values() for sentence in part]
    print_table(
        ["label, then decode", "WER", "CER"],
        ((name, *round_trip(part)) for name, part in (gold | {"all": every}).items()),
    )
    print_table(["against WikiPron", "distinct words", "agreement"], against_wiktionary(every))
    print_table(["liaison", "sites", "precision", "recall", "F1"], liaison(split))


if __name__ == "__main__":
    main()
