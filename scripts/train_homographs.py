"""Train the homograph model, print its held-out scores, and write it to pnm_ray/lang/en/data.

    python -m scripts.train_homographs DATA/english WORDNET

The folder holds dolly.txt.gz, switchboard.txt.gz, homographs_train.jsonl.gz and homograph_readings.tsv. WORDNET
holds WordNet's data files. The script needs torch and scikit-learn, downloads BERT, and takes six minutes.
"""

import argparse
import gzip
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from pnm_ray.lang.en.dictionary import DATA
from pnm_ray.lang.en.spoken.homographs import FILE, SLOTS, HomographEvidence, Homographs
from pnm_ray.lang.en.spoken.pronounce import without_stress
from pnm_ray.lexicon.shipped import pack_lines, save_arrays
from pnm_ray.text.pieces import Pieces
from scripts.homographs.gaps import HIDDEN, as_transcript, cut, train_gaps
from scripts.homographs.inventory import (
    Example,
    Inventory,
    read_inventory,
    read_sentences,
    read_wikipedia,
    verb_sides,
    word_of,
)
from scripts.homographs.teacher import chances_of_second, embed, find_uses
from scripts.homographs.wordnet import as_gaps, read_wordnet, settled_by_slot

# The share of Wikipedia's sentences that is held out to be scored.
HELD_OUT = 0.3
# The most uses of a word that the teacher labels, and how sure of one it must be.
USES, USES_BY_MEANING, SURE = 70, 400, 0.8
# For these the part of speech is not enough.
BY_MEANING = frozenset(
    """aged august axes bass blessed bologna bow bows buffet celtic close closer content dove invalid jesus job lead
    learned live mate minute mobile moped nestle pasty polish ravel read reading resume rodeo row sake sow tear tears
    wind winds wound affect produce refuse""".split()
)
# Case is what tells these apart, so they are not also trained on in lower case.
BY_CASE = frozenset("august bologna celtic jesus job mobile nestle polish ravel reading rodeo".split())
# How freely each group of weights may move, under one L2 penalty.
SHARED_HIDDEN, SHARED_ODDS, OWN_HIDDEN, OWN_SLOTS, OWN_ODDS, OWN_CASE, OWN_BIAS = 0.1, 3, 0.04, 0.12, 0.2, 3, 2.5
CUES, FAR_CUES, TOPIC, NEIGHBOUR = 1.0, 0.7, 0.5, 0.25
_ODDS = HIDDEN + len(SLOTS)
_OWN_SCALES = np.array([OWN_HIDDEN] * HIDDEN + [OWN_SLOTS] * len(SLOTS) + [OWN_ODDS, OWN_CASE, OWN_CASE, OWN_BIAS])


class Labelled(NamedTuple):
    pieces: Pieces
    positions: np.ndarray
    numbers: np.ndarray
    second: np.ndarray


def locate(examples: list[Example], model: Homographs, inventory: Inventory) -> Labelled:
    """The examples' homographs among their pieces. One inside a longer token, such as an address, is left out."""
    pieces = cut([example.text for example in examples])
    starts = np.array([example.start for example in examples])[pieces.rows]
    numbers = pieces.values(model.numbers)
    positions = np.flatnonzero((pieces.spans()[:, 0] == starts) & (numbers >= 0))
    found = [examples[row].wordid for row in pieces.rows[positions]]
    second = [[sense.wordid for sense in inventory[word_of(wordid)]].index(wordid) for wordid in found]
    return Labelled(pieces, positions, numbers[positions], np.array(second, bool))


def with_transcripts(examples: list[Example]) -> list[Example]:
    bare = [
        Example(wordid, as_transcript(text), len(as_transcript(text[:start] + "x")) - 1)
        for wordid, text, start in examples
        if word_of(wordid) not in BY_CASE
    ]
    return examples + bare


def _blocks(values: np.ndarray, rows: np.ndarray, blocks: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix of `shape[0]` rows and `shape[1]` blocks of columns, with each row of `values` in its own block."""
    width = values.shape[1]
    columns = blocks.astype(np.int32)[:, None] * width + np.arange(width, dtype=np.int32)
    cells = np.repeat(rows.astype(np.int32), width), columns.ravel()
    matrix = sparse.csr_array((values.ravel(), cells), (shape[0], shape[1] * width))
    matrix.eliminate_zeros()
    return matrix


def _counts(cues: np.ndarray, rows: np.ndarray, known: np.ndarray, size: int) -> sparse.csr_array:
    cells = np.repeat(rows, cues.shape[1]).astype(np.int32), np.searchsorted(known, cues.ravel()).astype(np.int32)
    return sparse.csr_array(((cues.ravel() >= 0).astype(float), cells), (size, len(known)))


def fit(arrays: dict[str, np.ndarray], inventory: Inventory, examples: list[Example]) -> dict[str, np.ndarray]:
    """The arrays with the linear models' weights added."""
    model = Homographs(arrays)
    data = locate(with_transcripts(examples), model, inventory)
    seen: HomographEvidence = model.evidence(data.pieces, data.positions, data.numbers)
    size, everyone, sides = len(data.numbers), np.arange(len(data.numbers)), verb_sides(inventory)
    known = np.unique(np.concatenate([seen.cues.ravel(), seen.far_cues.ravel()]))
    senses = seen.meaning.shape[1] // 3
    meaning_scales = np.repeat([TOPIC, NEIGHBOUR, NEIGHBOUR], senses)
    meaning_rows = arrays["meaning_rows"][data.numbers[seen.by_meaning]]
    groups = [
        sparse.csr_array(seen.syntax[:, :HIDDEN] * sides[data.numbers, None] * SHARED_HIDDEN),
        sparse.csr_array(seen.syntax[:, _ODDS, None] * SHARED_ODDS),
        _blocks(seen.syntax * _OWN_SCALES, everyone, data.numbers, (size, len(inventory))),
        _blocks(seen.meaning * meaning_scales, seen.by_meaning, meaning_rows, (size, len(BY_MEANING))),
        _counts(seen.cues, everyone, known, size) * CUES,
        _counts(seen.far_cues, seen.by_meaning, known, size) * FAR_CUES,
    ]
    learner = LogisticRegression(C=0.5, fit_intercept=False, solver="liblinear", tol=1e-3)
    weights = learner.fit(sparse.hstack(groups, "csr"), data.second).coef_[0]
    hidden, odds, own, meaning, near, far = np.split(weights, np.cumsum([group.shape[1] for group in groups])[:-1])
    syntax = own.reshape(len(inventory), -1) * _OWN_SCALES
    syntax[:, :HIDDEN] += sides[:, None] * hidden * SHARED_HIDDEN
    syntax[:, _ODDS] += odds * SHARED_ODDS
    cue_weights = near * CUES + far * FAR_CUES
    kept = np.abs(cue_weights) > 0.01
    return arrays | {
        "syntax_weights": syntax.astype(np.float16),
        "meaning_weights": (meaning.reshape(len(BY_MEANING), -1) * meaning_scales).astype(np.float16),
        "cues": known[kept],
        "cue_weights": cue_weights[kept].astype(np.float16),
    }


def add_priors(arrays: dict[str, np.ndarray], inventory: Inventory, trained: set[str], text: Pieces) -> None:
    """Give each word with few examples the share of its readings that best explains its uses in `text`."""
    model = Homographs(arrays)
    numbers = text.values(model.numbers)
    untrained = [number for number, word in enumerate(inventory) if word not in trained]
    positions = np.flatnonzero(np.isin(numbers, untrained))
    numbers = numbers[positions]
    odds = model.evidence(text, positions, numbers).syntax[:, _ODDS]
    # Until the text says otherwise, the first reading is the commoner.
    prior = np.zeros(len(inventory))
    for _ in range(30):
        second = np.bincount(numbers, 1 / (1 + np.exp(-odds - prior[numbers])), len(inventory)) + 0.3
        prior = np.log(second / (np.bincount(numbers, minlength=len(inventory)) + 1.5 - second))
    arrays["syntax_weights"][untrained, -1] += prior[untrained]


def differing(inventory: Inventory) -> set[str]:
    """The words whose readings differ even without stress."""
    return {
        word for word, (one, other) in inventory.items() if without_stress(one.phones) != without_stress(other.phones)
    }


def mistakes(arrays: dict[str, np.ndarray], inventory: Inventory, examples: list[Example]) -> tuple[list[Example], int]:
    """The examples that get the wrong phones, and how many there are whose readings differ without stress."""
    model = Homographs(arrays)
    differ = differing(inventory)
    examples = [example for example in examples if word_of(example.wordid) in differ]
    data = locate(examples, model, inventory)
    positions, second = model.choose(data.pieces)
    right = data.pieces.rows[data.positions[second[np.searchsorted(positions, data.positions)] == data.second]]
    return [examples[row] for row in np.setdiff1d(np.arange(len(examples)), right)], len(examples)


def describe(inventory: Inventory) -> dict[str, np.ndarray]:
    by_meaning = np.array([word in BY_MEANING for word in inventory])
    return {
        "readings": pack_lines(
            [f"{word}|{first.phones}|{second.phones}" for word, (first, second) in inventory.items()]
        ),
        "slots": np.array(
            [[np.isin(SLOTS, sense.slots) / len(sense.slots) for sense in pair] for pair in inventory.values()]
        ),
        "meaning_rows": np.where(by_meaning, np.cumsum(by_meaning) - 1, -1),
    }


def label_by_teacher(texts: list[str], labelled: list[Example], inventory: Inventory) -> list[Example]:
    """Uses in `texts` of the homographs that differ without stress, with the readings that BERT is sure of."""
    commonest = {*BY_MEANING, "use", "uses", "used", "lives"}
    uses = find_uses(texts, {word: USES_BY_MEANING if word in commonest else USES for word in differing(inventory)})
    chances = chances_of_second(embed(labelled + uses), labelled + uses, len(labelled), inventory)[len(labelled) :]
    return [
        use._replace(wordid=inventory[use.wordid][int(chance > 0.5)].wordid)
        for use, chance in zip(uses, chances, strict=True)
        if max(chance, 1 - chance) > SURE
    ]


def train(folder: Path, wordnet: Path) -> None:
    inventory, texts = read_inventory(folder), read_texts(folder)
    definitions, gaps = read_wordnet(wordnet)
    wikipedia = [example for example in read_wikipedia(folder) if word_of(example.wordid) in inventory]
    words = differing(inventory)
    scored = [example for example in wikipedia if word_of(example.wordid) in words]
    is_held_out = np.random.default_rng(1).random(len(scored)) < HELD_OUT
    held_out, seen = (list(compress(scored, side)) for side in (is_held_out, ~is_held_out))
    others = read_sentences("training.txt")
    others += [example for example in settled_by_slot(gaps, inventory) if word_of(example.wordid) not in BY_MEANING]
    taught = label_by_teacher(texts + definitions, seen + others, inventory)
    gaps += as_gaps(taught + seen + others, inventory)
    arrays = train_gaps(texts + [example.text for example in seen + others], set(inventory), gaps) | describe(inventory)

    # The network has learnt what the rest can teach.
    taught = [example for example in taught if word_of(example.wordid) in BY_MEANING]
    missed, count = mistakes(fit(arrays, inventory, seen + others + taught), inventory, held_out)
    print(f"Wikipedia, held out: {1 - len(missed) / count:.2%} of {count:,}")
    finish(arrays, inventory, wikipedia + others + taught, texts)


def finish(arrays: dict[str, np.ndarray], inventory: Inventory, examples: list[Example], texts: list[str]) -> None:
    arrays = fit(arrays, inventory, examples)
    add_priors(arrays, inventory, {word_of(example.wordid) for example in examples}, cut(texts))
    missed, count = mistakes(arrays, inventory, read_sentences("held_out.txt"))
    print(f"Short spoken sentences, held out: {1 - len(missed) / count:.2%} of {count}")
    save_arrays(DATA / FILE, **arrays)


def read_texts(folder: Path) -> list[str]:
    dolly, switchboard = (
        gzip.decompress((folder / f"{name}.txt.gz").read_bytes()) for name in ("dolly", "switchboard")
    )
    return [*dict.fromkeys(dolly.decode().split("\n")), *switchboard.decode().split("\n")]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("wordnet", type=Path)
    train(**vars(parser.parse_args()))
