"""A recording's transcript file, as a row for each of its speakers."""

import codecs
import re
from collections.abc import Iterable

from pnm_ray import storage
from pnm_ray.alignment.inputs.cues import TIMED_FORMATS, parse_timed, text_of
from pnm_ray.alignment.inputs.listing import Row, decode_text, wrong_encoding
from pnm_ray.audio.clip import has_audio_ending
from pnm_ray.errors import PnmError, RowError

# Best first.
TRANSCRIPT_ENDINGS = ("lab", "txt", *TIMED_FORMATS)
_MAX_PLAIN_BYTES, _MAX_TIMED_BYTES = 8 << 20, 128 << 20
# Downloaded subtitles are named as in talk.en.vtt and talk.pt-BR.srt.
_LANGUAGE_IN_NAME = re.compile(r"(?P<stem>.+)\.(?P<language>[a-z]{2}(?:-[A-Za-z0-9]{2,4})?)\.(?:srt|vtt)")


def stem_of(url: str) -> str:
    return url.rpartition(".")[0]


def ending_of(url: str) -> str:
    return url.rpartition(".")[2].lower()


def transcripts_by_stem(entries: Iterable[storage.StoredFile]) -> dict[str, list[storage.StoredFile]]:
    """The files that may be the transcript of the audio of each stem, best first."""
    found: dict[str, list[storage.StoredFile]] = {}
    named = [entry for entry in entries if ending_of(entry.url) in TRANSCRIPT_ENDINGS]
    for entry in sorted(named, key=lambda entry: (TRANSCRIPT_ENDINGS.index(ending_of(entry.url)), len(entry.url))):
        stem = stem_of(entry.url)
        found.setdefault(stem, []).append(entry)
        # whisper.cpp names its output as in talk.wav.json.
        if has_audio_ending(stem) or _LANGUAGE_IN_NAME.fullmatch(entry.url):
            found.setdefault(stem_of(stem), []).append(entry)
    return found


def transcripts_beside(url: str) -> list[storage.StoredFile]:
    """The transcripts of one audio file."""
    # Most are plain, and a search lists the whole folder.
    for ending in ("lab", "txt"):
        if entry := storage.stat(f"{stem_of(url)}.{ending}"):
            return [entry]
    pattern = re.sub(r"([*?[])", r"[\1]", stem_of(url)) + ".*"
    files = [entry for entry in storage.expand_glob(pattern) if not isinstance(entry, str)]
    return transcripts_by_stem(files).get(stem_of(url), [])


def named_transcript(path: str) -> storage.StoredFile:
    entry = storage.stat(storage.absolute(path))
    if entry is None:
        raise PnmError(f"no such transcript: {path}")
    return entry


def choose_transcript(candidates: list[storage.StoredFile]) -> storage.StoredFile:
    languages = {named["language"] for entry in candidates if (named := _LANGUAGE_IN_NAME.fullmatch(entry.url))}
    if len(languages) > 1 and _LANGUAGE_IN_NAME.fullmatch(candidates[0].url):
        raise RowError(
            f"several transcripts: there are subtitles in {' and '.join(sorted(languages))};"
            " keep the spoken language's, or name it with --transcript"
        )
    return candidates[0]


def speaker_rows(entry: storage.StoredFile, encoding: str) -> list[Row]:
    """Each row has its speaker's `text`. That of a timed transcript has every speaker's `cues` too."""
    ending = ending_of(entry.url)
    limit = _MAX_TIMED_BYTES if ending in TIMED_FORMATS else _MAX_PLAIN_BYTES
    if entry.size > limit:
        raise RowError(f"transcript too long: it is over {limit >> 20} MB")
    data = storage.read_bytes(entry.url)
    # Praat saves a TextGrid in UTF-16 once it holds a letter beyond ASCII, as does Notepad when asked for Unicode.
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else encoding
    try:
        text = decode_text(data, encoding)
    except UnicodeError:
        raise RowError(wrong_encoding(encoding)) from None
    if ending not in TIMED_FORMATS:
        return [{"text": " ".join(text.split())}]
    cues, language = parse_timed(text, ending)
    if named := _LANGUAGE_IN_NAME.fullmatch(entry.url):
        language = named["language"]
    shared = {"cues": [cue._asdict() for cue in cues], "language": language}
    speakers = list(dict.fromkeys(cue.speaker for cue in cues)) or [None]
    return [
        {"text": text_of([cue for cue in cues if cue.speaker == speaker]), "speaker": speaker, **shared}
        for speaker in speakers
    ]
