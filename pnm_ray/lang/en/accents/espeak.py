"""Lines in the symbols of espeak-ng, on which Piper's voices were trained.

A network rewrites each word's phones. espeak-ng also weakens, stresses and joins common words by their neighbours,
which a table gives. scripts/english/espeak.py learns both from its output.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.buffers import string_array, string_parts
from pnm_ray.lang.en.accents.rewriter import AccentRewriter
from pnm_ray.lang.en.dictionary import DATA
from pnm_ray.lang.readings import LETTER, LEXICON, PUNCTUATION, Reading, Readings, Word
from pnm_ray.lexicon.shipped import load_arrays, unpack_lines
from pnm_ray.phones import IPA_STRESS, Notation
from pnm_ray.text.arrays import Growing, Spans, Strings
from pnm_ray.text.pieces import Numbering

# A neighbour is known by its kind, or if it is a common word by its number, which is above these.
ANY, PAUSE, CONSONANT, VOWEL, FIRST_COMMON = range(5)
NUMBER_BITS = 16
# A rule's key is a word, the word before it and the word after it. The most specific rule that exists applies.
NAMED, KIND, UNSEEN = range(3)
TEMPLATES = (
    (NAMED, NAMED),
    (KIND, NAMED),
    (UNSEEN, NAMED),
    (NAMED, KIND),
    (KIND, KIND),
    (UNSEEN, KIND),
    (UNSEEN, UNSEEN),
)

# Voices have learnt only the marks that end a clause.
_CLAUSE_MARKS = {mark: mark for mark in ",.;:!?"} | dict.fromkeys(("—", "–", "--", "…"), ";")
_IPA = Notation("ipa")
# Where espeak-ng's symbol is not our IPA.
_LONG_VOWELS = {"AA": "ɑː", "AO": "ɔː", "IY": "iː", "UW": "uː", "ER": "ɜː"}
_SYMBOLS = {vowel + stress: symbol for vowel, symbol in _LONG_VOWELS.items() for stress in ("", "0", "1", "2")}
_SYMBOLS |= {"IY0": "i", "ER0": "ɚ", "æ": "a", "ɛə": "eə", "ɪə": "iə"}
_VOWELS = frozenset("aeiouæɐɑɒɔəɚɛɜɪʊʌᵻˈˌ")
# By espeak-ng's voice. Its plain `en` is British.
_BEFORE_A_LINKING_R = {"en-us": ("ɚ", "ɜː"), "en": ("ə", "ɜː", "ɑː", "ɔː")}


def name_of(word: Word) -> str:
    """A homograph's readings are different words."""
    return f"{word.word.upper() if word.source == LETTER else word.word} {word.phones}"


def _symbol_for_symbol(phones: str) -> str:
    """A user's phones are kept as they are. If they say nothing of stress, the first full vowel takes it."""
    symbols = [_SYMBOLS.get(phone.lstrip("ˈˌ")) or _IPA.symbols([phone]).strip(" ˈˌ") for phone in phones.split()]
    marks = [IPA_STRESS.get(phone[-1]) or phone[0] * (phone[0] in "ˈˌ") for phone in phones.split()]
    form = "".join(map(str.__add__, marks, symbols))
    return form if any(marks) or "0" in phones else re.sub("(?=[aeiouɑɒɔɛɜɪʊʌæ])", "ˈ", form, count=1)


def rule_keys(numbers: np.ndarray, kinds: np.ndarray, firsts: np.ndarray) -> list[np.ndarray]:
    """For each template, the key of each word. `firsts` says which words open a row."""

    def neighbours(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.where(firsts, PAUSE, np.roll(values, 1)), np.where(np.roll(firsts, -1), PAUSE, np.roll(values, -1))

    # Of the word before, a kind says only whether there is one.
    before_kinds, after_kinds = neighbours(kinds)
    before, after = neighbours(numbers)
    befores, afters = (before, np.minimum(before_kinds, CONSONANT), ANY), (after, after_kinds, ANY)
    own = numbers.astype(np.int64) << 2 * NUMBER_BITS
    return [own | np.int64(befores[left]) << NUMBER_BITS | afters[right] for left, right in TEMPLATES]


class EspeakStyle:
    def __init__(self, voice: str, arrays: dict[str, np.ndarray]) -> None:
        self._rewrite = AccentRewriter(arrays)
        self._linked_endings = _BEFORE_A_LINKING_R[voice]
        self._numbers = {name: number for number, name in enumerate(unpack_lines(arrays["common"]), FIRST_COMMON)}
        self._listed = dict(zip(unpack_lines(arrays["listed"]), unpack_lines(arrays["listed_forms"]), strict=True))
        # espeak-ng pauses before some words, such as "and", so no r links to them.
        self._apart = frozenset(unpack_lines(arrays["apart"]))
        self.rule_keys, self.rule_forms = arrays["rule_keys"], unpack_lines(arrays["rule_forms"])

    def describe(self, words: Sequence[Word]) -> list[tuple[int, int, str, str]]:
        """Each word's number and kind, and its forms before a consonant and before a vowel."""
        rewritten = self._rewrite([word.word for word in words], [word.phones for word in words])
        described = []
        for word, phones in zip(words, rewritten, strict=True):
            if word.source == PUNCTUATION:
                described.append((PAUSE, PAUSE, word.word + " ", word.word + " "))
                continue
            if word.source == LEXICON or not phones or not self._rewrite.knows(word.phones):
                name, form = "", _symbol_for_symbol(word.phones)
            else:
                name = name_of(word)
                form = self._listed.get(name) or phones.replace(" ", "")
            kind = VOWEL if form[:1] in _VOWELS and word.word not in self._apart else CONSONANT
            linked = form + "ɹ" * form.endswith(self._linked_endings)
            described.append((self._numbers.get(name, kind), kind, form + " ", linked + " "))
        return described


@cache
def espeak_style(voice: str) -> EspeakStyle:
    return EspeakStyle(voice, load_arrays(DATA / f"espeak-{voice}.npz"))


class EspeakLines:
    """Writes rows of readings. The forms of the rules come first among its strings, and then two for each word."""

    def __init__(self, style: EspeakStyle, readings: Readings) -> None:
        self._style, self._readings = style, readings
        self.words = Numbering()
        self._spans, self._word_ids = Spans(), Growing(np.int32)
        self._numbers, self._kinds = Growing(np.int32), Growing(np.int32)
        self._forms = Strings()
        self._forms.extend(style.rule_forms)

    def __call__(self, chosen: np.ndarray, offsets: np.ndarray) -> pa.Array:
        words, rows = self.word_rows(chosen, offsets)
        forms = self.usual_forms(words, rows)
        known = self._style.rule_keys
        for keys in reversed(self.keys(words, rows)):
            places = np.searchsorted(known, keys)
            np.copyto(forms, places, where=known.take(places, mode="clip") == keys)
        word_bytes, data = string_parts(self._forms.take(forms))
        lines = pc.replace_substring_regex(string_array(word_bytes[rows], data), " ([,.;:!?])", r"\1")
        return pc.ascii_trim(lines, " ")

    def word_rows(self, chosen: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the words, and the offsets of the rows among them."""
        self._learn(self._readings.all[len(self._spans.values) - 1 :])
        items, piece_words = self._spans.items(chosen)
        return self._word_ids.values.take(items), piece_words[offsets]

    def usual_forms(self, words: np.ndarray, rows: np.ndarray) -> np.ndarray:
        before_vowel = np.roll((self._kinds.values.take(words) == VOWEL) & ~_firsts(rows), -1)
        return len(self._style.rule_forms) + 2 * words.astype(np.intp) + before_vowel

    def keys(self, words: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        return rule_keys(self._numbers.values.take(words), self._kinds.values.take(words), _firsts(rows))

    def forms(self, ids: np.ndarray) -> list[str]:
        return self._forms.take(ids).to_pylist()

    def _learn(self, readings: list[Reading]) -> None:
        kept = [[word for word in map(_as_voices_know_it, reading.words) if word] for reading in readings]
        self._spans.add(list(map(len, kept)))
        self._word_ids.extend(self.words.ids(list(chain.from_iterable(kept)), self._learn_words))

    def _learn_words(self, words: list[Word]) -> None:
        numbers, kinds, *forms = zip(*self._style.describe(words), strict=True)
        self._numbers.extend(numbers)
        self._kinds.extend(kinds)
        self._forms.extend(list(chain.from_iterable(zip(*forms, strict=True))))


def _as_voices_know_it(word: Word) -> Word | None:
    if word.source != PUNCTUATION:
        return word
    return Word(_CLAUSE_MARKS[word.word], "", PUNCTUATION) if word.word in _CLAUSE_MARKS else None


def _firsts(rows: np.ndarray) -> np.ndarray:
    firsts = np.zeros(rows[-1] + 1, bool)
    firsts[rows] = True
    return firsts[:-1]
