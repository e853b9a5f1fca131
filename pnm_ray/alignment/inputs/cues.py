"""Transcripts that have times: TextGrid, SRT, WebVTT and Whisper's JSON, each as a list of cues."""

import html
import itertools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import orjson
import pyarrow as pa

from pnm_ray.errors import RowError

# How far off a cue's times may be.
HINT_SECONDS = 10.0
CUES_TYPE = pa.list_(
    pa.struct([("start", pa.float64()), ("end", pa.float64()), ("text", pa.string()), ("speaker", pa.string())])
)

# Tiers that are named for what they hold, not for who speaks, best first. "anna - words" is both.
_TEXT_TIERS = ("utterance", "sentence", "transcript", "transcription", "text", "orthography", "ort", "phrase", "word")
_OTHER_TIERS = ("phone", "phoneme", "segment", "syllable", "tone", "note", "comment", "noise", "mau", "kan", "gap")
_TIER_NAME = re.compile(
    rf"(?:(?P<speaker>.*?)[ _-]+)?(?P<kind>{'|'.join(_TEXT_TIERS + _OTHER_TIERS)})s?(?: \d+)?", re.IGNORECASE
)
_PAUSE_LABELS = {"sil", "sp", "<sil>", "<eps>", "<p:>", "#", "_"}
_SRT_STYLE = re.compile(r"</?(?:[biu]|font\b[^>]*)>|\{\\[^}]*\}|\u2060", re.IGNORECASE)
_SPEAKER_LABEL = re.compile(r"(?:- *|>> *)?\[?(?P<name>[^\W\d][\w.'’-]*(?: [\w.'’-]+){0,2})\]?\s?:\s+(?=\S)")
_INLINE_TIME = re.compile(r"<\d[\d:.]+>")


class Cue(NamedTuple):
    """A stretch of a transcript. Its times, in seconds, are hints: they may be seconds off."""

    start: float
    end: float
    text: str
    speaker: str | None = None


class TimedTranscript(NamedTuple):
    cues: list[Cue]
    # As the file spells it, if it does.
    language: str | None = None


def _textgrid(text: str) -> TimedTranscript:
    from praatio.utilities.textgrid_io import parseTextgridStr

    tiers: dict[str | None, dict[int, list[Any]]] = {}
    for tier in parseTextgridStr(text + "\n")["tiers"]:
        named = _TIER_NAME.fullmatch(tier["name"].strip())
        speaker, kind = (named["speaker"], named["kind"].lower()) if named else (tier["name"].strip(), "utterance")
        if tier["class"] == "IntervalTier" and kind in _TEXT_TIERS and tier["entries"]:
            tiers.setdefault(speaker or None, {}).setdefault(_TEXT_TIERS.index(kind), []).extend(tier["entries"])
    # A speaker's words repeat their utterances, so only their best kind of tier counts.
    cues = [
        Cue(float(start), float(end), label, speaker)
        for speaker, by_rank in tiers.items()
        for start, end, label in by_rank[min(by_rank)]
        if label.lower() not in _PAUSE_LABELS
    ]
    return TimedTranscript(sorted(cues, key=lambda cue: cue.start))


def _srt(text: str) -> TimedTranscript:
    import srt

    cues = [
        Cue(item.start.total_seconds(), item.end.total_seconds(), html.unescape(_SRT_STYLE.sub("", item.content)))
        for item in srt.parse(text)
    ]
    return TimedTranscript(_with_labelled_speakers(cues))


def _vtt(text: str) -> TimedTranscript:
    import webvtt

    # YouTube's own captions time each word, and repeat the line before as they roll up.
    rolls = bool(_INLINE_TIME.search(text))
    cues, last_line = [], None
    for caption in webvtt.from_string(re.sub(r"(?m)^ +\n", "", text) if rolls else text).captions:
        start, end = caption.start_in_milliseconds / 1000, caption.end_in_milliseconds / 1000
        for turn in filter(str.strip, re.split(r"(?=<v[ .])", caption.raw_text)):
            caption.raw_text = turn.strip()
            lines = [line.strip() for line in caption.text.splitlines() if line.strip()]
            is_repeat = rolls and lines[:1] == [last_line]
            cues.append(Cue(start, end, " ".join(lines[is_repeat:]), caption.voice))
            last_line = lines[-1] if lines else last_line
    return TimedTranscript(cues if any(cue.speaker for cue in cues) else _with_labelled_speakers(cues))


def _with_labelled_speakers(cues: list[Cue]) -> list[Cue]:
    """A label such as "ANNA:" holds until the next. "Anna:" is one only in a file where many cues start so."""
    labels = [_SPEAKER_LABEL.match(cue.text) for cue in cues]
    are_usual = sum(map(bool, labels)) >= max(2, len(cues) / 3)
    labelled: list[Cue] = []
    speaker = None
    for cue, label in zip(cues, labels, strict=True):
        lines = cue.text.splitlines()
        for line, found in zip(lines, [label, *map(_SPEAKER_LABEL.match, lines[1:])], strict=False):
            if found and (found["name"].isupper() or (are_usual and found["name"].istitle())):
                speaker, line = found["name"], line[found.end() :]
            if labelled and labelled[-1]._replace(text="") == (cue.start, cue.end, "", speaker):
                line = f"{labelled.pop().text} {line}"
            labelled.append(Cue(cue.start, cue.end, line, speaker))
    return labelled


def _whisper(text: str) -> TimedTranscript:
    """As OpenAI's Whisper, WhisperX, transformers' pipeline and whisper.cpp write it."""
    found = orjson.loads(text)
    if "segments" in found:
        cues = [Cue(item["start"], item["end"], item["text"], item.get("speaker")) for item in found["segments"]]
    elif "chunks" in found:
        cues = [Cue(*item["timestamp"], item["text"], item.get("speaker")) for item in found["chunks"]]  # type: ignore[call-arg]
    else:
        times = [(item["offsets"]["from"] / 1000, item["offsets"]["to"] / 1000) for item in found["transcription"]]
        cues = [Cue(*pair, item["text"]) for pair, item in zip(times, found["transcription"], strict=True)]
    cues = [
        Cue(float(start), float(end or start), text, None if speaker is None else str(speaker))
        for start, end, text, speaker in cues
    ]
    language = found.get("language") or found.get("result", {}).get("language")
    return TimedTranscript(cues, language and str(language))


# By file ending, best first.
TIMED_FORMATS: dict[str, tuple[str, Callable[[str], TimedTranscript]]] = {
    "textgrid": ("a TextGrid", _textgrid),
    "json": ("Whisper's JSON", _whisper),
    "vtt": ("WebVTT", _vtt),
    "srt": ("SRT", _srt),
}


def parse_timed(text: str, ending: str) -> TimedTranscript:
    """The cues that hold text, in the file's order, which is surer than their times unless those are far apart."""
    name, parse = TIMED_FORMATS[ending]
    try:
        found = parse(text.replace("\r\n", "\n").replace("\r", "\n"))
        cues = [cue._replace(text=" ".join(cue.text.split())) for cue in found.cues if cue.text.strip()]
    except ImportError:
        raise
    # The parsers share no exception of their own.
    except Exception as error:
        raise RowError(f"unreadable transcript: it is not {name} ({type(error).__name__}: {str(error)[:80]})") from None
    is_shuffled = any(later.start < cue.start - HINT_SECONDS for cue, later in itertools.pairwise(cues))
    return found._replace(cues=sorted(cues, key=lambda cue: cue.start) if is_shuffled else cues)


def text_of(cues: list[Cue]) -> str:
    return " ".join(cue.text for cue in cues)
