"""`pnm label` and `pnm decode` in French, from the text of the 1,712 test sentences, and liaison in recorded speech.

python -m benchmarks.french_accuracy [--split dev]
"""

import argparse
import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pnm_ray
from benchmarks.harness import data_dir, print_table, run_process
from pnm_ray.decode.french.text import join, sentences
from pnm_ray.evaluate.edits import error_rate
from pnm_ray.kit.conllu import read_conllu
from pnm_ray.kit.records import MORPH_FEATURES, Sentence, Token
from pnm_ray.label.french.annotate import PUNCTUATION, annotate
from pnm_ray.label.french.convention import spelling
from pnm_ray.label.french.scoring import pipeline
from pnm_ray.phones import NO_LIAISON

TREEBANKS = ("gsd", "sequoia", "rhapsodie")
Pairs = list[tuple[Token, Token]]


def percent(values: Sequence[bool]) -> str:
    return f"{100 * sum(values) / len(values):.2f}%"


def paired(gold: list[Sentence], found: list[list[Token]]) -> Pairs:
    pairs = (
        pair for sentence, tokens in zip(gold, found, strict=True) for pair in zip(sentence.tokens, tokens, strict=True)
    )
    return [pair for pair in pairs if pair[0].pos != PUNCTUATION]


def measures(labelled: Pairs, decoded: Pairs) -> dict[str, str]:
    """Phones and spellings are scored on the words that Lexique has, tags on all."""
    said = [(gold.phones, found.phones) for gold, found in labelled if gold.phones]
    spelt = [
        (spelling(gold.form).lstrip("-"), spelling(found.form).lstrip("-")) for gold, found in decoded if gold.phones
    ]
    scores = {
        "words; those with phones": f"{len(labelled):,}; {len(said):,}",
        "G2P word accuracy": percent([gold == found for gold, found in said]),
        "G2P PER": f"{100 * error_rate(*zip(*said, strict=True)):.2f}%",
        "P2G word accuracy": percent([gold == found for gold, found in spelt]),
        "P2G CER": f"{100 * error_rate(*zip(*spelt, strict=True)):.2f}%",
        "POS": percent([gold.pos == found.pos for gold, found in labelled]),
    }
    for name in MORPH_FEATURES:
        scores[name] = percent([gold.morph.get(name) == found.morph.get(name) for gold, found in labelled])
    return scores


def round_trip(gold: list[Sentence]) -> dict[str, str]:
    """Every word that is said, names and numbers included."""
    texts = [sentence.text for sentence in gold]
    said = [join(words).lower() for words in sentences(texts)]
    decoded = pnm_ray.decode(pnm_ray.label(texts, language="fr"), language="fr")
    words = [[re.findall(r"[^\s'-]+", text) for text in side] for side in (said, decoded)]
    return {
        "round trip WER": f"{100 * error_rate(*words):.2f}%",
        "round trip CER": f"{100 * error_rate(said, decoded):.2f}%",
    }


def fold(ipa: str) -> str:
    """IPA without stress, length, schwa, and the contrasts on which dictionaries differ."""
    ipa = re.sub(r"\(\w+\)|[ˈˌː‿ \-ə.]", "", ipa).replace("œ̃", "ɛ̃")
    ipa = ipa.replace("ɑ̃", "A").replace("ɔ̃", "O").replace("ɛ̃", "E")
    return ipa.translate(str.maketrans("ɔɛœɑɥwjgr", "oeøayuiɡʁ")).replace("ii", "i")


def against_wiktionary(gold: list[Sentence]) -> Iterator[tuple[str, int, str]]:
    """Each test word that WikiPron has, read alone: a reference that is not the lexicon's own source."""
    known = defaultdict(set)
    with gzip.open(data_dir() / "french/wikipron_fra_broad_filtered.tsv.gz", "rt", encoding="utf-8") as file:
        for word, ipa in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            known[word].add(fold(ipa))
    forms = (token.form for sentence in gold for token in sentence.tokens)
    words = sorted({form for form in forms if form in known and form.isalpha() and len(form) > 1})
    espeak = run_process("espeak-ng", "-v", "fr", "-q", "--ipa", stdin="".join(f"{word}.\n" for word in words))
    for name, lines in (("pnm label", pnm_ray.label(words, language="fr")), ("espeak-ng", espeak.stdout.splitlines())):
        right = [fold(line.replace("|", "")) in known[word] for word, line in zip(words, lines, strict=True)]
        yield name, len(words), percent(right)


def table(name: str) -> list[dict[str, str]]:
    with gzip.open(data_dir() / "french" / name, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def liaison(split: str) -> Iterator[tuple[object, ...]]:
    every = table("rhapsodie_liaison_sites.tsv.gz")
    sites = [site for site in every if site["split"] == split]
    rows = [row for row in table("rhapsodie_spoken_phones.tsv.gz") if row["split"] == split]
    spoken = [
        Sentence(row["sent_id"], join(row["tokens"].split(" ")), [Token(form, "") for form in row["tokens"].split(" ")])
        for row in rows
    ]
    labelled = dict(zip([row["sent_id"] for row in rows], pipeline(spoken, "g2p", "fr-g2p"), strict=True))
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
    pairs = {
        name: (paired(part, pipeline(part, "g2p", "fr-g2p")), paired(part, pipeline(part, "p2g", "fr-p2g")))
        for name, part in gold.items()
    }
    every = [sentence for part in gold.values() for sentence in part]
    pairs["all"] = (
        [pair for labelled, _ in pairs.values() for pair in labelled],
        [pair for _, decoded in pairs.values() for pair in decoded],
    )
    columns = {name: measures(*pairs[name]) | round_trip(gold.get(name, every)) for name in pairs}
    rows = ([measure, *(column[measure] for column in columns.values())] for measure in columns["all"])
    print_table([f"{len(every):,} sentences", *columns], rows)
    print_table(["against WikiPron", "distinct words", "agreement"], against_wiktionary(every))
    print_table(["liaison", "sites", "precision", "recall", "F1"], liaison(split))


if __name__ == "__main__":
    main()
