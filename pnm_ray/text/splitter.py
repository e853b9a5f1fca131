"""Cutting a batch of texts into pieces. A chunk is a run of text between spaces, with the white space after it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from pnm_ray.buffers import int_array, int_values, string_parts, strings_of
from pnm_ray.text.arrays import Growing, Spans, offsets_of
from pnm_ray.text.pieces import Cut, Numbering, Pieces
from pnm_ray.text.recent import FEW, ShortStringCache

# The first three bytes, in UTF-8, of the typographic spaces and line separators.
_WIDE_SPACES = np.array(
    [int.from_bytes(c.encode()) for c in map(chr, [*range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F])]
)
# The measured cost of a chunk that Python holds, besides its characters, and of a piece.
_CHUNK_BYTES, _PIECE_BYTES = 150, 150


class PlainWords(NamedTuple):
    """Chunks that arrays can cut, as `cut` would: a word, which is its own piece, with ASCII punctuation around it."""

    # In RE2's syntax.
    word: str
    # The piece that each mark is.
    openers: Mapping[str, str]
    closers: Mapping[str, str]


class Splitter:
    """Splits texts at white space with arrays, and has `cut` divide each distinct chunk into pieces, once."""

    def __init__(
        self, cut: Callable[[str], Sequence[Cut]], spaces_only: bool = False, plain: PlainWords | None = None
    ) -> None:
        self.vocabulary = Numbering("")
        self._cut, self._spaces_only, self._plain = cut, spaces_only, plain
        self._chunk_ids = ShortStringCache(self._learn, self._find)
        # The chunks that the cache cannot hold, and their ids.
        self._others, self._other_ids = Numbering(), Growing(np.int32)
        self._spans = Spans()
        self._piece_ids = Growing(np.int32)
        self._piece_offsets = Growing(np.int32, 2)
        self._chunk_lengths = Growing(np.int32)
        self._characters = 0

    @property
    def nbytes(self) -> int:
        """About how much memory what has been learnt takes."""
        arrays = self._spans, self._piece_ids, self._piece_offsets, self._chunk_lengths
        keys = len(self._others.keys) * _CHUNK_BYTES + len(self.vocabulary.keys) * _PIECE_BYTES
        return sum(array.nbytes for array in arrays) + keys + 4 * self._characters

    def __call__(self, texts: pa.Array) -> Pieces:
        row_bytes, data = string_parts(texts)
        # A chunk keeps the white space that follows it, so the chunks are a view of the texts' own bytes.
        space = self._ends_space(data)
        begins = np.empty(len(data) + 1, bool)
        np.greater(space[:-1], space[1:], out=begins[1:-1])
        begins[row_bytes] = True
        chunk_bytes = np.flatnonzero(begins)
        chunks = self._chunk_ids(chunk_bytes, data)
        row_chunks = np.searchsorted(chunk_bytes, row_bytes)
        items, chunk_pieces = self._spans.items(chunks)

        def spans() -> np.ndarray:
            characters = offsets_of(self._chunk_lengths.values.take(chunks))
            starts = characters[:-1] - np.repeat(characters[row_chunks[:-1]], np.diff(row_chunks))
            return self._piece_offsets.values.take(items, axis=0) + np.repeat(starts, np.diff(chunk_pieces))[:, None]

        return Pieces(self.vocabulary, self._piece_ids.values.take(items), chunk_pieces[row_chunks], spans, texts)

    def _ends_space(self, data: np.ndarray) -> np.ndarray:
        """Which bytes are the last of a white space character."""
        if self._spaces_only:
            return data == 0x20
        space = data <= 0x20
        leads = np.flatnonzero(data >= 0xC2)
        if not leads.size:
            return space
        first, second, third = (data.take(leads + step, mode="clip").astype(np.int32) for step in range(3))
        space[leads[(first == 0xC2) & (second == 0xA0)] + 1] = True
        space[leads[np.isin(first << 16 | second << 8 | third, _WIDE_SPACES)] + 2] = True
        return space

    def _find(self, chunks: list[str]) -> np.ndarray:
        def learn(new: list[str]) -> None:
            self._other_ids.extend(self._cut_each(new) if len(new) < FEW else self._learn(strings_of(new)))

        numbers = self._others.ids(chunks, learn)
        return self._other_ids.values.take(numbers)

    def _learn(self, chunks: pa.Array) -> np.ndarray:
        """Cut new chunks, and give their ids."""
        if self._plain is None or len(chunks) < FEW:
            return self._cut_each(chunks.to_pylist())
        word, openers, closers = self._plain
        bare = pc.ascii_rtrim(chunks, " \t\r\n")
        unclosed = pc.ascii_rtrim(bare, "".join(closers))
        words = pc.ascii_ltrim(unclosed, "".join(openers))
        is_plain = int_values(pc.match_substring_regex(words, f"^(?:{word})$").cast(pa.int32()))
        plain, others = np.flatnonzero(is_plain), np.flatnonzero(is_plain == 0)
        ids = np.empty(len(chunks), np.int32)
        ids[others] = self._cut_each(chunks.take(int_array(others)).to_pylist())
        parts = (strings.take(int_array(plain)) for strings in (chunks, bare, unclosed, words))
        ids[plain] = self._cut_plain({**openers, **closers}, *parts)
        return ids

    def _cut_plain(
        self, marks: Mapping[str, str], chunks: pa.Array, bare: pa.Array, unclosed: pa.Array, words: pa.Array
    ) -> np.ndarray:
        """`bare` are the chunks without their white space, and `unclosed` without their closing marks either."""
        bare_offsets, data = string_parts(bare)
        word_ends, word_bytes = (np.diff(string_parts(strings)[0]) for strings in (unclosed, words))
        before, after = word_ends - word_bytes, np.diff(bare_offsets) - word_ends
        counts = before + 1 + after
        firsts = offsets_of(counts)
        chunk = np.repeat(np.arange(len(counts)), counts)
        place = np.arange(firsts[-1]) - firsts[chunk]
        is_word, is_closer = place == before[chunk], place > before[chunk]

        mark_ids = np.zeros(256, np.int32)
        mark_ids[list(map(ord, marks))] = self.vocabulary.ids(list(marks.values()))
        pieces = mark_ids[data[bare_offsets[chunk] + place + is_closer * (word_bytes[chunk] - 1)]]
        pieces[is_word] = self.vocabulary.ids(words.to_pylist())
        extra_letters = int_values(pc.utf8_length(words))[chunk] - 1
        starts = place + is_closer * extra_letters
        offsets = np.column_stack([starts, starts + 1 + is_word * extra_letters])
        return self._add(counts, pieces, offsets, int_values(pc.utf8_length(chunks)))

    def _cut_each(self, chunks: list[str]) -> np.ndarray:
        cuts = list(map(self._cut, chunks))
        fields: list[Any] = list(chain.from_iterable(chain.from_iterable(cuts)))
        pieces = self.vocabulary.ids(fields[::3])
        del fields[::3]
        return self._add(list(map(len, cuts)), pieces, fields, np.fromiter(map(len, chunks), np.int32, len(chunks)))

    def _add(self, counts: ArrayLike, pieces: np.ndarray, offsets: ArrayLike, lengths: np.ndarray) -> np.ndarray:
        first = len(self._chunk_lengths.values)
        self._spans.add(counts)
        self._piece_ids.extend(pieces)
        self._piece_offsets.extend(offsets)
        self._chunk_lengths.extend(lengths)
        self._characters += int(lengths.sum())
        return np.arange(first, first + len(lengths), dtype=np.int32)
