"""What segmenting makes of a row: its clips, and what was left out."""

from typing import NamedTuple

import pyarrow as pa


class ClipRecord(NamedTuple):
    """A clip's columns, beside its audio."""

    # Unique in the output, and safe as a file name.
    id: str
    # As the transcript has it, with case and punctuation.
    text: str
    # The words as they were said: "$5" is "five dollars".
    spoken: str
    # In seconds.
    duration: float
    sample_rate: int
    # The recording's path or URL; for audio that a table held, its row's id or the path that it had.
    source: str
    # Seconds in the recording.
    source_start: float
    source_end: float
    # Of the recording, from 0. None: all of them, mixed.
    channel: int | None
    speaker: str | None
    language: str | None
    # The mean of its words' scores, from 0 to 1.
    score: float
    # Phones, `sil` and punctuation, with a space between them. None where the aligner gave no phones.
    phonemes: str | None
    # One for each of `phonemes`: seconds, or frames of the hop length.
    durations: list[float] | list[int] | None


def clip_fields(in_frames: bool) -> list[pa.Field]:
    text, seconds = pa.string(), pa.float64()
    durations = pa.list_(pa.int32() if in_frames else seconds)
    types = [text, text, text, seconds, pa.int32(), text, seconds, seconds, pa.int32(), text, text, pa.float64(), text]
    return list(map(pa.field, ClipRecord._fields, [*types, durations]))


# A stretch of sound that no clip holds, in seconds in the recording.
DROPPED_TYPE = pa.struct(
    [("start", pa.float64()), ("end", pa.float64()), ("reason", pa.string()), ("text", pa.string())]
)
# The columns that the stage adds. They are kept with the output's records, a line for each aligned row.
SOURCE, CLIPS, DROPPED = "segmented_source", "segmented_clips", "segmented_dropped"
# The stage's tally of milliseconds, by the reason for dropping them or KEPT.
MILLISECONDS, KEPT, PAUSES = "milliseconds", "kept", "pauses"


def clock(hours: float) -> str:
    """As in 1:02:03."""
    seconds = round(hours * 3600)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
