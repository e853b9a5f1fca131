"""Rows of audio and text to rows of times, by the qwen3 engine."""

from collections.abc import Sequence

import pyarrow as pa

from pnm_ray.alignment import cutting
from pnm_ray.alignment.qwen3 import feeder
from pnm_ray.alignment.records import Alignment
from pnm_ray.alignment.requests import Request
from pnm_ray.alignment.stage import AlignStage, Outcome
from pnm_ray.alignment.task import AlignTask
from pnm_ray.errors import RowError, require_extra

# Their spectrograms are in memory together.
_UNFED_ROWS_AT_ONCE = 64


class Qwen3Stage(AlignStage):
    """The built-in engine only finds where to cut audio that is too long for the model."""

    def __init__(self, task: AlignTask) -> None:
        super().__init__(task)
        require_extra("torch", "torch", "transformers")
        from pnm_ray.alignment.qwen3.engine import Qwen3Aligner
        from pnm_ray.alignment.qwen3.loading import load_checkpoint

        self._qwen3 = Qwen3Aligner(*load_checkpoint(task.checkpoint(), task.dtype), task.timestamps, task.batch_mb)

    def _align_rows(self, requests: dict[int, Request], table: pa.Table) -> list[Outcome]:
        if feeder.FED not in table.column_names:
            return self._align(list(requests.values()))
        outcomes = self._qwen3.align([feeder.unpack(table.column(feeder.FED)[row]) for row in requests])
        return list(map(self._finished, requests.values(), outcomes))

    def _align(self, requests: Sequence[Request]) -> list[Outcome]:
        return list(map(self._finished, requests, self._run_model(requests)))

    def _run_model(self, requests: Sequence[Request]) -> list[Outcome]:
        starts = range(0, len(requests), _UNFED_ROWS_AT_ONCE)
        batches = (feeder.prepare(requests[start : start + _UNFED_ROWS_AT_ONCE], self._reader) for start in starts)
        return [outcome for batch in batches for outcome in self._qwen3.align(batch)]

    def _finished(self, request: Request, outcome: Outcome) -> Outcome:
        if isinstance(outcome, Alignment):
            return cutting.joined([cutting.AudioPiece(request, 0.0, 0)], [outcome])
        if str(outcome) != feeder.TOO_LONG:
            return outcome
        (rough,) = self._hmm.align_all([request], self._reader)
        if isinstance(rough, RowError):
            return rough
        pieces = cutting.cut_at_pauses(request, rough, feeder.MAX_SECONDS)
        alignments = []
        for timed in self._run_model([piece.request for piece in pieces]):
            if isinstance(timed, RowError):
                return timed
            alignments.append(timed)
        return cutting.joined(pieces, alignments, [word for word in rough.words if word.start is None])
