"""The frame of every labeller. A rule set says how to cut a chunk, read a piece and choose by context."""

import gc
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.buffers import string_parts
from pnm_ray.errors import RowError
from pnm_ray.lang.base import Language
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.punctuation import Marks, Punctuated, as_marks, find_marks
from pnm_ray.lang.readings import LETTER, Reading, Readings, Word
from pnm_ray.text.pieces import Cut, Pieces
from pnm_ray.text.splitter import PlainWords, Splitter

# Working memory is some fifty times the text in hand, and more if all of it is new, so a large batch is done in slices.
SLICE_BYTES = 1 << 20
MAX_ROW_BYTES = 16 << 20
# What has been learnt is forgotten past this estimate of its size, which keeps memory flat on a corpus of any size.
MAX_CACHED_BYTES = 240 << 20
_MANY_OBJECTS = 10_000


class _Promoter:
    """Moves new objects to the collector's oldest generation without a search."""

    # Thawing would undo the program's own `gc.freeze`. Counting what it froze is slow, so that is done once.
    _host_has_frozen = False

    @classmethod
    def promote(cls) -> None:
        cls._host_has_frozen = cls._host_has_frozen or gc.get_freeze_count() > 0
        if not cls._host_has_frozen:
            gc.freeze()
            gc.unfreeze()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Learning makes many lasting tuples and no cycles. Searching them for garbage took a sixth of a cold run."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS:
            _Promoter.promote()
        if enabled:
            gc.enable()


class Labeller(ABC):
    """Subclasses define `cut` and `read`, and `choose` if context matters."""

    # Whether only U+0020 separates chunks, rather than any white space or control character.
    spaces_only = False

    def __init__(self, language: Language, options: LabelOptions) -> None:
        self.language, self.options = language, options
        # The user's lexicon.
        self.own = language.own_lexicon(options.lexicon)
        self._counts: dict[str, Counter[str]] = {"guessed": Counter(), "skipped": Counter()}
        self._start_afresh()

    @abstractmethod
    def cut(self, chunk: str) -> Sequence[Cut]:
        """The pieces of a run of text between spaces. The chunk ends with the white space that followed it."""

    @abstractmethod
    def read(self, keys: list[Any]) -> Sequence[Reading]:
        """The reading of each key: a piece's text for its usual reading, or `(text, mode)` from `vary`."""

    def plain_words(self) -> PlainWords | None:
        """The chunks that need not go to `cut`, which saves most of its time. Of `self`, only `own` is set yet."""
        return None

    def choose(self, pieces: Pieces) -> np.ndarray:
        """The id of the reading at each position. By default it is the piece's usual one."""
        return pieces.values(self.readings.ids)

    def vary(self, pieces: Pieces, positions: np.ndarray, modes: np.ndarray) -> np.ndarray:
        """The ids of the readings that `read` gives to the pieces at `positions` in `modes`, ints below 2**32."""
        pairs, inverse = np.unique(pieces.ids[positions].astype(np.int64) << 32 | modes, return_inverse=True)
        texts = pieces.vocabulary.keys
        return self.readings.ids([(texts[pair >> 32], pair & 0xFFFFFFFF) for pair in pairs.tolist()])[inverse]

    def split(self, texts: pa.Array) -> Pieces:
        """The pieces of a slice of rows. By default, each distinct run of text between spaces is `cut` once."""
        return self._split(texts)

    def variants(self, word: Word) -> Sequence[str]:
        """Every way in which a word may be said, starting with its own phones. An aligner chooses among them."""
        entry = word.source != LETTER and (self.own.get(word.word) or self.language.dictionary.get(word.word))
        return [word.phones, *(entry.split("|") if entry else ())]

    def other_readings(self, written: str, words: Sequence[Word]) -> Sequence[tuple[Word, ...]]:
        """The other words that may be said for a written token whose usual ones are `words`. An aligner chooses."""
        return ()

    def __call__(self, texts: pa.Array, word_fields: Sequence[str] | None = None) -> pa.Table:
        """The columns of `pnm label`. Those of `word_fields` that the language lacks are null."""
        fields = self.language.word_fields if word_fields is None else word_fields
        return pa.concat_tables([self.columns(pieces, chosen, fields) for pieces, chosen in self.analyse(texts)])

    def columns(self, pieces: Pieces, chosen: np.ndarray, word_fields: Sequence[str]) -> pa.Table:
        readings, ids = self.punctuate(pieces, chosen) if self.options.punctuation else (self.readings, chosen)
        return readings.columns(pieces, ids, self._counts, word_fields)

    def punctuate(self, pieces: Pieces, chosen: np.ndarray) -> tuple[Readings, np.ndarray]:
        """Readings that have the punctuation too, and the id of each position's."""
        return self._punctuated.readings, self._punctuated.ids(chosen, self.marks(pieces, chosen))

    def marks(self, pieces: Pieces, chosen: np.ndarray) -> Marks:
        """The punctuation that is kept. By default, a mark is a piece's own text."""
        return find_marks(pieces, self.readings, chosen, as_marks)

    def analyse(self, texts: pa.Array) -> Iterator[tuple[Pieces, np.ndarray]]:
        """For each slice of `texts`, its pieces and their readings' ids, which hold until the next slice."""
        offsets, _ = string_parts(texts)
        if (np.diff(offsets) > MAX_ROW_BYTES).any():
            raise RowError(f"row too long: the limit is {MAX_ROW_BYTES >> 20} MiB of text")
        slices = max(1, -(-int(offsets[-1]) // SLICE_BYTES))
        inner = np.searchsorted(offsets, np.linspace(0, offsets[-1], slices + 1)[1:-1]).tolist()
        for start, end in zip([0, *inner], [*inner, len(texts)], strict=True):
            if self.cached_bytes() > MAX_CACHED_BYTES:
                self.forget()
                # The caches refer to themselves, so only the collector frees them, and it seldom looks at old objects.
                gc.collect()
            try:
                with _collector_paused():
                    pieces = self.split(texts[start:end])
                    pieces.texts = texts[start:end]
                    chosen = self.choose(pieces)
            except Exception:
                # The piece at fault would be read again, and fail again, with every later batch.
                self.forget()
                raise
            yield pieces, chosen

    def cached_bytes(self) -> int:
        """About how much memory the chunks, pieces and readings that have been learnt take."""
        return self._split.nbytes + self.readings.nbytes + self._punctuated.readings.nbytes

    def take_counts(self) -> dict[str, Counter[str]]:
        counts, self._counts = self._counts, {name: Counter() for name in self._counts}
        return counts

    def forget(self) -> None:
        """Drop what has been learnt. A subclass drops its own caches too."""
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._split = Splitter(self.cut, self.spaces_only, self.plain_words())
        notation = self.language.notation(self.options)
        fields = self.language.word_fields if self.options.words else None
        self.readings = Readings(notation, fields, self.read)
        self._punctuated = Punctuated(self.readings, notation, fields)
