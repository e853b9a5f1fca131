"""How a model's answer is drawn."""

from dataclasses import dataclass
from typing import Annotated

from pnm_ray.errors import PnmError
from pnm_ray.options import Option

GROUP = "With a fine-tuned model"


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """Greedy by default. The card has temperature 0.3, min_p 0.15 and repetition_penalty 1.05."""

    temperature: Annotated[float, Option("Sample at this temperature. At 0, decoding is greedy.", GROUP)] = 0.0
    min_p: Annotated[float, Option("Sample only tokens at least this likely, relative to the best.", GROUP)] = 0.0
    repetition_penalty: Annotated[float, Option("Above 1, discourage tokens that the row has had.", GROUP)] = 1.0
    seed: Annotated[int, Option("The seed of sampling.", GROUP)] = 0

    def __post_init__(self) -> None:
        for option, low, high in (("temperature", 0, 10), ("min_p", 0, 1), ("repetition_penalty", 0.1, 10)):
            if not low <= getattr(self, option) <= high:
                raise PnmError(f"--{option.replace('_', '-')} must be from {low} to {high}")
        if self.min_p and not self.temperature:
            raise PnmError("--min-p is for sampling; give --temperature too")

    @property
    def is_greedy(self) -> bool:
        return not self.temperature and self.repetition_penalty == 1
