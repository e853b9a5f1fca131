"""One worker: read a shard, run the stage, commit the part."""

import contextlib
import gc
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import Shard
from pnm_ray.corpus.read import ShardReader
from pnm_ray.errors import PnmError
from pnm_ray.faults import MachineFault
from pnm_ray.run.isolation import IsolatedStage
from pnm_ray.run.layout import Layout
from pnm_ray.run.rows import FedStage, Feed, RowProcessor, Tally

_TRIAL_ROWS = 32


@dataclass(frozen=True)
class ShardResult:
    index: int
    tally: Tally
    cpu_seconds: float

    def to_record(self) -> dict[str, Any]:
        return {**vars(self.tally), "cpu_seconds": round(self.cpu_seconds, 4)}

    @classmethod
    def from_record(cls, index: int, record: dict[str, Any]) -> "ShardResult":
        commonest = {name: Counter(counts) for name, counts in record["commonest"].items()}
        failures, totals = Counter(record["failures"]), Counter(record["totals"])
        return cls(index, Tally(record["rows"], failures, record["examples"], totals, commonest), record["cpu_seconds"])


class ShardWorker:
    def __init__(self, layout: Layout, output: Output, feed: Feed | None = None) -> None:
        self._layout, self._output, self._feed = layout, output, feed
        self._reader = ShardReader(layout.input_schema, layout.task.required_columns())
        self._processor: RowProcessor | None = None

    def try_out(self, shard: Shard) -> None:
        """Load the stage and give it rows until one passes, since a stage may load more when it meets a row."""
        self._processor = RowProcessor(self._layout, FedStage(self._layout.task))
        rows = storage.outlast_outage(lambda: self._reader.read(shard.pieces))
        failed = Tally()
        for row in range(min(len(rows), _TRIAL_ROWS)):
            tally = self._processor(rows.slice(row, 1))[1]
            if not tally.failures:
                return
            failed.add(tally)
        if failed.rows:
            raise PnmError(
                f"the first {failed.rows} rows all fail ({failed.examples[0]}), so the earlier output is kept;"
                " mend the cause, or delete that output"
            )

    def writing_to(self, output: Output) -> "ShardWorker":
        self._output = output
        return self

    def __call__(self, shard: Shard) -> ShardResult:
        output, index, patiently = self._output, shard.index, storage.outlast_outage
        record = patiently(lambda: output.record(index))
        if record and patiently(lambda: storage.stat(output.part_url(index))):
            return ShardResult.from_record(index, record)
        started = time.process_time()
        rows = patiently(lambda: self._reader.read(shard.pieces))
        processed = None
        # An empty record was left by a process that died on this shard.
        if record != {}:
            # After a fault of its device a process is of no more use, but a fresh one may be.
            with contextlib.suppress(MachineFault):
                processed = self._process(index, rows)
        results, tally = processed or self._process_in_child(rows)
        result = ShardResult(index, tally, time.process_time() - started)
        patiently(lambda: output.commit(index, self._layout.join(rows, results), result.to_record()))
        return result

    def _process(self, index: int, rows: pa.Table) -> tuple[pa.Table, Tally]:
        storage.outlast_outage(lambda: self._output.start(index))
        try:
            processor = self._processor or RowProcessor(self._layout, FedStage(self._layout.task), self._feed)
            self._processor = processor
            return storage.outlast_outage(lambda: processor(rows))
        except BaseException:
            self._output.abandon(index)
            raise

    def _process_in_child(self, rows: pa.Table) -> tuple[pa.Table, Tally]:
        # Two copies of a model may not fit.
        self._processor = None
        gc.collect()
        stage = IsolatedStage(self._layout.task)
        try:
            processed = storage.outlast_outage(lambda: RowProcessor(self._layout, stage)(rows))
            stage.check_some_row_passed()
            return processed
        finally:
            stage.close()
