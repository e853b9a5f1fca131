"""The one rule for a row's language: its `language` column, or else `--language`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from pnm_ray.columns import find_column, is_text, match_column, text_values
from pnm_ray.errors import RowError
from pnm_ray.lang import registry
from pnm_ray.lang.base import Language
from pnm_ray.lang.options import LanguageOptions
from pnm_ray.task import ERROR, Stage, Task

LANGUAGE_NAMES = ("language", "lang", "locale")
NO_COLUMN = "none"


def find_language_column(schema: pa.Schema, chosen: str | None) -> str:
    """The column that the user chose, or else the usual one, or else `NO_COLUMN`."""
    if chosen is None:
        texts = pa.schema([field for field in schema if is_text(field.type)])
        return match_column(texts, LANGUAGE_NAMES) or NO_COLUMN
    return NO_COLUMN if chosen.lower() in ("", NO_COLUMN) else find_column(schema, chosen, (), "--language-column")


def row_language(value: str | None, default: Language) -> Language:
    """A bare code, such as `en` under `--language en-GB`, leaves the choice of variety or model to `--language`."""
    parts = registry.subtags(value or "")
    if not value or not parts:
        return default
    found = registry.named(value)
    if found is None and (parts[0] == default.code or parts == registry.subtags(default.name)):
        return default
    if found is None:
        advice = f"--language-column {NO_COLUMN} ignores the column"
        raise RowError(f"unsupported language: {value[:40]!r} is none of {registry.choices()}; {advice}")
    return default if found.code == default.code and (len(parts) == 1 or found.tag == default.tag) else found


@dataclass(frozen=True, kw_only=True)
class LanguageTask(Task, LanguageOptions):
    """A job whose rows have a language. A subclass lists `language_folder` in its `file_fields`."""

    # Set from `language` where that is a kit model, so that the model is sent to the workers.
    language_folder: str | None = None

    def __post_init__(self) -> None:
        if self.language_folder is None:
            language = registry.find(self.language)
            if not registry.named(self.language):
                object.__setattr__(self, "language_folder", self.language)
            object.__setattr__(self, "language", language.tag)

    def default_language(self) -> Language:
        if self.language_folder:
            from pnm_ray.lang.from_kit import kit_language

            return kit_language(self.language_folder)
        return registry.find(self.language)

    def bind_language(self, schema: pa.Schema) -> Self:
        column = find_language_column(schema, self.language_column)
        # Left unset, it matches the record of an output from before there was such an option.
        return self if (self.language_column, column) == (None, NO_COLUMN) else replace(self, language_column=column)

    @property
    def has_language_column(self) -> bool:
        return self.language_column not in (None, NO_COLUMN)


class ByLanguage(Stage):
    """Gives each row to a stage for its language, which is built when a row first needs it.

    `build` raises `RowError` for a language that the job's options do not suit.
    """

    def __init__(self, task: LanguageTask, build: Callable[[Language], Stage]) -> None:
        self._task, self._build, self._default = task, build, task.default_language()
        self._schema = pa.schema([*task.added_fields(), pa.field(ERROR, pa.string())])
        # Built at once, so that a faulty lexicon or model stops the job before it begins.
        self._stages = {self._default: build(self._default)}

    def __call__(self, table: pa.Table) -> pa.Table:
        if not self._task.has_language_column or not len(table):
            return self._stages[self._default](table)
        values = text_values(table, str(self._task.language_column)).fill_null("").dictionary_encode()
        groups = [np.flatnonzero(np.asarray(values.indices) == number) for number in range(len(values.dictionary))]
        if len(groups) == 1:
            return self._run(values.dictionary[0].as_py(), table)
        parts = map(self._run, values.dictionary.to_pylist(), map(table.take, groups))
        return pa.concat_tables(parts).take(np.argsort(np.concatenate(groups)))

    def _run(self, value: str, table: pa.Table) -> pa.Table:
        try:
            language = row_language(value, self._default)
            if language not in self._stages:
                self._stages[language] = self._build(language)
        except RowError as error:
            return pa.Table.from_pylist([{ERROR: str(error)}] * len(table), self._schema)
        return self._stages[language](table).select(self._schema.names).cast(self._schema)

    def take_counts(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = {}
        for stage in self._stages.values():
            for name, tally in stage.take_counts().items():
                counts.setdefault(name, Counter()).update(tally)
        return counts
