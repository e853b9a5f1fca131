"""Aligned rows to clips. The stage writes audio as it cuts it, since a long recording's would not fit in memory."""

import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.alignment.results import ResultRow
from pnm_ray.audio.clip import Clip
from pnm_ray.audio.reader import AudioReader
from pnm_ray.audio.writing import encode, stretches
from pnm_ray.corpus.ownership import OwnedFolder
from pnm_ray.errors import RowError
from pnm_ray.lang import registry
from pnm_ray.lang.rows import row_language
from pnm_ray.segmenting.layouts import LAYOUTS, ClipWriter
from pnm_ray.segmenting.records import CLIPS, DROPPED, KEPT, MILLISECONDS, PAUSES, SOURCE
from pnm_ray.segmenting.row import CutRow, source_name
from pnm_ray.segmenting.stress import StressMarker
from pnm_ray.segmenting.task import SegmentTask
from pnm_ray.task import ERROR, SOURCE_FILE, SOURCE_LINE, Stage

# Times are rounded to the millisecond, and a resampler may end a few samples early.
_MISSING_SECONDS = 0.05


class SegmentStage(Stage):
    def __init__(self, task: SegmentTask) -> None:
        self._task, self._layout = task, LAYOUTS[task.layout]
        self._audio = AudioReader(task.allow_private_urls)
        self._marker_of = functools.cache(StressMarker)
        self._milliseconds: Counter[str] = Counter()

    def take_counts(self) -> dict[str, Counter[str]]:
        counts, self._milliseconds = self._milliseconds, Counter()
        return {MILLISECONDS: counts}

    def __call__(self, table: pa.Table) -> pa.Table:
        task, places = self._task, _places(table, self._task.files)
        rows = list(task.reader.rows(table))
        results: list[dict[str, Any]] = [
            {SOURCE: source_name(row), CLIPS: [], DROPPED: [], ERROR: _refusal(row)} for row in rows
        ]
        usable = [(index, row.clip) for index, row in enumerate(rows) if row.clip and row.alignment]
        milliseconds: Counter[str] = Counter()
        with ClipWriter(self._layout, OwnedFolder(task.destination), places[0], bool(task.hop_length)) as writer:
            for index, clip in map(usable.__getitem__, self._audio.ahead([clip for _, clip in usable])):
                try:
                    seconds = self._cut(rows[index], clip, places[index], writer, results[index])
                except RowError as error:
                    seconds, results[index][ERROR] = 0.0, str(error)
                milliseconds += _account(results[index], seconds)
            writer.flush()
        self._milliseconds += milliseconds
        return pa.Table.from_pylist(results, pa.schema([*task.added_fields(), (ERROR, pa.string())]))

    def _cut(self, row: ResultRow, clip: Clip, place: str, writer: ClipWriter, result: dict[str, Any]) -> float:
        """Returns the row's seconds. It fills `result` as it goes: the clips before a fault in the audio stay."""
        with self._audio.stream(clip, self._task.sample_rate) as (rate, blocks):
            cut = CutRow(self._task, row, rate, self._marker(row))
            result[DROPPED] = cut.dropped()
            for record, (first, last), samples in zip(
                cut.clips(place), cut.spans, stretches(blocks, cut.spans), strict=True
            ):
                missing = last - first - len(samples)
                if missing > _MISSING_SECONDS * rate + (self._task.hop_length or 0):
                    raise RowError(f"changed audio: {clip.name} is shorter than when it was aligned")
                samples = np.pad(samples, (0, missing)) if missing else samples
                writer.add(record, encode(samples, rate, self._layout.audio_format))
                result[CLIPS].append(record._asdict())
        return cut.seconds

    def _marker(self, row: ResultRow) -> StressMarker | None:
        default = registry.named(self._task.language)
        if not (self._task.lacks_stress and default and row.alignment and row.alignment.phones):
            return None
        language = row_language(row.labels.get("language"), default)
        return self._marker_of(language) if language.inventory.marked else None


def _refusal(row: ResultRow) -> str | None:
    return row.error or (None if row.clip else "missing audio: the row no longer names it")


def _account(result: dict[str, Any], seconds: float) -> Counter[str]:
    """Where a row's `seconds` went, in milliseconds."""
    spent = Counter({KEPT: round(1000 * sum(clip["duration"] for clip in result[CLIPS]))})
    for part in result[DROPPED]:
        spent[part["reason"]] += round(1000 * (part["end"] - part["start"]))
    spent[PAUSES] = max(0, round(1000 * seconds) - spent.total())
    return spent


def _places(table: pa.Table, numbers: Mapping[str, int]) -> list[str]:
    """For each row, a name that no other row of the input has: the number of its file, and its line."""
    files = table.column(SOURCE_FILE).cast(pa.string()).to_pylist()
    return [f"{numbers[file]:05}-{line:06}" for file, line in zip(files, table[SOURCE_LINE].to_pylist(), strict=True)]
