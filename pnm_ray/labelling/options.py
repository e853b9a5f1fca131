"""The options of `pnm label` and `pnm_ray.label`."""

from dataclasses import dataclass
from typing import Annotated

from pnm_ray.lang.options import LabelOptions, LanguageOptions
from pnm_ray.options import Option


@dataclass(frozen=True, kw_only=True)
class LabelJobOptions(LabelOptions, LanguageOptions):
    text_column: Annotated[str | None, Option("The column to label, if it is not obvious.")] = None
