"""The phones of spoken words: from a lexicon or the dictionary, else by morphology, else guessed by a model.

A spoken word is in lower case, or is a capital for that letter's name. After a `/` comes a sense that has its own
entry, as in `won/money`, and `JOIN` stands between the known parts of one word, such as PayPal.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from pnm_ray.kit.tagger import Tagger
from pnm_ray.lang.en import ENGLISH
from pnm_ray.lang.en.dictionary import DATA, cmudict
from pnm_ray.lang.en.spoken.characters import fold
from pnm_ray.lang.en.spoken.morphology import (
    COMPOUND,
    INFLECTION,
    RESPELLING,
    Morphology,
    compound,
    split_clitic,
    with_clitic,
)
from pnm_ray.lang.readings import DICTIONARY, LETTER, LEXICON, MODEL, Word
from pnm_ray.lexicon.shipped import first, load_arrays, unpack_lines

JOIN = "\x01"
# A closed-mouth sound of any length.
HUM = re.compile("h+m+|mm+")

# The model was trained on words no longer than this, so a longer one is guessed in parts.
_MAX_GUESSED_LETTERS = 20
_NO_STRESS = str.maketrans("", "", "012")
_NOT_PLAIN = re.compile("[^a-zé']")


def without_stress(phones: str) -> str:
    return phones.translate(_NO_STRESS)


def letter_phones(word: str) -> str:
    return " ".join([first(cmudict().get(letter + ".", "")) for letter in word])


@cache
def _additions() -> dict[str, str]:
    added = ENGLISH.own_lexicon(str(DATA / "additions.dict"))
    return {word: f"{entry}|{cmudict()[word]}" if word in cmudict() else entry for word, entry in added.items()}


@cache
def common_words() -> frozenset[str]:
    """The dictionary's words that are not just names."""
    return frozenset(unpack_lines(load_arrays(DATA / "common_words.npz")["words"]))


def _guess(words: list[str], tagger: str) -> list[str]:
    # A final é is the vowel of café; the model knows no accents.
    spellings = [(word[:-1] + "ay" if word[-1] == "é" else word).replace("é", "e") for word in words]
    parts = []
    for spelling in spellings:
        size = -(-len(spelling) // -(-len(spelling) // _MAX_GUESSED_LETTERS))
        parts.append([spelling[start : start + size] for start in range(0, len(spelling), size)])
    guesses = iter(Tagger.load(tagger).words([part for word in parts for part in word]))
    return [" ".join([" ".join(next(guesses)) or letter_phones(part) for part in word]).strip() for word in parts]


class Pronouncer:
    def __init__(self, lexicon: Mapping[str, str], tagger: str) -> None:
        self._tagger = tagger
        self.lexicon = {fold(word): entry for word, entry in lexicon.items()}
        self.entries = cmudict() | _additions() | self.lexicon
        # An entry that only repeats the dictionary, as most of a full lexicon does, leaves the reading rules on.
        self.own = frozenset(
            word
            for word, entry in self.lexicon.items()
            if without_stress(first(entry)) not in without_stress(cmudict().get(word, "")).split("|")
        )
        # Tokens that are not cut at their hyphens, digits or signs.
        hyphenated = [word for word in _additions() if "-" in word]
        self.listed = frozenset([*hyphenated, "uh-huh", "co-op", *filter(_NOT_PLAIN.search, self.own)])
        self._found: dict[str, Word] = {}

    @cached_property
    def _morphology(self) -> Morphology:
        return Morphology(self.entries, {*common_words(), *self.own})

    def forget(self) -> None:
        self._found = {}

    def __call__(self, words: Iterable[str]) -> dict[str, Word]:
        """A mapping that holds at least `words`."""
        found = self._found
        unknown, made_of_parts = [], []
        for word in set(words).difference(found):
            if listed := self._look_up(word):
                found[word] = listed
            elif JOIN in word or split_clitic(word)[1]:
                made_of_parts.append(word)
            elif HUM.fullmatch(word):
                found[word] = Word(word, "HH M" if word[0] == "h" else "AH1 M", RESPELLING)
            elif word[-1] != "é" and (derived := self._morphology(word.replace("é", "e"))):
                found[word] = Word(_shown(word), *derived)
            else:
                unknown.append(word)
        if made_of_parts:
            # Their parts are guessed in one batch with the rest, and the wholes are then put together.
            self([part for word in made_of_parts for part in split_clitic(word)[0].split(JOIN)] + unknown)
            found.update({word: self._from_parts(word) for word in made_of_parts})
        elif unknown:
            guesses = zip(unknown, _guess(unknown, self._tagger), strict=True)
            found.update({word: Word(_shown(word), phones, MODEL) for word, phones in guesses})
        return found

    def variants(self, word: Word) -> list[str]:
        """The word's phones, then every other pronunciation that it has."""
        entry = self.entries.get(word.word) if word.source != LETTER else None
        return [word.phones, *(entry.split("|") if entry else ())]

    def _look_up(self, word: str) -> Word | None:
        if len(word) == 1 and word.isupper():
            return Word(word.lower(), letter_phones(word.lower()), LETTER)
        key = word if word in self.entries else word.replace("é", "e")
        entry = self.entries.get(key)
        if key in self.lexicon and entry:
            return Word(key, first(entry), LEXICON)
        return Word(_shown(word), first(entry), DICTIONARY) if entry else None

    def _from_parts(self, word: str) -> Word:
        stem, clitic = split_clitic(word)
        parts = [self._found[part] for part in stem.split(JOIN)]
        shown, phones = "".join([part.word for part in parts]), compound([part.phones for part in parts])
        sources = {part.source for part in parts}
        source = (
            MODEL if MODEL in sources else COMPOUND if len(parts) > 1 else LETTER if LETTER in sources else INFLECTION
        )
        return Word(f"{shown}'{clitic}", with_clitic(phones, clitic), source) if clitic else Word(shown, phones, source)


def _shown(word: str) -> str:
    return word.replace("é", "e").partition("/")[0]
