"""A prepared folder as a vocabulary and arrays of ids. Rows of unequal length are stored flat, with their starts."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from pnm_ray.errors import PnmError
from pnm_ray.kit.records import ABSENT, MAX_SYMBOLS, MORPH_FEATURES, Direction, Sentence, Symbols, Token, repeats
from pnm_ray.kit.vocabulary import (
    LIAISON,
    POS,
    Vocabulary,
    Word,
    feature_names,
    hint_names,
    key_of,
    seen_tokens,
    word_and_target,
)
from pnm_ray.training.tagger.dataset import TEXT, Pair, word_of

# A target that is neither learnt nor scored.
UNKNOWN = -100
SENTENCE_SPLITS = ("train", "dev", TEXT)

Arrays = dict[str, np.ndarray]
Hints = Mapping[str, Sequence[str]]


def _flat(rows: Iterable[Iterable[int]]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(rows), np.int64)


def _starts(rows: Iterable[Sequence[Any]]) -> np.ndarray:
    return np.cumsum([0, *map(len, rows)])


def lexicon_hints(pairs: Iterable[Pair], direction: Direction) -> dict[str, list[str]]:
    frequencies: dict[str, Counter[str]] = defaultdict(Counter)
    morph: dict[str, set[str]] = defaultdict(set)
    for pair in pairs:
        key = key_of(word_of(pair, direction))
        frequencies[key].update(pair.pos)
        morph[key].update(pair.morph)
    return {key: names for key in frequencies if (names := hint_names(frequencies[key], morph[key]))}


def word_vocabulary(pairs: Sequence[Pair], direction: Direction, alignment: Any, most_labels: int) -> Vocabulary:
    counts: Counter[str] = Counter()
    for pair in pairs:
        # Weighted by frequency, or the label of "eût" would lose its place to one that three rare names need.
        weight = 1 + sum(pair.pos.values()) ** 0.5
        for label in pair.labels or ():
            counts[label] += weight
    if not counts:
        raise PnmError("no word of the lexicon could be aligned with its phones; are the phones separated by spaces?")
    symbols = sorted({symbol for pair in pairs if pair.labels for symbol in pair.source})
    return Vocabulary(direction, ["", *symbols], [label for label, _ in counts.most_common(most_labels)], alignment)


def word_arrays(splits: Mapping[str, Sequence[Pair]], vocabulary: Vocabulary, hints: Hints) -> Arrays:
    label_ids = {label: index for index, label in enumerate(vocabulary.labels)}
    rows = [(split, pair) for split, pairs in splits.items() for pair in pairs if pair.labels]
    # Without its share, a hint is something that spelling can tell.
    found = [
        {name.rpartition(" ")[2] for name in hints.get(key_of(word_of(pair, vocabulary.direction)), ())}
        for _, pair in rows
    ]
    names = sorted(set().union(*found))
    return {
        "symbols": _flat([vocabulary.symbol_ids.get(symbol, 0) for symbol in pair.source] for _, pair in rows),
        "labels": _flat([label_ids.get(label, UNKNOWN) for label in pair.labels or ()] for _, pair in rows),
        "starts": _starts(pair.source for _, pair in rows),
        "hints": np.array([[name in own for name in names] for own in found], bool),
        "train": _flat([at] * repeats(sum(p.pos.values())) for at, (split, p) in enumerate(rows) if split == "train"),
        "dev": np.flatnonzero([split == "dev" for split, _ in rows]),
    }


def tag_values(token: Token) -> dict[str, str | None]:
    """The answer of each word-level head, or None where it is unknown."""
    morph = {name: token.morph.get(name, ABSENT) if token.pos else None for name in MORPH_FEATURES}
    return {POS: token.pos or None, **morph, LIAISON: token.liaison}


def sentence_vocabulary(
    vocabulary: Vocabulary, splits: Mapping[str, Sequence[Sentence]], hints: Hints, most_features: int
) -> Vocabulary:
    direction = vocabulary.direction
    tagged, raw = ([t for s in splits[name] for t in seen_tokens(s.tokens, direction)] for name in ("train", TEXT))
    counts: Counter[str] = Counter()
    for word, count in Counter(word_and_target(token, direction)[0] for token in (*tagged, *raw)).items():
        counts.update(dict.fromkeys(feature_names(word, hints.get(key_of(word), ())), count))
    values = [*map(tag_values, tagged)]
    tags = {head: sorted(filter(None, {row[head] for row in values})) for head in values[0]}
    # A P2G model hears the liaison.
    tags = {head: found for head, found in tags.items() if found and (head, direction) != (LIAISON, "p2g")}
    features = [name for name, count in counts.most_common(most_features) if count > 1]
    return dataclasses.replace(vocabulary, features=["", *features], tags=tags)


def sentence_arrays(splits: Mapping[str, Sequence[Sentence]], vocabulary: Vocabulary, hints: Hints) -> Arrays:
    """Tokens point at their kind (a word with its answer), and kinds at their word, so each is encoded once."""
    direction = vocabulary.direction
    rows = [(split, seen_tokens(sentence.tokens, direction)) for split in SENTENCE_SPLITS for sentence in splits[split]]
    rows = [(split, tokens) for split, tokens in rows if tokens]
    kinds: dict[tuple[Word, Symbols], int] = {}
    token_kinds = _flat([kinds.setdefault(word_and_target(t, direction), len(kinds)) for t in row] for _, row in rows)
    words: dict[tuple[int, ...], int] = {}
    ids = [vocabulary.encode(word)[:MAX_SYMBOLS] or (0,) for word, _ in kinds]
    labels = [(target and vocabulary.align(own, target)) or [] for own, (_, target) in zip(ids, kinds, strict=True)]
    tag_ids = {head: {value: at for at, value in enumerate(found)} for head, found in vocabulary.tags.items()}
    answers = (tag_values(token) for _, tokens in rows for token in tokens)
    tags = _flat([own.get(answer[head] or "", UNKNOWN) for head, own in tag_ids.items()] for answer in answers)
    return {
        "sentence_starts": _starts(tokens for _, tokens in rows),
        "kinds": token_kinds,
        "tags": tags.reshape(len(token_kinds), -1),
        "features": np.array([vocabulary.feature_ids(word, hints.get(key_of(word), ())) for word, _ in kinds]),
        "words": np.array([words.setdefault(own, len(words)) for own in ids]),
        "labels": _flat(labels),
        "label_starts": _starts(labels),
        "symbols": _flat(words),
        "starts": _starts(words),
        **{name: np.flatnonzero([split == name for split, _ in rows]) for name in SENTENCE_SPLITS},
    }
