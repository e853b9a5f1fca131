"""What decoding does in every language: search each row, rerank its readings, and write the best."""

import dataclasses
from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from pnm_ray.decoding.task import NBEST_TYPE, DecodeTask
from pnm_ray.errors import RowError
from pnm_ray.search.channel import Heard
from pnm_ray.search.decoder import Decoder, Suggestion
from pnm_ray.search.lattice import Hypothesis, join
from pnm_ray.search.settings import Settings
from pnm_ray.task import ERROR, Stage

# Bounds the memory that rows' logits and readings take.
_ROWS_AT_ONCE = 1024
_RESCORING_BEAM = 14.0


def chosen_settings(task: DecodeTask, usual: Settings | None = None) -> Settings:
    """A language's `usual` settings, with the options that the user set."""
    usual = usual or Settings()
    changes: dict[str, Any] = {"correct": task.correct}
    if task.lm_weight is not None:
        changes["lm_weight"] = task.lm_weight
    # Beside a neural model's time, a wider search costs nothing.
    beam = task.beam or max(usual.beam, _RESCORING_BEAM if task.rescore else 0)
    changes |= {"beam": beam, "max_tokens": round(usual.max_tokens * 1.4 ** (beam - usual.beam))}
    return dataclasses.replace(usual, **changes)


class DecodeStage(Stage):
    def __init__(self, task: DecodeTask, decoder: Decoder) -> None:
        self.task, self.decoder = task, decoder
        self._reranker = None
        if task.rescore:
            from pnm_ray.decoding.rescore.rerank import Reranker

            self._reranker = Reranker.load(task.rescore, decoder.lm, self.write, task.rescore_weight)

    @abstractmethod
    def read(self, value: Any) -> bytes | Heard:
        """A cell of the input column as phone ids. Raises `RowError`."""

    def cells(self, column: pa.ChunkedArray) -> list[Any]:
        return list(column.to_pylist())

    def write(self, words: Sequence[str]) -> str:
        return " ".join(words)

    def suggest(self, rows: list[Any]) -> Sequence[Sequence[Suggestion]]:
        """For each row that `read` gave, spellings to weigh beside the lexicon's."""
        return [()] * len(rows)

    def take_counts(self) -> dict[str, Counter[str]]:
        counts, self.decoder.new_words = self.decoder.new_words, Counter()
        return {"words outside the lexicon": counts}

    def __call__(self, table: pa.Table) -> pa.Table:
        column = table.column(self.task.required_columns()[0])
        readings: list[list[Hypothesis] | None] = []
        errors: list[str | None] = []
        for start in range(0, len(column), _ROWS_AT_ONCE):
            for result in self._decode(self.cells(column.slice(start, _ROWS_AT_ONCE))):
                readings.append(None if isinstance(result, str) else result)
                errors.append(result if isinstance(result, str) else None)
        columns = {"decoded": pa.array([found and self.write(found[0].words) for found in readings], pa.string())}
        if self.task.nbest:
            columns["nbest"] = pa.array([found and self._listed(found) for found in readings], NBEST_TYPE)
        return pa.table(columns | {ERROR: pa.array(errors, pa.string())})

    def _decode(self, cells: list[Any]) -> list[list[Hypothesis] | str]:
        """Each cell's readings, or why it has none."""
        results: dict[int, list[Hypothesis] | str] = {}
        rows, windows = {}, {}
        for at, cell in enumerate(cells):
            try:
                rows[at] = self.read(cell)
            except RowError as error:
                results[at] = str(error)
        wanted = self.task.nbest or 1
        depth = max(wanted, self._reranker.depth) if self._reranker else wanted
        for (at, row), suggestions in zip(rows.items(), self.suggest(list(rows.values())), strict=True):
            try:
                windows[at] = list(self.decoder.windows(row, depth, suggestions))
            except RowError as error:
                results[at] = str(error)
        if self._reranker:
            reranked = iter(self._reranker([window for found in windows.values() for window in found], wanted))
            windows = {at: [next(reranked) for _ in found] for at, found in windows.items()}
        results |= {at: join(found, wanted) for at, found in windows.items()}
        return [results[at] for at in range(len(cells))]

    def _listed(self, readings: list[Hypothesis]) -> list[dict[str, Any]]:
        scores: dict[str, float] = {}
        for words, score in readings:
            scores.setdefault(self.write(words), round(score, 3))
        return [{"text": text, "score": score} for text, score in scores.items()]
