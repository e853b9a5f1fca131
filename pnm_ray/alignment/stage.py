"""Rows of audio and text to rows of times."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from pnm_ray.alignment import passages
from pnm_ray.alignment.records import LOW_SCORE, RESULT_FIELDS, Alignment
from pnm_ray.alignment.requests import HMM, QWEN3, Request, read_requests
from pnm_ray.alignment.sample import check_visible, refuse_wrong_folder
from pnm_ray.alignment.task import AlignTask
from pnm_ray.audio.reader import AudioReader
from pnm_ray.errors import PnmError, RowError, require_extra
from pnm_ray.faults import is_machine_fault
from pnm_ray.task import ERROR, Stage

if TYPE_CHECKING:
    from pnm_ray.alignment.hmm.engine import HmmAligner
    from pnm_ray.alignment.qwen3.engine import Qwen3Aligner

# Their spectrograms are in memory together.
_UNFED_ROWS_AT_ONCE = 64

Outcome = Alignment | RowError


class AlignStage(Stage):
    """Each engine is loaded when a row first needs it."""

    def __init__(self, task: AlignTask) -> None:
        check_visible(task.sample.witnesses if task.sample else ())
        self._task = task
        self._reader = AudioReader(task.allow_private_urls)
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._hmm: HmmAligner | None = None
        self._qwen3: Qwen3Aligner | RowError | None = None
        if task.qwen3_share() > 0.5:
            self._qwen3 = self._load_qwen3()

    def __call__(self, table: pa.Table) -> pa.Table:
        requests = list(read_requests(self._task, table))
        valid = {row: request for row, request in enumerate(requests) if isinstance(request, Request)}
        if self._task.lazy_input:
            _check_some_file_is_there(list(valid.values()))
        outcomes: dict[int, Outcome] = {row: error for row, error in enumerate(requests) if isinstance(error, RowError)}
        outcomes |= self._align({row: request for row, request in valid.items() if not request.passages}, table)
        outcomes |= {row: self._align_passages(request) for row, request in valid.items() if request.passages}
        results = _to_table([outcomes[row] for row in range(len(table))])
        for row, request in valid.items():
            if isinstance(outcome := outcomes[row], Alignment):
                self._count_doubts(request, outcome)
        return results

    def _align(self, requests: dict[int, Request], table: pa.Table) -> dict[int, Outcome]:
        """By row of `table`, with times from the start of the recording."""
        outcomes: dict[int, Outcome] = {}
        if rows := [row for row, request in requests.items() if request.engine == HMM]:
            outcomes |= zip(rows, self._align_by_hmm([requests[row] for row in rows]), strict=True)
        if rows := [row for row, request in requests.items() if request.engine == QWEN3]:
            outcomes |= zip(rows, self._align_by_qwen3([requests[row] for row in rows], table, rows), strict=True)
        return {
            row: outcome.shifted(requests[row].clip.offset) if isinstance(outcome, Alignment) else outcome
            for row, outcome in outcomes.items()
        }

    def _align_passages(self, request: Request) -> Outcome:
        parts = [request._replace(clip=passage.clip, text=passage.text) for passage in request.passages]
        outcomes = self._align(dict(enumerate(parts)), pa.table({}))
        return passages.join(request.passages, [outcomes[index] for index in range(len(parts))])

    def _count_doubts(self, request: Request, alignment: Alignment) -> None:
        if alignment.score < LOW_SCORE:
            self._counts[f"rows scoring under {LOW_SCORE}"][os.path.basename(request.clip.name)] += 1
        self._counts["untimed words"].update(word.word for word in alignment.words if word.start is None)

    def take_counts(self) -> dict[str, Counter[str]]:
        counts, self._counts = self._counts, defaultdict(Counter)
        return counts

    def _align_by_hmm(self, requests: Sequence[Request]) -> list[Outcome]:
        if self._hmm is None:
            from pnm_ray.alignment.hmm.engine import HmmAligner

            self._hmm = HmmAligner(self._task.hmm_model(), self._task.lexicon)
        aligner = self._hmm
        return self._reader.map(
            lambda index: aligner.align(requests[index].text, self._reader.blocks(requests[index].clip)),
            [request.clip for request in requests],
        )

    def _align_by_qwen3(self, requests: Sequence[Request], table: pa.Table, rows: list[int]) -> list[Outcome]:
        from pnm_ray.alignment.qwen3 import feeder

        if self._qwen3 is None:
            try:
                self._qwen3 = self._load_qwen3()
            except PnmError as error:
                if is_machine_fault(error):
                    raise
                # A few rows in other languages must not cost an English corpus its job.
                self._qwen3 = RowError(f"qwen3 unavailable: {error}")
        if isinstance(self._qwen3, RowError):
            return [self._qwen3] * len(requests)
        if feeder.FED in table.column_names:
            return self._qwen3.align([feeder.unpack(table.column(feeder.FED)[row]) for row in rows])
        starts = range(0, len(requests), _UNFED_ROWS_AT_ONCE)
        batches = (feeder.prepare(requests[start : start + _UNFED_ROWS_AT_ONCE], self._reader) for start in starts)
        return [outcome for batch in batches for outcome in self._qwen3.align(batch)]

    def _load_qwen3(self) -> "Qwen3Aligner":
        require_extra("torch", "torch", "transformers")
        if self._task.language == "ja":
            require_extra("japanese", "nagisa")
        from pnm_ray.alignment.qwen3.engine import Qwen3Aligner
        from pnm_ray.alignment.qwen3.loading import load_checkpoint

        task = self._task
        return Qwen3Aligner(*load_checkpoint(task.checkpoint(), task.dtype), task.timestamps, task.batch_mb)


def _check_some_file_is_there(requests: Sequence[Request]) -> None:
    sources = (request.clip.source for request in requests)
    paths = list(dict.fromkeys(source for source in sources if isinstance(source, str) and "://" not in source))
    if not any(map(os.path.exists, paths)):
        refuse_wrong_folder(paths)


def _to_table(outcomes: Sequence[Outcome]) -> pa.Table:
    cells = [(*[None] * 4, str(outcome)) if isinstance(outcome, RowError) else (*outcome, None) for outcome in outcomes]
    fields = [*RESULT_FIELDS, pa.field(ERROR, pa.string())]
    columns = [pa.array([row[index] for row in cells], field.type) for index, field in enumerate(fields)]
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))
