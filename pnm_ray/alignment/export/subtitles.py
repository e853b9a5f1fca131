"""SRT and WebVTT: the transcript as it was written, in cues of at most two lines."""

import html
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pnm_ray.alignment.export.recordings import Recording, Segment

_LINE_COLUMNS = 42
_MAX_CUE_SECONDS = 7.0
_PAUSE_SECONDS = 0.8
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»」)\s]*$")
_ABBREVIATION = re.compile(r"\W*([A-Z]|(\w\.)+\w|Mrs?|Ms|Dr|St|Prof|Mme|Sra?|vs)\.\s*")
_OPENERS = "“‘«„¿¡([「『（《"
# SRT has no escapes, and players read these as tags. An invisible word joiner after them keeps them text.
_SRT_MARKUP = re.compile(r"<(?=[/\w])|\{(?=\\|\w:)|--(?=>)")


class _Cue(NamedTuple):
    start: float
    end: float
    text: str


def srt(recording: Recording) -> str:
    return "".join(
        f"{number}\n{_times(cue, ',')}\n" + _SRT_MARKUP.sub("\\g<0>\u2060", cue.text) + "\n\n"
        for number, cue in enumerate(_cues(recording), 1)
    )


def vtt(recording: Recording) -> str:
    cues = (f"{_times(cue, '.')}\n{html.escape(cue.text, quote=False)}\n\n" for cue in _cues(recording))
    return "WEBVTT\n\n" + "".join(cues)


def _times(cue: _Cue, point: str) -> str:
    start = round(cue.start * 1000)
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"
        for ms in (start, max(start + 1, round(cue.end * 1000)))
    )


def _cues(recording: Recording) -> list[_Cue]:
    cues = sorted(cue for segment in recording.segments for cue in _cues_of(segment))
    return [cue._replace(text=_wrapped(" ".join(cue.text.split()))) for cue in cues]


def _cues_of(segment: Segment) -> Iterator[_Cue]:
    cue, ended = None, False
    words = segment.alignment.words
    for (_, start, end, *_), piece in zip(words, _as_written([w.word for w in words], segment.text), strict=True):
        if start is None or end is None:
            continue
        if cue and (
            ended
            or start - cue.end > _PAUSE_SECONDS
            or end - cue.start > _MAX_CUE_SECONDS
            or _columns((cue.text + piece).strip()) > 2 * _LINE_COLUMNS - 8
        ):
            yield cue
            cue = None
        cue = _Cue(cue.start, end, cue.text + piece) if cue else _Cue(start, end, piece)
        ended = bool(_SENTENCE_END.search(piece)) and not _ABBREVIATION.fullmatch(piece)
    if cue:
        yield cue


def _as_written(words: list[str], text: str) -> list[str]:
    """`text` cut into a piece for each word, with its punctuation and spacing. An engine may have normalised it."""
    for form in (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFKC", text)):
        cuts, end = [], 0
        for word in words:
            if (start := form.find(word, end)) < 0:
                break
            # What touches the word's start, or opens a quotation, belongs to it.
            between = form[end:start]
            before = between.rstrip(_OPENERS + " ")
            spaced = re.match(r".*\s", before, re.DOTALL) if not between[-1:].isspace() else None
            cuts.append(end + (spaced.end() if spaced else len(before)))
            end = start + len(word)
        else:
            return [form[start:end] for start, end in itertools.pairwise([0, *cuts[1:], len(form)])] if words else []
    return [f"{word} " for word in words]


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
