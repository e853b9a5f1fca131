"""The stage of `--rules spoken`: what a person would say."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from pnm_ray.lang.base import Language
from pnm_ray.lang.en.spoken.forms import Forms
from pnm_ray.lang.en.spoken.homographs import homographs
from pnm_ray.lang.en.spoken.pronounce import Pronouncer, without_stress
from pnm_ray.lang.en.spoken.rules import RULES
from pnm_ray.lang.en.spoken.scanner import Scanner, split_key
from pnm_ray.lang.en.spoken.spelling import Speller
from pnm_ray.lang.en.spoken.tags import tags_of
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.readings import HOMOGRAPH, LEXICON, Reading, Word
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.patterns import Patterns
from pnm_ray.text.pieces import Cut, Pieces

# The first two modes are a homograph's readings, and the others those of the rules.
_MODES = ["first", "second", *dict.fromkeys(reading for _, reading in RULES)]
_MODE_OF_RULE = np.array([_MODES.index(reading, 2) for _, reading in RULES])
# Above these bits, a mode holds the id of the rule's partner.
_MODE_BITS = 8
_PLAIN_WORD = frozenset(("WORD",))


class SpokenLabeller(Labeller):
    def __init__(self, language: Language, options: LabelOptions) -> None:
        super().__init__(language, options)
        self.pronouncer = Pronouncer(self.own, language.tagger or "")
        self._speller = Speller(self.pronouncer.entries, self.pronouncer.own)
        self._forms = Forms(self._speller)
        self._scan = Scanner(self.pronouncer.listed)
        self._patterns = Patterns([pattern for pattern, _ in RULES])
        self._homographs = homographs()

    def cut(self, chunk: str) -> Sequence[Cut]:
        return self._scan(chunk)

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        said = list(map(self._say, keys))
        find = self.pronouncer(chain.from_iterable([words for words in said if type(words) is list])).__getitem__
        return [words if isinstance(words, Reading) else Reading(tuple(map(find, words))) for words in said]

    def choose(self, pieces: Pieces) -> np.ndarray:
        chosen = super().choose(pieces)
        positions, second = self._homographs.choose(pieces)
        if positions.size:
            chosen[positions] = self.vary(pieces, positions, second)
        positions, rules, partners = self._patterns.match(pieces, pieces.vocabulary.column(self._profiles))
        if positions.size:
            partner_ids = pieces.ids[positions + partners].astype(np.int64) * (partners != 0)
            chosen[positions] = self.vary(pieces, positions, partner_ids << _MODE_BITS | _MODE_OF_RULE[rules])
        return chosen

    def variants(self, word: Word) -> Sequence[str]:
        return self.pronouncer.variants(word)

    def _profiles(self, keys: list[str]) -> np.ndarray:
        known, own, profile = self._patterns.tags, self.pronouncer.own, self._patterns.profile
        tags = (_PLAIN_WORD if key.lower() in own else tags_of(key, self._speller) & known for key in keys)
        return np.fromiter(map(profile, tags), np.int16, len(keys))

    def _say(self, key: str | tuple[str, int]) -> list[str] | Reading:
        """The spoken words, or the whole reading where there is nothing to look up."""
        if isinstance(key, str):
            return Reading(skipped=(split_key(key)[1],)) if key.startswith("skip ") else self._forms.usual(key).split()
        piece, mode = key
        partner_id, mode = divmod(mode, 1 << _MODE_BITS)
        if mode < 2:
            return Reading((self._homograph(piece.lower(), mode),))
        return self._forms.by_rule(piece, _MODES[mode], self._split.vocabulary.keys[partner_id] or piece).split()

    def _homograph(self, word: str, reading: int) -> Word:
        """A lexicon's entry wins. Context chooses among its variants, if one of them is the reading that fits."""
        phones = self._homographs.readings[word][reading]
        entry = self.pronouncer.lexicon.get(word)
        if entry is None:
            return Word(word, phones, HOMOGRAPH)
        variants = sorted(entry.split("|"), key=lambda variant: variant != phones)
        fitting = (variant for variant in variants if without_stress(variant) == without_stress(phones))
        return Word(word, next(fitting, first(entry)), LEXICON)

    def forget(self) -> None:
        super().forget()
        self.pronouncer.forget()
