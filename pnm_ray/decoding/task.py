"""A decoding job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import pyarrow as pa

from pnm_ray.columns import find_column, match_column
from pnm_ray.decoding.logits.files import FILE_COLUMN, list_arrays
from pnm_ray.decoding.options import DecodeOptions
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.options import check_choices
from pnm_ray.task import Stage, Task

PHONEME_NAMES = ("phonemes", "phones", "phoneme", "logits", FILE_COLUMN)
MAX_NBEST = 1000
NBEST_TYPE = pa.list_(pa.struct([("text", pa.string()), ("score", pa.float64())]))


@dataclass(frozen=True, kw_only=True)
class DecodeTask(Task, DecodeOptions):
    name: ClassVar[str] = "decode"
    file_fields: ClassVar[tuple[str, ...]] = ("lm", "lexicon", "rescore")

    # Set by `bind`: such rows are a hundred times the size of others, for the same work.
    holds_logits: bool = False

    def __post_init__(self) -> None:
        check_choices(self)
        if self.nbest is not None and not 1 <= self.nbest <= MAX_NBEST:
            raise PnmError(f"--nbest must be from 1 to {MAX_NBEST}")
        for option, low, high in (("lm_weight", 0, 10), ("beam", 4, 20), ("rescore_weight", 0, 10)):
            if (value := getattr(self, option)) is not None and not low <= value <= high:
                raise PnmError(f"--{option.replace('_', '-')} must be from {low} to {high}")
        if self.closed_vocabulary and not self.lm:
            raise PnmError("--closed-vocabulary keeps to the words of your own language model; give it with --lm")
        if self.rescore:
            require_extra("torch", "torch", "transformers", "peft")
        elif self.rescore_weight is not None:
            raise PnmError("--rescore-weight needs a model; give it with --rescore")

    def column_names(self) -> tuple[str, ...]:
        return (self.phonemes_column,) if self.phonemes_column else PHONEME_NAMES

    def bind(self, schema: pa.Schema) -> Self:
        # A table's only column is the input, whatever its type.
        only = schema.names[0] if len(schema) == 1 and not match_column(schema, PHONEME_NAMES) else None
        column = find_column(schema, self.phonemes_column or only, PHONEME_NAMES, "--phonemes-column")
        kind = str(schema.field(column).type)
        holds_logits = "float" in kind or "double" in kind or column.lower() == "logits"
        return replace(self, phonemes_column=column, holds_logits=holds_logits)

    def sampled(self, shards: Iterator[pa.Table]) -> Self:
        if self.class_order or self.language != "en":
            return self
        from pnm_ray.lang.en.decoding.stage import judge_class_order

        columns = (shard.column(self.required_columns()[0]) for shard in shards)
        return replace(self, class_order=judge_class_order(columns))

    def required_columns(self) -> tuple[str, ...]:
        return (self.phonemes_column or "phonemes",)

    def added_fields(self) -> list[pa.Field]:
        fields = [pa.field("decoded", pa.string())]
        return [*fields, pa.field("nbest", NBEST_TYPE)] if self.nbest else fields

    def build(self) -> Stage:
        if self.language == "fr":
            from pnm_ray.lang.fr.decoding.stage import FrenchDecodeStage

            return FrenchDecodeStage(self)
        from pnm_ray.lang.en.decoding.stage import EnglishDecodeStage

        return EnglishDecodeStage(self)

    def seconds_per_megabyte(self) -> float:
        return (0.1 if self.holds_logits else 5.0) * (200 if self.rescore else 1)

    def line_column(self) -> str | None:
        return None if self.nbest else "decoded"

    def wants_gpu(self) -> bool:
        return bool(self.rescore)

    def list_input(self, source: str, encoding: str) -> pa.Table | None:
        return list_arrays(source)
