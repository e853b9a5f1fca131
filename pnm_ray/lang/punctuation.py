"""Keeping punctuation as words of its own, in any language."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pnm_ray.buffers import string_parts
from pnm_ray.lang.readings import PUNCTUATION, Reading, Readings, Word
from pnm_ray.phones import Notation
from pnm_ray.text.pieces import Pieces

# Unicode counts these as punctuation, but they are read aloud, or are markup.
_NOT_MARKS = frozenset("#%&*/@\\_§¶†‡•‰‱′″")
# Between two words, with no space, these make one written word of them.
_JOINERS = frozenset("-‐‑'’·・")


class Marks(NamedTuple):
    """Punctuation that follows the words, if any, of the pieces at `positions`."""

    positions: np.ndarray
    texts: list[str]


def as_marks(texts: list[str]) -> np.ndarray:
    """Each text if it is punctuation, and otherwise an empty one."""

    def is_mark(character: str) -> bool:
        return unicodedata.category(character)[0] == "P" and character not in _NOT_MARKS

    return np.array([text if all(map(is_mark, text)) else "" for text in texts], object)


def find_marks(
    pieces: Pieces,
    readings: Readings,
    chosen: np.ndarray,
    mark_of: Callable[[list[str]], np.ndarray],
    allowed: np.ndarray | bool = True,
) -> Marks:
    """The marks among the `allowed` pieces. One inside a token, such as a compound's hyphen, is none."""
    if not len(chosen):
        return Marks(np.empty(0, np.intp), [])
    silent = readings.are_silent(chosen)
    # Offsets that grow through the whole batch.
    starts, ends = pieces.spans().T + (pieces.rows.astype(np.int64) << 32)
    token_ends = np.maximum.accumulate(ends * ~silent)
    positions = np.flatnonzero(silent & (starts >= token_ends) & allowed)
    texts = pieces.vocabulary.column(mark_of).take(pieces.ids[positions])

    following = np.minimum(positions + 1, len(chosen) - 1)
    enclosed = (
        (starts[positions] == token_ends[positions]) & (ends[positions] == starts[following]) & ~silent[following]
    )
    kept = np.array([bool(text) for text in texts], bool)
    kept[enclosed] &= np.array([text not in _JOINERS for text in texts[enclosed]], bool)
    stops = np.setdiff1d(_final_stops(pieces), positions[kept])
    return Marks(np.concatenate([positions[kept], stops]), texts[kept].tolist() + ["."] * len(stops))


def _final_stops(pieces: Pieces) -> np.ndarray:
    """The last position of each row that ends in a full stop, which an abbreviation may have taken for its own."""
    offsets, data = string_parts(pieces.texts)
    rows = np.flatnonzero(np.diff(pieces.offsets))
    return pieces.offsets[rows[data[offsets[rows + 1] - 1] == ord(".")] + 1] - 1


class Punctuated:
    """Readings that are another store's, with a mark after their words."""

    def __init__(self, plain: Readings, notation: Notation, extra_fields: Sequence[str] | None) -> None:
        self.readings = Readings(notation, extra_fields, self._read)
        self._plain = plain
        self._extras = ("",) * len(extra_fields or ())

    def ids(self, chosen: np.ndarray, marks: Marks) -> np.ndarray:
        """The ids in `readings` for the `chosen` ones of the other store."""
        distinct, inverse = np.unique(chosen, return_inverse=True)
        ids = self.readings.ids([(number, "") for number in distinct.tolist()])[inverse]
        ids[marks.positions] = self.readings.ids(list(zip(chosen[marks.positions].tolist(), marks.texts, strict=True)))
        return ids

    def _read(self, keys: list[tuple[int, str]]) -> list[Reading]:
        readings = [self._plain.all[number] for number, _ in keys]
        return [
            reading._replace(words=(*reading.words, Word(mark, mark, PUNCTUATION, self._extras))) if mark else reading
            for reading, (_, mark) in zip(readings, keys, strict=True)
        ]
