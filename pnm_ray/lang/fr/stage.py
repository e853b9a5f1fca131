"""The French labelling stage."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from pnm_ray.lang.base import Language
from pnm_ray.lang.fr import context
from pnm_ray.lang.fr.convention import spelling
from pnm_ray.lang.fr.grammar import GRAMMAR
from pnm_ray.lang.fr.items import Item, readings_of
from pnm_ray.lang.fr.line import Line
from pnm_ray.lang.fr.numerals import FrenchNormaliser
from pnm_ray.lang.fr.tokens import PLAIN_WORDS, cut
from pnm_ray.lang.fr.variants import variants
from pnm_ray.lang.fr.words import FrenchPronouncer
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.readings import Reading, Word
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.normaliser import NEVER
from pnm_ray.text.pieces import EDGE, Cut, Numbering, Pieces
from pnm_ray.text.splitter import PlainWords

if TYPE_CHECKING:
    from pnm_ray.kit.tagger import Tagger

_SHIPPED_TAGGER = "fr-g2p"
# The rough cost of an item with its words.
_ITEM_BYTES = 500


class FrenchLabeller(Labeller):
    def __init__(self, language: Language, options: LabelOptions) -> None:
        super().__init__(language, options)
        self._items = Numbering(Item())
        self._user = {word: first(entry) for word, entry in self.own.items()}
        self.pronouncer = FrenchPronouncer(self._user, language.guess)
        self._normaliser = FrenchNormaliser(GRAMMAR)
        self._phrase = lru_cache(1 << 14)(self.pronouncer.phrase)

    def cut(self, chunk: str) -> Sequence[Cut]:
        return cut(chunk, self._user)

    def plain_words(self) -> PlainWords | None:
        return None if self.own else PLAIN_WORDS

    def read(self, keys: list[int]) -> Sequence[Reading]:
        """A key is an item's id."""
        return readings_of(list(map(self._items.keys.__getitem__, keys)))

    def cached_bytes(self) -> int:
        return super().cached_bytes() + len(self._items.keys) * _ITEM_BYTES

    def choose(self, pieces: Pieces) -> np.ndarray:
        ids = pieces.values(self._usual_items)
        kept = self._expand(pieces, ids)
        line = Line(self._items, ids[kept], pieces.rows[kept])
        context.read_homographs(line, self._tagger)
        context.link(line)
        if self.options.words and len(line.ids):
            context.tag(line, self._tagger())
        ids[kept], ids[~kept] = line.ids, EDGE
        # Each item is read once, in order, so its id is its reading's too.
        self.readings.ids(range(len(self.readings.all), len(self._items.keys)))
        return ids

    def variants(self, word: Word) -> Sequence[str]:
        return [*variants(word), *filter(None, self.own.get(word.word, "").split("|"))]

    def items(self, texts: Sequence[str]) -> Iterator[list[Item]]:
        """Each text's tokens that have words."""
        for pieces, chosen in self.analyse(pa.array(texts, pa.string())):
            items = [self._items.keys[number] for number in chosen.tolist()]
            for start, end in pairwise(pieces.offsets.tolist()):
                yield [item for item in items[start:end] if item.words]

    def _tagger(self) -> "Tagger":
        from pnm_ray.kit.tagger import Tagger

        # A tagger that was retrained on a lexicon alone guesses words, and has no tags.
        tagger = Tagger.load(self.language.tagger or _SHIPPED_TAGGER)
        return tagger if tagger.heads else Tagger.load(_SHIPPED_TAGGER)

    def _usual_items(self, tokens: list[str]) -> np.ndarray:
        return self._items.append(self.pronouncer.items(tokens))

    def _triggers(self, tokens: list[str]) -> list[int]:
        return [
            NEVER if self._user and spelling(token) in self._user else self._normaliser.trigger(token)
            for token in tokens
        ]

    def _expand(self, pieces: Pieces, ids: np.ndarray) -> np.ndarray:
        """Read numbers and abbreviations, each into its first piece. Gives which pieces are left standing."""
        found, kept = self._normaliser.expand_pieces(pieces, pieces.values(self._triggers))
        items = [Item(one.words, self._phrase(one.words, one.source), closed=one.closed) for one in found.values()]
        ids[list(found)] = self._items.ids(items)
        return kept

    def forget(self) -> None:
        super().forget()
        self._items = Numbering(Item())
