"""Japanese's labeller: Open JTalk's morphemes, joined into words."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pnm_ray.lang.cjk.english import EnglishWord
from pnm_ray.lang.cjk.keys import text_of
from pnm_ray.lang.cjk.language import UnspacedLanguage
from pnm_ray.lang.cjk.spoken_text import FOREIGN, INSIDE_WORD, SOURCES, SpokenText
from pnm_ray.lang.cjk.unspaced import FoundWords, UnspacedLabeller
from pnm_ray.lang.ja.kana import kana_phones, mora_count
from pnm_ray.lang.ja.loans import in_katakana
from pnm_ray.lang.ja.morphemes import Analyser, Morpheme, as_spoken
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.readings import DICTIONARY, Reading, Word
from pnm_ray.text.cldr import spell

# Open JTalk has a buffer of fixed size, so a long row is read a sentence at a time, or failing that a clause.
_SENTENCE = re.compile(r"[^\n]{0,400}\n|.{1,400}[。!?]|.{1,400}[、， ]|.{1,400}")
_UNKNOWN = "フィラー"
_INFLECTED = ("動詞", "形容詞", "助動詞")
_NUMERALS = str.maketrans("〇0123456789.", "零零一二三四五六七八九点")
_MONTH = re.compile("1[0-2](?=月)")

_Span = tuple[Hashable, int, int]


class SaidWord(NamedTuple):
    written: str
    kana: str
    accent: int
    is_verb: bool
    # Its number in `SOURCES`.
    source: int


class JapaneseLabeller(UnspacedLabeller):
    """A key is a `SaidWord`, or a token that Open JTalk is not trusted with."""

    def __init__(self, language: UnspacedLanguage, options: LabelOptions) -> None:
        super().__init__(language, options)
        self._analyse = Analyser(language.data / "homographs.txt")
        self._longest_own = max(map(len, self.own), default=0)

    def find_words(self, text: SpokenText) -> FoundWords:
        spoken, sources = text_of(text.codes), text.sources.tobytes()
        # Where each character's token ends: only a foreign word is longer than a character.
        continues = (text.sources == FOREIGN) & (text.breaks == INSIDE_WORD)
        token_starts = np.flatnonzero(np.append(~continues, True))
        token_ends = np.repeat(token_starts[1:], np.diff(token_starts)).tolist()
        morphemes = []
        for sentence in _SENTENCE.finditer(spoken):
            for morpheme in self._analyse(sentence[0]):
                morpheme.start += sentence.start()
                morpheme.end += sentence.start()
                if not sources[morpheme.start] or _is_trusted(morpheme, sources):
                    morphemes.append(morpheme)
        found: list[_Span] = []
        cursor = 0
        for word in [*self._words(morphemes, spoken, sources), ("", len(spoken), len(spoken))]:
            while cursor < word[1]:
                end = min(token_ends[cursor], word[1])
                found.append((spoken[cursor:end], cursor, end))
                cursor = end
            found.append(word)
            cursor = max(cursor, word[2])
        keys, starts, ends = zip(*found[:-1], strict=True) if found[:-1] else ((), (), ())
        return FoundWords(keys, np.array(starts, int), np.array(ends, int))

    def _words(self, morphemes: list[Morpheme], spoken: str, sources: bytes) -> Iterator[_Span]:
        at = 0
        while at < len(morphemes):
            first = last = morphemes[at]
            if self.own and (size := self._own_size(morphemes, at, spoken)):
                at += size
                yield spoken[first.start : morphemes[at - 1].end], first.start, morphemes[at - 1].end
                continue
            written, kana, accent = first.written, first.kana, first.accent
            at += 1
            while at < len(morphemes) and _continues(last, morphemes[at]):
                last, at = morphemes[at], at + 1
                accent = accent or (last.accent and mora_count(kana) + last.accent)
                written, kana = written + last.written, kana + last.kana
            yield SaidWord(written, kana, accent, last.category == "動詞", sources[first.start]), first.start, last.end

    def _own_size(self, morphemes: list[Morpheme], at: int, spoken: str) -> int:
        """How many morphemes from `at` make the longest word of the user's, if any."""
        start, candidates = morphemes[at].start, morphemes[at : at + self._longest_own]
        sizes = range(len(candidates), 0, -1)
        return next((n for n in sizes if self.language.spelling(spoken[start : candidates[n - 1].end]) in self.own), 0)

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        tokens = iter(self.read_tokens([key for key in keys if isinstance(key, str)]))
        return [next(tokens) if isinstance(key, str) else self._reading(key) for key in keys]

    def _reading(self, said: SaidWord) -> Reading:
        word, kana = self.language.spelling(said.written), as_spoken(said.written, said.kana, said.is_verb)
        source = SOURCES[said.source] if said.source > FOREIGN else DICTIONARY
        accent = said.accent
        if source == "number":
            # Open JTalk leaves the figures of a month as they are.
            word = _MONTH.sub(lambda month: spell("ja", int(month[0]), "cardinal"), word).translate(_NUMERALS)
            if word.startswith(("千万", "千億", "千兆")):
                word, kana, accent = "一" + word, "イッ" + kana, accent and accent + 2
        phones = " ".join(kana_phones(kana, accent))
        return Reading((Word(word, phones, source, (kana,)),) if phones else ())

    def token_of(self, key: Any) -> str:
        return key if isinstance(key, str) else key.written

    def borrow(self, word: EnglishWord) -> tuple[str, str]:
        kana = "".join(map(in_katakana, word.parts))
        return " ".join(kana_phones(kana)), kana


def _is_trusted(morpheme: Morpheme, sources: bytes) -> bool:
    """Open JTalk spells out a foreign word that it does not know, or reads it in bits."""
    if sources[morpheme.start] != FOREIGN:
        return True
    is_whole = all(FOREIGN not in sources[at : at + 1] for at in (morpheme.start - 1, morpheme.end))
    return is_whole and morpheme.category != _UNKNOWN


def _continues(last: Morpheme, following: Morpheme) -> bool:
    """Whether two morphemes are one word: a stem and its ending, a number's parts, or sounds that need each other."""
    if following.start != last.end:
        return following.start < last.end
    if last.category in _INFLECTED and (following.category == "助動詞" or following.kind == "接尾"):
        return following.category != "名詞" or following.written in ("さ", "そう")
    if last.category in _INFLECTED and following.kind == "接続助詞":
        return following.written in ("て", "で", "ば", "ちゃ") or last.kana[-1] == "ッ"
    return last.kind == "数" == following.kind or last.kana[-1] == "ッ" or following.kana[0] in "ーッァィゥェォャュョ"
