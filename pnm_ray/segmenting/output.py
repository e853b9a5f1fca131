"""The folder of clips. Beside them it keeps a line for each aligned row: its clips, what was dropped, or its error."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import orjson
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.corpus.job_record import JobRecord
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.ownership import OwnedFolder
from pnm_ray.segmenting.layouts import LAYOUTS
from pnm_ray.segmenting.records import CLIPS, DROPPED, KEPT, MILLISECONDS, SOURCE
from pnm_ray.task import ERROR

_PART = re.compile(r"_shards/(\d{8})\.jsonl")
_STORED_NAMES = {SOURCE: "source", CLIPS: "clips", DROPPED: "dropped", ERROR: ERROR}


@dataclass(frozen=True)
class ClipOutput(Output):
    layout: str = "parquet"

    @classmethod
    def of(cls, destination: str, layout: str = "parquet") -> "ClipOutput":
        url = storage.absolute(destination)
        return cls(url, url, "jsonl", layout=layout)

    def part_url(self, index: int) -> str:
        return f"{self.folder}/_shards/{index:08d}.jsonl"

    def parts(self) -> set[int]:
        names = (entry.url[len(self.folder) + 1 :] for entry in storage.list_files(f"{self.folder}/_shards"))
        return {int(match[1]) for match in map(_PART.fullmatch, names) if match}

    @contextlib.contextmanager
    def claim(
        self,
        job: JobRecord,
        overwrite: bool,
        try_out: Callable[[], None] = lambda: None,
        defaults: Mapping[str, Any] | None = None,
    ) -> Iterator[Self]:
        """The stage is not tried out, since it would write among the earlier clips. `segment` checks its needs."""
        if not storage.stat(self.job_url) or overwrite:
            OwnedFolder(self.url).refuse_replacing(LAYOUTS[self.layout].lists)
        with super().claim(job, overwrite, defaults=defaults) as held:
            yield held

    def commit(self, index: int, table: pa.Table, record: dict[str, Any]) -> None:
        super().commit(index, table.select(list(_STORED_NAMES)).rename_columns(_STORED_NAMES), record)

    def rows(self) -> Iterator[dict[str, Any]]:
        for index in sorted(self.parts()):
            yield from map(orjson.loads, storage.read_bytes(self.part_url(index)).splitlines())

    def summary(self, shard_count: int) -> dict[str, Any] | None:
        is_whole = all(storage.stat(f"{self.url}/{name}") for name in LAYOUTS[self.layout].lists)
        return super().summary(shard_count) if is_whole else None

    def finish(self, shard_count: int, schema: pa.Schema, summary: dict[str, Any]) -> None:
        """Writes the layout's lists, and adds `clips` and `hours` to the summary."""
        clips = 0
        with contextlib.ExitStack() as stack:
            is_whole = self.parts() >= set(range(shard_count))
            folder, lists = OwnedFolder(self.url), LAYOUTS[self.layout].lists if is_whole else {}
            files = [(stack.enter_context(folder.open(name)), line_of) for name, line_of in lists.items()]
            for row in self.rows():
                clips += len(row["clips"] or ())
                for file, line_of in files:
                    file.writelines(map(line_of, row["clips"] or ()))
        counted = summary["counts"].pop(MILLISECONDS, {}).get("commonest", {})
        hours = {reason: round(milliseconds / 3.6e6, 6) for reason, milliseconds in counted.items() if milliseconds}
        summary |= {"clips": clips, "hours_kept": hours.pop(KEPT, 0.0), "hours_dropped": hours}
        super().finish(shard_count, schema, summary)

    def _refuse_changed_files(self) -> None:
        super()._refuse_changed_files()
        OwnedFolder(self.url).refuse_changed()

    def _clear(self) -> None:
        self.begin()
        OwnedFolder(self.url).clear()
        super()._clear()
