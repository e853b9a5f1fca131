"""A finished job's output, read back with each row's audio."""

import bisect
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray import storage
from pnm_ray.alignment.inputs.columns import SPEAKER_NAMES, SpeechColumns
from pnm_ray.alignment.inputs.cues import Cue
from pnm_ray.alignment.inputs.detect import locate_input
from pnm_ray.alignment.records import PAUSE, RESULT_FIELDS, AlignedWord, Alignment, Gap, Phone
from pnm_ray.alignment.wording import places_of
from pnm_ray.columns import column_at, is_text, match_column
from pnm_ray.corpus.discover import InputFile, discover
from pnm_ray.corpus.finished import FinishedOutput
from pnm_ray.corpus.plan import MAX_SHARD_BYTES, make_shards, survey_files
from pnm_ray.corpus.read import ShardReader
from pnm_ray.errors import PnmError, RowError
from pnm_ray.task import ERROR, SOURCE_FILE, SOURCE_LINE

if TYPE_CHECKING:
    from pnm_ray.audio.clip import Clip

_LABELS = {
    "id": ("id", "utt_id", "utterance_id"),
    "recording_id": ("recording_id",),
    "speaker": SPEAKER_NAMES,
    "gender": ("gender",),
}
_NEEDED = ("words", "phones", "score", ERROR)
_ROWS_AT_ONCE = 256


class ResultRow(NamedTuple):
    # Counted from 1.
    number: int
    # Its id, recording_id, speaker, gender and language, where it has them; and the path of audio that it holds.
    labels: dict[str, str]
    text: str
    clip: "Clip | None"
    # Whether it names a part of a recording, which other rows may share.
    is_segment: bool
    alignment: Alignment | None
    error: str | None
    # Of a timed transcript: every speaker's.
    cues: tuple[Cue, ...] = ()


@dataclass(frozen=True)
class ResultReader:
    """Turns the tables of an output into rows, on any worker."""

    columns: SpeechColumns
    prefix: str = ""
    audio_root: str | None = None
    # Where the rows of each manifest begin, as (the output's file, its line, the manifest), in order. A relative
    # path starts from its manifest's folder.
    manifests: tuple[tuple[str, int, str], ...] = ()

    def with_manifests(self, table: pa.Table) -> pa.Table:
        """`table` with each row's manifest as its `SOURCE_FILE`."""
        if not self.manifests:
            return table
        places = zip(_files_of(table), table.column(SOURCE_LINE).to_pylist(), strict=True)
        found = (max(1, bisect.bisect(self.manifests, (file, line + 1))) for file, line in places)
        files = pa.array([self.manifests[index - 1][2] for index in found], pa.string())
        return table.drop_columns(SOURCE_FILE).append_column(SOURCE_FILE, files)

    def column(self, table: pa.Table, name: str) -> pa.Array:
        """One of the job's own columns, in its proper type. CSV holds everything as text."""
        kind = next((field.type for field in RESULT_FIELDS if field.name == name), pa.string())
        if self.prefix + name not in table.column_names:
            return pa.nulls(len(table), kind)
        column = table.column(self.prefix + name).combine_chunks()
        if is_text(column.type) or column.type == pa.json_():
            values = [value or None for value in column.to_pylist()]
            return pa.array(values if name == ERROR else [value and orjson.loads(value) for value in values], kind)
        return column if column.type == kind else column.cast(kind)

    def rows(self, table: pa.Table, first: int = 1) -> Iterator[ResultRow]:
        for start in range(0, len(table), _ROWS_AT_ONCE):
            yield from self._rows_of(self.with_manifests(table.slice(start, _ROWS_AT_ONCE)), first + start)

    def _rows_of(self, table: pa.Table, first: int) -> Iterator[ResultRow]:
        columns = self.columns
        chosen = {label: match_column(table.schema, usual) for label, usual in _LABELS.items()}
        chosen |= {"language": columns.language}
        labels = {label: table.column(name).to_pylist() for label, name in chosen.items() if name}
        offsets = table.column(columns.offset).to_pylist() if columns.offset else [None] * len(table)
        words, phones, gaps = (
            _records(kind, self.column(table, name))
            for kind, name in ((AlignedWord, "words"), (Phone, "phones"), (Gap, "gaps"))
        )
        audio = column_at(table, columns.audio)
        has_paths = pa.types.is_struct(audio.type) and "path" in audio.type.names
        paths = pc.struct_field(audio, "path").to_pylist() if has_paths else [None] * len(table)
        scores, errors = (self.column(table, name).to_pylist() for name in ("score", ERROR))
        for row, utterance in enumerate(columns.utterances(table, self.audio_root)):
            own = {label: str(values[row]) for label, values in labels.items() if values[row] not in (None, "")}
            text, clip, cues = "", None, ()
            if not isinstance(utterance, RowError):
                text, clip, cues = utterance.text, utterance.clip, utterance.cues  # type: ignore[assignment]
            alignment = None
            if not errors[row]:
                alignment = Alignment(words[row], phones[row], scores[row] or 0.0, gaps[row])
                is_whole = all(word.text_start is not None and word.spoken is not None for word in words[row])
                alignment = alignment if is_whole else _completed(alignment, text)
            if paths[row]:
                own["path"] = str(paths[row])
            is_segment = offsets[row] not in (None, "")
            yield ResultRow(first + row, own, text, clip, is_segment, alignment, errors[row], cues)


class Results(FinishedOutput):
    """The output of `pnm align`. `audio_root` is where relative paths start, if that has moved."""

    def __init__(self, destination: str, audio_root: str | None = None) -> None:
        super().__init__(destination)
        if self.job != "align":
            self.options = {}
        self._audio_root = storage.absolute(audio_root) if audio_root else self.options.get("audio_root")

    def rows(self) -> Iterator[ResultRow]:
        done, reader = 0, None
        for table in self.tables():
            reader = reader or self.reader(table)
            yield from reader.rows(table, done + 1)
            done += len(table)

    def reader(self, head: pa.Table) -> ResultReader:
        """`head` is the output's first table."""
        prefix = self.options.get("prefix", "")
        names = [prefix + name for name in _NEEDED]
        if not set(names) <= set(head.column_names):
            raise PnmError(f"{self.url} is no output of `pnm align`: it needs the columns {', '.join(names)}")
        columns = (
            SpeechColumns(**self.options["columns"]) if "columns" in self.options else SpeechColumns.find(head.schema)
        )
        needs_manifests = not self._audio_root and "input" in self.summary and _may_have_relative_paths(head, columns)
        return ResultReader(
            columns, prefix, self._audio_root, tuple(self._manifests(columns)) if needs_manifests else ()
        )

    def _manifests(self, columns: SpeechColumns) -> Iterator[tuple[str, int, str]]:
        source = locate_input(self.summary["input"])
        try:
            files = discover(source, self.summary["input_format"], self.summary["encoding"], self.url).files
        except PnmError:
            files = []
        if len({file.url.rpartition("/")[0] for file in files}) < 2:
            yield "", 0, files[0].url if files else source
            return
        places = (
            place
            for table in self.tables()
            for place in zip(_files_of(table), table[SOURCE_LINE].to_pylist(), strict=True)
        )
        pairs = zip(_file_of_each_row(files, columns), places, strict=False)
        for manifest, run in itertools.groupby(pairs, lambda pair: pair[0]):
            yield *next(run)[1], manifest


def _files_of(table: pa.Table) -> list[str]:
    return list(table.column(SOURCE_FILE).cast(pa.string()).to_pylist())


def _file_of_each_row(files: list[InputFile], columns: SpeechColumns) -> Iterator[str]:
    corpus = survey_files(files, MAX_SHARD_BYTES, (columns.audio,))
    reader = ShardReader(corpus.schema)
    for shard in make_shards(corpus.pieces, MAX_SHARD_BYTES):
        yield from _files_of(reader.read(shard.pieces))


def _may_have_relative_paths(head: pa.Table, columns: SpeechColumns) -> bool:
    """Not so in a table that holds its audio, nor in one that pnm listed from a folder."""
    audio = column_at(head, columns.audio)
    if not is_text(audio.type):
        return any(isinstance(source, str) for source in columns.sources(head))
    is_listed = head.column_names[0] == "id" and columns.audio == "audio_filepath"
    return not is_listed or pc.all(pc.match_substring_regex(audio, r"^(/|\w+://|$)")).as_py() is False


def _records(kind: Any, lists: pa.Array) -> list[list[Any]]:
    items = lists.flatten()
    records = list(map(kind._make, zip(*(items.field(name).to_pylist() for name in kind._fields), strict=True)))
    ends = itertools.accumulate(pc.list_value_length(lists).fill_null(0).to_pylist(), initial=0)
    return [records[start:end] for start, end in itertools.pairwise(ends)]


def _completed(alignment: Alignment, text: str) -> Alignment:
    """An output of version 0.1 has no spoken words, places in the text, words for its phones or gaps."""
    words = [
        word._replace(spoken=word.word if word.spoken is None else word.spoken, text_start=start, text_end=end)
        for word, (start, end) in zip(alignment.words, places_of(alignment.words, text), strict=True)
    ]
    timed = [(word.start, word.end or 0.0, index) for index, word in enumerate(words) if word.start is not None]
    phones = [
        phone._replace(word=timed[max(0, bisect.bisect(timed, ((phone.start + phone.end) / 2,)) - 1)][2])
        for phone in alignment.phones
    ]
    pauses = [Gap(one[1], other[0], PAUSE) for one, other in itertools.pairwise(timed) if other[0] > one[1]]
    return Alignment(words, phones, alignment.score, alignment.gaps or pauses)
