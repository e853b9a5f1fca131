"""A finished job's output, read back with each row's audio."""

import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray import storage
from pnm_ray.alignment.inputs.columns import Columns
from pnm_ray.alignment.records import Alignment, Phone, Word
from pnm_ray.columns import is_text, match_column
from pnm_ray.corpus.discover import discover
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import MAX_SHARD_BYTES, make_shards, survey_files
from pnm_ray.corpus.read import ShardReader, read_corpus
from pnm_ray.errors import PnmError, RowError
from pnm_ray.task import ERROR, SOURCE_FILE

if TYPE_CHECKING:
    from pnm_ray.audio.clip import Clip

_LABELS = {
    "id": ("id", "utt_id", "utterance_id"),
    "recording_id": ("recording_id",),
    "speaker": ("speaker", "speaker_id"),
    "gender": ("gender",),
}


class ResultRow(NamedTuple):
    # Counted from 1.
    number: int
    # Its id, recording_id, speaker, gender and language, where it has them.
    labels: dict[str, str]
    text: str
    clip: "Clip | None"
    # Whether it names a part of a recording, which other rows may share.
    is_segment: bool
    alignment: Alignment | None
    error: str | None


@dataclass(frozen=True)
class Results:
    url: str
    # Both are empty for a table that was moved away from its job's records.
    options: dict[str, Any]
    summary: dict[str, Any]

    @classmethod
    def at(cls, destination: str, audio_root: str | None = None) -> "Results":
        output = Output.at(destination)
        records = [f"{output.folder}/{name}" for name in ("_job.json", "_summary.json")]
        job, summary = (json.loads(storage.read_bytes(url) if storage.stat(url) else "{}") for url in records)
        options = job.get("options", {}) if job.get("job") == "align" else {}
        return cls(output.url, options | ({"audio_root": storage.absolute(audio_root)} if audio_root else {}), summary)

    def rows(self) -> Iterator[ResultRow]:
        done, input_files = 0, None
        for table in read_corpus(self.url):
            names = [self.options.get("prefix", "") + name for name in ("words", "phones", "score", ERROR)]
            if not set(names) <= set(table.column_names) and len(table):
                raise PnmError(f"{self.url} is no output of `pnm align`: it needs the columns {', '.join(names)}")
            if not len(table):
                continue
            columns = Columns(**self.options["columns"]) if "columns" in self.options else Columns.find(table.schema)
            if input_files is None and self._needs_input_folders(table.column(columns.audio)):
                input_files = itertools.islice(self._input_files(columns), done, None)
            if input_files is not None:
                files = pa.array(itertools.islice(input_files, len(table)), pa.string())
                table = table.drop_columns(SOURCE_FILE).append_column(SOURCE_FILE, files)
            for start in range(0, len(table), 1024):
                yield from self._rows_of(table.slice(start, 1024), columns, names, done + start + 1)
            done += len(table)

    def _needs_input_folders(self, audio: pa.ChunkedArray) -> bool:
        if self.options.get("audio_root") or "input" not in self.summary:
            return False
        return not is_text(audio.type) or not pc.all(pc.match_substring_regex(audio, r"^(/|\w+://|$)")).as_py()

    def _input_files(self, columns: Columns) -> Iterator[str]:
        """The manifest of each row, from whose folder its relative path starts."""
        source = self.summary["input"]
        try:
            files = discover(source, self.summary["input_format"], self.summary["encoding"], self.url).files
        except PnmError:
            files = []
        if len({file.url.rpartition("/")[0] for file in files}) > 1:
            corpus = survey_files(files, MAX_SHARD_BYTES, (columns.audio,))
            reader = ShardReader(corpus.schema)
            for shard in make_shards(corpus.pieces, MAX_SHARD_BYTES):
                yield from reader.read(shard.pieces).column(SOURCE_FILE).to_pylist()
        yield from itertools.repeat(files[0].url if files else source)

    def _rows_of(self, table: pa.Table, columns: Columns, names: list[str], first: int) -> Iterator[ResultRow]:
        chosen = {label: match_column(table.schema, usual) for label, usual in _LABELS.items()}
        chosen |= {"language": columns.language}
        labels = {label: table.column(name).to_pylist() for label, name in chosen.items() if name}
        offsets = table.column(columns.offset).to_pylist() if columns.offset else [None] * len(table)
        utterances = columns.utterances(table, self.options.get("audio_root"))
        results = zip(*(table.column(name).to_pylist() for name in names), strict=True)
        for row, (utterance, (words, phones, score, error)) in enumerate(zip(utterances, results, strict=True)):
            alignment = None if error else Alignment(_records(Word, words), _records(Phone, phones), float(score))
            own = {label: str(values[row]) for label, values in labels.items() if values[row] not in (None, "")}
            text, clip = ("", None) if isinstance(utterance, RowError) else (utterance.text, utterance.clip)
            yield ResultRow(first + row, own, text, clip, offsets[row] not in (None, ""), alignment, error or None)


def _records(kind: Any, cell: Any) -> list[Any]:
    """CSV holds a list as JSON."""
    return [kind(**item) for item in (orjson.loads(cell) if isinstance(cell, str) else cell) or ()]
