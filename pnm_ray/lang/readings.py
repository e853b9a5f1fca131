"""What each distinct piece is read as, stored so that a batch's columns are made with a few array operations."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from pnm_ray.buffers import int_array, string_array, string_parts, strings_of
from pnm_ray.phones import Notation
from pnm_ray.task import ERROR
from pnm_ray.text.arrays import Columns, Growing, Spans, Strings, offsets_of, truths
from pnm_ray.text.pieces import Numbering, Pieces

# Values of a word's `source`. The summary lists the words that a model guessed.
LEXICON, DICTIONARY, HOMOGRAPH, LETTER, MODEL = "lexicon", "dictionary", "homograph", "letter", "model"
PUNCTUATION = "punctuation"

_SKIPS, _FAILS, _GUESSES = 1, 2, 4
# A reading of one word takes some 370 bytes. Further words are overcharged: a long number seldom comes again, and its
# shard's output needs the room.
_READING_BYTES, _WORD_BYTES = 290, 80


class Word(NamedTuple):
    word: str
    # Space-separated, with their marks of stress or tone.
    phones: str
    source: str
    # The values of the language's `word_fields`.
    extras: tuple[str, ...] = ()


class Reading(NamedTuple):
    """What one piece is read as. Punctuation has no words and skips nothing."""

    words: tuple[Word, ...] = ()
    skipped: tuple[str, ...] = ()
    error: str | None = None


def _field(records: Iterable[tuple[Any, ...]], index: int) -> Iterator[Any]:
    return map(itemgetter(index), records)


def words_of(words: Iterable[str], phones: Iterable[str], sources: Iterable[str]) -> list[Word]:
    """Many words at once, at a third of the cost of making each."""
    return list(map(partial(tuple.__new__, Word), zip(words, phones, sources, repeat(()), strict=False)))


def one_word_each(words: Iterable[Word]) -> list[Reading]:
    """A reading for each word, at a third of the cost of making each."""
    return list(map(partial(tuple.__new__, Reading), zip(zip(words), repeat(()), repeat(None), strict=False)))


def word_type(extra_fields: Sequence[str]) -> pa.DataType:
    """The type of one item of `words`."""
    text = pa.string()
    fields = [("word", text), ("phones", text), ("start", pa.int32()), ("end", pa.int32()), ("source", text)]
    return pa.struct(fields + [(name, text) for name in extra_fields])


class Readings:
    """Readings by id. `read` is called with keys that have none yet. `extra_fields` is None without `words`."""

    def __init__(
        self, notation: Notation, extra_fields: Sequence[str] | None, read: Callable[[list[Any]], Sequence[Reading]]
    ) -> None:
        self.all: list[Reading] = []
        self._notation = notation
        # `words` shows phones in IPA when the line does, and otherwise plain.
        self._word_notation = replace(notation, format="ipa" if notation.format == "ipa" else "plain")
        self._read = read
        self._keys = Numbering()
        self._columns = Columns(self.all)
        self._runs = Strings()
        self._flags = Growing(np.uint8)
        self._word_spans = Spans()
        names = () if extra_fields is None else ("word", "phones", "source", *extra_fields)
        self._word_fields = {name: Strings() for name in names}

    def ids(self, keys: Sequence[Hashable]) -> np.ndarray:
        """The id of each key's reading."""
        numbers = self._keys.ids(keys)
        return self._keys.column(self.add).take(numbers)

    @property
    def nbytes(self) -> int:
        """About how much memory the readings take. A long number has dozens of words."""
        written = sum(strings.nbytes for strings in (self._runs, *self._word_fields.values()))
        return written + len(self.all) * _READING_BYTES + int(self._word_spans.values[-1]) * _WORD_BYTES

    def column(self, describe: Callable[[list[Reading]], ArrayLike]) -> np.ndarray:
        """`describe(readings)` for every reading, indexed by id. Each is described once, so pass the same function."""
        return self._columns(describe)

    def word_counts(self, chosen: np.ndarray) -> np.ndarray:
        return self._word_spans.lengths(chosen)

    def are_silent(self, chosen: np.ndarray) -> np.ndarray:
        """Which readings neither say nor skip anything."""
        return (self.word_counts(chosen) == 0) & (self._flags.values.take(chosen) == 0)

    def add(self, keys: list[Any]) -> np.ndarray:
        """Read keys that will not be asked for again, and give their ids."""
        wanted = [key for key in keys if key != ""]
        readings = list(self._read(wanted) if wanted else ())
        if len(readings) < len(keys):
            readings.insert(keys.index(""), Reading())
        counts = np.fromiter(map(len, _field(readings, 0)), np.int32, len(readings))
        words: list[Word] = list(chain.from_iterable(_field(readings, 0)))
        guesses = np.diff(offsets_of(truths(map(MODEL.__eq__, _field(words, 2))))[offsets_of(counts)])
        skips, fails = truths(_field(readings, 1)), truths(_field(readings, 2))
        self._runs.extend_ended(self._notation.ended_runs(list(_field(words, 1))), counts)
        self._flags.extend(_SKIPS * skips | _FAILS * fails | _GUESSES * (guesses > 0))
        self._word_spans.add(counts)
        self.all += readings
        if self._word_fields:
            shown = self._word_notation.symbols
            rows = [(word.word, shown(word.phones.split())[:-1], word.source, *word.extras) for word in words]
            for index, strings in enumerate(self._word_fields.values()):
                strings.extend([row[index] for row in rows])
        return np.arange(len(self.all) - len(readings), len(self.all), dtype=np.int32)

    def columns(
        self, pieces: Pieces, chosen: np.ndarray, counts: dict[str, Counter[str]], extra_fields: Sequence[str]
    ) -> pa.Table:
        """The stage's output for pieces whose readings are `chosen`. Guesses and skips are added to `counts`."""
        flags = self._flags.values.take(chosen)
        flagged = np.flatnonzero(flags != 0)
        skipping, failing, guessing = (flagged[flags[flagged] & flag != 0] for flag in (_SKIPS, _FAILS, _GUESSES))
        ids, uses = np.unique(chosen[guessing], return_counts=True)
        guessed = counts["guessed"]
        for number, count in zip(ids.tolist(), uses.tolist(), strict=True):
            for word in self.all[number].words:
                if word.source == MODEL:
                    guessed[word.word] = guessed.get(word.word, 0) + count

        columns = {
            "phonemes": self._phonemes(chosen, pieces.offsets),
            "skipped": self._skipped(chosen, skipping, pieces.offsets, counts["skipped"]),
        }
        if self._word_fields:
            columns["words"] = self._words(pieces, chosen, word_type(extra_fields))
        size = len(pieces.offsets) - 1
        if not failing.size:
            return pa.table(columns | {ERROR: pa.nulls(size, pa.string())})
        errors: list[str | None] = [None] * size
        for position in reversed(failing.tolist()):
            errors[pieces.rows[position]] = self.all[chosen[position]].error
        kept = pa.array([None if error else row for row, error in enumerate(errors)], pa.int32())
        return pa.table(columns).take(kept).append_column(ERROR, pa.array(errors, pa.string()))

    def _phonemes(self, chosen: np.ndarray, offsets: np.ndarray) -> pa.Array:
        notation = self._notation
        piece_bytes, data = string_parts(self._runs.take(chosen))
        lines = string_array(piece_bytes[offsets], data)
        if notation.surplus:
            lines = pc.binary_slice(lines.view(pa.binary()), 0, -notation.surplus).view(pa.string())
        if notation.format == "ids":
            row_ids, ids = string_parts(lines)
            return pa.ListArray.from_arrays(int_array(row_ids), int_array(ids))
        if any(notation.frame):
            opening, closing, empty, nothing = strings_of([*notation.frame, ""])
            words = int_array(np.diff(offsets_of(self.word_counts(chosen))[offsets]))
            lines = pc.if_else(
                words.cast(pa.bool_()), pc.binary_join_element_wise(opening, lines, closing, nothing), empty
            )
        return lines

    def _skipped(self, chosen: np.ndarray, positions: np.ndarray, offsets: np.ndarray, tally: Counter[str]) -> pa.Array:
        skips = [self.all[number].skipped for number in chosen[positions].tolist()]
        tokens = [token for skip in skips for token in skip]
        tally.update(tokens)
        rows = offsets_of(np.array([len(skip) for skip in skips], np.int32))[np.searchsorted(positions, offsets)]
        return pa.ListArray.from_arrays(int_array(rows), strings_of(tokens))

    def _words(self, pieces: Pieces, chosen: np.ndarray, kind: pa.DataType) -> pa.Array:
        items, piece_words = self._word_spans.items(chosen)
        spans = np.repeat(pieces.spans(), np.diff(piece_words), axis=0)
        fields = {name: strings.take(items) for name, strings in self._word_fields.items()}
        fields |= {"start": int_array(spans[:, 0]), "end": int_array(spans[:, 1])}
        absent = pa.nulls(len(items), pa.string())
        words = pa.StructArray.from_arrays([fields.get(field.name, absent) for field in kind], fields=list(kind))
        return pa.ListArray.from_arrays(int_array(piece_words[pieces.offsets]), words)
