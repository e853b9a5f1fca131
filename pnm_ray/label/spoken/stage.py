"""The stage of `--rules spoken`: what a person would say."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pnm_ray.label.bulk.pieces import Cut, Pieces
from pnm_ray.label.bulk.readings import Reading
from pnm_ray.label.bulk.stage import BulkStage
from pnm_ray.label.spoken.forms import Forms
from pnm_ray.label.spoken.patterns import Patterns
from pnm_ray.label.spoken.pronounce import Pronouncer
from pnm_ray.label.spoken.rules import RULES
from pnm_ray.label.spoken.scanner import Scanner, split_key
from pnm_ray.label.spoken.spelling import Speller
from pnm_ray.label.spoken.tags import tags_of
from pnm_ray.label.task import LabelTask

_READINGS = list(dict.fromkeys(reading for _, reading in RULES))
_READING_OF_RULE = np.array([_READINGS.index(reading) for _, reading in RULES])
# A mode is a reading's number, and above these bits the id of the rule's partner.
_READING_BITS = 8


class SpokenStage(BulkStage):
    def __init__(self, task: LabelTask) -> None:
        self.pronouncer = Pronouncer(task.lexicon)
        self._speller = Speller(self.pronouncer.entries, self.pronouncer.own)
        self._forms = Forms(self._speller)
        self._scan = Scanner(self.pronouncer.listed)
        self._patterns = Patterns([pattern for pattern, _ in RULES])
        super().__init__(task)

    def cut(self, chunk: str) -> Sequence[Cut]:
        return self._scan(chunk)

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        said = [self._say(key) for key in keys]
        found = self.pronouncer({word for words in said if words for word in words})
        return [
            Reading(skipped=(split_key(key)[1],)) if words is None else Reading(tuple([found[word] for word in words]))
            for key, words in zip(keys, said, strict=True)
        ]

    def choose(self, pieces: Pieces) -> np.ndarray:
        chosen = super().choose(pieces)
        positions, rules, partners = self._patterns.match(pieces, pieces.vocabulary.column(self._profiles))
        if positions.size:
            partner_ids = pieces.ids[positions + partners].astype(np.int64) * (partners != 0)
            chosen[positions] = self.vary(pieces, positions, partner_ids << _READING_BITS | _READING_OF_RULE[rules])
        return chosen

    def _profiles(self, keys: list[str]) -> np.ndarray:
        known, own, profile = self._patterns.tags, self.pronouncer.own, self._patterns.profile
        tags = (frozenset(("WORD",)) if key.lower() in own else tags_of(key, self._speller) & known for key in keys)
        return np.fromiter(map(profile, tags), np.int16, len(keys))

    def _say(self, key: str | tuple[str, int]) -> list[str] | None:
        """The spoken words, or None for a piece that has no reading."""
        if isinstance(key, str):
            return None if key.startswith("skip ") else self._forms.usual(key).split()
        piece, mode = key
        partner_id, reading = divmod(mode, 1 << _READING_BITS)
        partner = self._split.vocabulary.keys[partner_id] or piece
        return self._forms.by_rule(piece, _READINGS[reading], partner).split()
