"""The options of `pnm label --model` and `pnm decode --model`."""

import dataclasses
from dataclasses import dataclass
from typing import ClassVar

from pnm_ray import storage
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.kit.folder import MODEL
from pnm_ray.labelling.task import LabelTask
from pnm_ray.lang import registry
from pnm_ray.llm.loading import LANGUAGE_FOLDER, is_folder, model_info, model_source
from pnm_ray.llm.sampling import Sampling
from pnm_ray.provenance import hub_revision
from pnm_ray.task import Stage, Task
from pnm_ray.tuned.options import TunedOptions

_LANGUAGE_FIELDS = {"language", "language_column", "language_folder"}


@dataclass(frozen=True, kw_only=True)
class ModelOptions(TunedOptions):
    model: str

    def check_model(self, base: type[Task], usable: set[str]) -> None:
        """Refuse the options of `base` that a model would ignore."""
        Sampling.__post_init__(self)
        for field in dataclasses.fields(base):
            if field.name not in usable | _LANGUAGE_FIELDS and getattr(self, field.name) != field.default:
                raise PnmError(f"--{field.name.replace('_', '-')} cannot be used with --model")

    def take_models_language(self, asked: str) -> None:
        """Find the model's own folder, and make its language the job's."""
        require_extra("torch", "torch", "transformers", "peft")
        object.__setattr__(self, "model", source := model_source(self.model))
        language = model_info(source).get("language", registry.DEFAULT)
        if asked not in (registry.DEFAULT, language) and registry.find(asked).tag != language:
            raise PnmError(f"the model was trained for the language {language}; leave out --language")
        object.__setattr__(self, "language", language)
        if is_folder(source) and storage.stat(f"{source}/{LANGUAGE_FOLDER}/{MODEL}"):
            object.__setattr__(self, "language_folder", f"{source}/{LANGUAGE_FOLDER}")


@dataclass(frozen=True, kw_only=True)
class ModelLabelTask(LabelTask, ModelOptions):
    file_fields: ClassVar[tuple[str, ...]] = ("model",)
    neutral_fields: ClassVar[tuple[str, ...]] = ("draft",)

    def __post_init__(self) -> None:
        self.take_models_language(self.language)
        super().__post_init__()
        self.check_model(LabelTask, {"rules", "format", "text_column", "start_end", "silence"})
        if self.format == "espeak":
            raise PnmError("a --model gives no stress, which the espeak format needs; leave out --model")

    def build(self) -> Stage:
        from pnm_ray.tuned.labels import in_one_language
        from pnm_ray.tuned.stages import ModelLabelStage

        return in_one_language(self, lambda language: ModelLabelStage(self, language))

    def seconds_per_megabyte(self) -> float:
        return 500.0

    def wants_gpu(self) -> bool:
        return True

    def models(self) -> dict[str, str | None]:
        return {**super().models(), "model": hub_revision(self.model)}


@dataclass(frozen=True, kw_only=True)
class ModelDecodeTask(DecodeTask, ModelOptions):
    file_fields: ClassVar[tuple[str, ...]] = ("model",)
    neutral_fields: ClassVar[tuple[str, ...]] = ("draft",)

    def __post_init__(self) -> None:
        self.take_models_language(self.language)
        super().__post_init__()
        reading = {"class_order", "classes", "time_major", "holds_logits", "names_arrays", "judged_orders"}
        self.check_model(DecodeTask, reading | {"phonemes_column"})
        if len(self.required_columns()) > 1:
            raise PnmError("--model reads one decoder's column; leave it out to search several together")

    def build(self) -> Stage:
        from pnm_ray.tuned.labels import in_one_language
        from pnm_ray.tuned.stages import ModelDecodeStage

        return in_one_language(self, lambda language: ModelDecodeStage(self, language))

    def seconds_per_megabyte(self) -> float:
        return 2.0 if self.holds_logits else 200.0

    def wants_gpu(self) -> bool:
        return True

    def models(self) -> dict[str, str | None]:
        return {**super().models(), "model": hub_revision(self.model)}
