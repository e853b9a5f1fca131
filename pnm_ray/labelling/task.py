"""A labelling job."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import pyarrow as pa

from pnm_ray.columns import TEXT_NAMES, find_column
from pnm_ray.labelling.options import LabelJobOptions
from pnm_ray.lang import registry
from pnm_ray.lang.readings import word_type
from pnm_ray.lang.rows import ByLanguage, LanguageTask
from pnm_ray.phones import Notation
from pnm_ray.provenance import package_version
from pnm_ray.task import Stage


@dataclass(frozen=True, kw_only=True)
class LabelTask(LanguageTask, LabelJobOptions):
    name: ClassVar[str] = "label"
    file_fields: ClassVar[tuple[str, ...]] = ("lexicon", "language_folder")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.notation()

    def notation(self) -> Notation:
        return self.default_language().notation(self)

    def models(self) -> dict[str, str | None]:
        return {name: package_version(name) for name in self.default_language().libraries}

    def column_names(self) -> tuple[str, ...]:
        return (self.text_column,) if self.text_column else TEXT_NAMES

    def bind(self, schema: pa.Schema) -> Self:
        task = self.bind_language(schema)
        others = pa.schema([field for field in schema if self.text_column or field.name != task.language_column])
        return replace(task, text_column=find_column(others, self.text_column, TEXT_NAMES, "--text-column"))

    def required_columns(self) -> tuple[str, ...]:
        return (self.text_column or "text",)

    def word_fields(self) -> tuple[str, ...]:
        """What `words` has besides the usual. Rows may be in any language if a column names it."""
        languages = [self.default_language(), *(registry.languages() if self.has_language_column else ())]
        return tuple(dict.fromkeys(name for language in languages for name in language.word_fields))

    def added_fields(self) -> list[pa.Field]:
        fields = [
            pa.field("phonemes", pa.list_(pa.int32()) if self.format == "ids" else pa.string()),
            pa.field("skipped", pa.list_(pa.string())),
        ]
        return [*fields, pa.field("words", pa.list_(word_type(self.word_fields())))] if self.words else fields

    def build(self) -> Stage:
        from pnm_ray.labelling.stage import LabelStage

        return ByLanguage(self, lambda language: LabelStage(self, language))

    def seconds_per_megabyte(self) -> float:
        return self.default_language().seconds_per_megabyte * (3 if self.words else 1)

    def line_column(self) -> str | None:
        return None if self.words else "phonemes"
