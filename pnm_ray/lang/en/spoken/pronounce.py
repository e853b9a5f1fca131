"""The phones of spoken words: from a lexicon or the dictionary, else by morphology, else guessed by a model.

A spoken word is in lower case, or is a capital for that letter's name. After a `/` comes a sense that has its own
entry, as in `won/money`. `JOIN` stands between the known parts of one word, such as PayPal, and `CUT` between a
fragment and the word, if any, that it begins.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from pnm_ray.inventory import ARPABET_INVENTORY
from pnm_ray.lang.en.dictionary import current_dictionary
from pnm_ray.lang.en.guesses import guess, letter_phones
from pnm_ray.lang.en.spoken import sounds
from pnm_ray.lang.en.spoken.characters import fold
from pnm_ray.lang.en.spoken.morphology import (
    COMPOUND,
    INFLECTION,
    RESPELLING,
    Morphology,
    common_words,
    compound,
    split_clitic,
    with_clitic,
)
from pnm_ray.lang.readings import DICTIONARY, LETTER, LEXICON, MODEL, Word
from pnm_ray.lexicon.shipped import first

JOIN, CUT = "\x01", "\x02"
FRAGMENT = "fragment"
THE_BEFORE_A_VOWEL = Word("the", "DH IY0", DICTIONARY)

_SENSES = {
    "won/money": "W AA1 N", "real/money": "R EY0 AA1 L", "chi/greek": "K AY1", "re/prefix": "R IY1",
    "de/prefix": "D IY1", "n/and": "AH0 N", "bi/prefix": "B AY1", "tri/prefix": "T R AY1",
}  # fmt: skip
# The dictionary has many more words with hyphens, which are better read by their parts.
_HYPHENATED = "uh-huh uh-oh uh-uh huh-uh um-hum mm-hmm mm-hm co-op e-mail e-mails wi-fi sci-fi lo-fi hi-fi".split()
# How these are also said in quick speech. An aligner may choose them.
_CASUAL = {
    "and": "AH0 N|AE1 N", "of": "AH0", "them": "AH0 M", "him": "IH0 M", "his": "IH0 Z", "her": "ER0", "he": "IY0",
    "you": "Y AH0", "your": "Y ER0", "have": "AH0 V", "from": "F ER0 M", "but": "B AH0 T", "at": "AH0 T",
    "because": "K AH1 Z", "probably": "P R AA1 B L IY0|P R AA1 L IY0", "going": "G OW1 IH0 N|G AH1 N", "to": "AH0",
    "want": "W AA1 N", "just": "JH AH1 S", "don't": "D OW1 N", "about": "B AW1 T", "uh": "AA1|EH1", "um": "AA1 M|M",
}  # fmt: skip
_NOT_PLAIN = re.compile("[^a-zé']")
without_stress = ARPABET_INVENTORY.unmarked


class Pronouncer:
    def __init__(self, lexicon: Mapping[str, str], tagger: str) -> None:
        self._tagger = tagger
        self.lexicon = {fold(word): entry for word, entry in lexicon.items()}
        shipped = current_dictionary()
        self.entries = shipped | self.lexicon if lexicon else shipped
        # An entry that only repeats the dictionary, as most of a full lexicon does, leaves the reading rules on.
        self.own = frozenset(
            word
            for word, entry in self.lexicon.items()
            if without_stress(first(entry)) not in without_stress(shipped.get(word, "")).split("|")
        )
        # Tokens that are not cut at their hyphens, digits or signs.
        self.listed = frozenset([*_HYPHENATED, *filter(_NOT_PLAIN.search, self.own)])
        self._found: dict[str, Word] = {}

    @cached_property
    def _morphology(self) -> Morphology:
        return Morphology(self.entries, common_words() | self.own)

    def forget(self) -> None:
        self._found = {}

    def __call__(self, words: Iterable[str]) -> dict[str, Word]:
        """A mapping that holds at least `words`."""
        found = self._found
        unknown, made_of_parts = [], []
        for word in set(words).difference(found):
            if listed := self._look_up(word):
                found[word] = listed
            elif not word.isalpha() and (JOIN in word or CUT in word or split_clitic(word)[1]):
                made_of_parts.append(word)
            elif word[-1] != "é" and (derived := self._morphology(word.replace("é", "e"))):
                found[word] = Word(_shown(word), *derived)
            else:
                unknown.append(word)
        if made_of_parts:
            # Their parts are guessed in one batch with the rest, and the wholes are then put together.
            self([part for word in made_of_parts for part in _parts(word)] + unknown)
            found.update({word: self._from_parts(word) for word in made_of_parts})
        elif unknown:
            # A final é is the vowel of café; the model knows no accents.
            spellings = [(word[:-1] + "ay" if word[-1] == "é" else word).replace("é", "e") for word in unknown]
            guesses = zip(unknown, guess(spellings, self._tagger), strict=True)
            found.update({word: Word(_shown(word), phones, MODEL) for word, phones in guesses})
        return found

    def variants(self, word: Word) -> list[str]:
        """The word's phones, then every other pronunciation that it has."""
        if word.source in (LETTER, FRAGMENT):
            return [word.phones]
        casual = _CASUAL.get(word.word) if word.source != LEXICON else None
        return "|".join(filter(None, [word.phones, self.entries.get(word.word), casual])).split("|")

    def _look_up(self, word: str) -> Word | None:
        if len(word) == 1 and word.isupper():
            return Word(word.lower(), letter_phones(word.lower()), LETTER)
        key = word if word in self.entries else word.replace("é", "e")
        if key in self.lexicon:
            return Word(key, first(self.lexicon[key]), LEXICON)
        if phones := sounds.interjection(word):
            return Word(word, phones, RESPELLING)
        entry = self.entries.get(key) or _SENSES.get(word)
        return Word(_shown(word), first(entry), DICTIONARY) if entry else None

    def _from_parts(self, word: str) -> Word:
        parts = [self._found[part] for part in _parts(word)]
        if CUT in word:
            fragment = word.partition(CUT)[0]
            return Word(fragment, sounds.beginning(fragment, parts[0].phones if parts else ""), FRAGMENT)
        shown, phones = "".join([part.word for part in parts]), compound([part.phones for part in parts])
        sources = {part.source for part in parts}
        source = (
            MODEL if MODEL in sources else COMPOUND if len(parts) > 1 else LETTER if LETTER in sources else INFLECTION
        )
        clitic = split_clitic(word)[1]
        return Word(f"{shown}'{clitic}", with_clitic(phones, clitic), source) if clitic else Word(shown, phones, source)


def _parts(word: str) -> list[str]:
    return word.partition(CUT)[2].split() if CUT in word else split_clitic(word)[0].split(JOIN)


def _shown(word: str) -> str:
    return word.replace("é", "e").partition("/")[0]
