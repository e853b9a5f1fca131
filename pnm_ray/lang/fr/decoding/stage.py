"""Decoding French IPA, as `pnm label` writes it."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from pnm_ray.decoding.stage import DecodeStage, chosen_settings
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import RowError
from pnm_ray.kit.tagger import Tagger
from pnm_ray.lang.fr import FRENCH_LANGUAGE
from pnm_ray.lang.fr.decoding.candidates import Candidates, Phones
from pnm_ray.lang.fr.decoding.lexicon import default_model, pronunciations, search_lexicon
from pnm_ray.lang.fr.decoding.text import join
from pnm_ray.lang.fr.phones import FRENCH, FRENCH_VOWELS, parse_french
from pnm_ray.lexicon.shipped import first
from pnm_ray.ngram.files import load_model
from pnm_ray.search.channel import ErrorModel
from pnm_ray.search.decoder import Decoder, Suggestion
from pnm_ray.search.settings import Settings

# Tuned on the kit's development sentences.
SETTINGS = Settings(lm_weight=1.0, beam=14.0)
TAGGER_WEIGHT = 1.5
# In nats. The tagger knows one convention, and cannot spell every word.
MOST_DOUBT = 5.0
# The search gives a lexicon word no cost of its own, so a suggestion's is counted up from minus this.
BONUS = 10.0
_SIMILAR = (
    ("e", "ɛ"), ("o", "ɔ"), ("ø", "œ"), ("ə", "ø"), ("ə", "œ"), ("ɛ̃", "œ̃"), ("ɑ̃", "ɔ̃"), ("i", "j"), ("u", "w"),
    ("y", "ɥ"), ("p", "b"), ("t", "d"), ("k", "ɡ"), ("f", "v"), ("s", "z"), ("ʃ", "ʒ"), ("m", "n"), ("n", "ɲ"),
)  # fmt: skip
_IDS = {phone: number for number, phone in enumerate(FRENCH, 1)}
_BOUNDARY = bytes([len(FRENCH) + 1])
_WORD_END = re.compile(r"\||\bSIL\b")
# The tagger reads a long row in stretches of this many words, with a few more on each side.
_STRETCH, _OVERLAP = 100, 10


class FrenchDecodeStage(DecodeStage):
    """`model` names the kit's P2G tagger."""

    def __init__(self, task: DecodeTask, model: str = "fr-p2g") -> None:
        self._tagger = Tagger.load(model)
        lm = load_model(task.lm, "fr").opened() if task.lm else default_model()
        own = {word: first(entry) for word, entry in FRENCH_LANGUAGE.own_lexicon(task.lexicon).items()}
        pairs = pronunciations(lm, own, task.closed_vocabulary)
        self._candidates = Candidates(pairs, lm)
        errors = ErrorModel.generic(FRENCH, FRENCH_VOWELS, _SIMILAR)
        speller = None if task.closed_vocabulary else self._spell
        super().__init__(
            task, Decoder(search_lexicon(pairs, lm, own), lm, errors, speller, chosen_settings(task, SETTINGS))
        )

    def read(self, value: Any) -> bytes:
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = " ".join(value)
        if not isinstance(value, str):
            raise RowError("not phones: French is decoded from IPA, as in 'l e z | a m i'")
        words = (bytes(_IDS[phone] for phone in parse_french(word)) for word in _WORD_END.split(value))
        return _BOUNDARY.join(filter(None, words))

    def write(self, words: Sequence[str]) -> str:
        return join(words)

    def words(self, lines: Sequence[str]) -> list[tuple[str, ...]]:
        """The best reading of each line of phones, before its words are joined."""
        return [() if isinstance(found, str) else found[0].words for found in self._decode(list(lines))]

    def suggest(self, rows: list[bytes]) -> list[list[Suggestion]]:
        sentences = [
            [tuple(FRENCH[number - 1] for number in word) for word in row.split(_BOUNDARY) if word] for row in rows
        ]
        starts = [(words, at, min(at, _OVERLAP)) for words in sentences for at in range(0, len(words), _STRETCH)]
        stretches = self._tagger.tag([words[at - lead : at + _STRETCH + _OVERLAP] for words, at, lead in starts])
        own = (stretch[lead : lead + _STRETCH] for stretch, (_, _, lead) in zip(stretches, starts, strict=True))
        tagged = chain.from_iterable(own)
        return [
            [
                suggestion
                for at, (phones, following) in enumerate(zip(words, [*words[1:], ()], strict=False))
                for suggestion in self._suggestions(at, phones, following, next(tagged))
            ]
            for words in sentences
        ]

    def _suggestions(self, at: int, phones: Phones, following: Phones, tagged: Any) -> list[Suggestion]:
        costs = self._candidates(phones, following)
        if len(costs) > 1:
            scores = {word: tagged.score(word.lstrip("-")) for word in costs}
            best = max(scores.values())
            if "un" in scores:
                # The tagger has never heard it as ɛ̃, which is how most people say it.
                scores["un"] = max(scores["un"], best - 1)
            costs = {word: cost + TAGGER_WEIGHT * min(best - scores[word], MOST_DOUBT) for word, cost in costs.items()}
        return [Suggestion(at, word, cost - BONUS) for word, cost in costs.items()]

    def _spell(self, phones: Sequence[str]) -> str:
        return "".join(self._tagger.words([tuple(phones)])[0]).strip("-' ") or "".join(phones)
