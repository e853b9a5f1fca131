"""The options of `pnm report` and `pnm_ray.report`."""

from dataclasses import dataclass
from typing import Annotated

from pnm_ray.options import Option


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    audio_root: Annotated[str | None, Option("Where relative audio paths start, if that has moved.")] = None
    references: Annotated[str | None, Option("For decode: a file of references, if the output lacks them.")] = None
    reference_column: Annotated[str | None, Option("For decode: their column, if it is not obvious.")] = None
