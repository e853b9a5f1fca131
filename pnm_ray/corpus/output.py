"""OUTPUT: a folder of parts or one file, with the records that let a rerun resume it.

A folder holds `_job.json` (what it is made from), `_UNFINISHED` until the end, a record for each shard under
`_shards/`, the parts, and at last `_summary.json`. A single file keeps the same in `_NAME.pnm/` beside it,
until the parts are joined.
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import pyarrow as pa

from pnm_ray.corpus import storage
from pnm_ray.corpus.discover import COMPRESSIONS, UNFINISHED_MARKER
from pnm_ray.corpus.write import FILE_FORMATS, write_parquet, write_part
from pnm_ray.errors import PnmError

FORMAT_VERSION = 1
_JOB, _SUMMARY, _LOCK = "_job.json", "_summary.json", "_lock"
_PART = re.compile(r"part-(\d{8})\.\w+")
_OURS = re.compile(rf"{_PART.pattern}|_shards/.*|{storage.TEMPORARY_PREFIX}\w+|{_SUMMARY}|{UNFINISHED_MARKER}")


@dataclass(frozen=True)
class Output:
    url: str
    # Where the parts and records are: the output itself, or a folder beside a single file.
    folder: str
    format: str
    # Set by `claim`. S3 has no locks, so there a run with --overwrite can take the output from one that still runs.
    holder: str = ""

    @classmethod
    def at(cls, destination: str) -> "Output":
        url = storage.absolute(destination)
        parent, _, name = url.rpartition("/")
        endings = name.lower().split(".")[1:]
        if endings and endings[-1] in FILE_FORMATS:
            return cls(url, f"{parent}/_{name}.pnm", endings[-1])
        if len(endings) > 1 and endings[-1] in COMPRESSIONS and endings[-2] in FILE_FORMATS:
            raise PnmError(f"OUTPUT cannot be a compressed file; write {name.rpartition('.')[0]} or Parquet")
        return cls(url, url, "parquet")

    @property
    def is_file(self) -> bool:
        return self.url != self.folder

    @property
    def job_url(self) -> str:
        return f"{self.folder}/{_JOB}"

    def part_url(self, index: int) -> str:
        return f"{self.folder}/part-{index:08d}.{self.format}"

    def _record_url(self, index: int) -> str:
        return f"{self.folder}/_shards/{index:08d}.json"

    def _names(self) -> list[str]:
        return [entry.url[len(self.folder) + 1 :] for entry in storage.list_files(self.folder)]

    @contextlib.contextmanager
    def claim(self, job: dict[str, Any], overwrite: bool) -> Iterator[Self]:
        """Hold the output for `job`, a JSON description of its input and options. A refusal touches nothing."""
        job = json.loads(json.dumps({"format_version": FORMAT_VERSION, **job}))
        if not overwrite:
            self._check(job)
        with self._lock():
            if overwrite:
                self._clear()
            with contextlib.suppress(FileExistsError):
                storage.create_exclusive(self.job_url, json.dumps(job, indent=2).encode())
            # Another run may have claimed it since the first look.
            self._check(job)
            yield replace(self, holder=_digest(job))

    def _check_still_held(self) -> None:
        if _digest(_read_json(self.job_url)) != self.holder:
            raise PnmError(f"{self.url} was removed, or overwritten by another run, while this one wrote it")

    def _check(self, job: dict[str, Any]) -> None:
        way_out = "choose another OUTPUT, or give --overwrite"
        if not self.is_file and storage.stat(self.url):
            raise PnmError(f"{self.url} is a file, but an OUTPUT of that name is a folder; choose another")
        stored = _read_json(self.job_url)
        if stored is None:
            if self.is_file and storage.stat(self.url):
                raise PnmError(f"{self.url} exists; {way_out}")
            others = [name for name in self._names() if not name.startswith(("_", "."))]
            if others:
                raise PnmError(f"{self.folder} holds files that this job did not write, such as {others[0]}; {way_out}")
        elif stored.get("format_version", 0) > FORMAT_VERSION:
            raise PnmError(f"{self.url} was written by a newer pnm; upgrade, or {way_out}")
        elif stored != job:
            before, now = stored.get("options", {}), job["options"]
            changed = [f"{name} was {before.get(name)!r}" for name in now if before.get(name) != now[name]]
            cause = f"other options ({', '.join(changed)})" if changed else "other input"
            if stored | {"named_files": job.get("named_files")} == job:
                cause = "files that the input names and that have since changed, appeared or gone"
            cause = cause if stored.get("job") == job["job"] else f"another job ({stored.get('job')})"
            raise PnmError(f"{self.url} was made from {cause}; {way_out}")

    @contextlib.contextmanager
    def _lock(self) -> Iterator[None]:
        # S3 has no locks. There, twin runs write the same bytes under the same names.
        if storage.is_remote(self.url):
            yield
            return
        from filelock import FileLock, Timeout

        if os.path.isdir(self.url) if self.is_file else os.path.isfile(self.url):
            raise PnmError(f"{self.url} is a {'folder' if self.is_file else 'file'}; choose another OUTPUT")
        os.makedirs(self.folder, exist_ok=True)
        try:
            held = FileLock(f"{self.folder}/{_LOCK}").acquire(blocking=False)
        except Timeout:
            raise PnmError(f"another run is writing {self.url}; wait for it to end") from None
        with held:
            yield

    def _clear(self) -> None:
        names = self._names()
        if _JOB not in names and any(name.startswith("part-") for name in names):
            raise PnmError(
                f"{self.folder} holds part files that pnm did not write; move them, or choose another OUTPUT"
            )
        if _JOB in names:
            self.begin()
            self._remove([name for name in names if _OURS.fullmatch(name) and name != UNFINISHED_MARKER])
            storage.remove(self.job_url)
        if self.is_file:
            storage.remove(self.url)

    def _remove(self, names: list[str]) -> None:
        storage.map_io(storage.remove, [f"{self.folder}/{name}" for name in names], self.url)

    def summary(self, shard_count: int) -> dict[str, Any] | None:
        """The summary of a finished output that is still whole."""
        summary = _read_json(f"{self.folder}/{_SUMMARY}")
        if summary is None or storage.stat(f"{self.folder}/{UNFINISHED_MARKER}"):
            return None
        if not self.is_file:
            return summary if self.parts() >= set(range(shard_count)) else None
        entry = storage.stat(self.url)
        if entry and entry.size != summary.get("output_bytes"):
            raise PnmError(f"{self.url} was changed after it was written; choose another OUTPUT, or give --overwrite")
        return summary if entry else None

    def begin(self) -> None:
        storage.write_bytes(f"{self.folder}/{UNFINISHED_MARKER}", b"Rerun the command to finish this output.\n")
        storage.remove(f"{self.folder}/{_SUMMARY}")

    def parts(self) -> set[int]:
        return {int(match[1]) for match in map(_PART.fullmatch, self._names()) if match}

    def record(self, index: int) -> dict[str, Any] | None:
        """A shard's statistics; empty if a worker started on it and never finished; None if none started."""
        record = _read_json(self._record_url(index))
        return None if record and record.get("holder") != self.holder else record

    def start(self, index: int) -> None:
        storage.write_bytes(self._record_url(index), b"{}")

    def abandon(self, index: int) -> None:
        storage.remove(self._record_url(index))

    def commit(self, index: int, table: pa.Table, record: dict[str, Any]) -> None:
        """The part comes last, so that a part's existence means that its shard is done."""
        with storage.open_atomic(self.part_url(index)) as sink:
            write_part(table, self.format, sink, first=index == 0)
            self._check_still_held()
            storage.write_bytes(self._record_url(index), json.dumps(record | {"holder": self.holder}).encode())

    def finish(self, shard_count: int, schema: pa.Schema, summary: dict[str, Any]) -> None:
        self._check_still_held()
        missing = set(range(shard_count)) - self.parts()
        if missing and self.summary(shard_count):
            # A twin run has joined the parts.
            return
        if missing:
            raise PnmError(f"{len(missing)} shards are missing from {self.folder}; rerun the command to write them")
        if self.is_file:
            self._join(shard_count, schema)
            entry = storage.stat(self.url)
            summary = {**summary, "output_bytes": entry and entry.size}
        storage.write_bytes(f"{self.folder}/{_SUMMARY}", json.dumps(summary, indent=2, ensure_ascii=False).encode())
        storage.remove(f"{self.folder}/{UNFINISHED_MARKER}")
        spent = [name for name in self._names() if _OURS.fullmatch(name) and name != _SUMMARY]
        self._remove([name for name in spent if self.is_file or storage.TEMPORARY_PREFIX in name])

    def _join(self, shard_count: int, schema: pa.Schema) -> None:
        with storage.open_atomic(self.url, self.folder) as sink:
            if self.format == "parquet" and shard_count > 1:
                write_parquet((part.cast(schema) for part in self.read_parts(shard_count)), schema, sink)
                return
            for index in range(shard_count):
                with storage.open_read(self.part_url(index)) as part:
                    shutil.copyfileobj(part, sink, 8 << 20)

    def read_parts(self, shard_count: int) -> Iterator[pa.Table]:
        import pyarrow.parquet as pq

        for index in range(shard_count):
            yield pq.ParquetFile(pa.BufferReader(storage.read_bytes(self.part_url(index)))).read()


def _digest(job: dict[str, Any] | None) -> str:
    return hashlib.sha256(json.dumps(job, sort_keys=True).encode()).hexdigest()[:16]


def _read_json(url: str) -> dict[str, Any] | None:
    try:
        return dict(json.loads(storage.read_bytes(url)))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, TypeError):
        raise PnmError(f"{url} is damaged; give --overwrite to start again") from None
