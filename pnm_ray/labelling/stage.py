"""Rows of text in one language to rows of phones."""

from collections import Counter
from dataclasses import replace

import pyarrow as pa

from pnm_ray.columns import text_values
from pnm_ray.errors import PnmError, RowError
from pnm_ray.labelling.task import LabelTask
from pnm_ray.lang.base import Language
from pnm_ray.task import Stage


class LabelStage(Stage):
    def __init__(self, task: LabelTask, language: Language) -> None:
        try:
            language.notation(task)
        except PnmError as error:
            raise RowError(f"options do not suit the row's language: {error}") from None
        language.check_installed()
        self._column, self._word_fields = task.required_columns()[0], task.word_fields()
        # A lexicon is in the language of --language.
        options = task if language.tag == task.language else replace(task, lexicon=None)
        self._labeller = language.labeller(options)

    def __call__(self, table: pa.Table) -> pa.Table:
        return self._labeller(text_values(table, self._column), self._word_fields)

    def take_counts(self) -> dict[str, Counter[str]]:
        return self._labeller.take_counts()
