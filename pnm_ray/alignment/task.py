"""An alignment job."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.alignment.inputs.columns import AUDIO_NAMES, SpeechColumns
from pnm_ray.alignment.options import AlignOptions
from pnm_ray.alignment.records import RESULT_FIELDS
from pnm_ray.alignment.requests import HMM, QWEN3, read_requests
from pnm_ray.alignment.sample import Sample, take_sample
from pnm_ray.columns import find_column
from pnm_ray.errors import PnmError
from pnm_ray.lang import registry
from pnm_ray.lang.rows import NO_COLUMN, LanguageTask, find_language_column
from pnm_ray.options import check_choices
from pnm_ray.provenance import hub_revision
from pnm_ray.task import Stage

DEFAULT_CHECKPOINT = "Qwen/Qwen3-ForcedAligner-0.6B-hf"


@dataclass(frozen=True, kw_only=True)
class AlignTask(LanguageTask, AlignOptions):
    name: ClassVar[str] = "align"
    file_fields: ClassVar[tuple[str, ...]] = ("model", "lexicon", "transcript", "language_folder")
    neutral_fields: ClassVar[tuple[str, ...]] = ("batch_mb", "sample")

    # Set by `bind` and `sampled`.
    columns: SpeechColumns | None = None
    sample: Sample | None = None
    # The input is a Ray dataset, which the driver cannot look at without running it.
    lazy_input: bool = False
    # Set from `language` where given phones are in one that has no labeller.
    other_language: str | None = None

    def __post_init__(self) -> None:
        check_choices(self)
        if not self.batch_mb > 0:
            raise PnmError("--batch-mb must be above 0")
        object.__setattr__(self, "audio_root", self.audio_root and storage.absolute(self.audio_root))
        name = self.language or registry.DEFAULT
        if self.phonemes_column and not (
            self.language_folder or registry.named(name) or "/" in name or os.path.isdir(name)
        ):
            object.__setattr__(self, "other_language", name)
            name = registry.DEFAULT
        object.__setattr__(self, "language", name)
        super().__post_init__()

    def column_names(self) -> tuple[str, ...]:
        return (self.audio_column,) if self.audio_column else AUDIO_NAMES

    def bind(self, schema: pa.Schema) -> Self:
        self._refuse_unused_options()
        language = find_language_column(schema, self.language_column)
        phonemes = self.phonemes_column and find_column(schema, self.phonemes_column, (), "--phonemes-column")
        chosen = self.audio_column, self.text_column, "" if language == NO_COLUMN else language
        columns = SpeechColumns.find(schema, *chosen, self.segments, needs_text=not phonemes)
        return replace(self, columns=replace(columns, phonemes=phonemes))

    def bound_columns(self) -> SpeechColumns:
        assert self.columns, "the task is not bound"
        return self.columns

    def sampled(self, shards: Iterator[pa.Table]) -> Self:
        return replace(self, sample=take_sample(row for table in shards for row in read_requests(self, table)))

    def _refuse_unused_options(self) -> None:
        if self.chosen_engine() == QWEN3:
            if self.model and os.path.isdir(self.model) and not self._model_is_qwen3():
                raise PnmError(f"{self.model} is not a Qwen3 checkpoint; leave out --engine qwen3")
            for option in ("lexicon", "stress", "phonemes_column"):
                if getattr(self, option):
                    raise PnmError(f"the qwen3 engine knows no phones; leave out --{option.replace('_', '-')}")
        elif self.model and self._model_is_qwen3():
            raise PnmError(f"{self.model} is a Qwen3 checkpoint; give --engine qwen3")
        elif self.model and not (storage.is_remote(self.model) or os.path.exists(self.model)):
            raise PnmError(f"no such model: {self.model}; if it is a Qwen3 checkpoint, give --engine qwen3")

    def _model_is_qwen3(self) -> bool:
        if not self.model:
            return False
        config = storage.absolute(f"{self.model}/config.json")
        if storage.stat(config):
            return b"qwen3" in storage.read_bytes(config)
        # A name on the Hugging Face Hub.
        return "qwen3" in self.model.lower() and not (storage.is_remote(self.model) or os.path.exists(self.model))

    def chosen_engine(self) -> str:
        return QWEN3 if self.engine == QWEN3 or (self.engine != HMM and self._model_is_qwen3()) else HMM

    def checkpoint(self) -> str:
        return self.model or DEFAULT_CHECKPOINT

    def models(self) -> dict[str, str | None]:
        return {"model": hub_revision(self.checkpoint())} if self.chosen_engine() == QWEN3 else {}

    def names_files(self) -> bool:
        return not (self.sample and self.sample.embedded)

    def named_files(self, table: pa.Table) -> list[str]:
        return self.bound_columns().audio_files(table, self.audio_root)

    def required_columns(self) -> tuple[str, ...]:
        columns = self.bound_columns()
        return columns.audio, columns.phonemes or columns.text

    def added_fields(self) -> list[pa.Field]:
        return RESULT_FIELDS

    def build(self) -> Stage:
        if self.chosen_engine() == QWEN3:
            from pnm_ray.alignment.qwen3_stage import Qwen3Stage

            return Qwen3Stage(self)
        from pnm_ray.alignment.stage import AlignStage

        return AlignStage(self)

    def wants_gpu(self) -> bool:
        return self.chosen_engine() == QWEN3

    def build_feeder(self) -> Stage | None:
        if not self.wants_gpu():
            return None
        from pnm_ray.alignment.qwen3.feeder import Feeder

        return Feeder(self)

    def seconds_per_megabyte(self) -> float:
        # A megabyte of a manifest names some ten hours of speech, and a megabyte of audio is about a minute.
        return 0.2 if self.sample and self.sample.embedded else 80.0

    def locate_input(self, source: str) -> str:
        from pnm_ray.alignment.inputs.detect import locate_input

        return locate_input(source)

    def list_input(self, source: str, encoding: str) -> pa.Table | None:
        from pnm_ray.alignment.inputs.detect import list_input

        return list_input(storage.absolute(source), encoding, self.audio_root, self.transcript)
