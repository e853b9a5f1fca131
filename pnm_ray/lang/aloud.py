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


class Reader:
    def __init__(self, language: Language, lexicon: str | None = None, stress: bool = False) -> None:
        language.check_installed()
        self._labeller = language.labeller(LabelOptions(lexicon=lexicon))
        self._stress = stress
        self._spoken = lru_cache(maxsize=1 << 16)(self._with_variants)

    def __call__(self, texts: Sequence[str]) -> list[list[WrittenToken]]:
        rows: list[list[WrittenToken]] = []
        for pieces, chosen in self._labeller.analyse(pa.array(texts, pa.string())):
            readings = [self._labeller.readings.all[number] for number in chosen.tolist()]
            spans, offsets = pieces.spans().tolist(), pieces.offsets.tolist()
            for first, last in pairwise(offsets):
                text = texts[len(rows)]
                tokens: list[WrittenToken] = []
                for reading, (start, end) in zip(readings[first:last], spans[first:last], strict=True):
                    if not reading.words and not reading.skipped:
                        continue
                    words = tuple(map(self._spoken, reading.words))
                    if tokens and tokens[-1].start == start:
                        words = tokens.pop().words + words
                    tokens.append(WrittenToken(text[start:end], start, end, words))
                rows.append(tokens)
        return rows

    def _with_variants(self, word: Word) -> SpokenWord:
        variants = self._labeller.variants(word)
        distinct = dict.fromkeys(
            variants if self._stress else map(self._labeller.language.inventory.unmarked, variants)
        )
        return SpokenWord(word.word, tuple(tuple(variant.split()) for variant in distinct), word.source)
