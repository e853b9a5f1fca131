"""A decoding job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import pyarrow as pa

from pnm_ray import provenance
from pnm_ray.columns import find_column, match_column
from pnm_ray.corpus.trials.listing import FILE_COLUMN, list_trials
from pnm_ray.decoding.options import DecodeOptions
from pnm_ray.errors import PnmError
from pnm_ray.lang import registry
from pnm_ray.lang.rows import ByLanguage, LanguageTask
from pnm_ray.task import Stage

PHONEME_NAMES = (FILE_COLUMN, "phonemes", "phones", "phoneme", "logits", "log_probs", "seq_class_ids")
NBEST_TYPE = pa.list_(pa.struct([("text", pa.string()), ("score", pa.float64())]))


@dataclass(frozen=True, kw_only=True)
class DecodeTask(LanguageTask, DecodeOptions):
    name: ClassVar[str] = "decode"
    file_fields: ClassVar[tuple[str, ...]] = ("lm", "lexicon", "rescore", "profile", "classes", "language_folder")

    # Set by `bind`: such rows are a hundred times the size of others, for the same work.
    holds_logits: bool = False
    # Set by `sampled`: whether rows name array files, and each column's order of classes, if it holds logits.
    names_arrays: bool = False
    judged_orders: tuple[str | None, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.classes, tuple):
            object.__setattr__(self, "classes", ",".join(self.classes))
        if isinstance(self.phonemes_column, tuple) and len(self.phonemes_column) < 2:
            object.__setattr__(self, "phonemes_column", next(iter(self.phonemes_column), None))
        self.check_decoding()

    def _chosen_columns(self) -> tuple[str, ...]:
        return (self.phonemes_column,) if isinstance(self.phonemes_column, str) else self.phonemes_column or ()

    def column_names(self) -> tuple[str, ...]:
        return self._chosen_columns() or ("phonemes", *PHONEME_NAMES)

    def bind(self, schema: pa.Schema) -> Self:
        task = self.bind_language(schema)
        others = pa.schema([field for field in schema if field.name != task.language_column])
        # A table's only column is the input, whatever its type.
        only = others.names[0] if len(others) == 1 and not match_column(others, PHONEME_NAMES) else None
        columns = []
        for chosen in self._chosen_columns() or (only,):
            # A file's only array of logits has the usual name, whatever its key.
            is_renamed = (
                chosen and "logit" in chosen.lower() and FILE_COLUMN in schema.names and chosen not in schema.names
            )
            columns.append(find_column(others, None if is_renamed else chosen, PHONEME_NAMES, "--phonemes-column"))
        if len(set(columns)) < len(columns):
            raise PnmError("--phonemes-column names the same column twice")
        kinds = " ".join(str(schema.field(column).type) for column in columns)
        holds_logits = "float" in kinds or "double" in kinds or "logits" in map(str.lower, columns)
        return replace(task, phonemes_column=tuple(columns), holds_logits=holds_logits)

    def sampled(self, shards: Iterator[pa.Table]) -> Self:
        from pnm_ray.decoding.cells import survey_cells

        names_arrays, orders = survey_cells(self, shards)
        return replace(self, names_arrays=names_arrays, judged_orders=orders)

    def required_columns(self) -> tuple[str, ...]:
        return self._chosen_columns() or ("phonemes",)

    def word_fields(self) -> tuple[str, ...]:
        """What `decoded_words` has besides the usual. Rows may be in any language if a column names it."""
        languages = [self.default_language(), *(registry.languages() if self.has_language_column else ())]
        return tuple(dict.fromkeys(name for language in languages for name in language.decoded_word_fields))

    def added_fields(self) -> list[pa.Field]:
        fields = [pa.field("decoded", pa.string()), *([pa.field("nbest", NBEST_TYPE)] if self.nbest else [])]
        if self.words:
            numbers = [(name, pa.float64()) for name in ("confidence", "start", "end")]
            word = [("word", pa.string()), *numbers, *((name, pa.string()) for name in self.word_fields())]
            fields.append(pa.field("decoded_words", pa.list_(pa.struct(word))))
        return fields

    def build(self) -> Stage:
        from pnm_ray.decoding.stage import DecodeStage

        return ByLanguage(self, lambda language: DecodeStage(self, language))

    def seconds_per_megabyte(self) -> float:
        return (0.1 if self.holds_logits else 5.0) * (200 if self.rescore else 1)

    def line_column(self) -> str | None:
        return None if self.nbest or self.words else "decoded"

    def wants_gpu(self) -> bool:
        return bool(self.rescore)

    def models(self) -> dict[str, str | None]:
        return {"rescore": provenance.hub_revision(self.rescore)} if self.rescore else {}

    def list_input(self, source: str, encoding: str) -> pa.Table | None:
        return list_trials(source, self.time_major, needs_logits=True)

    def names_files(self) -> bool:
        return self.names_arrays

    def named_files(self, table: pa.Table) -> list[str]:
        from pnm_ray.decoding.cells import named_arrays

        return named_arrays(table, self.required_columns())
