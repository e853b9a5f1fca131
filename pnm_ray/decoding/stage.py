"""Decoding the rows of one language."""

from collections import Counter
from typing import Any

import pyarrow as pa

from pnm_ray.decoding.cells import CellReader
from pnm_ray.decoding.decoder import TextDecoder
from pnm_ray.decoding.readings import ScoredText, described_words
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import RowError
from pnm_ray.lang.base import Language
from pnm_ray.task import ERROR, Stage

# Bounds the memory that rows' logits and lattices take.
_ROWS_AT_ONCE = 256


class DecodeStage(Stage):
    def __init__(self, task: DecodeTask, language: Language) -> None:
        self._task, self._cells, self._decoder = task, CellReader(task, language), TextDecoder(task, language)
        self._schema = pa.schema([*task.added_fields(), pa.field(ERROR, pa.string())])
        self._rows = 0

    def take_counts(self) -> dict[str, Counter[str]]:
        rows, self._rows = self._rows, 0
        orders = Counter({order: rows for order in self._task.judged_orders if order not in (None, "sil-last")})
        return {
            "words outside the lexicon": self._decoder.take_new_words(),
            "rows read in a judged class order": orders,
        }

    def __call__(self, table: pa.Table) -> pa.Table:
        self._rows += len(table)
        parts = (table.slice(start, _ROWS_AT_ONCE) for start in range(0, len(table), _ROWS_AT_ONCE))
        results = [result for part in parts for result in self._results(part)]
        return pa.Table.from_pylist(results, self._schema)

    def _results(self, table: pa.Table) -> list[dict[str, Any]]:
        task = self._task
        readings = self._decoder.decode(self._cells.rows(table), task.nbest or 1, task.words)
        good = iter(result_columns([one for one in readings if isinstance(one, ScoredText)], self._decoder))
        return [{ERROR: str(one)} if isinstance(one, RowError) else next(good) for one in readings]


def result_columns(readings: list[ScoredText], decoder: TextDecoder) -> list[dict[str, Any]]:
    task, decoding = decoder.task, decoder.decoding
    results: list[dict[str, Any]] = [{"decoded": decoding.write(reading.words)} for reading in readings]
    for result, reading in zip(results, readings, strict=True) if task.nbest else ():
        result["nbest"] = reading.nbest(decoding, task.nbest or 1)
    if task.words:
        for result, words in zip(results, described_words(readings, decoding, task.frame_seconds), strict=True):
            result["decoded_words"] = words
    return results
