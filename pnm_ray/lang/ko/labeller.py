"""Korean's labeller. A word is what stands between spaces, with its particles."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.lang.cjk.english import read_english
from pnm_ray.lang.ko import Korean
from pnm_ray.lang.ko.bulk import label_in_bulk
from pnm_ray.lang.ko.context import HANGUL, ParticleNormaliser, are_dependent, end_in_l
from pnm_ray.lang.ko.grammar import KoreanGrammar
from pnm_ray.lang.ko.loans import in_hangul
from pnm_ray.lang.ko.sounds import RULES, tensed
from pnm_ray.lang.readings import LETTER, LEXICON, Reading, Word, one_word_each
from pnm_ray.lang.spaced import SpacedLabeller
from pnm_ray.lang.tokens import Phrase
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.normaliser import Normaliser
from pnm_ray.text.pieces import Cut, Pieces
from pnm_ray.text.splitter import PlainWords
from pnm_ray.text.tables import pairs
from pnm_ray.text.tokens import ADDRESS, TAG, is_silent

_RUN = re.compile(r"[가-힣]+|\d+|[A-Za-zÀ-ɏ]+(?:'[a-z]+)?|[^\W\d_A-Za-z가-힣]+|.")
_PLAIN_WORDS = PlainWords("[가-힣]+", {}, {mark: mark for mark in ".,;:?!)"})
_COUNTED = re.compile(r"([0-9]{1,15}[가-힣]+)([.,]?)\s*")
_FEWEST_BULK_BYTES, _MOST_BULK_BYTES = 10_000, 12 << 20
_TAG = re.compile(TAG)
_CONSONANT_NAMES = pairs(
    """ㄱ=기역; ㄴ=니은; ㄷ=디귿; ㄹ=리을; ㅁ=미음; ㅂ=비읍; ㅅ=시옷; ㅇ=이응; ㅈ=지읒; ㅊ=치읓; ㅋ=키읔; ㅌ=티읕;
    ㅍ=피읖; ㅎ=히읗"""
)
# Tokens come in Unicode's compatibility form, in which a lone letter is a syllable's first.
_TYPED_LETTERS = {ord(unicodedata.normalize("NFKC", chr(code))): code for code in range(ord("ㄱ"), ord("ㅣ") + 1)}
_PARTICLE = re.compile(
    "들?(?:[이가은는을를와과의도만에로]|으로|에서|에게|한테|부터|까지|보다|처럼|이다|입니다|이[고나라며])?"
)


class KoreanLabeller(SpacedLabeller):
    """A key may also be `(token, 1)`, for a word that begins with a tense consonant."""

    language: Korean
    grammar: KoreanGrammar

    @cached_property
    def normaliser(self) -> Normaliser:
        return ParticleNormaliser(self.grammar)

    def __call__(self, texts: pa.Array, word_fields: Sequence[str] | None = None) -> pa.Table:
        options, label = self.options, super().__call__
        is_bare = options.format in ("plain", "ipa") and not (options.words or options.punctuation or self.own)
        is_large = texts.nbytes > _MOST_BULK_BYTES
        if not is_bare or texts.nbytes < _FEWEST_BULK_BYTES or (is_large and len(texts) == 1):
            return label(texts, word_fields)
        if is_large:
            return pa.concat_tables([self(texts[: len(texts) // 2]), self(texts[len(texts) // 2 :])])
        return label_in_bulk(texts, self.language.reader, self.language.notation(options), label)

    def cut(self, chunk: str) -> Sequence[Cut]:
        """A number with its counter is one token if nothing else can change its reading, so it is read only once."""
        counted = _COUNTED.fullmatch(chunk)
        if not counted:
            return super().cut(chunk)
        end = counted.end(1)
        return [(counted[1], 0, end), *[(mark, at, at + 1) for at, mark in enumerate(counted[2], end)]]

    def plain_words(self) -> PlainWords | None:
        return None if self.own else _PLAIN_WORDS

    def choose(self, pieces: Pieces) -> np.ndarray:
        chosen = super().choose(pieces)
        at = np.flatnonzero(pieces.values(are_dependent))
        at = at[pieces.vocabulary.column(end_in_l)[pieces.window(at, [-1])[0]]]
        # One that is part of a number has another reading already.
        at = at[chosen[at] == pieces.vocabulary.column(self.readings.ids)[pieces.ids[at]]]
        chosen[at] = self.vary(pieces, at, np.ones(len(at), int))
        return chosen

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        own = self.own
        is_plain = [type(key) is str and HANGUL.fullmatch(key) and not (own and self._stem(key)) for key in keys]
        plain = [key for key, wanted in zip(keys, is_plain, strict=True) if wanted]
        words = iter(one_word_each(self.language.pronounce(plain)))
        others = iter(self._read_others([key for key, wanted in zip(keys, is_plain, strict=True) if not wanted]))
        return [next(words if wanted else others) for wanted in is_plain]

    def _stem(self, word: str) -> str:
        """The user's word that this one is, or that it is with a particle."""
        stems = (word[:size] for size in range(len(word), max(len(word) - 4, 0), -1))
        return next((stem for stem in stems if stem in self.own and _PARTICLE.fullmatch(word, len(stem))), "")

    def _with_particle(self, stem: str, particle: str) -> str:
        """The stem's last consonant meets the particle as it would in the usual reading of the two."""
        phones = first(self.own[stem]).split()
        if not particle:
            return " ".join(phones)
        last = stem[-1] if HANGUL.match(stem[-1]) else "아"
        alone, joined = (word.phones.split() for word in self.language.pronounce([last, last + particle]))
        if phones[-1] == alone[-1]:
            return " ".join(phones[:-1] + joined[len(alone) - 1 :])
        return " ".join(phones + self.language.pronounce(["아" + particle])[0].phones.split()[1:])

    def _read_others(self, keys: list[Any]) -> list[Reading]:
        phrases = list(map(self._phrase, keys))
        tokens = list({token: None for phrase in phrases for token in phrase.words.split()})
        runs = list({run: None for token in tokens for run in _RUN.findall(token) if not HANGUL.match(run)})
        spelt = dict(zip(runs, self._in_hangul(runs), strict=True))
        parts = {token: [spelt.get(run, (run, RULES)) for run in _RUN.findall(token)] for token in tokens}
        hangul = ["".join([text or "" for text, _ in found]).replace(" ", "") for found in parts.values()]
        said = dict(zip(tokens, self.language.pronounce(hangul), strict=True))
        readings = []
        for key, (written, source) in zip(keys, phrases, strict=True):
            words, skipped = [], []
            for token in written.split():
                word = self.language.spelling(token)
                if stem := self._stem(word):
                    phones = self._with_particle(stem, word[len(stem) :])
                    words.append(Word(word, phones, LEXICON))
                elif _TAG.fullmatch(token):
                    skipped.append(token)
                else:
                    unread = [run for run in _RUN.findall(token) if run in spelt and spelt[run][0] is None]
                    skipped += [run.translate(_TYPED_LETTERS) for run in unread]
                    phones = tensed(said[token].phones) if type(key) is tuple else said[token].phones
                    own_source = next((name for _, name in parts[token] if name != RULES), RULES)
                    words += [Word(word, phones, source or own_source)] if phones else []
            readings.append(Reading(tuple(words), tuple(skipped)))
        return readings

    def _phrase(self, key: Any) -> Phrase:
        if isinstance(key, Phrase):
            return key
        token = key if isinstance(key, str) else key[0]
        if token not in self.own and (words := self.grammar.symbol(token)):
            return Phrase(words, "symbol")
        if token[0].isdecimal() and not self._stem(token):
            found = self.normaliser.expand(re.findall(r"\d+", token)[0], token, 0)
            if found and found.end == len(token):
                return Phrase(found.words, found.source)
        if "." in token and re.fullmatch(ADDRESS, token):
            return Phrase(
                re.sub(r"^https?://|/", " ", token).replace(".", f" {self.grammar.dot} ").replace("@", " 앳 "), ""
            )
        return Phrase(token, "")

    def _in_hangul(self, runs: list[str]) -> list[tuple[str | None, str]]:
        """What is said for each run of other characters, with its source: nothing for a mark, and None to skip it."""
        found: list[tuple[str | None, str]] = []
        for run, english in zip(runs, read_english(runs), strict=True):
            if english:
                found.append(("".join(map(in_hangul, english.parts)), english.source))
            elif run.isdecimal():
                found.append((self.grammar.digits(run), "number"))
            elif name := _CONSONANT_NAMES.get(run.translate(_TYPED_LETTERS)):
                found.append((name, LETTER))
            else:
                found.append(("" if len(run) == 1 and is_silent(run) else None, RULES))
        return found
