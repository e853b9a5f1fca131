"""How a model's answer is drawn."""

from dataclasses import dataclass

from pnm_ray.errors import PnmError


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """Greedy by default. The card has temperature 0.3, min_p 0.15 and repetition_penalty 1.05."""

    temperature: float = 0.0
    min_p: float = 0.0
    repetition_penalty: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        for option, low, high in (("temperature", 0, 10), ("min_p", 0, 1), ("repetition_penalty", 0.1, 10)):
            if not low <= getattr(self, option) <= high:
                raise PnmError(f"--{option.replace('_', '-')} must be from {low} to {high}")
        if self.min_p and not self.temperature:
            raise PnmError("--min-p is for sampling; give --temperature too")

    @property
    def is_greedy(self) -> bool:
        return not self.temperature and self.repetition_penalty == 1
