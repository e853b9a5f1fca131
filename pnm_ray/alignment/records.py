"""What an engine returns for one clip, and the columns that hold it."""

from typing import NamedTuple

import pyarrow as pa

# Under this, a row or a word is more likely wrong than right.
LOW_SCORE = 0.5


class Word(NamedTuple):
    """A written word. One that the audio does not hold has no times."""

    word: str
    start: float | None
    end: float | None
    score: float


class Phone(NamedTuple):
    phone: str
    start: float
    end: float


class Alignment(NamedTuple):
    """An engine counts seconds from the start of the audio that it was given. Scores run from 0 to 1."""

    words: list[Word]
    phones: list[Phone]
    score: float

    def shifted(self, seconds: float) -> "Alignment":
        """The same, `seconds` later, without the float noise that would show in JSON."""

        def at(time: float) -> float:
            return round(time + seconds, 6)

        words = [
            Word(word, None, None, round(score, 4))
            if start is None or end is None
            else Word(word, at(start), at(end), round(score, 4))
            for word, start, end, score in self.words
        ]
        phones = [Phone(phone, at(start), at(end)) for phone, start, end in self.phones]
        return Alignment(words, phones, round(self.score, 4))


_TIMES = [("start", pa.float64()), ("end", pa.float64())]
RESULT_FIELDS = [
    pa.field("words", pa.list_(pa.struct([("word", pa.string()), *_TIMES, ("score", pa.float64())]))),
    pa.field("phones", pa.list_(pa.struct([("phone", pa.string()), *_TIMES]))),
    pa.field("score", pa.float64()),
]
