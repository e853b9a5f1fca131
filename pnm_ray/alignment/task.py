"""An alignment job."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.alignment.inputs.columns import AUDIO_NAMES, Columns
from pnm_ray.alignment.languages import ENGLISH, language_code
from pnm_ray.alignment.options import AlignOptions
from pnm_ray.alignment.records import RESULT_FIELDS
from pnm_ray.alignment.requests import QWEN3, engine_for, read_requests
from pnm_ray.alignment.sample import Sample, take_sample
from pnm_ray.errors import PnmError, RowError
from pnm_ray.options import check_choices
from pnm_ray.task import Stage, Task

DEFAULT_CHECKPOINT = "Qwen/Qwen3-ForcedAligner-0.6B-hf"
# On a CPU a qwen3 row costs as much as a hundred hmm rows and more.
_SHARE_THAT_REPAYS_A_GPU = 0.01


@dataclass(frozen=True, kw_only=True)
class AlignTask(Task, AlignOptions):
    name: ClassVar[str] = "align"
    file_fields: ClassVar[tuple[str, ...]] = ("model", "lexicon", "transcript")
    neutral_fields: ClassVar[tuple[str, ...]] = ("batch_mb", "sample")

    # Set by `bind` and `sampled`.
    columns: Columns | None = None
    sample: Sample | None = None
    # The input is a Ray dataset, which the driver cannot look at without running it.
    lazy_input: bool = False

    def __post_init__(self) -> None:
        check_choices(self)
        if not self.batch_mb > 0:
            raise PnmError("--batch-mb must be above 0")
        try:
            # `French` and `fr`, or a folder and its absolute path, are then the same job.
            object.__setattr__(self, "language", self.language and language_code(self.language))
            object.__setattr__(self, "audio_root", self.audio_root and storage.absolute(self.audio_root))
            engine_for(self.language or ENGLISH, self.engine)
        except RowError as error:
            raise PnmError(str(error)) from None

    def column_names(self) -> tuple[str, ...]:
        return (self.audio_column,) if self.audio_column else AUDIO_NAMES

    def bind(self, schema: pa.Schema) -> Self:
        columns = Columns.find(schema, self.audio_column, self.text_column, self.language_column, self.segments)
        task = replace(self, columns=columns)
        if not columns.language:
            task._refuse_unused_options()
        return task

    def bound_columns(self) -> Columns:
        assert self.columns, "the task is not bound"
        return self.columns

    def sampled(self, shards: Iterator[pa.Table]) -> Self:
        task = replace(self, sample=take_sample(row for table in shards for row in read_requests(self, table)))
        task._refuse_unused_options()
        return task

    def _refuse_unused_options(self) -> None:
        share = self.qwen3_share()
        if self.model and share == 0 and self._model_is_qwen3():
            if not os.path.exists(self.model):
                raise PnmError(f"no such model: {self.model}; if it is a Qwen3 checkpoint, give --engine qwen3")
            raise PnmError(f"{self.model} is a Qwen3 checkpoint, but English goes to hmm; give --engine qwen3")
        if self.model and share == 1 and not self._model_is_qwen3():
            raise PnmError(f"{self.model} is not a Qwen3 checkpoint, and these rows go to the qwen3 engine")
        if self.lexicon and share == 1:
            raise PnmError("the qwen3 engine takes no pronunciations; leave out --lexicon")

    def _model_is_qwen3(self) -> bool:
        path = Path(self.model or "")
        config = path / "config.json"
        return not path.exists() or (config.is_file() and b"qwen3" in config.read_bytes())

    def hmm_model(self) -> str | None:
        return self.model if self.model and not self._model_is_qwen3() else None

    def checkpoint(self) -> str:
        return self.model if self.model and self._model_is_qwen3() else DEFAULT_CHECKPOINT

    def qwen3_share(self) -> float:
        """The part of the rows that is expected to go to the qwen3 engine."""
        if self.sample and self.engine == "auto" and self.bound_columns().language:
            return self.sample.qwen3_share
        return float(engine_for(self.language or ENGLISH, self.engine) == QWEN3)

    def names_files(self) -> bool:
        return not (self.sample and self.sample.embedded)

    def named_files(self, table: pa.Table) -> list[str]:
        return self.bound_columns().audio_files(table, self.audio_root)

    def required_columns(self) -> tuple[str, ...]:
        return (self.bound_columns().audio, self.bound_columns().text)

    def added_fields(self) -> list[pa.Field]:
        return RESULT_FIELDS

    def build(self) -> Stage:
        from pnm_ray.alignment.stage import AlignStage

        return AlignStage(self)

    def wants_gpu(self) -> bool:
        return self.qwen3_share() >= _SHARE_THAT_REPAYS_A_GPU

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
