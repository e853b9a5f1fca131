"""A folder of audio files: with their transcripts beside them, or laid out as a published corpus."""

import itertools
import re
from typing import NamedTuple

from pnm_ray import storage
from pnm_ray.alignment.inputs.listing import Row, listed_row
from pnm_ray.alignment.inputs.published import Listed, published_utterances
from pnm_ray.alignment.inputs.transcripts import (
    choose_transcript,
    ending_of,
    speaker_rows,
    stem_of,
    transcripts_by_stem,
)
from pnm_ray.audio.clip import has_audio_ending
from pnm_ray.errors import RowError

_NO_TRANSCRIPT = "missing transcript: no .lab, .txt, .TextGrid, .srt, .vtt or .json file has the audio's name"
_NO_AUDIO = "missing audio: no audio file has the transcript's name"
# Corpora give each clip other forms of its text too.
_SPARE_TRANSCRIPT = re.compile(r".*\.(original\.txt|trans\.tsv|book\.tsv)")


class FolderListing(NamedTuple):
    rows: list[Row]
    # The names of the files that gave no row.
    unused: list[str]
    # Whether it is laid out as a published corpus.
    is_published: bool


def list_folder(root: str, entries: list[storage.StoredFile], encoding: str) -> FolderListing:
    """A `.lab` whose audio is gone gets a row too. A lone `.txt` is more likely a note."""
    urls = [entry.url for entry in entries]
    transcripts = transcripts_by_stem(entries)
    audio = [url for url in urls if has_audio_ending(url)]
    # A transcript beside the audio comes before the corpus's own list.
    told = {url for url in audio if stem_of(url) in transcripts}
    published = list(published_utterances(urls, encoding)) if len(told) < len(audio) else []
    listed = {url for utterance in published for url in utterance.audio} - told
    heard = set(map(stem_of, audio))
    lone = [url for url in urls if ending_of(url) == "lab" and stem_of(url) not in heard]

    def rows_of(url: str) -> list[Row]:
        return recording_rows(root, url if stem_of(url) in heard else None, transcripts.get(stem_of(url), []), encoding)

    plain = sorted([url for url in audio if url not in listed] + lone)
    ordered = list(zip(plain, storage.map_io(rows_of, plain, root), strict=True))
    published = [utterance for utterance in published if told.isdisjoint(utterance.audio)]
    ordered += [((one.audio or [one.transcript or ""])[0], [_published_row(root, one)]) for one in published]
    ordered.sort(key=lambda pair: pair[0])
    used = {url for url, _ in ordered} | {utterance.transcript for utterance in published}
    used |= {transcripts[stem_of(url)][0].url for url in told}
    unused = [_name(root, url) for url in urls if url not in used and not _SPARE_TRANSCRIPT.fullmatch(url)]
    return FolderListing(list(itertools.chain.from_iterable(rows for _, rows in ordered)), unused, bool(published))


def recording_rows(root: str, audio: str | None, transcripts: list[storage.StoredFile], encoding: str) -> list[Row]:
    """A row for each speaker of the best of `transcripts`."""
    try:
        if not transcripts:
            raise RowError(_NO_TRANSCRIPT)
        rows, problem = speaker_rows(choose_transcript(transcripts), encoding), None
    except RowError as error:
        rows, problem = [{}], str(error)
    recording = stem_of(_name(root, audio or transcripts[0].url))
    for row in rows:
        row["id"] = f"{recording}-{row['speaker']}" if len(rows) > 1 and row["speaker"] else recording
        row["recording_id"] = recording if len(rows) > 1 else None
    name = _name(root, transcripts[0].url if transcripts else audio or "")
    return [_row(name, 1, audio, problem, row) for row in rows]


def _published_row(root: str, utterance: Listed) -> Row:
    audio = next(iter(utterance.audio), None)
    columns = {"id": stem_of(_name(root, audio or ""))} | utterance.columns
    problem = None if "text" in columns else "missing transcript: the corpus has none for this audio"
    return _row(_name(root, utterance.transcript or audio or ""), utterance.line, audio, problem, columns)


def _row(name: str, line: int, audio: str | None, problem: str | None, columns: Row) -> Row:
    if audio is None:
        problem = _NO_AUDIO
    elif _shown(audio) != audio:
        problem = "unreadable audio: its file name is not UTF-8"
    return listed_row(name, line, problem, **columns, audio_filepath=audio and _shown(audio))


def _name(root: str, url: str) -> str:
    return _shown(url.removeprefix(f"{root}/"))


def _shown(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()
