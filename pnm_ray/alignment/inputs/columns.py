"""From a table's columns to each row's clip, transcript and language."""

import contextlib
import datetime
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
import pyarrow as pa

from pnm_ray.columns import TEXT_NAMES, column_key, find_column, is_text, match_column
from pnm_ray.errors import PnmError, RowError
from pnm_ray.task import SOURCE_FILE

if TYPE_CHECKING:
    from pnm_ray.audio.clip import Clip

AUDIO_NAMES = (
    *("audio_filepath", "audio", "audio_path", "audio_file", "audio_url", "audio_bytes"),
    *("wav", "wav_path", "wav_filename", "path", "file", "file_name", "filename", "url"),
)
LANGUAGE_NAMES = ("language", "lang", "locale")
_UNITS = ("", "_time", "_s", "_sec", "_secs", "_seconds", "_ms", "_time_ms")
_OFFSET_NAMES = tuple(f"offset{unit}" for unit in _UNITS)
_START_NAMES = (*(word + unit for word in ("start", "begin") for unit in _UNITS), "starttime", "segment_start")
_END_NAMES = (*(word + unit for word in ("end", "stop") for unit in _UNITS), "endtime", "segment_end")
_DURATION_NAMES = tuple(f"duration{unit}" for unit in _UNITS)
_CLOCK_TIME = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
_CHANNELS = {"left": 0, "l": 0, "right": 1, "r": 1} | {letter: index for index, letter in enumerate("abcdefgh")}
_NUMBERED_CHANNEL = re.compile(r"\[?(\d{1,3})(?:\.0)?\]?")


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
        is_cut = not is_text(schema.field(audio).type)
        # A date says when the recording was made.
        times = pa.schema([field for field in schema if segments and not pa.types.is_timestamp(field.type)])
        offset = match_column(times, _OFFSET_NAMES if is_cut else _OFFSET_NAMES + _START_NAMES)
        # Alone, a duration describes the file, and is often rounded.
        duration, end = (match_column(times, names) if offset else None for names in (_DURATION_NAMES, _END_NAMES))
        return cls(audio, text, language or None, offset, duration, end, match_column(schema, ["channel"]))

    def utterances(self, table: pa.Table, audio_root: str | None = None) -> Iterator[Utterance | RowError]:
        from pnm_ray.audio.clip import Clip, to_source

        def values(name: str | None) -> list[Any]:
            return table.column(name).to_pylist() if name else [None] * len(table)

        names = (SOURCE_FILE, self.text, self.language, self.offset, self.duration, self.end, self.channel)
        for audio, file, text, language, offset, duration, end, channel in zip(
            _audio_cells(table.column(self.audio)), *map(values, names), strict=True
        ):
            try:
                offset, duration = _segment(
                    _seconds(offset, self.offset), _seconds(duration, self.duration), _seconds(end, self.end)
                )
                source = to_source(audio, audio_root or _folder_of(file))
                if isinstance(text, list | dict | bytes) or text is None:
                    raise RowError(f"missing value: {self.text!r} holds no text")
                clip = Clip(source, offset, duration, _channel(channel))
                yield Utterance(clip, str(text), language and str(language))
            except RowError as error:
                yield error

    def audio_files(self, table: pa.Table, audio_root: str | None = None) -> list[str]:
        """The local and S3 files that the rows name, each once."""
        from pnm_ray.audio.clip import is_web, to_source

        column, sources = table.column(self.audio), []
        cells = column.to_pylist() if is_text(column.type) else _audio_cells(column)
        for audio, file in zip(cells, table.column(SOURCE_FILE).cast(pa.string()).to_pylist(), strict=True):
            with contextlib.suppress(RowError):
                sources.append(to_source(audio, audio_root or _folder_of(file)))
        return list(dict.fromkeys(source for source in sources if isinstance(source, str) and not is_web(source)))


def _folder_of(file: str) -> str:
    return file.rpartition("/")[0] or "/"


def _channel(value: Any) -> int | None:
    """None for a name that is no channel of a file: some corpora mean a radio station or the like."""
    if value is None:
        return None
    name = str(value).strip().lower()
    numbered = _NUMBERED_CHANNEL.fullmatch(name)
    return int(numbered[1]) if numbered else _CHANNELS.get(name)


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


def _seconds(value: Any, column: str | None) -> float | None:
    """From a number, or a time such as 1:02:03.5. A column whose name ends in `_ms` holds milliseconds."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, str | datetime.time) and (clock := _CLOCK_TIME.fullmatch(str(value).strip())):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    try:
        seconds = float(value) / (1000 if column_key(column or "").endswith("_ms") else 1)
    except (TypeError, ValueError):
        raise RowError(
            f"bad segment: {str(value)[:40]!r} in {column!r} is no number of seconds, such as 1.5;"
            " to align whole files, give --no-segments"
        ) from None
    if abs(seconds) > 1e9:
        raise RowError(f"bad segment: {seconds} is no number of seconds")
    # pandas writes a missing number as NaN.
    return None if math.isnan(seconds) else seconds


def _segment(offset: float | None, duration: float | None, end: float | None) -> tuple[float, float | None]:
    offset = offset or 0.0
    # Beside a start and an end, a duration may be the whole file's.
    if end is not None:
        duration = end - offset
    if offset < 0 or (duration is not None and duration <= 0):
        raise RowError(f"bad segment: it starts at {offset} s and lasts {duration} s")
    return offset, duration
