"""The options of `pnm segment` and `pnm_ray.segment`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pnm_ray.options import Option


@dataclass(frozen=True, kw_only=True)
class SegmentOptions:
    layout: Annotated[Literal["parquet", "nemo", "ljspeech", "webdataset"], Option("How clips are stored.")] = "parquet"
    min_seconds: Annotated[float, Option("The shortest clip.")] = 2
    max_seconds: Annotated[float, Option("The longest clip.")] = 15
    min_score: Annotated[float, Option("A word that scores less is taken to be wrong, and is in no clip.")] = 0.5
    sample_rate: Annotated[int | None, Option("In Hz. By default, each recording's own.")] = None
    hop_length: Annotated[int | None, Option("Give durations in whole frames of this many samples.")] = None
    audio_root: Annotated[str | None, Option("Where relative audio paths start, if that has moved.")] = None
