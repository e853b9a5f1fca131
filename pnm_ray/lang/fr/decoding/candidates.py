"""The spellings that fit one word's phones, and how well each fits what is heard of its liaison."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pnm_ray.lang.fr.convention import VOWELS
from pnm_ray.lang.fr.liaison import ALWAYS_LINKED, LINKING_WORDS, joined_forms, latent_consonant, takes_liaison
from pnm_ray.lang.fr.phones import FRENCH_GLIDES
from pnm_ray.ngram.model import NgramModel
from pnm_ray.phones import LIAISON_PHONES

Phones = tuple[str, ...]

# Costs, in nats.
_UNUSUAL_LIAISON = 7.0
_MISSED_LIAISON = 6.0
_IMPOSSIBLE = 15.0
_OTHER_CONVENTION = 2.0
_MOST = 12
_THIRD_PERSON = {("i", "l"), ("ɛ", "l"), ("ɔ̃",)}
_ONSETS = VOWELS | set(FRENCH_GLIDES)
_LINKED = frozenset(LIAISON_PHONES.values())
_MID_VOWELS = (("œ̃", "ɛ̃"), ("ɔ", "o"), ("ɛ", "e"), ("œ", "ø"), ("ɥ", "y"), ("w", "u"), ("ij", "i"), ("j", "i"))


def _loosely(phones: str) -> str:
    """Phones without the differences between one dictionary and another."""
    phones = phones.replace(" ", "")
    for sound, like in _MID_VOWELS:
        phones = phones.replace(sound, like)
    return re.sub("(?<=..)ə|ə(?=.)", "", phones)


class Candidates:
    def __init__(self, pairs: Sequence[tuple[str, str]], lm: NgramModel) -> None:
        self._lm = lm
        self._pairs = pairs
        self._plain: dict[str, list[str]] = {}
        for word, phones in pairs:
            self._plain.setdefault(phones, []).append(word)
        self._joined: dict[str, list[str]] = {}
        for word, phones in joined_forms(pairs):
            self._joined.setdefault(phones, []).append(word)
        self._loose: dict[str, list[str]] = {}
        self._costs = lru_cache(1 << 16)(self._find)

    def __call__(self, phones: Phones, following: Phones) -> dict[str, float]:
        """The cost of each spelling. `following` is the next word, and empty at the end."""
        if not following or following[0] not in _ONSETS:
            return self._costs(" ".join(phones), False, False, False)
        spellings = self._plain.get(" ".join(following)) or self._joined.get(" ".join(following))
        # Only a word that is known to take a liaison makes its absence telling, and "et" seldom has one.
        takes = following[0] in VOWELS and following not in (("e",), ("u",), ("ø",))
        takes = takes and bool(spellings) and all(takes_liaison(word, following[0]) for word in (spellings or ())[:1])
        return self._costs(" ".join(phones), True, takes, following in _THIRD_PERSON or following in (("i",), ("ɑ̃",)))

    def _find(self, phones: str, before_vowel: bool, takes: bool, before_pronoun: bool) -> dict[str, float]:
        found = {
            word: _MISSED_LIAISON * (takes and word in ALWAYS_LINKED)
            + _IMPOSSIBLE * (word[-1] == "'" and not before_vowel) / 3
            for word in self._plain.get(phones, ())
        }
        stem, _, last = phones.rpartition(" ")
        if before_vowel and last in _LINKED:
            for word in self._plain.get(stem, ()):
                if before_pronoun and (last == "t" or latent_consonant(word) == last):
                    if latent_consonant(word) == last or word[-1] in "aec":
                        found.setdefault(word, 0.0 if latent_consonant(word) == last else 2.0)
                elif latent_consonant(word) == last:
                    found.setdefault(word, _UNUSUAL_LIAISON)
        for word in self._joined.get(phones, ()):
            linked = word in LINKING_WORDS and latent_consonant(word) == last and word != "plus"
            found[word] = (
                _IMPOSSIBLE * (linked and not before_vowel) if word not in self._plain.get(phones, ()) else 0.0
            )
        if "ɛ̃" in phones:
            # Most speakers, and many dictionaries, have lost œ̃.
            merged = self._find(phones.replace("ɛ̃", "œ̃"), before_vowel, takes, before_pronoun)
            found = {word: cost + _OTHER_CONVENTION for word, cost in merged.items() if "un" in word} | found
        if not found:
            found = dict.fromkeys(self._similar(phones), _OTHER_CONVENTION)
        costs = self._lm.levels[0].cost
        likeliest = sorted(found, key=lambda word: found[word] + costs[self._lm.index.get(word, 0)])[:_MOST]
        return {word: found[word] for word in likeliest}

    def _similar(self, phones: str) -> list[str]:
        if not self._loose:
            groups = [*self._plain.items(), *self._joined.items()]
            keys = _loosely("\n".join(phones for phones, _ in groups)).split("\n")
            for key, (_, words) in zip(keys, groups, strict=True):
                self._loose.setdefault(key, []).extend(words)
        return self._loose.get(_loosely(phones), [])
