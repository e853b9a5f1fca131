"""The language and the labeller of a script that has no spaces between its words."""

import re
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pnm_ray.lang.cjk.english import EnglishWord, read_english
from pnm_ray.lang.cjk.language import UnspacedLanguage
from pnm_ray.lang.cjk.spoken_text import Rewriter, SpokenText, plain
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.punctuation import Marks, as_marks, find_marks
from pnm_ray.lang.readings import LEXICON, Reading, Word
from pnm_ray.lexicon.formats import numbered_entries
from pnm_ray.lexicon.shipped import first
from pnm_ray.text.pieces import Cut, Numbering, Pieces
from pnm_ray.text.tokens import INVISIBLE, is_silent

# Spaces, control characters and variation selectors.
_BLANK = re.compile(f"[\\s\x00-\x1f\x7f{INVISIBLE}\ufe00-\ufe0f\U000e0100-\U000e01ef]*")
_KEY_BYTES = 200
_LONGEST_PART = 200_000
_PART = re.compile(f".{{1,{_LONGEST_PART}}}(?:[。！？\n]|$)|.{{1,{_LONGEST_PART}}}", re.DOTALL)


class FoundWords(NamedTuple):
    """A text's words in order, each with the key of its reading and its start and end in the spoken text."""

    keys: Sequence[Hashable]
    starts: np.ndarray
    ends: np.ndarray


class UnspacedLabeller(Labeller):
    """Whole rows are written out and cut into words, and each distinct word with its reading is one key."""

    language: UnspacedLanguage

    def __init__(self, language: UnspacedLanguage, options: LabelOptions) -> None:
        super().__init__(language, options)
        self._keys = Numbering("")
        self._rewrite = Rewriter(language.grammar(), language.script, list(self.own))

    @abstractmethod
    def find_words(self, text: SpokenText) -> FoundWords: ...

    @abstractmethod
    def borrow(self, word: EnglishWord) -> tuple[str, str]:
        """An English word's phones in this language, and its `reading`."""

    @abstractmethod
    def token_of(self, key: Any) -> str:
        """The text that a key stands for."""

    def cut(self, chunk: str) -> Sequence[Cut]:
        raise NotImplementedError("unspaced text is cut a row at a time, by `split`")

    def split(self, texts: pa.Array) -> Pieces:
        rows = [row or "" for row in texts.to_pylist()]
        if max(map(len, rows), default=0) <= _LONGEST_PART:
            return self._split_rows(rows) if rows else super().split(texts)
        # A book in one row is read a part at a time, which bounds the working memory.
        ids, spans, offsets = [], [], [0]
        for row in rows:
            offsets.append(offsets[-1])
            for part in _PART.finditer(row):
                pieces = self._split_rows([part[0]])
                ids.append(pieces.ids)
                spans.append(pieces.spans() + np.int32(part.start()))
                offsets[-1] += len(pieces.ids)
        return Pieces(self._keys, np.concatenate(ids), np.array(offsets, np.int32), lambda: np.concatenate(spans))

    def _split_rows(self, rows: list[str]) -> Pieces:
        text = self._rewrite(rows)
        keys, starts, ends = self.find_words(text)
        # The newline that closes a row is not in it.
        closing = np.flatnonzero(np.isin(starts, text.row_bounds - 1, kind="table"))
        ids, starts, ends = (np.delete(values, closing) for values in (self._keys.ids(keys), starts, ends))
        offsets = np.searchsorted(starts, text.row_bounds).astype(np.int32)

        def spans() -> np.ndarray:
            return np.stack([text.starts[starts], text.ends[ends - 1]], axis=1).astype(np.int32)

        return Pieces(self._keys, ids, offsets, spans)

    def marks(self, pieces: Pieces, chosen: np.ndarray) -> Marks:
        """As they were written, wide or not."""
        positions, marks = find_marks(pieces, self.readings, chosen, self._as_marks)
        rows, starts = pieces.texts.to_pylist(), pieces.spans()[positions, 0].tolist()
        written = [rows[row][start] for row, start in zip(pieces.rows[positions].tolist(), starts, strict=True)]
        found = zip(written, plain("".join(written)), marks, strict=True)
        return Marks(positions, [one if usual == mark else mark for one, usual, mark in found])

    def _as_marks(self, keys: list[Any]) -> np.ndarray:
        return as_marks(list(map(self.token_of, keys)))

    def cached_bytes(self) -> int:
        return super().cached_bytes() + len(self._keys.keys) * _KEY_BYTES

    def forget(self) -> None:
        super().forget()
        self._keys = Numbering("")

    def read_tokens(self, tokens: list[str]) -> list[Reading]:
        """For what the language's own dictionary does not read: a user's word, English, or a mark."""
        spellings = list(map(self.language.spelling, tokens))
        wanted = [token if word not in self.own else "" for token, word in zip(tokens, spellings, strict=True)]
        readings = []
        for token, word, english in zip(tokens, spellings, read_english(wanted), strict=True):
            if word in self.own:
                reading = self._own_readings.get((word, first(self.own[word])), "")
                readings.append(Reading((Word(word, first(self.own[word]), LEXICON, (reading,)),)))
            elif english:
                phones, reading = self.borrow(english)
                readings.append(Reading((Word(word, phones, english.source, (reading,)),)))
            else:
                is_mark = all(is_silent(c) or _BLANK.fullmatch(c) for c in token)
                readings.append(Reading(skipped=() if is_mark else (token,)))
        return readings

    @cached_property
    def _own_readings(self) -> dict[Any, str]:
        """By word and phones, the `reading` of each entry that the user did not write in IPA."""
        language, readings = self.language, {}
        for _, entry in numbered_entries(self.options.lexicon or ""):
            word, written = language.spelling(entry.word), " ".join(entry.phones)
            readings[word, " ".join(language.read_phones(word, written))] = language.as_reading(written)
        return readings
