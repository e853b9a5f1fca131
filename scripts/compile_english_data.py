"""Compile CMUdict, NLTK's tagger and g2p_en's model and homographs into pnm_ray/lang/en/data.

    python scripts/compile_english_data.py NLTK_DATA dolly.txt.gz

NLTK_DATA holds corpora/cmudict.zip and taggers/averaged_perceptron_tagger_eng, as conda-forge's nltk_data does.
g2p_en must be installed. It is not imported, because importing it starts a download.
The text says which of the dictionary's words are common ones rather than names.
"""

import argparse
import gzip
import importlib.metadata
import json
import re
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np

from pnm_ray.lang.en.dictionary import DATA, cmudict
from pnm_ray.lang.en.tagger import START_TAGS, WEIGHT_SCALE
from pnm_ray.lexicon.shipped import pack_lines, save_arrays


def compile_dictionary(nltk_data: Path) -> None:
    variants: dict[str, list[str]] = {}
    with zipfile.ZipFile(nltk_data / "corpora/cmudict.zip") as archive:
        for line in archive.read("cmudict/cmudict").decode().splitlines():
            word, _, phones = line.split(" ", 2)
            variants.setdefault(word.lower(), []).append(phones.strip())
    entries = ["|".join(found) for found in variants.values()]
    save_arrays(DATA / "cmudict.npz", words=pack_lines(list(variants)), entries=pack_lines(entries))


def compile_tagger(nltk_data: Path) -> None:
    name = "averaged_perceptron_tagger_eng"
    classes, fixed, weights = (
        json.loads((nltk_data / "taggers" / name / f"{name}.{part}.json").read_text())
        for part in ("classes", "tagdict", "weights")
    )
    tags = sorted(classes, reverse=True)
    history = [*tags, *START_TAGS]
    pairs = [(feature, *feature.split(" ", 4)[3:]) for feature in weights if feature.startswith("i-1 tag+i word ")]
    for _, _, word in pairs:
        weights.setdefault(f"i word {word}", {})
    # The words' own features come first, since a table is indexed by their rows.
    features = sorted(weights, key=lambda feature: (not feature.startswith("i word "), feature))
    rows = {feature: row for row, feature in enumerate(features, 1)}
    tag_words = [(rows[f"i word {word}"], history.index(tag), rows[feature]) for feature, tag, word in pairs]
    cells = [cell for feature in features for cell in weights[feature].items()]
    save_arrays(
        DATA / "tagger.npz",
        tags=pack_lines(tags),
        features=pack_lines(features),
        counts=np.array([len(weights[feature]) for feature in features], np.uint8),
        columns=np.array([tags.index(tag) for tag, _ in cells], np.uint8),
        weights=np.array([round(weight * WEIGHT_SCALE) for _, weight in cells], np.int32),
        tag_word_features=np.array(sorted(tag_words), np.int32).T,
        fixed_words=pack_lines(list(fixed)),
        fixed_tags=np.array([tags.index(tag) for tag in fixed.values()], np.int8),
    )


def compile_g2p_en() -> None:
    folder = Path(str(importlib.metadata.distribution("g2p_en").locate_file("g2p_en")))
    with np.load(folder / "checkpoint20.npz", allow_pickle=False) as weights:
        save_arrays(DATA / "g2p_en_gru.npz", **weights)
    rows = [line.strip().split("|") for line in (folder / "homographs.en").read_text().splitlines() if line[0] != "#"]
    lines = ["|".join([word.lower(), *(" ".join(field.split()) for field in fields)]) for word, *fields in rows]
    save_arrays(DATA / "g2p_en_homographs.npz", lines=pack_lines(lines))


def compile_common_words(text: Path) -> None:
    counts = Counter(re.findall(r"(?<!\S)[a-z]{3,}(?=[\s.,;:?!])", gzip.decompress(text.read_bytes()).decode()))
    # A short string is more often a stray syllable, so it must be seen more often.
    words = [word for word, count in counts.items() if word in cmudict() and count >= {3: 12, 4: 3}.get(len(word), 1)]
    save_arrays(DATA / "common_words.npz", words=pack_lines(sorted(words)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("nltk_data", type=Path)
    parser.add_argument("text", type=Path)
    arguments = parser.parse_args()
    compile_dictionary(arguments.nltk_data)
    compile_tagger(arguments.nltk_data)
    compile_common_words(arguments.text)
    compile_g2p_en()
