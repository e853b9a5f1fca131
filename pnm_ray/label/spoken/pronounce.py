"""The phones of spoken words: from a lexicon or the dictionary, else by morphology, else guessed by a model.

A spoken word is in lower case, or is a capital for that letter's name. After a `/` comes a sense that has its own
entry, as in `won/money`.
"""

from collections.abc import Iterable
from functools import cache, cached_property

from pnm_ray.label.bulk.readings import MODEL, Word
from pnm_ray.label.dictionary import DICTIONARY, LEXICON, cmudict, first, read_lexicon
from pnm_ray.label.exact.gru import gru
from pnm_ray.label.shipped import DATA, load_arrays, unpack_lines
from pnm_ray.label.spoken.characters import fold
from pnm_ray.label.spoken.morphology import INFLECTION, Morphology, split_clitic, with_clitic

LETTER = "letter"

# The model was trained on words no longer than this, so a longer one is guessed in parts.
_MAX_GUESSED_LETTERS = 20
_NO_STRESS = str.maketrans("", "", "012")


def without_stress(phones: str) -> str:
    return phones.translate(_NO_STRESS)


def letter_phones(word: str) -> str:
    return " ".join([first(cmudict().get(letter + ".", "")) for letter in word])


@cache
def _shipped() -> dict[str, str]:
    return cmudict() | read_lexicon(str(DATA / "additions.dict"))


def _guess(words: list[str]) -> list[str]:
    # A final é is the vowel of café; the model knows no accents.
    spellings = [(word[:-1] + "ay" if word[-1] == "é" else word).replace("é", "e") for word in words]
    parts = []
    for spelling in spellings:
        size = -(-len(spelling) // -(-len(spelling) // _MAX_GUESSED_LETTERS))
        parts.append([spelling[start : start + size] for start in range(0, len(spelling), size)])
    guesses = iter(gru()([part for word in parts for part in word]))
    return [" ".join([" ".join(next(guesses)) or letter_phones(part) for part in word]).strip() for word in parts]


class Pronouncer:
    def __init__(self, lexicon: str | None) -> None:
        self.lexicon = {fold(word): entry for word, entry in read_lexicon(lexicon).items()}
        self.entries = _shipped() | self.lexicon if self.lexicon else _shipped()
        # An entry that only repeats the dictionary, as most of a full lexicon does, leaves the reading rules on.
        self.own = frozenset(
            word
            for word, entry in self.lexicon.items()
            if without_stress(first(entry)) not in without_stress(cmudict().get(word, "")).split("|")
        )
        # Tokens that are not cut at their hyphens, digits or signs.
        added = (word for word in _shipped().keys() - cmudict().keys() if "-" in word)
        self.listed = frozenset(word for word in (*added, *self.lexicon) if not _is_plain(word))

    @cached_property
    def _morphology(self) -> Morphology:
        return Morphology(self.entries, {*unpack_lines(load_arrays("common_words.npz")["words"]), *self.own})

    def __call__(self, words: Iterable[str]) -> dict[str, Word]:
        found: dict[str, Word] = {}
        unknown: dict[str, list[tuple[str, str]]] = {}
        for word in words:
            if listed := self._look_up(word):
                found[word] = listed
                continue
            stem, clitic = split_clitic(word)
            base = self._look_up(stem) if clitic else None
            if base:
                source = base.source if base.source == LETTER else INFLECTION
                found[word] = Word(f"{base.word}'{clitic}", with_clitic(base.phones, clitic), source)
            elif derived := self._morphology(stem.replace("é", "e")) if stem[-1] != "é" else None:
                phones, source = derived
                found[word] = Word(_shown(word), with_clitic(phones, clitic) if clitic else phones, source)
            else:
                unknown.setdefault(stem, []).append((word, clitic))
        if unknown:
            for forms, phones in zip(unknown.values(), _guess(list(unknown)), strict=True):
                for word, clitic in forms:
                    found[word] = Word(_shown(word), with_clitic(phones, clitic) if clitic else phones, MODEL)
        return found

    def variants(self, word: Word) -> list[str]:
        """The word's phones, then every other pronunciation that it has."""
        entry = self.entries.get(word.word) if word.source != LETTER else None
        return [word.phones, *(entry.split("|") if entry else ())]

    def _look_up(self, word: str) -> Word | None:
        if word.isupper():
            return Word(word.lower(), letter_phones(word.lower()), LETTER)
        key = word if word in self.entries else word.replace("é", "e")
        entry = self.entries.get(key)
        return Word(_shown(word), first(entry), LEXICON if key in self.lexicon else DICTIONARY) if entry else None


def _is_plain(word: str) -> bool:
    plain = word.replace("'", "").replace("é", "e")
    return plain.isascii() and plain.isalpha()


def _shown(word: str) -> str:
    return word if word.isascii() and word.isalpha() else word.replace("é", "e").partition("/")[0] or word
