"""Prepared pairs, split by their hash and streamed as batches. A batch depends on the step's number alone."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pnm_ray import storage
from pnm_ray.errors import PnmError
from pnm_ray.llm.prompts import ChatFormat, Example, PromptStyle
from pnm_ray.training.llm.recipe import SftRecipe

COLUMN_PREFIX = "__sft_"
SHARD_MB = 1.0
# Examples are shuffled within this many parts, drawn from all over the corpus. No more is in memory at once.
WINDOW_PARTS = 64
_TRAIN, _EVAL, _TEST = range(3)


class TextPair(NamedTuple):
    tokens: list[int]
    phones: bytes


def _read_pairs(url: str) -> pa.StructArray:
    part = pq.ParquetFile(pa.BufferReader(storage.outlast_outage(lambda: storage.read_bytes(url))))
    return pc.list_flatten(part.read([f"{COLUMN_PREFIX}pairs"]).column(0)).combine_chunks()


def _sides(pairs: pa.StructArray, recipe: SftRecipe, validation_keys: np.ndarray | None) -> np.ndarray:
    """The split of each pair. A validation file takes the place of `eval_share`, and its texts are not trained on."""
    keys = pairs.field("key").to_numpy()
    place = keys / 2.0**64
    if validation_keys is not None:
        return np.select([np.isin(keys, validation_keys), place < recipe.test_share], [_EVAL, _TEST], _TRAIN)
    return np.select([place < recipe.test_share, place < recipe.test_share + recipe.eval_share], [_TEST, _EVAL], _TRAIN)


def _by_key(pairs: pa.StructArray) -> dict[int, TextPair]:
    """Of pairs with one key, the first."""
    return {row["key"]: TextPair(row["tokens"], row["phones"]) for row in reversed(pairs.to_pylist())}


@dataclass(frozen=True)
class Dataset:
    recipe: SftRecipe
    style: PromptStyle
    parts: list[str]
    # For each part.
    train_counts: list[int]
    sizes: dict[str, int]
    # The whole validation file, or else a sample of the split. A sample is the pairs with the smallest hashes.
    eval: list[TextPair]
    test: list[TextPair]
    validation_keys: np.ndarray | None

    @classmethod
    def survey(cls, parts: list[str], recipe: SftRecipe, style: PromptStyle, validation: Sequence[str] = ()) -> Self:
        """`parts` are the corpus's, and `validation` those of a validation file."""
        given = {key: pair for url in reversed(validation) for key, pair in _by_key(_read_pairs(url)).items()}
        keys = np.array(sorted(given), np.uint64) if validation else None

        def sample(url: str) -> tuple[np.ndarray, list[dict[int, TextPair]]]:
            pairs = _read_pairs(url)
            sides = _sides(pairs, recipe, keys)
            return np.bincount(sides, minlength=3), [_by_key(pairs.filter(sides == side)) for side in (_EVAL, _TEST)]

        counts = np.zeros((len(parts), 3), np.int64)
        samples: list[dict[int, TextPair]] = [{}, {}]
        for start in range(0, len(parts), WINDOW_PARTS):
            found = storage.map_io(sample, parts[start : start + WINDOW_PARTS], parts[0])
            for index, (sizes_of_part, held) in enumerate(found, start):
                counts[index] = sizes_of_part
                merged = (sorted((new | old).items()) for new, old in zip(held, samples, strict=True))
                samples = [dict(side[: recipe.held_out_sentences]) for side in merged]
        sizes = dict(zip(("train", "eval", "test"), counts.sum(0).tolist(), strict=True))
        if validation:
            samples[0], sizes["eval"] = given, len(given)
        evaluated, tested = (list(side.values()) for side in samples)
        return cls(recipe, style, parts, counts[:, _TRAIN].tolist(), sizes, evaluated, tested, keys)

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
                    yield (chat.p2t if drawn % 2 else chat.t2p)(row["tokens"], row["phones"])
                skip = 0
            epoch += 1

    def _read_window(self, window: tuple[int, ...]) -> pa.ChunkedArray:
        def train_pairs(part: int) -> pa.StructArray:
            try:
                pairs = _read_pairs(self.parts[part])
            except FileNotFoundError:
                raise PnmError(f"{self.parts[part]} is gone; rerun the command to prepare it again") from None
            return pairs.filter(_sides(pairs, self.recipe, self.validation_keys) == _TRAIN)

        return pa.chunked_array(storage.map_io(train_pairs, window, self.parts[0]))
