"""From a table's columns to each row's clip, transcript and language."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
import pyarrow as pa

from pnm_ray.columns import TEXT_NAMES, find_column, is_text, match_column
from pnm_ray.errors import PnmError, RowError
from pnm_ray.task import SOURCE_FILE

if TYPE_CHECKING:
    from pnm_ray.align.audio.clip import Clip

AUDIO_NAMES = (
    *("audio_filepath", "audio", "audio_path", "audio_file", "audio_url", "audio_bytes"),
    *("wav", "wav_path", "wav_filename", "path", "file", "file_name", "filename", "url"),
)
LANGUAGE_NAMES = ("language", "lang", "locale")


class Utterance(NamedTuple):
    clip: "Clip"
    text: str
    # As the row spells it.
    language: str | None


@dataclass(frozen=True)
class Columns:
    audio: str
    text: str
    language: str | None = None
    offset: str | None = None
    duration: str | None = None
    end: str | None = None
    channel: str | None = None

    @classmethod
    def find(
        cls,
        schema: pa.Schema,
        audio: str | None = None,
        text: str | None = None,
        language: str | None = None,
        segments: bool = True,
    ) -> "Columns":
        """`audio`, `text` and `language` are the user's choices. An empty `language` chooses no column."""
        audio = find_column(schema, audio, (), "--audio-column") if audio else match_column(schema, AUDIO_NAMES)
        if audio is None:
            listing = ", ".join(map(repr, schema.names))
            raise PnmError(f"choose the audio column with --audio-column; the columns are {listing}")
        others = schema if text else schema.remove(schema.get_field_index(audio))
        text = find_column(others, text, TEXT_NAMES, "--text-column")
        if language:
            language = find_column(schema, language, (), "--language-column")
        elif language is None:
            language = match_column(pa.schema([field for field in schema if is_text(field.type)]), LANGUAGE_NAMES)
        # Audio that a table holds itself is already cut: its `start` tells where it came from.
        starts = ("offset", "start") if is_text(schema.field(audio).type) else ("offset",)
        offset = match_column(schema, starts) if segments else None
        # Alone, a duration describes the file, and is often rounded.
        duration, end = (match_column(schema, [name]) if offset else None for name in ("duration", "end"))
        return cls(audio, text, language or None, offset, duration, end, match_column(schema, ["channel"]))

    def utterances(self, table: pa.Table, audio_root: str | None = None) -> Iterator[Utterance | RowError]:
        from pnm_ray.align.audio.clip import Clip, to_source

        def values(name: str | None) -> list[Any]:
            return table.column(name).to_pylist() if name else [None] * len(table)

        names = (SOURCE_FILE, self.text, self.language, self.offset, self.duration, self.end, self.channel)
        for audio, file, text, language, offset, duration, end, channel in zip(
            _audio_cells(table.column(self.audio)), *map(values, names), strict=True
        ):
            try:
                offset, duration = _segment(_seconds(offset), _seconds(duration), _seconds(end))
                source = to_source(audio, audio_root or file.rpartition("/")[0] or "/")
                if isinstance(text, list | dict | bytes) or text is None:
                    raise RowError(f"missing value: {self.text!r} holds no text")
                # Other corpora use the name for a radio station or the like.
                channel = int(channel) if str(channel).isdecimal() else None
                yield Utterance(Clip(source, offset, duration, channel), str(text), language and str(language))
            except RowError as error:
                yield error


def _audio_cells(column: pa.ChunkedArray) -> Iterator[Any]:
    """One at a time, and samples without a Python float for each."""
    if column.type == pa.json_():
        yield from (value and orjson.loads(value) for value in column.to_pylist())
        return
    has_samples = pa.types.is_struct(column.type) and "array" in column.type.names
    for cell in column:
        if not has_samples or not cell.is_valid:
            yield cell.as_py()
            continue
        fields = {name: value.as_py() for name, value in cell.items() if name != "array"}
        if (samples := getattr(cell["array"], "values", None)) is not None:
            nested = pa.types.is_nested(samples.type)
            fields["array"] = samples.to_pylist() if nested else samples.to_numpy(zero_copy_only=False)
        yield fields


def _seconds(value: Any) -> float | None:
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    try:
        seconds = float(value)
    except (TypeError, ValueError):
        raise RowError(f"bad segment: {str(value)[:40]!r} is no number of seconds, such as 1.5") from None
    if abs(seconds) > 1e9:
        raise RowError(f"bad segment: {seconds} is no number of seconds")
    # pandas writes a missing number as NaN.
    return None if math.isnan(seconds) else seconds


def _segment(offset: float | None, duration: float | None, end: float | None) -> tuple[float, float | None]:
    offset = offset or 0.0
    if duration is None and end is not None:
        duration = end - offset
    if offset < 0 or (duration is not None and duration <= 0):
        raise RowError(f"bad segment: it starts at {offset} s and lasts {duration} s")
    return offset, duration
