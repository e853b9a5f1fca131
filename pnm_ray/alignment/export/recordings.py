"""An output's rows, gathered by recording and named. They pass through a database on disk, so any number fits."""

import hashlib
import itertools
import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import orjson

from pnm_ray.alignment.records import AlignedWord, Alignment, Phone
from pnm_ray.alignment.results import ResultRow

if TYPE_CHECKING:
    from pnm_ray.audio.clip import Clip

_MAX_NAME_BYTES = 180
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE recordings (
        folded TEXT PRIMARY KEY, name TEXT, shared TEXT UNIQUE, source TEXT, info BLOB, voice TEXT
    );
    CREATE TABLE segments (number INTEGER PRIMARY KEY, id TEXT UNIQUE, name TEXT, start REAL, fields BLOB);
    CREATE INDEX in_order ON segments (name, start);
    CREATE INDEX by_name ON recordings (name);
"""

# Given a recording's name and the audio that its row holds, returns its `source` and `info`.
KeepEmbedded = Callable[[str, "Clip"], tuple[str | None, tuple[int, int, int] | None]]


class Segment(NamedTuple):
    # Unique in the export.
    id: str
    labels: dict[str, str]
    text: str
    offset: float
    duration: float | None
    channel: int | None
    alignment: Alignment
    # Where each cue of a timed transcript starts in `text`.
    cue_starts: Sequence[int] = ()

    @property
    def voice(self) -> str:
        """Who speaks, as far as the row says."""
        speaker = " ".join(self.labels.get("speaker", "").split())
        return speaker or ("" if self.channel is None else f"channel {self.channel}")

    def timed_words(self) -> list[tuple[str, float, float, float]]:
        words = self.alignment.words
        return [(w.word, w.start, w.end, w.score) for w in words if w.start is not None and w.end is not None]


class ExportedRecording(NamedTuple):
    # A safe relative path without an ending, unique in the export.
    name: str
    source: str | None
    # The rate, channels and frames of audio that the table holds itself.
    info: tuple[int, int, int] | None
    segments: list[Segment]

    @property
    def id(self) -> str:
        return self.name.replace(" ", "_")


def safe_name(wanted: str) -> str:
    """A relative path that stays in its folder on any system. Only its last part has dots, so no folder is a file."""
    wanted = unicodedata.normalize("NFC", wanted).encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
    parts = ["".join(map(_safe_character, part)).strip(". ").lstrip("-+@") for part in re.split(r"[/\\]", wanted)]
    parts = ["_" + part if _WINDOWS_DEVICE.match(part) else part.lstrip(". ") for part in parts]
    parts = [part for part in parts if part]
    return "/".join([part.replace(".", "_") for part in parts[:-1]] + parts[-1:])


def _safe_character(character: str) -> str:
    return character if character in " -+@.,()" or unicodedata.category(character)[0] in "LMN" else "_"


def wanted_name(row: ResultRow, is_shared: bool = False) -> str:
    """For the row's recording. Empty if nothing names it."""
    name = row.labels.get("recording_id") or (None if row.is_segment or is_shared else row.labels.get("id"))
    if name is None and row.clip and isinstance(row.clip.source, str):
        file = row.clip.name.rpartition("/")[2]
        name = (unquote(file) if row.clip.source.startswith("http") else file).rsplit(".", 1)[0]
    return safe_name(name or row.labels.get("id", ""))


def _source_key(clip: "Clip") -> str:
    source = clip.source
    if isinstance(source, str):
        return source
    return hashlib.sha256(source if isinstance(source, bytes) else source.array.tobytes()).hexdigest()


class Recordings:
    def __init__(self, path: str) -> None:
        self._database = sqlite3.connect(path)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def add(self, row: ResultRow, keep_embedded: KeepEmbedded) -> None:
        """An aligned row. Its recording's name is final once all rows are in."""
        name, clip = self._recording_of(row, keep_embedded), row.clip
        assert row.alignment
        place = (clip.offset, clip.duration, clip.channel) if clip else (0.0, None, None)
        own = [len(cue.text) + 1 for cue in row.cues if cue.speaker == row.labels.get("speaker")]
        cue_starts = list(itertools.accumulate(own, initial=0))[:-1]
        fields = orjson.dumps(
            (row.labels, row.text, *place, row.alignment._replace(gaps=None), cue_starts), default=list
        )
        usual = f"{name}-{row.number}" if row.is_segment else name
        unique = row.labels.get("id", usual.replace(" ", "_"))
        insert = "INSERT OR IGNORE INTO segments VALUES (?, ?, ?, ?, ?)"
        while not self._database.execute(insert, (row.number, unique, name, place[0], fields)).rowcount:
            unique += f"-{row.number}"

    def _recording_of(self, row: ResultRow, keep_embedded: KeepEmbedded) -> str:
        """Segments of one recording share it, and so do whole rows of its different speakers or channels."""
        run, clip = self._database.execute, row.clip
        who = (row.labels.get("speaker"), clip and clip.channel)
        voice = None if row.is_segment else repr(who)
        may_share = row.is_segment or who != (None, None) or bool(row.cues)
        shared = repr((row.labels.get("recording_id"), _source_key(clip))) if may_share and clip else None
        if found := run("SELECT name, voice FROM recordings WHERE shared = ?", (shared,)).fetchone():
            name, first_voice = found
            if first_voice is None:
                return str(name)
            if first_voice != voice:
                return self._name_after_file(name, row)
            shared = None
        name = self._free_name(wanted_name(row), row)
        source, info = None, None
        if clip:
            source, info = (clip.source, None) if isinstance(clip.source, str) else keep_embedded(name, clip)
        values = (_folded(name), name, shared, source, orjson.dumps(info, default=list), voice)
        run("INSERT INTO recordings VALUES (?, ?, ?, ?, ?, ?)", values)
        return name

    def _free_name(self, name: str, row: ResultRow) -> str:
        name = name or f"row-{row.number}"
        while self._database.execute("SELECT 1 FROM recordings WHERE folded = ?", (_folded(name),)).fetchone():
            name += f"-{row.number}"
        return name

    def _name_after_file(self, old: str, row: ResultRow) -> str:
        """A second voice joins a recording that had its first row's id as its name."""
        wanted = wanted_name(row, is_shared=True)
        is_file = row.clip and isinstance(row.clip.source, str)
        new = self._free_name(wanted, row) if is_file and wanted != old else old
        run = self._database.execute
        run("UPDATE recordings SET folded = ?, name = ?, voice = NULL WHERE name = ?", (_folded(new), new, old))
        run("UPDATE segments SET name = ? WHERE name = ?", (new, old))
        return new

    def names(self) -> Iterator[tuple[int, str]]:
        """Each row's number, and its recording's name."""
        return self._database.execute("SELECT number, name FROM segments ORDER BY number")

    def __iter__(self) -> Iterator[ExportedRecording]:
        """By name, each with its segments in order of time."""
        run = self._database.execute
        columns = "name, source, info, id, fields"
        rows = run(f"SELECT {columns} FROM segments JOIN recordings USING (name) ORDER BY name, start, number")
        for (name, source, info), group in itertools.groupby(rows, lambda row: row[:3]):
            yield ExportedRecording(name, source, orjson.loads(info), [_segment(*row[3:]) for row in group])


def _folded(name: str) -> str:
    """Some file systems ignore case, and CTM has no spaces."""
    return name.casefold().replace(" ", "_")


def _segment(unique: str, fields: bytes) -> Segment:
    labels, text, offset, duration, channel, (words, phones, score, _), cue_starts = orjson.loads(fields)
    alignment = Alignment(list(map(AlignedWord._make, words)), list(map(Phone._make, phones)), score)
    return Segment(unique, labels, text, offset, duration, channel, alignment, cue_starts)
