"""A Kaldi data folder: a row for each utterance."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pnm_ray import storage
from pnm_ray.alignment.inputs.listing import PathFinder, Row, listed_row, read_text
from pnm_ray.errors import PnmError

# The two commands that most recipes use only convert one file, which can be read as it is.
_PLAIN_COMMANDS = (
    re.compile(r"(?:\S*/)?flac(?: +-[cds]+)+ +(?P<path>[^\s;|&$`<>'\"]+) *\|"),
    re.compile(r"(?:\S*/)?sph2pipe(?: +-f +(?:wav|rif)| +-p| +-c +(?P<channel>[12]))* +(?P<path>[^\s;|&$`<>'\"]+) *\|"),
)


class _KaldiLine(NamedTuple):
    line: int
    value: str


def _read_table(url: str, encoding: str) -> dict[str, _KaldiLine]:
    entries: dict[str, _KaldiLine] = {}
    lines = re.split(r"\r\n?|\n", read_text(url, encoding)) if storage.stat(url) else []
    for number, line in enumerate(lines, 1):
        if fields := line.split(None, 1):
            if fields[0] in entries:
                raise PnmError(f"{url} has {fields[0]!r} on both line {entries[fields[0]].line} and line {number}")
            entries[fields[0]] = _KaldiLine(number, "".join(fields[1:]).strip())
    return entries


def recording_columns(value: str, find: PathFinder) -> Row:
    """For a path or a command, as `wav.scp` has them."""
    for command in _PLAIN_COMMANDS:
        if match := command.fullmatch(value):
            channel = match.groupdict().get("channel")
            return {"audio_filepath": find(match["path"]), "channel": channel and int(channel) - 1}
    return {"audio_filepath": value and find(value)}


def _segment(value: str) -> Row:
    recording, start, end, *channel = value.split()
    # An end of -1 is the recording's.
    duration = None if float(end) == -1 else round(float(end) - float(start), 6)
    segment = {"recording_id": recording, "offset": float(start), "duration": duration}
    return segment | {"channel": int(channel[0])} if channel else segment


def kaldi_rows(folder: str, encoding: str, audio_root: str | None) -> Iterator[Row]:
    """In the order of `text`, and then the utterances that it lacks."""
    names = ("text", "wav.scp", "segments", "utt2spk", "utt2lang")
    texts, recordings, segments, speakers, languages = (_read_table(f"{folder}/{name}", encoding) for name in names)
    audio_name, audio = ("segments", segments) if segments else ("wav.scp", recordings)
    find = PathFinder(folder, audio_root)
    for key in texts | audio:
        row: Row = {"id": key}
        for column, table in (("text", texts), ("speaker", speakers), ("language", languages)):
            row[column] = table[key].value if key in table else None
        problem = None if key in texts else f"missing transcript: the file text lacks {key!r}"
        try:
            row |= _segment(segments[key].value) if key in segments else {}
        except ValueError:
            problem = f"bad segment: line {segments[key].line} of segments is not UTTERANCE RECORDING START END"
        recording = row.get("recording_id", key)
        if key in audio and recording in recordings:
            row = recording_columns(recordings[recording].value, find) | row
        elif key in audio:
            problem = problem or f"missing audio: wav.scp lacks {recording!r}"
        else:
            problem = f"missing audio: {audio_name} lacks {key!r}"
        name, entry = ("text", texts[key]) if key in texts else (audio_name, audio[key])
        yield listed_row(name, entry.line, problem, **row)
