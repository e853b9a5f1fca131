"""Fit the English error model to the tuning half (the even rows) of the neural decoders' output.

    python scripts/fit_error_model.py $PNM_DATA/brain_to_text/decoder_outputs.jsonl.gz

Some 2,000 errors cannot fill a 41 x 41 table, so each probability is log-linear in phonetic features.
"""

import functools
import gzip
import itertools
import json
import sys

import numpy as np
from scipy import optimize, sparse
from sklearn.feature_extraction import DictVectorizer

from pnm_ray.lang.en.decoding.errors import save_error_model
from pnm_ray.phones import ID_SYMBOLS, SILENCE_ID, VOWELS, parse_ids
from pnm_ray.search.channel import PLACES, ErrorModel, place_in_word

SIZE = len(ID_SYMBOLS)
DECODERS = ("gru", "transformer")
# Each phone's place in the mouth, and its manner or, for a vowel, its height.
ARTICULATIONS = {
    "lips": "P B M W", "teeth": "F V", "tongue": "TH DH", "ridge": "T D N S Z L", "palate": "SH ZH CH JH Y",
    "velum": "K G NG", "throat": "HH", "curled": "R ER", "front": "IY IH EY EH AE", "middle": "AH AY AW AA",
    "back": "UW UH OW AO OY", "pause": "|", "none": "BLANK",
}  # fmt: skip
MANNERS = {
    "stop": "P B T D K G", "hiss": "S Z SH ZH CH JH", "breath": "F V TH DH HH", "nasal": "M N NG", "glide": "W Y R L",
    "high": "IY IH UW UH", "mid": "EY EH AH ER OW AO OY", "low": "AE AA AY AW", "pause": "|", "none": "BLANK",
}  # fmt: skip
VOICELESS = set("P T K F TH S SH CH HH".split())
PLACE, MANNER = (
    [next(name for name, members in table.items() if symbol in members.split()) for symbol in ID_SYMBOLS]
    for table in (ARTICULATIONS, MANNERS)
)
KIND = ["none", *("vowel" if symbol in VOWELS else "consonant" for symbol in ID_SYMBOLS[1:-1]), "pause"]
# The variance of each weight's prior.
VARIANCE = 0.35


def confusion_features(said, written):
    if said == written:
        return [("kept", said), ("kept", KIND[said])]
    kinds = (KIND[said], KIND[written])
    voicing = (ID_SYMBOLS[said] in VOICELESS) == (ID_SYMBOLS[written] in VOICELESS)
    alike = (PLACE[said] == PLACE[written], MANNER[said] == MANNER[written], voicing)
    return [
        ("kinds", kinds),
        ("written", written),
        ("pair", said, written),
        ("either way", *sorted((said, written))),
        ("places", *sorted((PLACE[said], PLACE[written]))),
        ("manners", *sorted((MANNER[said], MANNER[written]))),
        ("alike", kinds, alike),
        *(("same", kinds, at, same) for at, same in enumerate(alike)),
    ]


def placed_features(place, said, written):
    if said == written:
        return [("kept", place, KIND[said]), ("kept", place, MANNER[said]), ("kept", place, said)]
    return [
        ("kinds", place, KIND[said], KIND[written]),
        ("manners", place, MANNER[said], MANNER[written]),
        ("written", place, written),
        ("pair", place, said, written),
    ]


def gap_features(before, after, phone):
    kinds = (KIND[before], KIND[after], KIND[phone])
    return [
        ("kinds", kinds),
        ("kind", KIND[phone]),
        ("phone", phone),
        ("before", KIND[before], phone),
        ("after", KIND[after], phone),
        ("kind before", KIND[before], KIND[phone]),
        ("kind after", KIND[after], KIND[phone]),
        ("manner before", MANNER[before], MANNER[phone]),
        ("manner after", MANNER[after], MANNER[phone]),
        ("doubled", phone in (before, after), KIND[phone]),
        ("same place", PLACE[phone] in (PLACE[before], PLACE[after]), KIND[phone]),
    ]


@functools.cache
def design(features, *shape):
    cells = np.ndindex(shape)
    rows = DictVectorizer().fit_transform(dict.fromkeys(map(str, features(*cell)), 1) for cell in cells)
    return sparse.csr_array(rows)


def fit(matrix, events, chances):
    """Poisson regression: the rate of `events` in each cell's `chances`."""
    used = chances.ravel() > 0
    rows, counts, exposure = matrix[used], events.ravel()[used], chances.ravel()[used]
    base = np.log(counts.sum() / exposure.sum())

    def loss(weights):
        logs = base + rows @ weights
        expected = exposure * np.exp(logs)
        value = expected.sum() - counts @ logs + weights @ weights / (2 * VARIANCE)
        return value, rows.T @ (expected - counts) + weights / VARIANCE

    weights = optimize.minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B").x
    return np.exp(base + matrix @ weights).reshape(events.shape)


def align(said, written, costs):
    """The cheapest (said, written) pairs, with 0 for nothing."""
    table = {(0, 0): (0.0, None)}
    for i, j in itertools.islice(itertools.product(range(len(said) + 1), range(len(written) + 1)), 1, None):
        moves = [(back, up) for back, up in ((1, 1), (1, 0), (0, 1)) if back <= i and up <= j]
        pairs = [(said[i - 1] * back, written[j - 1] * up) for back, up in moves]
        table[i, j] = min((table[i - bool(a), j - bool(b)][0] + costs[a][b], (a, b)) for a, b in pairs)
    i, j, path = len(said), len(written), []
    while i or j:
        path.append(table[i, j][1])
        i, j = i - bool(path[-1][0]), j - bool(path[-1][1])
    return path[::-1]


def fit_error_model(pairs):
    pair_design, gap_design = design(confusion_features, SIZE, SIZE), design(gap_features, SIZE, SIZE, SIZE)
    confusion = ErrorModel.generic(ID_SYMBOLS[1:-1], VOWELS).confusion
    for _ in range(2):
        costs = (-np.log(confusion)).tolist()
        paths = [align(said, written, costs) for said, written in pairs]
        counts = np.zeros((SIZE, SIZE))
        np.add.at(counts, tuple(np.concatenate(paths).T), 1)
        counts[0, 0] = counts[1:].sum()
        confusion = fit(pair_design, counts, np.repeat(counts.sum(axis=1, keepdims=True), SIZE, axis=1))
        confusion /= confusion.sum(axis=1, keepdims=True)

    drops, phones, insertions, gaps = np.zeros((4, SIZE, SIZE, SIZE))
    counts = np.zeros((PLACES, SIZE, SIZE))
    for path in paths:
        written = [SILENCE_ID, *(phone for _, phone in path if phone), SILENCE_ID]
        at = 0
        for said, phone in path:
            before, after = written[at], written[at + 1 + bool(phone)]
            gaps[before, written[at + 1], 1:] += 1
            if said:
                counts[place_in_word(before, after, SILENCE_ID), said, phone] += 1
                phones[before, after, said] += 1
                drops[before, after, said] += not phone
            else:
                insertions[before, after, phone] += 1
            at += bool(phone)
    expected = counts.sum(axis=2, keepdims=True) * confusion
    placed = confusion * fit(design(placed_features, *counts.shape), counts, expected)
    placed /= placed.sum(axis=2, keepdims=True)
    dropped = np.minimum(fit(gap_design, drops, phones), 0.5)
    return ErrorModel(confusion, placed, dropped, fit(gap_design, insertions, gaps))


def phone_pairs(rows):
    return [(parse_ids(row["true"]), parse_ids(row[name])) for row in rows for name in DECODERS if row[name].strip()]


if __name__ == "__main__":
    with gzip.open(sys.argv[1], "rt", encoding="utf-8") as lines:
        save_error_model(fit_error_model(phone_pairs([json.loads(line) for line in lines][::2])))
