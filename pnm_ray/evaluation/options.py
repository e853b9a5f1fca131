"""The options of `pnm evaluate` and `pnm_ray.evaluate`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pnm_ray.errors import PnmError
from pnm_ray.lang.options import LanguageOptions
from pnm_ray.options import Option, check_choices


@dataclass(frozen=True, kw_only=True)
class Scoring(LanguageOptions):
    kind: Annotated[Literal["text", "phones"] | None, Option("What the two hold, if not obvious.")] = None
    verbatim: Annotated[bool, Option("Count case and punctuation as errors.")] = False
    per: Annotated[bool, Option("For text, also compare the two sides' pronunciations.")] = True
    confusions: Annotated[int, Option("How many of the commonest confusions to list.")] = 10

    def __post_init__(self) -> None:
        check_choices(self)
        if self.confusions < 0:
            raise PnmError("--confusions cannot be negative")
