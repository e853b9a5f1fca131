"""OUTPUT: a folder of parts or one file, with the records that let a rerun resume it.

A folder holds `_job.json` (what it is made from), `_UNFINISHED` until the end, a record for each shard under
`_shards/`, the parts, and at last `_summary.json`. A single file keeps the same in `_NAME.pnm/` beside it,
until the parts are joined.
"""

import contextlib
import errno
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.corpus import job_record, output_names
from pnm_ray.corpus.discover import UNFINISHED_MARKER
from pnm_ray.corpus.job_record import JobRecord, read_json
from pnm_ray.corpus.ownership import StampingSink, is_unchanged, refusal
from pnm_ray.corpus.write import join_parts, write_parquet, write_part
from pnm_ray.errors import PnmError

_JOB, _SUMMARY, _LOCK = "_job.json", "_summary.json", "_lock"
# The stamp of a single file; and the ETags of finished files on S3, which spare reading them to check their stamps.
_JOINED, _ETAGS = "_joined.json", "_etags.json"
_PART = re.compile(r"part-(\d{8})\.\w+")
_WORK = re.compile(rf"{_PART.pattern}|_shards/.*|{storage.TEMPORARY_PREFIX}\w+")
# The files of a copied output get their times in any order.
_COPYING_NANOSECONDS = 2 * 10**9
_WAY_OUT = "choose another OUTPUT, or give --overwrite"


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
        file_format = output_names.file_format(url)
        if file_format and not storage.stat(f"{url}/{_JOB}"):
            return cls(url, f"{parent}/_{name}.pnm", file_format)
        return cls(url, url, "parquet")

    @classmethod
    def for_job(cls, destination: str) -> "Output":
        """The output that a job is asked to write, unless its name or place would mislead."""
        output = cls.at(destination)
        storage.refuse_read_only(output.url)
        output_names.refuse_job_folder(output.url)
        if not storage.stat(output.job_url):
            output_names.refuse_unwritten_format(output.url)
        return output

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
    def claim(
        self,
        job: JobRecord,
        overwrite: bool,
        try_out: Callable[[], None] = lambda: None,
        defaults: Mapping[str, Any] | None = None,
    ) -> Iterator[Self]:
        """Hold the output for `job`. A refusal touches nothing.

        `try_out` is called before an earlier output is removed, and raises if the job cannot run. `defaults` are
        the options' default values.
        """
        job, defaults = job_record.as_stored(job), defaults or {}
        self._refuse_foreign_files(overwrite)
        with self._lock():
            if storage.stat(self.job_url) and (overwrite or self._holds_no_work(job)):
                if "shards" in job and storage.stat(f"{self.folder}/_files.json"):
                    raise PnmError(f"{self.url} holds a model or its data, which no corpus replaces; choose another")
                self._refuse_changed_files()
                if self.parts() or storage.stat(self.url):
                    try_out()
                self._clear()
            with contextlib.suppress(FileExistsError):
                storage.create_exclusive(self.job_url, json.dumps(job, indent=2).encode())
            stored = read_json(self.job_url) or {}
            self._refuse_other_job(stored, job, defaults)
            yield replace(self, holder=job_record.digest(stored))

    def _holds_no_work(self, job: JobRecord) -> bool:
        """Whether an earlier job of rows left nothing, so that any other may take its place. S3 cannot show that."""
        if storage.is_remote(self.url) or "shards" not in job or storage.stat(self.url):
            return False
        names = [name for name in self._names() if not name.startswith(storage.TEMPORARY_PREFIX)]
        return set(names) <= {_JOB, _LOCK, _SUMMARY, _JOINED, UNFINISHED_MARKER}

    def _check_still_held(self) -> None:
        if job_record.digest(read_json(self.job_url)) != self.holder:
            raise PnmError(f"{self.url} was removed, or overwritten by another run, while this one wrote it")

    def _refuse_foreign_files(self, overwrite: bool) -> None:
        if not self.is_file and storage.stat(self.url):
            raise PnmError(f"{self.url} is a file, but an OUTPUT of that name is a folder; choose another")
        if storage.stat(self.job_url):
            return
        if self.is_file and storage.stat(self.url):
            raise refusal(self.url, changed=False)
        names = self._names()
        if in_the_way := [name for name in names if name.startswith(("part-", "_shards/", _SUMMARY))]:
            raise PnmError(f"{self.folder} holds files that pnm did not write, such as {in_the_way[0]}; choose another")
        others = [name for name in names if not name.startswith(("_", "."))]
        if others and not overwrite:
            raise PnmError(f"{self.folder} holds files that this job did not write, such as {others[0]}; {_WAY_OUT}")

    def _refuse_other_job(self, stored: JobRecord, job: JobRecord, defaults: Mapping[str, Any]) -> None:
        if stored.get("format_version", 0) > job_record.FORMAT_VERSION:
            raise PnmError(f"{self.url} was written by a newer pnm; upgrade, or choose another OUTPUT")
        if cause := job_record.difference(stored, job, defaults):
            raise PnmError(f"{self.url} was made from {cause}; {_WAY_OUT}")
        if "shards" not in job:
            return
        models = job_record.other_models(stored, job)
        if models and not self.summary(job["shards"]):
            raise PnmError(
                f"{self.url} was begun with another version of {', '.join(models)}, and one output never mixes two;"
                f" finish it with that version, {_WAY_OUT}"
            )
        # A finished file is only read, but a run that mends a folder or joins a file replaces what is there.
        if self.is_file or (storage.stat(f"{self.folder}/{_SUMMARY}") and not self.summary(job["shards"])):
            self._refuse_changed_files()

    def other_models(self, job: JobRecord) -> list[str]:
        """The models of `job` of which another version made this output."""
        return job_record.other_models(read_json(self.job_url) or {}, job)

    def _refuse_changed_files(self) -> None:
        etags = read_json(f"{self.folder}/{_ETAGS}") or {}
        summary = storage.stat(f"{self.folder}/{_SUMMARY}")

        def check(entry: storage.StoredFile) -> None:
            name = entry.url.rpartition("/")[2]
            if etags.get(name) == entry.version:
                return
            record_url = f"{self.folder}/{_JOINED}" if self.is_file else self._record_url(int(name[5:13]))
            record = read_json(record_url) or {}
            if "stamp" in record:
                unchanged = is_unchanged(entry, [record["stamp"]])
            else:
                unchanged = _is_unchanged_without_stamp(entry, summary, self.is_file)
            if not unchanged:
                raise refusal(entry.url, changed=True)

        # The parts of a single file are scratch.
        if self.is_file:
            entries = [entry for entry in [storage.stat(self.url)] if entry]
        else:
            entries = [e for e in storage.list_files(self.folder) if _PART.fullmatch(e.url[len(self.folder) + 1 :])]
        storage.map_io(check, entries, self.url)

    @contextlib.contextmanager
    def _lock(self) -> Iterator[None]:
        # S3 has no locks. There, twin runs write the same bytes under the same names.
        if storage.is_remote(self.url):
            yield
            return
        import fcntl

        if os.path.isdir(self.url) if self.is_file else os.path.isfile(self.url):
            raise PnmError(f"{self.url} is a {'folder' if self.is_file else 'file'}; choose another OUTPUT")
        os.makedirs(self.folder, exist_ok=True)
        with open(f"{self.folder}/{_LOCK}", "ab") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise PnmError(f"another run is writing {self.url}; wait for it to end") from None
            except OSError as error:
                # Some network file systems have no locks, like S3.
                if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                    raise
            yield

    def _clear(self) -> None:
        if self.is_file:
            storage.remove(self.url)
        self.begin()
        names = self._names()
        # A part goes before the record that vouches for it.
        self._remove([name for name in names if _PART.fullmatch(name)])
        self._remove([name for name in names if name in (_JOINED, _ETAGS) or _WORK.fullmatch(name)])
        storage.remove(self.job_url)

    def _remove(self, names: list[str]) -> None:
        storage.map_io(storage.remove, [f"{self.folder}/{name}" for name in names], self.url)

    def summary(self, shard_count: int) -> dict[str, Any] | None:
        """The summary of a finished output that is still whole."""
        summary = read_json(f"{self.folder}/{_SUMMARY}")
        if summary is None or storage.stat(f"{self.folder}/{UNFINISHED_MARKER}"):
            return None
        if not self.is_file:
            return summary if self.parts() >= set(range(shard_count)) else None
        return summary if storage.stat(self.url) else None

    def begin(self) -> None:
        storage.write_bytes(f"{self.folder}/{UNFINISHED_MARKER}", b"Rerun the command to finish this output.\n")
        storage.remove(f"{self.folder}/{_SUMMARY}")

    def parts(self) -> set[int]:
        return {int(match[1]) for match in map(_PART.fullmatch, self._names()) if match}

    def record(self, index: int) -> dict[str, Any] | None:
        """A shard's statistics; empty if a worker started on it and never finished; None if none started."""
        record = read_json(self._record_url(index))
        return None if record and record.get("holder") != self.holder else record

    def start(self, index: int) -> None:
        storage.write_bytes(self._record_url(index), b"{}")

    def abandon(self, index: int) -> None:
        storage.remove(self._record_url(index))

    def commit(self, index: int, table: pa.Table, record: dict[str, Any]) -> None:
        """The part comes last, so that a part's existence means that its shard is done."""
        with storage.open_atomic(self.part_url(index)) as file:
            write_part(table, self.format, sink := StampingSink(file), first=index == 0)
            self._check_still_held()
            record = record | {"holder": self.holder, "stamp": sink.stamp}
            storage.write_bytes(self._record_url(index), json.dumps(record).encode())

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
        if storage.is_remote(self.url):
            entries = [storage.stat(self.url)] if self.is_file else storage.list_files(self.folder)
            ours = {entry.url.rpartition("/")[2]: entry.version for entry in entries if entry}
            etags = {name: etag for name, etag in ours.items() if self.is_file or _PART.fullmatch(name)}
            storage.write_bytes(f"{self.folder}/{_ETAGS}", json.dumps(etags).encode())
        storage.write_bytes(f"{self.folder}/{_SUMMARY}", json.dumps(summary, indent=2, ensure_ascii=False).encode())
        storage.remove(f"{self.folder}/{UNFINISHED_MARKER}")
        spent = [name for name in self._names() if _WORK.fullmatch(name)]
        self._remove([name for name in spent if self.is_file or storage.TEMPORARY_PREFIX in name])

    def _join(self, shard_count: int, schema: pa.Schema) -> None:
        with storage.open_atomic(self.url, self.folder) as file:
            sink = StampingSink(file)
            if self.format == "parquet" and shard_count > 1:
                write_parquet((part.cast(schema) for part in self.read_parts(shard_count)), schema, sink)
            else:
                join_parts(map(storage.read_bytes, map(self.part_url, range(shard_count))), self.format, sink)
            self._refuse_changed_files()
            storage.write_bytes(f"{self.folder}/{_JOINED}", json.dumps({"stamp": sink.stamp}).encode())

    def read_parts(self, shard_count: int) -> Iterator[pa.Table]:
        import pyarrow.parquet as pq

        for index in range(shard_count):
            yield pq.ParquetFile(pa.BufferReader(storage.read_bytes(self.part_url(index)))).read()


def _is_unchanged_without_stamp(entry: storage.StoredFile, summary: storage.StoredFile | None, is_file: bool) -> bool:
    """Version 1 kept no stamps, only a single file's size. It wrote the summary last, so a newer file was edited."""
    if summary is None:
        return not is_file
    if is_file and entry.size != (read_json(summary.url) or {}).get("output_bytes"):
        return False
    return storage.is_remote(entry.url) or int(entry.version) <= int(summary.version) + _COPYING_NANOSECONDS
