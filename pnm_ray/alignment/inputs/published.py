"""The layouts in which well-known corpora are published. A new one is a new entry."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pnm_ray import storage
from pnm_ray.alignment.inputs.listing import Row, read_text
from pnm_ray.audio.clip import has_audio_ending
from pnm_ray.columns import TEXT_NAMES, column_key


@dataclass(frozen=True)
class FolderLayout:
    """Patterns for whole paths, whose named groups become a row's columns.

    An audio file and a transcript belong together when their `base` folder and their `id` agree.
    """

    name: str
    # Without the file's ending.
    audio: str
    transcripts: str
    # Each line of a file that lists many transcripts. None: a file is one transcript.
    line: str | None = None
    # Whether a row's id is its file's path below INPUT, as in a plain folder.
    paths_as_ids: bool = False


@dataclass(frozen=True)
class TableLayout:
    """A corpus whose rows are a table, which is read like any other."""

    name: str
    # A table that has all of these is this corpus's.
    columns: tuple[str, ...]
    # Where the audio is, beside the table.
    audio_folder: str
    # The table to read when INPUT is the corpus's folder, whose other tables repeat its rows.
    table: str


FOLDER_LAYOUTS = (
    FolderLayout(
        "LJSpeech",
        audio=r"(?P<base>.*)/wavs?/(?P<id>.+)",
        transcripts=r"(?P<base>.*)/metadata\.(?:csv|txt)",
        line=r"(?:wavs?/)?(?P<id>[^|]+?)(?:\.wav)?\|(?:(?P<original_text>[^|]*)\|(?=.*\S))?(?P<text>[^|]*)\|?",
    ),
    FolderLayout(
        "LibriSpeech",
        audio=r"(?P<base>.*)/(?P<id>(?:(?P<speaker>\d+)-\d+-)?[^/]+)",
        transcripts=r"(?P<base>.*)/[^/]*\.trans\.txt",
        line=r"(?P<id>\S+)\s*(?P<text>.*)",
        paths_as_ids=True,
    ),
    FolderLayout(
        "LibriTTS",
        audio=r"(?P<base>.*)/(?P<id>(?:(?P<speaker>\d+)_)?[^/]+)",
        transcripts=r"(?P<base>.*)/(?P<id>[^/]+)\.normalized\.txt",
    ),
    FolderLayout(
        "VCTK",
        # The second microphone's files repeat the first's.
        audio=r"(?P<base>.*)/wav\d+[^/]*/(?P<speaker>[^/]+)/(?P<id>[^/]+?)(?:_mic\d)?",
        transcripts=r"(?P<base>.*)/txt/[^/]+/(?P<id>[^/]+)\.txt",
    ),
    FolderLayout(
        "MLS",
        audio=r"(?P<base>(?:.*/mls_(?P<language>[a-z]+)(?:_opus)?/(?P<split>[^/]+))|.*)"
        r"/audio/(?P<speaker>[^/]+)/[^/]+/(?P<id>[^/]+)",
        transcripts=r"(?P<base>.*)/transcripts\.txt",
        line=r"(?P<id>\S+)\t(?P<text>.*)",
    ),
)
TABLE_LAYOUTS = (TableLayout("Common Voice", ("client_id", "path", "sentence"), "clips", "validated.tsv"),)


class Listed(NamedTuple):
    """An utterance of a published corpus."""

    # The audio files that hold it, best first. Empty if they are missing.
    audio: list[str]
    # The file that gave its text, if any, and the line.
    transcript: str | None
    line: int
    columns: Row


def is_published_list(url: str, encoding: str) -> bool:
    """Whether the file has the name and the first line of some layout's list of transcripts."""
    lines = [layout.line for layout in FOLDER_LAYOUTS if layout.line and re.fullmatch(layout.transcripts, url)]
    if not lines:
        return False
    first = storage.read_bytes(url, 0, 1 << 12).decode(encoding, "replace").strip().partition("\n")[0].strip()
    return any(re.fullmatch(line, first) for line in lines)


def published_utterances(urls: list[str], encoding: str) -> Iterator[Listed]:
    """Those of every folder among `urls` in which some audio and transcript pair up as a layout says."""
    for layout in FOLDER_LAYOUTS:
        transcripts = list(filter(None, map(re.compile(layout.transcripts).fullmatch, urls)))
        if transcripts:
            yield from _utterances(layout, urls, transcripts, encoding)


def _utterances(layout: FolderLayout, urls: list[str], files: list[re.Match[str]], encoding: str) -> Iterator[Listed]:
    audio: dict[tuple[str, str], Listed] = {}
    pattern = re.compile(layout.audio)
    for url in filter(has_audio_ending, urls):
        if found := pattern.fullmatch(url.rpartition(".")[0]):
            columns = {name: value for name, value in found.groupdict().items() if name != "base"}
            audio.setdefault((found["base"], found["id"]), Listed([], None, 1, columns)).audio.append(url)
    bases = {base for base, _ in audio}
    files = [file for file in files if file["base"] in bases]
    read = storage.map_io(lambda file: _texts(layout, file, encoding), files, urls[0])
    texts = [((file["base"], text.columns["id"]), text) for file, own in zip(files, read, strict=True) for text in own]
    paired = {key[0] for key, _ in texts if key in audio}
    told = {key for key, _ in texts}
    untold = [(key, Listed([], None, 1, {})) for key in audio if key not in told]
    for key, text in texts + untold:
        if key[0] in paired:
            heard = audio.get(key, text)
            columns = heard.columns | text.columns
            if layout.paths_as_ids and heard.audio:
                del columns["id"]
            yield text._replace(audio=heard.audio, columns=columns)


def _texts(layout: FolderLayout, file: re.Match[str], encoding: str) -> list[Listed]:
    """A line that does not fit the layout is kept whole as an id, so that it becomes a row that fails."""
    content = read_text(file.string, encoding)
    if layout.line is None:
        return [Listed([], file.string, 1, {"id": file["id"], "text": " ".join(content.split())})]
    pattern = re.compile(layout.line)
    lines = [(number, line.strip()) for number, line in enumerate(re.split(r"\r\n?|\n", content), 1) if line.strip()]
    # A file that names its columns is a table, in whatever order they come.
    if lines and set(TEXT_NAMES) & set(map(column_key, re.split(r"[|\t]", lines[0][1]))):
        return []
    return [
        Listed([], file.string, number, found.groupdict() if (found := pattern.fullmatch(line)) else {"id": line})
        for number, line in lines
    ]
