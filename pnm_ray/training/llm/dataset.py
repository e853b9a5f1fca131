"""Prepared pairs, split by their hash and streamed as batches. A batch depends on the step's number alone."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pnm_ray import storage
from pnm_ray.errors import PnmError
from pnm_ray.llm.prompts import ChatFormat, Example
from pnm_ray.training.llm.recipe import SftRecipe

COLUMN_PREFIX = "__sft_"
SHARD_MB = 1.0
# Examples are shuffled within this many parts, drawn from all over the corpus. No more is in memory at once.
WINDOW_PARTS = 64
_TRAIN, _EVAL, _TEST = range(3)


class Pair(NamedTuple):
    tokens: list[int]
    phones: bytes


def _read_pairs(url: str, recipe: SftRecipe) -> tuple[pa.StructArray, np.ndarray]:
    """A part's pairs, and the split of each."""
    part = pq.ParquetFile(pa.BufferReader(storage.outlast_outage(lambda: storage.read_bytes(url))))
    pairs = pc.list_flatten(part.read([f"{COLUMN_PREFIX}pairs"]).column(0)).combine_chunks()
    place = pairs.field("key").to_numpy() / 2.0**64
    sides = [place < recipe.test_share, place < recipe.test_share + recipe.eval_share]
    return pairs, np.select(sides, [_TEST, _EVAL], _TRAIN)


@dataclass(frozen=True)
class Dataset:
    recipe: SftRecipe
    parts: list[str]
    # For each part.
    train_counts: list[int]
    sizes: dict[str, int]
    # The distinct pairs of each held-out split that have the smallest hashes: a random sample.
    eval: list[Pair]
    test: list[Pair]

    @classmethod
    def survey(cls, parts: list[str], recipe: SftRecipe) -> "Dataset":
        def sample(url: str) -> tuple[np.ndarray, list[dict[int, Pair]]]:
            pairs, sides = _read_pairs(url, recipe)
            rows = (reversed(pairs.filter(sides == side).to_pylist()) for side in (_EVAL, _TEST))
            held = [{row["key"]: Pair(row["tokens"], row["phones"]) for row in side} for side in rows]
            return np.bincount(sides, minlength=3), held

        counts = np.zeros((len(parts), 3), np.int64)
        samples: list[dict[int, Pair]] = [{}, {}]
        for start in range(0, len(parts), WINDOW_PARTS):
            found = storage.map_io(sample, parts[start : start + WINDOW_PARTS], parts[0])
            for index, (sizes_of_part, held) in enumerate(found, start):
                counts[index] = sizes_of_part
                merged = (sorted((new | old).items()) for new, old in zip(held, samples, strict=True))
                samples = [dict(side[: recipe.held_out_sentences]) for side in merged]
        sizes = dict(zip(("train", "eval", "test"), counts.sum(0).tolist(), strict=True))
        return cls(recipe, parts, counts[:, _TRAIN].tolist(), sizes, *(list(side.values()) for side in samples))

    @property
    def epoch_examples(self) -> int:
        """Each pair is an example of both tasks."""
        return 2 * self.sizes["train"]

    @property
    def examples(self) -> int:
        """Over the whole run. `max_steps` takes the place of `epochs`."""
        if self.recipe.max_steps:
            return self.recipe.max_steps * self.recipe.step_examples
        return math.ceil(self.recipe.epochs * self.epoch_examples)

    @property
    def steps(self) -> int:
        return math.ceil(self.examples / self.recipe.step_examples)

    def batches(self, chat: ChatFormat, first_step: int) -> Iterator[list[Example]]:
        size = self.recipe.step_examples
        stream = self._stream(chat, first_step * size)
        for step in range(first_step, self.steps):
            yield [next(stream) for _ in range(min(size, self.examples - step * size))]

    def _stream(self, chat: ChatFormat, position: int) -> Iterator[Example]:
        seed = self.recipe.seed
        epoch, skip = divmod(position, self.epoch_examples)
        read = functools.lru_cache(maxsize=1)(self._read_window)
        while True:
            order = np.random.default_rng([seed, 0, epoch]).permutation(len(self.parts))
            for number, window in enumerate(np.array_split(order, math.ceil(len(order) / WINDOW_PARTS))):
                count = 2 * sum(self.train_counts[part] for part in window)
                if skip >= count:
                    skip -= count
                    continue
                pairs = read(tuple(sorted(window.tolist())))
                for drawn in np.random.default_rng([seed, 1, epoch, number]).permutation(count)[skip:]:
                    row = pairs[int(drawn) // 2].as_py()
                    pair = Pair(row["tokens"], row["phones"])
                    yield self._p2t(chat, pair, position) if drawn % 2 else chat.t2p(*pair)
                    position += 1
                skip = 0
            epoch += 1

    def _read_window(self, window: tuple[int, ...]) -> pa.ChunkedArray:
        def train_pairs(part: int) -> pa.StructArray:
            try:
                pairs, sides = _read_pairs(self.parts[part], self.recipe)
            except FileNotFoundError:
                raise PnmError(f"{self.parts[part]} is gone; rerun the command to prepare it again") from None
            return pairs.filter(sides == _TRAIN)

        return pa.chunked_array(storage.map_io(train_pairs, window, self.parts[0]))

    def _p2t(self, chat: ChatFormat, pair: Pair, position: int) -> Example:
        generator = np.random.default_rng([self.recipe.seed, 2, position])
        if generator.random() < self.recipe.noise:
            from pnm_ray.training.llm.noise import corrupt

            noisy = chat.p2t(pair.tokens, corrupt(pair.phones, generator))
            if noisy.length <= self.recipe.max_length:
                return noisy
        return chat.p2t(*pair)
