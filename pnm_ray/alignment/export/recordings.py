"""An output's rows, gathered by recording and named. They pass through a database on disk, so any number fits."""

import hashlib
import itertools
import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import orjson

from pnm_ray.alignment.records import Alignment, Phone, Word
from pnm_ray.alignment.results import ResultRow

if TYPE_CHECKING:
    from pnm_ray.audio.clip import Clip

_MAX_NAME_BYTES = 180
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE recordings (folded TEXT PRIMARY KEY, name TEXT, shared TEXT UNIQUE, source TEXT, info BLOB);
    CREATE TABLE segments (number INTEGER PRIMARY KEY, id TEXT UNIQUE, name TEXT, start REAL, fields BLOB);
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

    def timed_words(self) -> list[tuple[str, float, float, float]]:
        words = self.alignment.words
        return [(w.word, w.start, w.end, w.score) for w in words if w.start is not None and w.end is not None]


class Recording(NamedTuple):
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


def _wanted_name(row: ResultRow) -> str:
    name = row.labels.get("recording_id") or (None if row.is_segment else row.labels.get("id"))
    if name is None and row.clip and isinstance(row.clip.source, str):
        file = row.clip.name.rpartition("/")[2]
        name = (unquote(file) if row.clip.source.startswith("http") else file).rsplit(".", 1)[0]
    return safe_name(name or row.labels.get("id", "")) or f"row-{row.number}"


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
        """An aligned row. Its name depends only on the rows before it."""
        name, clip = self._recording_of(row, keep_embedded), row.clip
        assert row.alignment
        place = (clip.offset, clip.duration, clip.channel) if clip else (0.0, None, None)
        fields = orjson.dumps((row.labels, row.text, *place, row.alignment), default=list)
        usual = f"{name}-{row.number}" if row.is_segment else name
        unique = row.labels.get("id", usual.replace(" ", "_"))
        insert = "INSERT OR IGNORE INTO segments VALUES (?, ?, ?, ?, ?)"
        while not self._database.execute(insert, (row.number, unique, name, place[0], fields)).rowcount:
            unique += f"-{row.number}"

    def _recording_of(self, row: ResultRow, keep_embedded: KeepEmbedded) -> str:
        run, clip = self._database.execute, row.clip
        shared = repr((row.labels.get("recording_id"), _source_key(clip))) if row.is_segment and clip else None
        if shared and (found := run("SELECT name FROM recordings WHERE shared = ?", (shared,)).fetchone()):
            return str(found[0])
        name = _wanted_name(row)
        while run("SELECT 1 FROM recordings WHERE folded = ?", (_folded(name),)).fetchone():
            name += f"-{row.number}"
        source, info = None, None
        if clip:
            source, info = (clip.source, None) if isinstance(clip.source, str) else keep_embedded(name, clip)
        values = (_folded(name), name, shared, source, orjson.dumps(info, default=list))
        run("INSERT INTO recordings VALUES (?, ?, ?, ?, ?)", values)
        return name

    def names(self) -> Iterator[tuple[int, str]]:
        """Each row's number, and its recording's name."""
        return self._database.execute("SELECT number, name FROM segments ORDER BY number")

    def __iter__(self) -> Iterator[Recording]:
        """By name, each with its segments in order of time."""
        run = self._database.execute
        run("CREATE INDEX IF NOT EXISTS in_order ON segments (name, start)")
        run("CREATE INDEX IF NOT EXISTS by_name ON recordings (name)")
        columns = "name, source, info, id, fields"
        rows = run(f"SELECT {columns} FROM segments JOIN recordings USING (name) ORDER BY name, start, number")
        for (name, source, info), group in itertools.groupby(rows, lambda row: row[:3]):
            yield Recording(name, source, orjson.loads(info), [_segment(*row[3:]) for row in group])


def _folded(name: str) -> str:
    """Some file systems ignore case, and CTM has no spaces."""
    return name.casefold().replace(" ", "_")


def _segment(unique: str, fields: bytes) -> Segment:
    labels, text, offset, duration, channel, (words, phones, score, _) = orjson.loads(fields)
    alignment = Alignment(list(map(Word._make, words)), list(map(Phone._make, phones)), score)
    return Segment(unique, labels, text, offset, duration, channel, alignment)
