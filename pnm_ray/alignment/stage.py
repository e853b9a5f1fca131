"""Rows of audio and text to rows of times."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from pnm_ray.alignment import passages
from pnm_ray.alignment.records import LOW_SCORE, RESULT_FIELDS, Alignment
from pnm_ray.alignment.requests import QWEN3, Request, read_requests
from pnm_ray.alignment.sample import check_visible, refuse_wrong_folder
from pnm_ray.alignment.task import AlignTask
from pnm_ray.audio.reader import AudioReader
from pnm_ray.errors import RowError
from pnm_ray.task import ERROR, Stage

if TYPE_CHECKING:
    from pnm_ray.alignment.hmm.engine import HmmAligner

Outcome = Alignment | RowError


class AlignStage(Stage):
    """Aligns with the built-in engine."""

    def __init__(self, task: AlignTask) -> None:
        check_visible(task.sample.witnesses if task.sample else ())
        self._task = task
        self._reader = AudioReader(task.allow_private_urls)
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        if task.chosen_engine() != QWEN3:
            # A faulty model or lexicon stops the job before it begins.
            self._hmm  # noqa: B018

    @cached_property
    def _hmm(self) -> "HmmAligner":
        from pnm_ray.alignment.hmm.engine import HmmAligner

        task = self._task
        model = None if task.chosen_engine() == QWEN3 else task.model
        return HmmAligner(model, task.lexicon, task.default_language(), task.stress)

    def __call__(self, table: pa.Table) -> pa.Table:
        requests = list(read_requests(self._task, table))
        valid = {row: request for row, request in enumerate(requests) if isinstance(request, Request)}
        if self._task.lazy_input:
            _check_some_file_is_there(list(valid.values()))
        outcomes: dict[int, Outcome] = {row: error for row, error in enumerate(requests) if isinstance(error, RowError)}
        plain = {row: request for row, request in valid.items() if not request.passages}
        outcomes |= zip(plain, map(_in_recording, plain.values(), self._align_rows(plain, table)), strict=True)
        outcomes |= {row: self._align_passages(request) for row, request in valid.items() if request.passages}
        results = _to_table([outcomes[row] for row in range(len(table))])
        for row, request in valid.items():
            if isinstance(outcome := outcomes[row], Alignment):
                self._count_doubts(request, outcome)
        return results

    def _align_rows(self, requests: dict[int, Request], table: pa.Table) -> list[Outcome]:
        """`requests` are by their row in `table`. Times count from each clip's start."""
        return self._align(list(requests.values()))

    def _align(self, requests: Sequence[Request]) -> list[Outcome]:
        return self._hmm.align_all(requests, self._reader)

    def _align_passages(self, request: Request) -> Outcome:
        parts = [request._replace(clip=passage.clip, text=passage.text) for passage in request.passages]
        return passages.join(request.passages, list(map(_in_recording, parts, self._align(parts))))

    def _count_doubts(self, request: Request, alignment: Alignment) -> None:
        if alignment.score < LOW_SCORE:
            self._counts[f"rows scoring under {LOW_SCORE}"][os.path.basename(request.clip.name)] += 1
        self._counts["untimed words"].update(word.word for word in alignment.words if word.start is None)

    def take_counts(self) -> dict[str, Counter[str]]:
        counts, self._counts = self._counts, defaultdict(Counter)
        return counts


def _in_recording(request: Request, outcome: Outcome) -> Outcome:
    """With times from the start of the recording."""
    return outcome.shifted(request.clip.offset) if request.clip.offset and isinstance(outcome, Alignment) else outcome


def _check_some_file_is_there(requests: Sequence[Request]) -> None:
    sources = (request.clip.source for request in requests)
    paths = list(dict.fromkeys(source for source in sources if isinstance(source, str) and "://" not in source))
    if not any(map(os.path.exists, paths)):
        refuse_wrong_folder(paths)


def _to_table(outcomes: Sequence[Outcome]) -> pa.Table:
    nothing = [None] * len(RESULT_FIELDS)
    cells = [(*nothing, str(outcome)) if isinstance(outcome, RowError) else (*outcome, None) for outcome in outcomes]
    fields = [*RESULT_FIELDS, pa.field(ERROR, pa.string())]
    columns = [pa.array([row[index] for row in cells], field.type) for index, field in enumerate(fields)]
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))
