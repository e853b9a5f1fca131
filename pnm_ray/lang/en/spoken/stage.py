"""The stage of `--rules spoken`: what a person would say."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, compress, repeat
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.lang.base import Language
from pnm_ray.lang.en import precomputed
from pnm_ray.lang.en.accents.espeak import EspeakLines, espeak_style
from pnm_ray.lang.en.dictionary import current_dictionary
from pnm_ray.lang.en.guesses import SHIPPED_TAGGER
from pnm_ray.lang.en.spoken.alternatives import other_readings
from pnm_ray.lang.en.spoken.forms import Forms
from pnm_ray.lang.en.spoken.homographs import homographs
from pnm_ray.lang.en.spoken.markup import join_chunks
from pnm_ray.lang.en.spoken.pronounce import THE_BEFORE_A_VOWEL, Pronouncer, without_stress
from pnm_ray.lang.en.spoken.rules import RULES
from pnm_ray.lang.en.spoken.rules.words import ABBREVIATING_STOPS
from pnm_ray.lang.en.spoken.scanner import PLAIN_WORDS, Scanner, split_key
from pnm_ray.lang.en.spoken.spelling import Speller
from pnm_ray.lang.en.spoken.tags import Profiler
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.punctuation import Marks, as_marks, find_marks
from pnm_ray.lang.readings import DICTIONARY, HOMOGRAPH, LETTER, LEXICON, Reading, Word, one_word_each, words_of
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.arrays import truths
from pnm_ray.text.patterns import Patterns
from pnm_ray.text.pieces import Cut, Pieces
from pnm_ray.text.splitter import PlainWords

# The first two modes are a homograph's readings, and those after the third are the rules'.
_MODES = ["first", "second", "before a vowel", *dict.fromkeys(reading for _, reading in RULES)]
_BEFORE_A_VOWEL = 2
_MODE_OF_RULE = np.array([_MODES.index(reading, 3) for _, reading in RULES])
# Above these bits, a mode holds the id of the rule's partner.
_MODE_BITS = 8
_ARTICLES = frozenset(("the", "The", "THE"))


class SpokenLabeller(Labeller):
    british = False

    def __init__(self, language: Language, options: LabelOptions) -> None:
        super().__init__(language, options)
        tagger = language.tagger or SHIPPED_TAGGER
        self.pronouncer = Pronouncer(self.american_lexicon(), tagger)
        self._speller = Speller(self.pronouncer.entries, self.pronouncer.own, self.pronouncer.lexicon)
        self._forms = Forms(self._speller, self.british)
        self._scan = Scanner(self.pronouncer.listed)
        self._patterns = Patterns([pattern for pattern, _ in RULES])
        self._profiles = Profiler(self._patterns, self._speller, self.pronouncer.own)
        self._homographs = homographs()
        # A user's words may be the parts of others, so with a lexicon those are worked out afresh.
        self._quick_look_ups = [_in_dictionary] + [_precomputed] * (tagger == SHIPPED_TAGGER and not self.own)
        self._espeak_lines: EspeakLines | None = None

    def american_lexicon(self) -> Mapping[str, str]:
        """The user's lexicon in ARPABET."""
        return self.own

    def in_accent(self, readings: list[Reading]) -> list[Reading]:
        """American readings in the labeller's own accent."""
        return readings

    def split(self, texts: pa.Array) -> Pieces:
        return super().split(join_chunks(texts))

    def cut(self, chunk: str) -> Sequence[Cut]:
        return self._scan(chunk)

    def plain_words(self) -> PlainWords:
        return PLAIN_WORDS

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        if not keys or not isinstance(keys[0], str):
            return self.in_accent(self._read_each(keys))
        lower = list(map(str.lower, keys))
        ordinary = np.flatnonzero(self._speller.are_ordinary(keys, lower))
        readings = np.empty(len(keys), object)
        rest = np.ones(len(keys), bool)
        for look_up in self._quick_look_ups:
            found, words = look_up(list(map(lower.__getitem__, ordinary.tolist())))
            readings[ordinary[found]], rest[ordinary[found]] = np.fromiter(one_word_each(words), object), False
            ordinary = ordinary[~found]
        readings[rest] = np.fromiter(self._read_each(list(compress(keys, rest.tolist()))), object)
        return self.in_accent(readings.tolist())

    def choose(self, pieces: Pieces) -> np.ndarray:
        chosen = pieces.values(self.readings.add)
        positions, second = self._homographs.choose(pieces)
        if positions.size:
            chosen[positions] = self.vary(pieces, positions, second)
        positions, rules, partners = self._patterns.match(pieces, pieces.vocabulary.column(self._profiles))
        if positions.size:
            partner_ids = pieces.ids[positions + partners].astype(np.int64) * (partners != 0)
            chosen[positions] = self.vary(pieces, positions, partner_ids << _MODE_BITS | _MODE_OF_RULE[rules])
        if "the" not in self.pronouncer.own:
            positions = self._articles_before_vowels(pieces, chosen)
            chosen[positions] = self.readings.ids([("the", _BEFORE_A_VOWEL)])
        return chosen

    def columns(self, pieces: Pieces, chosen: np.ndarray, word_fields: Sequence[str]) -> pa.Table:
        table = super().columns(pieces, chosen, word_fields)
        if self.options.format != "espeak":
            return table
        readings, ids = self.punctuate(pieces, chosen)
        if self._espeak_lines is None:
            self._espeak_lines = EspeakLines(espeak_style("en" if self.british else "en-us"), readings)
        return table.set_column(0, "phonemes", self._espeak_lines(ids, pieces.offsets))

    def marks(self, pieces: Pieces, chosen: np.ndarray) -> Marks:
        """A rule that silences a mark takes it away."""
        allowed = chosen == pieces.values(self.readings.add)
        stops, profiles = self._stops
        allowed[stops.match(pieces, pieces.vocabulary.column(profiles))[0]] = False
        return find_marks(pieces, self.readings, chosen, _marks, allowed)

    @cached_property
    def _stops(self) -> tuple[Patterns, Profiler]:
        patterns = Patterns(ABBREVIATING_STOPS)
        return patterns, Profiler(patterns, self._speller, frozenset())

    def variants(self, word: Word) -> Sequence[str]:
        return self.pronouncer.variants(word)

    def other_readings(self, written: str, words: Sequence[Word]) -> list[tuple[Word, ...]]:
        usual = " ".join([word.word.upper() if word.source == LETTER else word.word for word in words])
        readings = self._pronounced([said.split() for said in other_readings(written, usual)])
        return [reading.words for reading in self.in_accent(readings)]

    def forget(self) -> None:
        super().forget()
        self.pronouncer.forget()
        self._espeak_lines = None

    def _read_each(self, keys: list[Any]) -> list[Reading]:
        return self._pronounced(list(map(self._say, keys)))

    def _pronounced(self, said: Sequence[list[str] | Reading]) -> list[Reading]:
        find = self.pronouncer(chain.from_iterable([words for words in said if type(words) is list])).__getitem__
        readings = [words if isinstance(words, Reading) else Reading(tuple(map(find, words))) for words in said]
        for index in [index for index, words in enumerate(said) if "the" in words]:
            readings[index] = _with_articles(readings[index])
        return readings

    def _say(self, key: str | tuple[str, int]) -> list[str] | Reading:
        """The spoken words, or the whole reading where there is nothing to look up."""
        if isinstance(key, str):
            return Reading(skipped=(split_key(key)[1],)) if key.startswith("skip ") else self._forms.usual(key).split()
        piece, mode = key
        partner_id, mode = divmod(mode, 1 << _MODE_BITS)
        if mode < _BEFORE_A_VOWEL:
            return Reading((self._homograph(piece.lower(), mode),))
        if mode == _BEFORE_A_VOWEL:
            return Reading((THE_BEFORE_A_VOWEL,))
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

    def _articles_before_vowels(self, pieces: Pieces, chosen: np.ndarray) -> np.ndarray:
        """Silent pieces, such as a quotation mark and a currency sign, may stand between."""
        positions = np.flatnonzero(pieces.values(_are_articles))
        ends = pieces.offsets[1:].take(pieces.rows.take(positions))
        following = positions + 1
        for _ in range(2):
            following += self.readings.are_silent(chosen.take(following, mode="clip"))
        opens_with_vowel = self.readings.column(self._open_with_vowels).take(chosen.take(following, mode="clip"))
        return positions[opens_with_vowel & (following < ends)]

    def _open_with_vowels(self, readings: list[Reading]) -> np.ndarray:
        openings = {"ˈ", "ˌ", *(vowel[0] for vowel in self.language.inventory.vowels)}
        return truths([words and words[0][1][0] in openings for words, _, _ in readings])


def _in_dictionary(words: list[str]) -> tuple[np.ndarray, list[Word]]:
    """Which words it has, and those."""
    entries = list(map(current_dictionary().get, words))
    phones = [entry.partition("|")[0] for entry in entries if entry]
    return truths(entries), words_of(compress(words, entries), phones, repeat(DICTIONARY))


def _precomputed(words: list[str]) -> tuple[np.ndarray, list[Word]]:
    found = precomputed.look_up(words)
    return truths(found), list(filter(None, found))


def _are_articles(keys: list[str]) -> np.ndarray:
    return truths(map(_ARTICLES.__contains__, keys))


def _marks(keys: list[str]) -> np.ndarray:
    return as_marks([text if kind in ("mark", "hyphen", "prime") else "" for kind, text in map(split_key, keys)])


def _with_articles(reading: Reading) -> Reading:
    words = list(reading.words)
    for index, word in enumerate(words[:-1]):
        if word.word == "the" and word.source == DICTIONARY and words[index + 1].phones[0] in "AEIOU":
            words[index] = THE_BEFORE_A_VOWEL
    return reading._replace(words=tuple(words))
