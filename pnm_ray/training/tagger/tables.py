"""What a model has besides its network: the joint n-gram model, the lexicon's hints and the corrections."""

import dataclasses
import gzip
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from pnm_ray.kit import folder
from pnm_ray.kit.decoding import PathDecoder
from pnm_ray.kit.tagger import Tagger
from pnm_ray.kit.vocabulary import Vocabulary, key_of
from pnm_ray.training.tagger.dataset import Pair, readings_by_word
from pnm_ray.training.tagger.examples import Hints
from pnm_ray.training.tagger.recipe import KitRecipe

_WEIGHTS = (0.0, 0.2, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0)
_USUAL_WEIGHT = 0.35


def _estimate(pairs: Sequence[Pair], vocabulary: Vocabulary, recipe: KitRecipe) -> tuple[dict[str, Any], bytes]:
    """The n-gram model as `folder.Ngrams.unpack` reads it."""
    from pnm_ray.ngram.combine import prune
    from pnm_ray.ngram.estimate import estimate
    from pnm_ray.ngram.model import MARKERS

    labels = {label: index for index, label in enumerate(vocabulary.labels)}
    words = (
        [
            f"{vocabulary.symbol_ids[symbol]} {labels[label]}"
            for symbol, label in zip(pair.source, pair.labels, strict=True)
        ]
        for pair in pairs
        if pair.labels and labels.keys() >= set(pair.labels) and vocabulary.symbol_ids.keys() >= set(pair.source)
    )
    model = estimate(words, recipe.ngram_order)
    size = len(model.words)
    # A key must fit in 32 bits.
    levels = [level for level in prune(model, min(recipe.ngrams, 2**32 // size)).levels if len(level.word)]
    opening = max(len(vocabulary.symbols), len(labels))
    graphones = [[opening] * 2, [opening + 1] * 2, *([*map(int, word.split())] for word in model.words[len(MARKERS) :])]
    keys = np.concatenate([level.history.astype(np.int64) * size + level.word for level in levels]).astype("<u4")
    costs = np.rint(np.concatenate([level.cost for level in levels]) / folder.COST_UNIT).clip(0, 255).astype(np.uint8)
    backoffs = np.rint(np.concatenate([level.backoff for level in levels]) / folder.COST_UNIT).clip(-128, 127)
    data = keys.tobytes() + costs.tobytes() + backoffs.astype(np.int8).tobytes()
    return {"graphones": graphones, "sizes": [len(level.word) for level in levels]}, data


def _ngram_weight(tagger: Tagger, dev: Sequence[Pair]) -> float:
    """The weight that reads the most dev words right."""
    answers = readings_by_word(dev, tagger.vocabulary.direction)
    words = [tagger.vocabulary.encode(word) for word in answers]
    paths = tagger.paths(words)

    def right(weight: float) -> int:
        decoder = PathDecoder(tagger.vocabulary, tagger.runtime, tagger.folder.ngrams, weight)
        readings = map(decoder.best, decoder.reranked(words, paths))
        return sum(reading in known for reading, known in zip(readings, answers.values(), strict=True))

    return max(_WEIGHTS, key=right) if dev else _USUAL_WEIGHT


def _corrections(tagger: Tagger, pairs: Sequence[Pair], most: int) -> dict[str, list[str]]:
    direction = tagger.vocabulary.direction
    answers = readings_by_word(sorted(pairs, key=lambda pair: -sum(pair.pos.values())), direction)
    words, joiner = list(answers), " " if direction == "g2p" else ""
    found: dict[str, list[str]] = {}
    for start in range(0, len(words), most):
        some = words[start : start + most]
        for word, reading in zip(some, tagger.words(some), strict=True):
            if reading not in answers[word]:
                found[key_of(word)] = [joiner.join(known) for known in answers[word]]
                if len(found) == most:
                    return found
    return found


def _lexicon(pairs: Sequence[Pair]) -> dict[str, str]:
    answers = readings_by_word(sorted(pairs, key=lambda pair: -sum(pair.pos.values())), "g2p")
    return {key_of(word): "|".join(map(" ".join, readings)) for word, readings in answers.items()}


def write_model(
    path: Path,
    vocabulary: Vocabulary,
    recipe: KitRecipe,
    pairs: Mapping[str, Sequence[Pair]],
    hints: Hints,
    language: str | None,
) -> None:
    """Complete a folder that has the network's weights. Held-out words are in the hints and the lexicon alone."""
    settings = {"version": folder.VERSION, "vocabulary": dataclasses.asdict(vocabulary), "recipe": recipe.model_dump()}
    settings |= {"ngrams": None, "ngram_weight": 0.0, "language": language}
    if vocabulary.direction == "g2p":
        settings["lexicon"] = True
        (path / folder.LEXICON).write_bytes(folder.pack_json(_lexicon([*chain(*pairs.values())])))

    def saved() -> Tagger:
        (path / folder.MODEL).write_bytes(orjson.dumps(settings))
        return Tagger(path, tables=False)

    if recipe.ngrams:
        settings["ngrams"], data = _estimate(pairs["train"], vocabulary, recipe)
        settings["ngram_weight"] = _USUAL_WEIGHT
        (path / folder.NGRAMS).write_bytes(gzip.compress(data, 6, mtime=0))
        settings["ngram_weight"] = _ngram_weight(saved(), pairs["dev"])
        if not settings["ngram_weight"]:
            settings["ngrams"] = None
            (path / folder.NGRAMS).unlink()
    tagger = saved()
    corrections = _corrections(tagger, pairs["train"], recipe.corrections) if recipe.corrections else {}
    (path / folder.CORRECTIONS).write_bytes(folder.pack_json(dict(sorted(corrections.items()))))
    if vocabulary.tags:
        groups = defaultdict(list)
        for word, names in sorted(hints.items()):
            groups[tuple(names)].append(word)
        (path / folder.HINTS).write_bytes(
            folder.pack_json([(names, "\n".join(words)) for names, words in groups.items()])
        )
