"""Aligned rows to clips. The stage writes the audio as it cuts it, since a long recording's would not fit in memory."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.alignment.export.recordings import safe_name, wanted_name
from pnm_ray.alignment.records import Alignment, Phone
from pnm_ray.alignment.results import ResultRow
from pnm_ray.alignment.wording import WrittenWord, as_written
from pnm_ray.audio.reader import AudioReader
from pnm_ray.audio.writing import encode, stretches
from pnm_ray.corpus.ownership import OwnedFolder
from pnm_ray.errors import RowError
from pnm_ray.lang import registry
from pnm_ray.lang.base import Language
from pnm_ray.lang.rows import row_language
from pnm_ray.segmenting import crosstalk, durations
from pnm_ray.segmenting.cuts import Cut, choose_cuts
from pnm_ray.segmenting.layouts import LAYOUTS, ClipWriter
from pnm_ray.segmenting.phrases import OTHER_SPEAKER, find_phrases
from pnm_ray.segmenting.records import CLIPS, DROPPED, KEPT, MILLISECONDS, PAUSES, SOURCE, ClipRecord
from pnm_ray.segmenting.stress import StressMarker
from pnm_ray.segmenting.task import SegmentTask
from pnm_ray.task import ERROR, SOURCE_FILE, SOURCE_LINE, Stage

_MAX_NAME_CHARACTERS = 40
# Times are rounded to the millisecond, and a resampler may end a few samples early.
_MISSING_SECONDS = 0.05


class SegmentStage(Stage):
    def __init__(self, task: SegmentTask) -> None:
        self._task, self._layout = task, LAYOUTS[task.layout]
        self._audio = AudioReader(task.allow_private_urls)
        self._milliseconds: Counter[str] = Counter()
        self._markers: dict[Language, StressMarker] = {}

    def take_counts(self) -> dict[str, Counter[str]]:
        counts, self._milliseconds = self._milliseconds, Counter()
        return {MILLISECONDS: counts}

    def __call__(self, table: pa.Table) -> pa.Table:
        task, places = self._task, _places(table, self._task.files)
        rows = list(task.reader.rows(table))
        results: list[dict[str, Any]] = [{SOURCE: _source_name(row), CLIPS: [], DROPPED: []} for row in rows]
        usable = [index for index, row in enumerate(rows) if row.alignment and row.clip]
        for index in set(range(len(rows))) - set(usable):
            results[index][ERROR] = rows[index].error or "missing audio: the row no longer names it"
        milliseconds: Counter[str] = Counter()
        with ClipWriter(self._layout, OwnedFolder(task.destination), places[0], bool(task.hop_length)) as writer:
            for at in self._audio.ahead([rows[index].clip for index in usable]):  # type: ignore[misc]
                index = usable[at]
                try:
                    self._segment(rows[index], places[index], writer, results[index], milliseconds)
                except RowError as error:
                    results[index][ERROR] = str(error)
            writer.flush()
        self._milliseconds += milliseconds
        return pa.Table.from_pylist(results, pa.schema([*task.added_fields(), (ERROR, pa.string())]))

    def _segment(
        self, row: ResultRow, place: str, writer: ClipWriter, result: dict[str, Any], milliseconds: Counter[str]
    ) -> None:
        """Fills `result` as it goes: the clips before a fault in the audio stay written."""
        task, alignment, clip = self._task, row.alignment, row.clip
        assert alignment and clip
        written = as_written(alignment.words, row.text)
        overlaps = [*task.crosstalk.get(crosstalk.track_of(row) or "", ()), *crosstalk.between_cues(row)]
        phrases = find_phrases(alignment, written, task.min_score, crosstalk.merged(overlaps))
        with self._audio.stream(clip, task.sample_rate) as (rate, blocks):
            frame = (task.hop_length or 1) / rate
            cuts, dropped = choose_cuts(phrases, written, task.min_seconds + frame, task.max_seconds - frame)
            seconds: Counter[str] = Counter()
            for start, end, words, reason in dropped:
                text = _text(written, words)
                result[DROPPED].append({"start": start, "end": end, "reason": reason, "text": text})
                seconds[reason] += end - start
            spans = [_span(cut, alignment, clip.offset, rate, task.hop_length or 1) for cut in cuts]
            phones = _phones_by_word(alignment)
            name = re.sub(r"[\W_]+", "_", safe_name(wanted_name(row)))[-_MAX_NAME_CHARACTERS:].strip("_") or "clip"
            for number, (cut, (first, last), samples) in enumerate(
                zip(cuts, spans, stretches(blocks, spans), strict=True)
            ):
                if last - first - len(samples) > (_MISSING_SECONDS + frame) * rate:
                    raise RowError(f"changed audio: {clip.name} is shorter than when it was aligned")
                samples = np.pad(samples, (0, last - first - len(samples)))
                exact = Cut(round(clip.offset + first / rate, 6), round(clip.offset + last / rate, 6), cut.words)
                own = self._stressed(row, cut.words, phones[cut.words.start : cut.words.stop])
                record = self._record(row, written, exact, own, f"{name}-{place}-{number:04}", len(samples), rate)
                writer.add(record, encode(samples, rate, self._layout.audio_format))
                result[CLIPS].append(record._asdict())
                seconds[KEPT] += record.duration
        heard = sum(
            one.room_before + one.end - one.start + one.room_after for one in phrases if one.fault != OTHER_SPEAKER
        )
        seconds[PAUSES] = max(0.0, heard - seconds.total())  # type: ignore[assignment]
        milliseconds.update({reason: round(1000 * total) for reason, total in seconds.items()})

    def _stressed(self, row: ResultRow, words: range, phones: list[list[Phone]]) -> list[Phone]:
        """The phones of `words` in one list, with stress."""
        assert row.alignment
        flat = [phone for own in phones for phone in own]
        default = registry.named(self._task.language)
        if not flat or not self._task.lacks_stress or default is None:
            return flat
        language = row_language(row.labels.get("language"), default)
        if not language.inventory.marked:
            return flat
        if language not in self._markers:
            self._markers[language] = StressMarker(language)
        said = [tuple(phone.phone for phone in own) for own in phones]
        marked = self._markers[language](row.text, row.alignment.words[words.start : words.stop], said)
        return [phone._replace(phone=name) for phone, name in zip(flat, itertools.chain(*marked), strict=True)]

    def _record(
        self,
        row: ResultRow,
        written: list[WrittenWord],
        cut: Cut,
        phones: list[Phone],
        name: str,
        samples: int,
        rate: int,
    ) -> ClipRecord:
        assert row.alignment and row.clip
        words = [word for word in row.alignment.words[cut.words.start : cut.words.stop] if word.start is not None]
        duration, hop = round(samples / rate, 6), self._task.hop_length
        symbols, lengths = None, None
        if phones:
            symbols, ends = durations.timed_symbols(phones, written, cut.start, cut.end)
            lengths = (
                durations.frames_of(ends, cut.start, hop / rate, samples // hop)
                if hop
                else durations.seconds_of(ends, cut.start, duration)
            )
        return ClipRecord(
            id=name,
            text=_text(written, cut.words),
            spoken=" ".join(word.spoken for word in words),
            duration=duration,
            sample_rate=rate,
            source=_source_name(row),
            source_start=cut.start,
            source_end=cut.end,
            channel=row.clip.channel,
            speaker=row.labels.get("speaker"),
            language=row.labels.get("language", self._task.language),
            score=round(sum(word.score for word in words) / len(words), 4),
            phonemes=symbols and " ".join(symbols),
            durations=lengths,
        )


def _places(table: pa.Table, numbers: Mapping[str, int]) -> list[str]:
    """For each row, a name that no other row of the input has: the number of its file, and its line."""
    files = table.column(SOURCE_FILE).cast(pa.string()).to_pylist()
    return [f"{numbers[file]:05}-{line:06}" for file, line in zip(files, table[SOURCE_LINE].to_pylist(), strict=True)]


def _source_name(row: ResultRow) -> str | None:
    return row.clip.name if row.clip and isinstance(row.clip.source, str) else row.labels.get("id")


def _phones_by_word(alignment: Alignment) -> list[list[Phone]]:
    phones: list[list[Phone]] = [[] for _ in alignment.words]
    for phone in alignment.phones:
        phones[phone.word].append(phone)
    return phones


def _text(written: Sequence[WrittenWord], words: range) -> str:
    return " ".join("".join(word.plain for word in written[words.start : words.stop]).split())


def _span(cut: Cut, alignment: Alignment, offset: float, rate: int, hop: int) -> tuple[int, int]:
    """In samples from `offset`, and a whole number of hops long: the margin gives way, the last word never."""
    first = max(0, round((cut.start - offset) * rate))
    needed = ((alignment.words[cut.words.stop - 1].end or cut.end) - offset) * rate - first
    hops = max(round((cut.end - offset) * rate - first) // hop, math.ceil(round(needed) / hop))
    return first, first + hops * hop
