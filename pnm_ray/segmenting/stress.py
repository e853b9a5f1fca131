"""Stress and tone for phones that were aligned without them. The phones themselves stay as they were said."""

import bisect
import functools
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from pnm_ray.alignment.records import AlignedWord
from pnm_ray.alignment.wording import places_of
from pnm_ray.lang.aloud import Reader, SpokenWord, WrittenToken
from pnm_ray.lang.base import Language

Phones = tuple[str, ...]
SaidWord = tuple[AlignedWord, Phones]


class StressMarker:
    def __init__(self, language: Language) -> None:
        self._inventory, self._read = language.inventory, Reader(language, stress=True)
        self._bare = functools.cache(self._inventory.unmarked)
        self._mark = functools.lru_cache(maxsize=1 << 16)(self._marked)

    def __call__(self, text: str, clips: Sequence[Sequence[SaidWord]]) -> list[list[str]]:
        """The phones of each clip of `text`, marked. Words are read in their clip, which may decide their stress."""
        places = [places_of([word for word, _ in clip], text) for clip in clips]
        tokens = self._read([text[own[0][0] : own[-1][1]] for own in places])
        return list(map(self._clip, clips, places, tokens))

    def _clip(self, words: Sequence[SaidWord], places: list[tuple[int, int]], tokens: list[WrittenToken]) -> list[str]:
        first = places[0][0]
        readings: list[list[SpokenWord]] = [[] for _ in words]
        for token in tokens:
            index = bisect.bisect(places, (first + token.start + 1,)) - 1
            if first + token.start < places[index][1]:
                readings[index] += token.words
        marked: list[str] = []
        for (word, said), reading in zip(words, readings, strict=True):
            spoken = (word.spoken or "").split()
            if not reading or (len(spoken) > 1 and spoken != [part.word for part in reading]):
                # The audio chose another reading, such as "twelve hundred".
                reading = [part for token in self._read([" ".join(spoken)])[0] for part in token.words]
            marked += self._mark(said, tuple(part.variants for part in reading))
        return marked

    def _marked(self, said: Phones, parts: tuple[tuple[Phones, ...], ...]) -> Phones:
        if tuple(map(self._bare, said)) != said:
            return said
        variants = parts[0] if len(parts) == 1 else [tuple(phone for part in parts for phone in next(iter(part), ()))]
        nearest = min(variants, key=lambda one: Levenshtein.distance(list(map(self._bare, one)), said), default=())
        vowels, marked = self._inventory.vowels, list(said)
        for kind, start, end, at, _ in Levenshtein.opcodes(list(map(self._bare, nearest)), said).as_list():
            for index, known in enumerate(nearest[start:end] if kind in ("equal", "replace") else (), at):
                if kind == "equal" or (said[index] in vowels and self._bare(known) in vowels):
                    marked[index] = known.replace(self._bare(known), said[index])
        # In ARPABET a vowel without stress says so.
        return tuple(phone + "0" * (self._inventory.is_arpabet and phone in vowels) for phone in marked)
