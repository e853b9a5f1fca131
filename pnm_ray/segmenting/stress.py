"""Stress and tone for phones that were aligned without them. The phones themselves stay as they were said."""

import bisect
import functools
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from pnm_ray.alignment.records import Word
from pnm_ray.alignment.wording import places_of
from pnm_ray.lang.aloud import Reader, SpokenWord
from pnm_ray.lang.base import Language

Phones = tuple[str, ...]


class StressMarker:
    def __init__(self, language: Language) -> None:
        self._inventory, self._read = language.inventory, Reader(language, stress=True)
        self._bare = functools.cache(self._inventory.unmarked)
        self._mark = functools.lru_cache(maxsize=1 << 16)(self._marked)

    def __call__(self, text: str, words: Sequence[Word], phones: Sequence[Phones]) -> list[Phones]:
        """Each word's phones, marked. The words are read in their sentence, which may decide their stress."""
        places = places_of(words, text)
        first = places[0][0]
        readings: list[list[SpokenWord]] = [[] for _ in words]
        for token in self._read([text[first : places[-1][1]]])[0]:
            index = bisect.bisect(places, (first + token.start + 1,)) - 1
            if first + token.start < places[index][1]:
                readings[index] += token.words
        marked = []
        for word, reading, said in zip(words, readings, phones, strict=True):
            spoken = (word.spoken or "").split()
            if not reading or (len(spoken) > 1 and spoken != [part.word for part in reading]):
                # The audio chose another reading, such as "twelve hundred".
                reading = [part for token in self._read([" ".join(spoken)])[0] for part in token.words]
            marked.append(self._mark(said, tuple(part.variants for part in reading)))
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
