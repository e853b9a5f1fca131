"""A job that cuts an alignment job's output into clips."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Self

import pyarrow as pa

from pnm_ray.alignment.results import ResultReader
from pnm_ray.errors import PnmError
from pnm_ray.options import check_choices
from pnm_ray.segmenting.crosstalk import Stretch
from pnm_ray.segmenting.options import SegmentOptions
from pnm_ray.segmenting.records import CLIPS, DROPPED, DROPPED_TYPE, SOURCE, clip_fields
from pnm_ray.task import Stage, Task


@dataclass(frozen=True, kw_only=True)
class SegmentTask(Task, SegmentOptions):
    name: ClassVar[str] = "segment"
    # All of them follow from the input, or say only where things are.
    neutral_fields: ClassVar[tuple[str, ...]] = ("destination", "reader", "files", "crosstalk", "audio_root")

    destination: str
    reader: ResultReader
    # The number of each of the input's files, by its URL.
    files: Mapping[str, int]
    # By `crosstalk.track_of`.
    crosstalk: Mapping[str, list[Stretch]] = field(default_factory=dict)
    # As the alignment job had them.
    language: str
    allow_private_urls: bool = False
    # Whether the phones came from a lexicon, but without their stress.
    lacks_stress: bool = False
    # Whether the rows hold their audio rather than name it.
    holds_audio: bool = False

    def __post_init__(self) -> None:
        check_choices(self)
        if not 0 <= self.min_seconds < self.max_seconds:
            raise PnmError("--min-seconds must be 0 or more, and less than --max-seconds")
        if not 0 <= self.min_score <= 1:
            raise PnmError("--min-score must be from 0 to 1")
        if self.sample_rate is not None and not 4_000 <= self.sample_rate <= 384_000:
            raise PnmError("--sample-rate is in Hz, from 4000 to 384000")
        if self.hop_length is not None and not 1 <= self.hop_length <= 8192:
            raise PnmError("--hop-length is in samples, from 1 to 8192")

    def column_names(self) -> tuple[str, ...]:
        return (self.reader.columns.audio,)

    def bind(self, schema: pa.Schema) -> Self:
        return self

    def required_columns(self) -> tuple[str, ...]:
        return ()

    def added_fields(self) -> list[pa.Field]:
        clips = pa.list_(pa.struct(clip_fields(bool(self.hop_length))))
        return [pa.field(SOURCE, pa.string()), pa.field(CLIPS, clips), pa.field(DROPPED, pa.list_(DROPPED_TYPE))]

    def build(self) -> Stage:
        from pnm_ray.segmenting.stage import SegmentStage

        return SegmentStage(self)

    def seconds_per_megabyte(self) -> float:
        # A megabyte of alignments is about an hour of speech, and a megabyte of audio a minute.
        return 0.05 if self.holds_audio else 4.0

    def names_files(self) -> bool:
        return not self.holds_audio

    def named_files(self, table: pa.Table) -> list[str]:
        return self.reader.columns.audio_files(self.reader.with_manifests(table), self.reader.audio_root)
