"""The options of `pnm label --model` and `pnm decode --model`."""

import dataclasses
from dataclasses import dataclass
from typing import ClassVar

from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.labelling.task import LabelTask
from pnm_ray.llm.loading import model_source
from pnm_ray.llm.sampling import Sampling
from pnm_ray.task import Stage, Task
from pnm_ray.tuned.options import TunedOptions


@dataclass(frozen=True, kw_only=True)
class ModelOptions(TunedOptions):
    model: str

    def check_model(self, base: type[Task], usable: set[str]) -> None:
        """Refuse the options of `base` that a model would ignore, and find the model's own folder."""
        Sampling.__post_init__(self)
        for field in dataclasses.fields(base):
            if field.name not in usable and getattr(self, field.name) != field.default:
                raise PnmError(f"--{field.name.replace('_', '-')} cannot be used with --model")
        require_extra("torch", "torch", "transformers", "peft")
        object.__setattr__(self, "model", model_source(self.model))


@dataclass(frozen=True, kw_only=True)
class ModelLabelTask(LabelTask, ModelOptions):
    file_fields: ClassVar[tuple[str, ...]] = ("model",)
    neutral_fields: ClassVar[tuple[str, ...]] = ("draft",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_model(LabelTask, {"language_column", "rules", "format", "text_column", "start_end", "silence"})

    def build(self) -> Stage:
        from pnm_ray.tuned.stages import ModelLabelStage

        return ModelLabelStage(self)

    def seconds_per_megabyte(self) -> float:
        return 500.0

    def wants_gpu(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class ModelDecodeTask(DecodeTask, ModelOptions):
    file_fields: ClassVar[tuple[str, ...]] = ("model",)
    neutral_fields: ClassVar[tuple[str, ...]] = ("draft",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_model(DecodeTask, {"phonemes_column", "class_order", "holds_logits"})

    def build(self) -> Stage:
        from pnm_ray.tuned.stages import ModelDecodeStage

        return ModelDecodeStage(self)

    def seconds_per_megabyte(self) -> float:
        return 2.0 if self.holds_logits else 200.0

    def wants_gpu(self) -> bool:
        return True
