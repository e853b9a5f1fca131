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
from pnm_ray.lang.fr.items import Item
from pnm_ray.lang.fr.line import Line
from pnm_ray.lang.fr.numerals import FrenchNormaliser
from pnm_ray.lang.fr.tokens import cut
from pnm_ray.lang.fr.variants import variants
from pnm_ray.lang.fr.words import Pronouncer
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.readings import Reading, Word
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.normaliser import NEVER
from pnm_ray.text.pieces import EDGE, Cut, Numbering, Pieces

if TYPE_CHECKING:
    from pnm_ray.kit.tagger import Tagger

_SHIPPED_TAGGER = "fr-g2p"


class FrenchLabeller(Labeller):
    def __init__(self, language: Language, options: LabelOptions) -> None:
        super().__init__(language, options)
        self._items = Numbering(Item())
        self._user = {word: first(entry) for word, entry in self.own.items()}
        self.pronouncer = Pronouncer(self._user, language.guess)
        self._normaliser = FrenchNormaliser(GRAMMAR)
        self._phrase = lru_cache(1 << 14)(self.pronouncer.phrase)

    def cut(self, chunk: str) -> Sequence[Cut]:
        return cut(chunk, self._user)

    def read(self, keys: list[Item]) -> Sequence[Reading]:
        return [item.reading() for item in keys]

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
        self._items.column(self.readings.ids)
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
        return self._items.ids(self.pronouncer.items(tokens))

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
