"""One aligned row, cut: its clips' places and columns, and what it drops."""

import math
import re
from collections.abc import Iterator
from typing import Any

from pnm_ray.alignment.export.recordings import wanted_name
from pnm_ray.alignment.records import Phone
from pnm_ray.alignment.results import ResultRow
from pnm_ray.alignment.wording import as_written, plain_text
from pnm_ray.segmenting import crosstalk, durations
from pnm_ray.segmenting.cuts import Cut, choose_cuts
from pnm_ray.segmenting.phrases import OTHER_SPEAKER, find_phrases
from pnm_ray.segmenting.records import ClipRecord
from pnm_ray.segmenting.stress import StressMarker
from pnm_ray.segmenting.task import SegmentTask

_MAX_NAME_CHARACTERS = 40
_CLIPS_READ_AT_ONCE = 128


class CutRow:
    """`rate` is that of the clips, and `marker` adds stress to their phones."""

    def __init__(self, task: SegmentTask, row: ResultRow, rate: int, marker: StressMarker | None) -> None:
        assert row.alignment and row.clip
        self._task, self._row, self._clip, self._rate, self._marker = task, row, row.clip, rate, marker
        self._words, self._hop = row.alignment.words, task.hop_length or 1
        self._written = as_written(self._words, row.text)
        self._phones: list[list[Phone]] = [[] for _ in self._words]
        for phone in row.alignment.phones:
            self._phones[phone.word or 0].append(phone)

        overlaps = [*task.crosstalk.get(crosstalk.track_of(row) or "", ()), *crosstalk.between_cues(row)]
        phrases = find_phrases(row.alignment, self._written, task.min_score, crosstalk.merged(overlaps))
        # Rounding to whole frames must not take a clip past either limit.
        frame = self._hop / rate
        self._cuts, self._dropped = choose_cuts(
            phrases, self._written, task.min_seconds + frame, task.max_seconds - frame
        )
        own = (phrase for phrase in phrases if phrase.fault != OTHER_SPEAKER)
        # All the time that the row accounts for.
        self.seconds = sum(phrase.room_before + phrase.end - phrase.start + phrase.room_after for phrase in own)
        # Of each clip, in samples from the start of the row's audio.
        self.spans = [self._span(cut) for cut in self._cuts]

    def dropped(self) -> list[dict[str, Any]]:
        return [
            {"start": start, "end": end, "reason": reason, "text": plain_text(self._written, words)}
            for start, end, words, reason in self._dropped
        ]

    def clips(self, place: str) -> Iterator[ClipRecord]:
        """`place` is a name that no other row has."""
        row, offset = self._row, self._clip.offset
        name = re.sub(r"[\W_]+", "_", wanted_name(row))
        name = name[-_MAX_NAME_CHARACTERS:].strip("_") or "clip"
        for number, (cut, (first, last), phones) in enumerate(zip(self._cuts, self.spans, self._said(), strict=True)):
            start, end = round(offset + first / self._rate, 6), round(offset + last / self._rate, 6)
            words = self._words[cut.words.start : cut.words.stop]
            phonemes, lengths = self._symbols(Cut(start, end, cut.words), phones, last - first)
            yield ClipRecord(
                id=f"{name}-{place}-{number:04}",
                text=plain_text(self._written, cut.words),
                spoken=" ".join(word.spoken for word in words if word.spoken),
                duration=round((last - first) / self._rate, 6),
                sample_rate=self._rate,
                source=source_name(row),
                source_start=start,
                source_end=end,
                channel=self._clip.channel,
                speaker=row.labels.get("speaker"),
                language=row.labels.get("language", self._task.language),
                score=round(sum(word.score for word in words) / len(words), 4),
                phonemes=phonemes,
                durations=lengths,
            )

    def _span(self, cut: Cut) -> tuple[int, int]:
        """A whole number of hops long. The margin gives way, the last word never."""
        first, last, said = (
            max(0, round((time - self._clip.offset) * self._rate))
            for time in (cut.start, cut.end, self._words[cut.words[-1]].end or cut.end)
        )
        return first, first + self._hop * max((last - first) // self._hop, math.ceil((said - first) / self._hop))

    def _said(self) -> Iterator[list[Phone]]:
        """Each clip's phones, with their stress."""
        for start in range(0, len(self._cuts), _CLIPS_READ_AT_ONCE):
            cuts = self._cuts[start : start + _CLIPS_READ_AT_ONCE]
            clips = [[phone for word in cut.words for phone in self._phones[word]] for cut in cuts]
            if self._marker is None:
                yield from clips
                continue
            words = [
                [(self._words[at], tuple(phone.phone for phone in self._phones[at])) for at in cut.words]
                for cut in cuts
            ]
            for phones, names in zip(clips, self._marker(self._row.text, words), strict=True):
                yield [Phone(name, *phone[1:]) for phone, name in zip(phones, names, strict=True)]

    def _symbols(self, cut: Cut, phones: list[Phone], samples: int) -> tuple[str | None, list[Any] | None]:
        if not phones:
            return None, None
        symbols, ends = durations.timed_symbols(phones, self._written, cut.start, cut.end)
        if self._task.hop_length:
            return " ".join(symbols), durations.frames_of(ends, cut.start, self._hop / self._rate, samples // self._hop)
        return " ".join(symbols), durations.seconds_of(ends, cut.start, samples / self._rate)


def source_name(row: ResultRow) -> str:
    if row.clip and isinstance(row.clip.source, str):
        return row.clip.name
    return row.labels.get("id") or row.labels.get("path", "")
