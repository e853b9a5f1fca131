"""From a table's columns to each row's clip, transcript and language."""

import datetime
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.alignment.inputs.cues import Cue
from pnm_ray.alignment.inputs.published import TABLE_LAYOUTS
from pnm_ray.columns import TEXT_NAMES, column_at, column_key, find_column, is_text, match_column
from pnm_ray.errors import PnmError, RowError
from pnm_ray.task import SOURCE_FILE

if TYPE_CHECKING:
    from pnm_ray.audio.clip import Clip, Samples

AUDIO_NAMES = (
    *("audio_filepath", "audio", "audio_path", "audio_file", "audio_url", "audio_bytes"),
    *("wav", "wav_path", "wav_filename", "path", "file", "file_name", "filename", "url"),
)
LANGUAGE_NAMES = ("language", "lang", "locale")
SPEAKER_NAMES = ("speaker", "speaker_id", "speaker_name", "spk_id", "spk", "client_id")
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
    # Of a timed transcript: every speaker's. Those of `speaker` make up `text`.
    cues: tuple[Cue, ...] = ()
    speaker: str | None = None
    # Those to align in place of the text's own.
    phonemes: str | None = None


@dataclass(frozen=True)
class SpeechColumns:
    audio: str
    # Empty where the rows need none.
    text: str
    language: str | None = None
    offset: str | None = None
    duration: str | None = None
    end: str | None = None
    channel: str | None = None
    cues: str | None = None
    speaker: str | None = None
    # Beside the table, for a published corpus whose paths leave it out.
    audio_folder: str | None = None
    phonemes: str | None = None

    @classmethod
    def find(
        cls,
        schema: pa.Schema,
        audio: str | None = None,
        text: str | None = None,
        language: str | None = None,
        segments: bool = True,
        needs_text: bool = True,
    ) -> "SpeechColumns":
        """`audio`, `text` and `language` are the user's choices. An empty `language` chooses no column."""
        audio = find_column(schema, audio, (), "--audio-column") if audio else match_column(schema, AUDIO_NAMES)
        if audio is None:
            listing = ", ".join(map(repr, schema.names))
            raise PnmError(f"choose the audio column with --audio-column; the columns are {listing}")
        others = schema if text else schema.remove(schema.get_field_index(audio))
        if text or needs_text:
            text = find_column(others, text, TEXT_NAMES, "--text-column")
        else:
            text = match_column(pa.schema([field for field in others if is_text(field.type)]), TEXT_NAMES) or ""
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
        channel, cues = (match_column(schema, [name]) for name in ("channel", "cues"))
        speaker = match_column(schema, SPEAKER_NAMES)
        folder = next((layout.audio_folder for layout in TABLE_LAYOUTS if set(layout.columns) <= {*schema.names}), None)
        return cls(audio, text, language or None, offset, duration, end, channel, cues, speaker, folder)

    def utterances(self, table: pa.Table, audio_root: str | None = None) -> Iterator[Utterance | RowError]:
        from pnm_ray.audio.clip import Clip

        def values(name: str | None) -> list[Any]:
            return column_at(table, name).to_pylist() if name else [None] * len(table)

        names = (self.text, self.language, self.offset, self.duration, self.end, self.channel, self.cues, self.speaker)
        for source, text, language, offset, duration, end, channel, cues, speaker, phonemes in zip(
            self.sources(table, audio_root), *map(values, names), values(self.phonemes), strict=True
        ):
            try:
                offset, duration = _segment(
                    _seconds(offset, self.offset), _seconds(duration, self.duration), _seconds(end, self.end)
                )
                if isinstance(source, RowError):
                    raise source
                if text is None and (self.phonemes or not self.text):
                    text = ""
                if isinstance(phonemes, list):
                    phonemes = " ".join(map(str, phonemes))
                if not isinstance(phonemes, str | None):
                    raise RowError(f"missing value: {self.phonemes!r} holds no phones")
                if isinstance(text, list | dict | bytes) or text is None:
                    raise RowError(f"missing value: {self.text!r} holds no text")
                clip = Clip(source, offset, duration, _channel(channel))
                speaker = None if speaker in (None, "") else str(speaker)
                yield Utterance(clip, str(text), language and str(language), _cues(cues), speaker, phonemes)
            except RowError as error:
                yield error

    def sources(self, table: pa.Table, audio_root: str | None = None) -> Iterator["str | bytes | Samples | RowError"]:
        """Each row's audio, with its path made absolute."""
        from pnm_ray.audio.clip import to_source

        column, folders = column_at(table, self.audio), {}
        cells = column.to_pylist() if is_text(column.type) else _audio_cells(column)
        for audio, file in zip(cells, table.column(SOURCE_FILE).cast(pa.string()).to_pylist(), strict=True):
            if file not in folders:
                folders[file] = self._start_of_paths(audio_root or file.rpartition("/")[0] or "/", audio)
            try:
                yield to_source(audio, folders[file])
            except RowError as error:
                yield error

    def _start_of_paths(self, folder: str, example: Any) -> str:
        """The corpus's own audio folder, unless the paths lead to their files without it."""
        if not self.audio_folder or not isinstance(example, str) or "/" in example:
            return folder
        is_inside = folder.endswith(f"/{self.audio_folder}") or storage.stat(f"{folder}/{example}")
        return folder if is_inside else f"{folder}/{self.audio_folder}"

    def audio_files(self, table: pa.Table, audio_root: str | None = None) -> list[str]:
        """The local and S3 files that the rows name, each once."""
        from pnm_ray.audio.clip import is_web

        sources = self.sources(table, audio_root)
        return list(dict.fromkeys(source for source in sources if isinstance(source, str) and not is_web(source)))


def _cues(cell: Any) -> tuple[Cue, ...]:
    """Empty for a column of that name that holds something else. CSV holds a list as JSON."""
    try:
        items = (orjson.loads(cell) if isinstance(cell, str) else cell) or ()
        return tuple(Cue(float(item["start"]), float(item["end"]), item["text"], item.get("speaker")) for item in items)
    except (KeyError, TypeError, ValueError):
        return ()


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
