"""SRT and WebVTT: the transcript as it was written, in cues of at most two lines."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pnm_ray.alignment.export.recordings import ExportedRecording, Segment
from pnm_ray.alignment.export.utterances import heard_runs
from pnm_ray.alignment.wording import as_written

_LINE_COLUMNS = 42
_MAX_CUE_SECONDS = 7.0
_PAUSE_SECONDS = 0.8
# SRT has no escapes, and players read these as tags. An invisible word joiner after them keeps them text.
_SRT_MARKUP = re.compile(r"<(?=[/\w])|\{(?=\\|\w:)|--(?=>)")


class _Subtitle(NamedTuple):
    start: float
    end: float
    text: str
    voice: str


def srt(recording: ExportedRecording) -> str:
    return "".join(
        f"{number}\n{_times(cue, ',')}\n" + _SRT_MARKUP.sub("\\g<0>\u2060", cue.text) + "\n\n"
        for number, cue in enumerate(_cues(recording), 1)
    )


def vtt(recording: ExportedRecording) -> str:
    has_voices = len({segment.voice for segment in recording.segments}) > 1
    blocks = ["WEBVTT"]
    for cue in _cues(recording):
        voice = f"<v {html.escape(cue.voice, quote=False)}>" if has_voices and cue.voice else ""
        blocks.append(f"{_times(cue, '.')}\n{voice}{html.escape(cue.text, quote=False)}")
    return "\n\n".join(blocks) + "\n\n"


def _times(cue: _Subtitle, point: str) -> str:
    start = round(cue.start * 1000)
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"
        for ms in (start, max(start + 1, round(cue.end * 1000)))
    )


def words_left_out(recording: ExportedRecording) -> int:
    """Those of passages that the audio lacks, which have no time at which to show."""
    rows = (segment.alignment.words for segment in recording.segments)
    return sum(len(words) - sum(map(len, heard_runs(words))) for words in rows)


def _cues(recording: ExportedRecording) -> list[_Subtitle]:
    cues = sorted(cue for segment in recording.segments for cue in _cues_of(segment))
    return [cue._replace(text=_wrapped(" ".join(cue.text.split()))) for cue in cues]


def _cues_of(segment: Segment) -> Iterator[_Subtitle]:
    """A word without a time is shown with its sentence."""
    words = segment.alignment.words
    written = as_written(words, segment.text)
    for run in heard_runs(words):
        cue, ended, waiting = None, False, ""
        for index in run:
            word, piece = words[index], waiting + written[index].piece
            if word.start is None or word.end is None:
                if cue and not ended:
                    cue, ended = cue._replace(text=cue.text + piece), written[index].ends_sentence
                else:
                    waiting = piece
                continue
            if cue and (
                ended
                or word.start - cue.end > _PAUSE_SECONDS
                or word.end - cue.start > _MAX_CUE_SECONDS
                or _columns((cue.text + piece).strip()) > 2 * _LINE_COLUMNS - 8
            ):
                yield cue
                cue = None
            start, text = (cue.start, cue.text + piece) if cue else (word.start, piece)
            cue, ended, waiting = _Subtitle(start, word.end, text, segment.voice), written[index].ends_sentence, ""
        if cue:
            yield cue._replace(text=cue.text + waiting)


def _columns(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in text)


def _wrapped(text: str) -> str:
    """In two lines of like length, if one is too long."""
    if _columns(text) <= _LINE_COLUMNS:
        return text
    middle = len(text) // 2
    spaces = [at for at, sign in enumerate(text) if sign == " "]
    if not spaces and _columns(text) == len(text):
        return text
    cut = min(spaces, key=lambda at: abs(at - middle)) if spaces else middle
    return f"{text[:cut]}\n{text[cut:].lstrip()}"
