"""The options of a labelling job."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import pyarrow as pa

from pnm_ray.columns import TEXT_NAMES, find_column
from pnm_ray.errors import PnmError
from pnm_ray.phones import Notation
from pnm_ray.task import Stage, Task

LANGUAGES = ("en", "fr")
RULES = ("spoken", "g2p_en", "b2t")
FRENCH_WORD_FIELDS = ("liaison", "pos", "morph")


@dataclass(frozen=True, kw_only=True)
class LabelTask(Task):
    name: ClassVar[str] = "label"
    file_fields: ClassVar[tuple[str, ...]] = ("lexicon",)

    language: str = "en"
    rules: str = "spoken"
    format: str = "plain"
    words: bool = False
    text_column: str | None = None
    start_end: bool = True
    silence: bool = True
    stress: bool = False
    lexicon: str | None = None

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise PnmError(f"cannot label language {self.language!r}; choose from {', '.join(LANGUAGES)}")
        if self.rules not in RULES:
            raise PnmError(f"unknown rules {self.rules!r}; choose from {', '.join(RULES)}")
        if self.language != "en" and self.rules != "spoken":
            raise PnmError(f"the {self.rules} rules are for English; leave out --rules")
        if self.language != "en" and self.stress:
            raise PnmError("French labels have no stress marks; leave out --stress")
        self.notation()

    def notation(self) -> Notation:
        return Notation(
            format=self.format,
            stress=self.stress,
            start_end=self.start_end,
            silence=self.silence,
            final_silence=self.rules == "b2t",
            language=self.language,
        )

    def word_notation(self) -> Notation:
        """How `words` shows phones: in IPA when the line is, and otherwise plain."""
        return Notation("ipa" if self.format == "ipa" else "plain", stress=self.stress, language=self.language)

    def column_names(self) -> tuple[str, ...]:
        return (self.text_column,) if self.text_column else TEXT_NAMES

    def bind(self, schema: pa.Schema) -> Self:
        return replace(self, text_column=find_column(schema, self.text_column, TEXT_NAMES, "--text-column"))

    def required_columns(self) -> tuple[str, ...]:
        return (self.text_column or "text",)

    def extra_word_fields(self) -> tuple[str, ...]:
        return FRENCH_WORD_FIELDS if self.language == "fr" else ()

    def word_type(self) -> pa.DataType:
        """The type of one item of `words`."""
        text = pa.string()
        fields = [("word", text), ("phones", text), ("start", pa.int32()), ("end", pa.int32()), ("source", text)]
        return pa.struct(fields + [(name, text) for name in self.extra_word_fields()])

    def added_fields(self) -> list[pa.Field]:
        fields = [
            pa.field("phonemes", pa.list_(pa.int32()) if self.format == "ids" else pa.string()),
            pa.field("skipped", pa.list_(pa.string())),
        ]
        return [*fields, pa.field("words", pa.list_(self.word_type()))] if self.words else fields

    def build(self) -> Stage:
        if self.language == "fr":
            from pnm_ray.lang.fr.stage import FrenchLabelStage

            return FrenchLabelStage(self)
        if self.rules == "spoken":
            from pnm_ray.lang.en.spoken.stage import SpokenStage

            return SpokenStage(self)
        from pnm_ray.lang.en.exact.stages import B2tStage, CardStage

        return B2tStage(self) if self.rules == "b2t" else CardStage(self)

    def seconds_per_megabyte(self) -> float:
        if self.language == "fr":
            return 2.0
        return 0.15 if self.words else 0.05

    def line_column(self) -> str | None:
        return None if self.words else "phonemes"
