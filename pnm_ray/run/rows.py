"""The row contract: every row in gets a result or an error, and a bad row costs no other."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray import storage
from pnm_ray.corpus.read import READ_ERROR, SOURCE_PLACE
from pnm_ray.errors import PnmError, RowError
from pnm_ray.faults import MachineFault, is_machine_fault, is_out_of_memory
from pnm_ray.run.layout import Layout
from pnm_ray.task import ERROR, SOURCE_LINE, Stage, Task

_FEEDER_ROWS = 64
_BATCH_BYTES = 8 << 20
_EXAMPLE_ERRORS = 5
_KEPT_COUNTS = 200

Feed = Callable[[Iterable[pa.Table]], Iterator[pa.Table | None]]


@dataclass
class Tally:
    """What a summary counts, for one batch or a whole job."""

    rows: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)
    # Each of the stage's tallies: its total, and its commonest items.
    totals: Counter[str] = field(default_factory=Counter)
    commonest: dict[str, Counter[str]] = field(default_factory=dict)

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.failures.update(other.failures)
        self.examples = (self.examples + other.examples)[:_EXAMPLE_ERRORS]
        self.totals.update(other.totals)
        for name, counts in other.commonest.items():
            merged = self.commonest.setdefault(name, Counter())
            merged.update(counts)
            if len(merged) > 50 * _KEPT_COUNTS:
                self.commonest[name] = Counter(dict(merged.most_common(10 * _KEPT_COUNTS)))


class FedStage(Stage):
    """A task's feeder, if any, and its main stage, in one process."""

    def __init__(self, task: Task) -> None:
        self.feeder, self.main = task.build_feeder(), task.build()

    def __call__(self, table: pa.Table) -> pa.Table:
        return self.finish(table, self.feeder(table) if self.feeder else None)

    def finish(self, table: pa.Table, fed: pa.Table | None) -> pa.Table:
        if fed is not None:
            for name, column in zip(fed.column_names, fed.columns, strict=True):
                table = table.drop_columns([name] * (name in table.column_names)).append_column(name, column)
        return self.main(table)

    def take_counts(self) -> dict[str, Counter[str]]:
        return self.main.take_counts()


class RowProcessor:
    """Gives the added columns for rows from a `ShardReader`."""

    def __init__(self, layout: Layout, stage: Stage, feed: Feed | None = None) -> None:
        """`feed` runs a `FedStage`'s feeder elsewhere, and gives None for a batch on which it failed."""
        self._layout, self._stage, self._feed = layout, stage, feed
        self._schema = pa.schema([*layout.task.added_fields(), pa.field(ERROR, pa.string())])

    def __call__(self, rows: pa.Table) -> tuple[pa.Table, Tally]:
        rows = self._layout.stage_input(rows)
        inherited = rows.column(ERROR).cast(pa.string()) if self._layout.continues_errors else None
        if inherited is not None and inherited.null_count < len(rows):
            # CSV has no nulls.
            inherited = pc.if_else(pc.equal(inherited, ""), None, inherited)
        refusals = self._refusals(rows, inherited)
        if refusals.null_count == len(rows):
            results = self._run(rows)
        else:
            good = refusals.is_null().to_numpy()
            results = self._run(rows.filter(good)).take(pa.array(np.cumsum(good) - 1, mask=~good))
            results = results.set_column(len(self._schema) - 1, ERROR, pc.coalesce(refusals, results.column(ERROR)))
        tally = Tally(rows=len(rows))
        if results.column(ERROR).null_count < len(rows):
            results = self._locate_errors(rows, results, inherited, tally)
        for name, counts in self._stage.take_counts().items():
            tally.totals[name] = counts.total()
            tally.commonest[name] = Counter(dict(counts.most_common(_KEPT_COUNTS)))
        return results, tally

    def _refusals(self, rows: pa.Table, inherited: pa.ChunkedArray | None) -> pa.ChunkedArray:
        """Why a row cannot go to the stage."""
        refusals = rows.column(READ_ERROR)
        if inherited is not None:
            refusals = pc.coalesce(inherited, refusals)
        for name in self._layout.task.required_columns():
            if rows.column(name).null_count:
                missing = pc.if_else(rows.column(name).is_null(), f"missing value: {name!r} is null or absent", None)
                refusals = pc.coalesce(refusals, missing)
        return refusals

    def _run(self, rows: pa.Table) -> pa.Table:
        if not len(rows):
            return self._failed(0, "")
        stage = self._stage
        step = max(1, len(rows) * 2 * _BATCH_BYTES // max(1, rows.nbytes))
        if isinstance(stage, FedStage) and stage.feeder:
            step = min(step, _FEEDER_ROWS)
        batches = [rows.slice(start, step) for start in range(0, len(rows), step)]
        fed = self._feed(batches) if self._feed else [None] * len(batches)
        return pa.concat_tables(map(self._run_batch, batches, fed))

    def _run_batch(self, rows: pa.Table, fed: pa.Table | None = None) -> pa.Table:
        stage = self._stage
        try:
            results = stage.finish(rows, fed) if isinstance(stage, FedStage) and fed is not None else stage(rows)
        except MachineFault as fault:
            raise MachineFault(f"{fault}{_place(rows)}") from None
        except (PnmError, OSError, ImportError):
            raise
        except Exception as error:
            # Half a batch may fit in memory, but after a device's fault nothing that the process does can be trusted.
            if is_machine_fault(error) and (len(rows) == 1 or not is_out_of_memory(error)):
                raise MachineFault(f"{MachineFault.of(error)}{_place(rows)}") from None
            if len(rows) == 1:
                reason = str(error) if isinstance(error, RowError) else f"{type(error).__name__}: {error}"
                return self._failed(1, reason)
        else:
            if len(results) != len(rows):
                raise RuntimeError(f"the {self._layout.task.name} stage gave {len(results)} rows for {len(rows)}")
            return pa.Table.from_arrays(results.select(self._schema.names).columns, schema=self._schema)
        half = len(rows) // 2
        return pa.concat_tables([self._run_batch(rows.slice(0, half)), self._run_batch(rows.slice(half))])

    def _failed(self, length: int, reason: str) -> pa.Table:
        nulls = [pa.nulls(length, kind) for kind in self._schema.types[:-1]]
        return pa.Table.from_arrays([*nulls, pa.repeat(reason, length)], schema=self._schema)

    def _locate_errors(
        self, rows: pa.Table, results: pa.Table, inherited: pa.ChunkedArray | None, tally: Tally
    ) -> pa.Table:
        errors = results.column(ERROR).combine_chunks()
        failed = errors.is_valid()
        places, lines = (rows.column(name).filter(failed).to_pylist() for name in (SOURCE_PLACE, SOURCE_LINE))
        earlier = [None] * len(lines) if inherited is None else inherited.filter(failed).to_pylist()
        located = []
        for error, place, line, old in zip(errors.drop_null().to_pylist(), places, lines, earlier, strict=True):
            error = storage.redact(error) if "://" in error else error
            tally.failures["failed in an earlier job" if old else error.partition(":")[0][:80]] += 1
            located.append(old or (f"{error} ({place} {line})" if place else error))
        tally.examples = located[:_EXAMPLE_ERRORS]
        errors = pc.replace_with_mask(errors, failed, pa.array(located, pa.string()))
        return results.set_column(len(self._schema) - 1, ERROR, errors)


def _place(rows: pa.Table) -> str:
    """Where a lone row stands, to end a message with."""
    place = rows.column(SOURCE_PLACE)[0].as_py() if len(rows) == 1 else None
    return f" (at {place} {rows.column(SOURCE_LINE)[0]})" if place else ""
