"""Text as written tokens and the words said for them, for the aligner and for training."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa

from pnm_ray.labelling.task import LabelTask
from pnm_ray.lang.en.spoken.pronounce import without_stress
from pnm_ray.lang.en.spoken.stage import SpokenStage
from pnm_ray.lang.readings import Word


class SpokenWord(NamedTuple):
    word: str
    # Every pronunciation, with the one that the context calls for first.
    variants: tuple[tuple[str, ...], ...]
    source: str


class Token(NamedTuple):
    """A written token, `text[start:end]`. It has no words if it has no reading. Punctuation is not a token."""

    text: str
    start: int
    end: int
    words: tuple[SpokenWord, ...]


class Reader:
    def __init__(self, lexicon: str | None = None, stress: bool = False) -> None:
        self._stage = SpokenStage(LabelTask(lexicon=lexicon))
        self._stress = stress
        self._spoken = lru_cache(maxsize=1 << 16)(self._with_variants)

    def __call__(self, texts: Sequence[str]) -> list[list[Token]]:
        rows: list[list[Token]] = []
        for pieces, chosen in self._stage.analyse(pa.array(texts, pa.string())):
            readings = [self._stage.readings.all[number] for number in chosen.tolist()]
            spans, offsets = pieces.spans().tolist(), pieces.offsets.tolist()
            for first, last in pairwise(offsets):
                text = texts[len(rows)]
                tokens: list[Token] = []
                for reading, (start, end) in zip(readings[first:last], spans[first:last], strict=True):
                    if not reading.words and not reading.skipped:
                        continue
                    words = tuple(map(self._spoken, reading.words))
                    if tokens and tokens[-1].start == start:
                        words = tokens.pop().words + words
                    tokens.append(Token(text[start:end], start, end, words))
                rows.append(tokens)
        return rows

    def _with_variants(self, word: Word) -> SpokenWord:
        variants = self._stage.pronouncer.variants(word)
        distinct = dict.fromkeys(variants if self._stress else map(without_stress, variants))
        return SpokenWord(word.word, tuple(tuple(variant.split()) for variant in distinct), word.source)
