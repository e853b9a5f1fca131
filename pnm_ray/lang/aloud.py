"""Text as written tokens and the words said for them, for the aligner and for training."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa

from pnm_ray.lang.base import Language
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.readings import Word


class SpokenWord(NamedTuple):
    word: str
    # Every pronunciation, with the one that the context calls for first.
    variants: tuple[tuple[str, ...], ...]
    source: str


class WrittenToken(NamedTuple):
    """A written token, `text[start:end]`. It has no words if it has no reading. Punctuation is not a token."""

    text: str
    start: int
    end: int
    words: tuple[SpokenWord, ...]
    # Whole other readings of the token, such as "twelve hundred" for 1,200.
    others: tuple[tuple[SpokenWord, ...], ...] = ()


class Reader:
    def __init__(self, language: Language, lexicon: str | None = None, stress: bool = False) -> None:
        language.check_installed()
        self._labeller = language.labeller(LabelOptions(lexicon=lexicon))
        self._stress = stress
        self._spoken = lru_cache(maxsize=1 << 16)(self._with_variants)
        self._readings = lru_cache(maxsize=1 << 16)(self._every_reading)

    def __call__(self, texts: Sequence[str]) -> list[list[WrittenToken]]:
        rows: list[list[WrittenToken]] = []
        for pieces, chosen in self._labeller.analyse(pa.array(texts, pa.string())):
            readings = [self._labeller.readings.all[number] for number in chosen.tolist()]
            spans, offsets = pieces.spans().tolist(), pieces.offsets.tolist()
            for first, last in pairwise(offsets):
                text = texts[len(rows)]
                # Pieces that start at one place are one token.
                tokens: dict[int, tuple[int, tuple[Word, ...]]] = {}
                for reading, (start, end) in zip(readings[first:last], spans[first:last], strict=True):
                    if reading.words or reading.skipped:
                        tokens[start] = end, (tokens[start][1] if start in tokens else ()) + reading.words
                rows.append(
                    [
                        WrittenToken(text[start:end], start, end, *self._readings(text[start:end], words))
                        for start, (end, words) in tokens.items()
                    ]
                )
        return rows

    def _every_reading(
        self, written: str, words: tuple[Word, ...]
    ) -> tuple[tuple[SpokenWord, ...], tuple[tuple[SpokenWord, ...], ...]]:
        others = self._labeller.other_readings(written, words) if words else ()
        return tuple(map(self._spoken, words)), tuple(tuple(map(self._spoken, other)) for other in others)

    def _with_variants(self, word: Word) -> SpokenWord:
        variants = self._labeller.variants(word)
        distinct = dict.fromkeys(
            variants if self._stress else map(self._labeller.language.inventory.unmarked, variants)
        )
        return SpokenWord(word.word, tuple(tuple(variant.split()) for variant in distinct), word.source)
