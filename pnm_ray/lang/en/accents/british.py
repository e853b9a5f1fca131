"""British English: the American labeller's words, with Received Pronunciation's phones."""

from collections.abc import Mapping, Sequence
from functools import cache

from pnm_ray.inventory import ARPABET_INVENTORY
from pnm_ray.lang.en.accents.rewriter import AccentRewriter
from pnm_ray.lang.en.dictionary import DATA, current_dictionary
from pnm_ray.lang.en.spoken.morphology import INFLECTION
from pnm_ray.lang.en.spoken.stage import SpokenLabeller
from pnm_ray.lang.readings import DICTIONARY, HOMOGRAPH, LETTER, LEXICON, MODEL, Reading, Word
from pnm_ray.lexicon.shipped import first, load_arrays, unpack_lines

FILE = DATA / "british.npz"

_VOICELESS, _SIBILANTS = ("p", "t", "k", "f", "θ"), ("s", "z", "ʃ", "ʒ", "tʃ", "dʒ")


class BritishAccent:
    """A network rewrites American phones, and a lexicon holds the words on which it is wrong."""

    def __init__(self) -> None:
        arrays = load_arrays(FILE)
        self._rewrite = AccentRewriter(arrays)
        # By word, or by `key_of` for a word's readings other than the dictionary's first.
        self.exceptions = dict(zip(unpack_lines(arrays["words"]), unpack_lines(arrays["entries"]), strict=True))

    def __call__(self, words: Sequence[Word]) -> list[str]:
        """The British phones of American words."""
        listed = list(map(self._listed, words))
        rest = [word for word, phones in zip(words, listed, strict=True) if not phones]
        rewritten = iter(self._rewrite([word.word for word in rest], [word.phones for word in rest]))
        # A network may drop every phone of a fragment, such as an r.
        return [phones or next(rewritten) or "ɹ" for phones in listed]

    def _listed(self, word: Word) -> str | None:
        stem, _, clitic = word.word.rpartition("'")
        if word.source == LETTER:
            stem = stem or word.word
            phones = self.exceptions.get(stem + ".")
        elif word.source == INFLECTION and clitic == "s" and stem:
            phones = self.exceptions.get(stem)
        else:
            return self.exceptions.get(key_of(word))
        return with_s(phones) if phones and stem != word.word else phones


def key_of(word: Word) -> str:
    is_usual = word.source != HOMOGRAPH and first(current_dictionary().get(word.word, word.phones)) == word.phones
    return word.word if is_usual else f"{word.word} {word.phones}"


def with_s(phones: str) -> str:
    last = phones.rpartition(" ")[2]
    return phones + (" ɪ z" if last in _SIBILANTS else " s" if last in _VOICELESS else " z")


@cache
def british_accent() -> BritishAccent:
    return BritishAccent()


@cache
def british_dictionary() -> dict[str, str]:
    """Every word at once, which takes some seconds. Labelling does not need it."""
    accent = british_accent()
    words = [Word(word, first(entry), DICTIONARY) for word, entry in current_dictionary().items()]
    listed = {key: phones for key, phones in accent.exceptions.items() if " " not in key}
    return dict(zip(current_dictionary(), accent(words), strict=True)) | listed


def _in_arpabet(phones: str) -> str:
    symbols = ARPABET_INVENTORY.parse(phones)
    return " ".join([symbol + "0" * (symbol in ARPABET_INVENTORY.vowels) for symbol in symbols])


class BritishLabeller(SpokenLabeller):
    british = True

    def american_lexicon(self) -> Mapping[str, str]:
        """Near enough for the rules, and for the words that are made of the user's. Theirs keep their own phones."""
        shipped = british_dictionary() if self.own else {}
        unmarked = self.language.inventory.unmarked
        return {
            word: _in_arpabet(first(entry))
            for word, entry in self.own.items()
            if unmarked(first(entry)) != unmarked(shipped.get(word, ""))
        }

    def in_accent(self, readings: list[Reading]) -> list[Reading]:
        words = list(dict.fromkeys(word for reading in readings for word in reading.words))
        found = dict(zip(words, map(self._british_word, words, british_accent()(words)), strict=True))
        return [Reading(tuple(map(found.__getitem__, words)), skipped) for words, skipped, _ in readings]

    def variants(self, word: Word) -> Sequence[str]:
        if word.source == LEXICON and word.word in self.own:
            return self.own[word.word].split("|")
        others = [word._replace(phones=phones) for phones in super().variants(word)[1:]]
        found = [word.phones, *british_accent()(others)]
        # A written r is heard if a vowel follows.
        return [*found, word.phones + " ɹ"] if word.word.endswith(("r", "re")) and word.source != LETTER else found

    def _british_word(self, word: Word, phones: str) -> Word:
        if word.source == LEXICON and word.word in self.own:
            return Word(word.word, first(self.own[word.word]), LEXICON)
        if word.word.endswith("'s") and word.word[:-2] in self.own:
            return word._replace(phones=with_s(first(self.own[word.word[:-2]])))
        is_listed = word.source == MODEL and word.word in british_accent().exceptions
        return Word(word.word, phones, DICTIONARY if is_listed else word.source)
