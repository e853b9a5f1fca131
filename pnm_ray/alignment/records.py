"""What an engine returns for one clip, and the columns that hold it. Times are in seconds."""

from typing import NamedTuple

import pyarrow as pa

# Under this, a row or a word is more likely wrong than right.
LOW_SCORE = 0.5
# The kinds of gap.
PAUSE, NOISE, SPEECH = "pause", "noise", "speech"


class AlignedWord(NamedTuple):
    """A written word, or a tag that covers the sound that it names."""

    word: str
    # None for a word that the audio does not hold.
    start: float | None
    end: float | None
    # From 0 to 1: how likely it is that this word was said here.
    score: float
    # The words that were said for it, with spaces between them. Empty for a tag.
    spoken: str | None = None
    # It is `text[text_start:text_end]`, counted in characters. None where the row has no such text.
    text_start: int | None = None
    text_end: int | None = None


class Phone(NamedTuple):
    phone: str
    start: float
    end: float
    # The index of its word. None in outputs from before this field.
    word: int | None = None


class Gap(NamedTuple):
    """A stretch that no word covers."""

    start: float
    end: float
    # `PAUSE`, `NOISE`, or `SPEECH` that the transcript lacks.
    kind: str


class Alignment(NamedTuple):
    """An engine counts from the start of the audio that it was given."""

    words: list[AlignedWord]
    phones: list[Phone]
    # From 0 to 1: how likely it is that the audio says these words and no others.
    score: float
    # None in outputs from before this field.
    gaps: list[Gap] | None = None

    def shifted(self, seconds: float) -> "Alignment":
        """The same, `seconds` later, without the float noise that would show in JSON."""

        def at(time: float) -> float:
            return round(time + seconds, 6)

        words = [
            word if word.start is None or word.end is None else word._replace(start=at(word.start), end=at(word.end))
            for word in self.words
        ]
        phones = [Phone(phone, at(start), at(end), word) for phone, start, end, word in self.phones]
        gaps = self.gaps and [Gap(at(start), at(end), kind) for start, end, kind in self.gaps]
        return Alignment(words, phones, self.score, gaps)


_TIMES = [("start", pa.float64()), ("end", pa.float64())]
_PLACE = [("text_start", pa.int32()), ("text_end", pa.int32())]
_WORD = [("word", pa.string()), *_TIMES, ("score", pa.float64()), ("spoken", pa.string()), *_PLACE]
RESULT_FIELDS = [
    pa.field("words", pa.list_(pa.struct(_WORD))),
    pa.field("phones", pa.list_(pa.struct([("phone", pa.string()), *_TIMES, ("word", pa.int32())]))),
    pa.field("score", pa.float64()),
    pa.field("gaps", pa.list_(pa.struct([*_TIMES, ("kind", pa.string())]))),
]
