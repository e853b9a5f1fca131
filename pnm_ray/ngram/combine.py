"""Making models of models: from word frequencies, by interpolation and by pruning."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from pnm_ray.ngram.model import END, MARKERS, NEVER, START, UNKNOWN, Level, NgramModel, arrange

_WORDS_IN_A_SENTENCE = 12
_LEAST_SPARE = 1e-6


def from_frequencies(frequencies: Mapping[str, float]) -> NgramModel:
    """A unigram model. An unknown word is as likely as the rarest."""
    kept = {word: count for word, count in frequencies.items() if count > 0 and word not in MARKERS}
    counts = np.array([min(kept.values()), 1, sum(kept.values()) / _WORDS_IN_A_SENTENCE, *kept.values()], np.float64)
    levels, _ = arrange(len(counts), [])
    levels[0].cost[:] = np.log(counts.sum() - 1) - np.log(counts)
    levels[0].cost[START] = NEVER
    return NgramModel([*MARKERS, *kept], levels)


def mix(models: Sequence[NgramModel], weights: Sequence[float]) -> NgramModel:
    """One back-off model that gives each n-gram of any of the `models` their weighted mean probability."""
    mixed = NgramModel(list(dict.fromkeys(word for model in models for word in model.words)), [])
    ngrams = [
        np.concatenate([mixed.ids(model.words)[model.ngrams(order)] for model in models if model.order >= order])
        for order in range(2, max(model.order for model in models) + 1)
    ]
    mixed.levels, _ = arrange(len(mixed.words), ngrams)
    own_ids = [model.ids(mixed.words) for model in models]
    for order, level in enumerate(mixed.levels, 1):
        rows = mixed.ngrams(order)
        chance = np.zeros(len(rows))
        for model, ids, weight in zip(models, own_ids, weights, strict=True):
            own = ids[rows[:, -model.order :]]
            chance += weight * np.exp(-model.costs(own)) * ((own[:, -1] != UNKNOWN) | (level.word == UNKNOWN))
        level.cost[:] = -np.log(np.maximum(chance / sum(weights), np.exp(-NEVER)))
    for model in reversed(models):
        mixed.pronunciations |= model.pronunciations
        mixed.capitals |= model.capitals
    return normalised(mixed)


def normalised(model: NgramModel) -> NgramModel:
    """The model with the back-off weights that make each history's probabilities sum to one."""
    levels = [dataclasses.replace(level) for level in model.levels]
    for order in range(2, len(levels) + 1):
        below, level = levels[order - 2 : order]
        lower = NgramModel(model.words, levels[: order - 1]).costs(model.ngrams(order)[:, 1:])
        own, lent = (
            np.maximum(1 - np.bincount(level.history, np.exp(-costs), len(below.word)), _LEAST_SPARE)
            for costs in (level.cost.astype(np.float64), lower)
        )
        below.backoff = np.log(lent / own).astype(np.float32)
    return dataclasses.replace(model, levels=levels)


def prune(model: NgramModel, max_ngrams: int) -> NgramModel:
    """Keep every word and about `max_ngrams` n-grams in all: those whose loss would cost running text the most."""
    if model.size <= max_ngrams or model.order == 1:
        return model
    chance = np.exp(-model.levels[0].cost.astype(np.float64))
    chance[START] = chance[END]
    worths = []
    for order, (below, level) in enumerate(zip(model.levels, model.levels[1:], strict=False), 2):
        chance = chance[level.history] * np.exp(-level.cost)
        gain = below.backoff[level.history] + model.costs(model.ngrams(order)[:, 1:]) - level.cost
        worths.append(chance * (gain + np.expm1(-gain)))
    # A history is worth as much as the best n-gram that needs it.
    for at in range(len(worths) - 1, 0, -1):
        np.maximum.at(worths[at - 1], model.levels[at + 1].history, worths[at])
    every = np.concatenate(worths)
    dropped = min(model.size - max_ngrams, len(every))
    highest_dropped = np.partition(every, dropped - 1)[dropped - 1]
    return keep(model, [worth > highest_dropped for worth in worths])


def keep(model: NgramModel, masks: Sequence[np.ndarray]) -> NgramModel:
    """The model with only the n-grams that `masks` mark, from the bigrams up, and whose histories stay."""
    levels = [model.levels[0]]
    kept = np.ones(len(model.words), bool)
    for level, mask in zip(model.levels[1:], masks, strict=True):
        places = np.cumsum(kept, dtype=np.int32) - 1
        kept = mask & kept[level.history]
        levels.append(Level(places[level.history[kept]], level.word[kept], level.cost[kept], level.backoff[kept]))
    return normalised(dataclasses.replace(model, levels=levels))
