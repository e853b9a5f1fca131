"""Build the shipped French language model from the raw text, the training treebanks and Lexique's frequencies.

PNM_DATA=... python scripts/build_french_lm.py [OUTPUT] [--leave-out PREPARED]

The shipped model leaves out the dev sentences of scripts/train_taggers.sh, on which the decoder's weights are chosen.
"""

import argparse
import gzip
import os
from collections import Counter, defaultdict
from pathlib import Path

from pnm_ray.decoding.build_lm import HeldOut
from pnm_ray.lang.fr import FRENCH_LANGUAGE
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.ngram.combine import from_frequencies, mix, prune
from pnm_ray.ngram.estimate import estimate
from pnm_ray.ngram.files import save_model
from pnm_ray.training.tagger.dataset import read_sentences
from pnm_ray.training.tagger.prepare.conllu import read_conllu

DECODING = FRENCH_LANGUAGE.decoding()
TEST = ("gsd-ud-test", "sequoia-ud-test", "rhapsodie-ud-test")
SPOKEN = ("rhapsodie", "parisstories")
# By the likelihood of the kit's development sentences.
WEIGHTS = {"assemblee": 0.24, "gutenberg": 0.2, "written": 0.31, "spoken": 0.22, "lexicon": 0.03}
ORDER = 4
MAX_NGRAMS = 3_000_000
# A held-out sentence this long is left out wherever it occurs; a shorter one ("d'accord") where it is the whole line.
DISTINCTIVE = 5


def corpora(folder: Path) -> tuple[dict[str, list[str]], list[str]]:
    """The training lines by source, and the test sentences."""
    lines: dict[str, list[str]] = defaultdict(list)
    for path in sorted(folder.glob("fr_*.conllu.gz")):
        source = "spoken" if any(name in path.name for name in SPOKEN) else "written"
        source = "test" if any(name in path.name for name in TEST) else source
        lines[source] += [sentence.text for sentence in read_conllu(str(path))]
    for name in ("assemblee", "gutenberg"):
        with gzip.open(folder / f"text_{name}.txt.gz", "rt", encoding="utf-8") as file:
            lines[name] = list(dict.fromkeys(file.read().split("\n")))
    return lines, lines.pop("test")


def training_words(lines: list[str], held_out: list[str], written: Counter[str]) -> list[tuple[str, ...]]:
    """The lines' words in lower case. `written` counts how they are written inside a sentence."""
    whole = {tuple(map(str.lower, words)) for words in DECODING.sentences(held_out)}
    inner = HeldOut(words for words in whole if len(words) >= DISTINCTIVE)
    kept = []
    for cased in DECODING.sentences(lines):
        words = tuple(map(str.lower, cased))
        if words and words not in whole and not inner.found_in(words):
            kept.append(words)
            written.update(cased[1:])
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", default=DECODING.model_file)
    parser.add_argument("--leave-out", help="a folder from `pnm kit prepare`, whose dev sentences are left out too")
    arguments = parser.parse_args()

    lines, held_out = corpora(Path(os.environ["PNM_DATA"]) / "french")
    if arguments.leave_out:
        held_out += [sentence.text for sentence in read_sentences(arguments.leave_out, "dev")]
    models, written = {}, Counter[str]()
    for name, source in lines.items():
        kept = training_words(source, held_out, written)
        print(f"{name}: {sum(map(len, kept)):,} words; {len(source) - len(kept)} held-out or empty lines left out")
        models[name] = estimate(kept, ORDER)
    known = lexicon()
    frequencies = {word: 0.02 + sum(sense.frequency for sense in known.senses(word)) for word in known}
    models["lexicon"] = from_frequencies({name.lower(): 0.02 for name in known.names} | frequencies)

    model = prune(mix([models[name] for name in WEIGHTS], list(WEIGHTS.values())), MAX_NGRAMS)
    usual = {form.lower(): form for form, _ in reversed(written.most_common())}
    model.capitals = {word: form for word, form in usual.items() if form != word}
    model.pronunciations = DECODING.guess_pronunciations(model)
    model.language = "fr"
    save_model(model, arguments.output)
    print(f"{len(model.words):,} words, {model.size:,} n-grams, {Path(arguments.output).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
