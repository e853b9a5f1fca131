"""A training run's OUTPUT, local or on S3.

It holds `_job.json` (what it is made from), `_UNFINISHED` until the end, the last checkpoint under `_checkpoints/`,
the published files with their list in `_files.json`, and at last `_summary.json`.
A run that overwrites another keeps the same in `_next/` until it is done.
"""

import contextlib
import json
import shutil
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pnm_ray import storage
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.output_names import refuse_job_folder
from pnm_ray.corpus.ownership import OwnedFolder, Reads, refuse_overlap
from pnm_ray.errors import PnmError
from pnm_ray.folders import UNFINISHED_MARKER, copy_folder

HEARTBEAT_SECONDS = 5.0
_CHECKPOINTS, _LEASES = "_checkpoints/", "_leases/"
_LATEST, _FILES, _SUMMARY = f"{_CHECKPOINTS}latest.json", "_files.json", "_summary.json"
_JOB, _NEXT = "_job.json", "_next"
_WORK = (_CHECKPOINTS, "_work/", f"{_NEXT}/")

History = list[dict[str, float]]


@dataclass(frozen=True)
class TrainOutput(Output):
    # The output whose place this one takes when it publishes.
    predecessor: "TrainOutput | None" = None

    @classmethod
    def at(cls, destination: str) -> "TrainOutput":
        url = storage.absolute(destination)
        return cls(url, url, "parquet")

    def _read(self, name: str) -> Any:
        return json.loads(storage.read_bytes(f"{self.url}/{name}")) if storage.stat(f"{self.url}/{name}") else None

    def _write(self, name: str, value: object) -> None:
        storage.write_bytes(f"{self.url}/{name}", json.dumps(value, indent=2, ensure_ascii=False).encode())

    @contextlib.contextmanager
    def hold(
        self, job: dict[str, Any], overwrite: bool, reads: Reads = (), defaults: Mapping[str, Any] | None = None
    ) -> Iterator["TrainOutput"]:
        """Where `job` works. With `overwrite`, what is here stays whole until the new job publishes.

        An option that an earlier release did not have counts as its value in `defaults`.
        """
        refuse_job_folder(self.url)
        refuse_overlap(self.url, reads)
        job, successor = json.loads(json.dumps(job)), TrainOutput.at(f"{self.url}/{_NEXT}")
        begun = successor._read(_JOB)
        resumes = begun is not None and begun | job == begun
        if not (resumes or (overwrite and storage.stat(self.job_url))):
            with self.claim(job, False, defaults=defaults):
                yield self
            return
        with self._lock():
            self._refuse_replacing()
            with successor.claim(job, overwrite):
                yield replace(successor, predecessor=self)

    def _refuse_foreign_files(self, overwrite: bool) -> None:
        if not storage.stat(self.job_url):
            names = self._names()
            if others := [name for name in names if name.startswith(_WORK) or not name.startswith(("_", "."))]:
                raise PnmError(f"{self.url} holds files that pnm did not write, such as {others[0]}; choose another")
        super()._refuse_foreign_files(overwrite)

    def _refuse_replacing(self) -> None:
        if self.parts():
            raise PnmError(f"{self.url} holds a corpus, which a training run does not replace; choose another OUTPUT")
        OwnedFolder(self.url).refuse_replacing(self._read(_FILES) or [])

    def _clear(self) -> None:
        self._drop_work()
        storage.remove(self.job_url)

    def _drop_work(self) -> None:
        self._remove([_LATEST, f"{_NEXT}/{_JOB}"])
        self._drop_folders(_WORK)

    def _drop_folders(self, prefixes: tuple[str, ...]) -> None:
        self._remove([name for name in self._names() if name.startswith(prefixes)])
        if not storage.is_remote(self.url):
            for prefix in prefixes:
                shutil.rmtree(f"{self.url}/{prefix}", ignore_errors=True)

    @contextlib.contextmanager
    def _lock(self) -> Iterator[None]:
        with self._lease() if storage.is_remote(self.url) else super()._lock():
            yield

    @contextlib.contextmanager
    def _lease(self) -> Iterator[None]:
        """S3 has no locks. A run rewrites its lease while it lives, and the next number goes to one successor."""
        busy = PnmError(f"another run is writing {self.url}; wait for it to end")
        folder = f"{self.url}/{_LEASES}"[:-1]
        leases = storage.list_files(folder)
        for _ in range(4 if leases else 0):
            time.sleep(HEARTBEAT_SECONDS)
            if storage.list_files(folder) != leases:
                raise busy
        lease = f"{folder}/{int(leases[-1].url[-8:]) + 1 if leases else 0:08d}"
        try:
            storage.create_exclusive(lease, uuid.uuid4().bytes)
        except FileExistsError:
            raise busy from None
        released = threading.Event()

        def beat() -> None:
            while not released.wait(HEARTBEAT_SECONDS):
                # An outage must not end the heartbeat.
                with contextlib.suppress(Exception):
                    storage.write_bytes(lease, uuid.uuid4().bytes)

        heart = threading.Thread(target=beat, daemon=True)
        heart.start()
        try:
            yield
        finally:
            released.set()
            heart.join()
            for url in [*(entry.url for entry in leases), lease]:
                storage.remove(url)

    def finished_summary(self) -> dict[str, Any] | None:
        summary = None if storage.stat(f"{self.url}/{UNFINISHED_MARKER}") else self._read(_SUMMARY)
        missing = set(self._read(_FILES) or []) - set(self._names()) if summary is not None else None
        if missing:
            raise PnmError(f"{self.url} has lost {min(missing)}; give --overwrite to train again")
        return summary

    def save_checkpoint(self, folder: Path, history: History) -> None:
        """The pointer moves last, so a checkpoint is either whole or never read."""
        name = f"{_CHECKPOINTS}{uuid.uuid4().hex}"
        copy_folder(str(folder.absolute()), f"{self.url}/{name}")
        self._write(_LATEST, {"folder": name, "history": history})
        stored = {"/".join(file.split("/")[:2]) for file in self._names() if file.startswith(_CHECKPOINTS)}
        self._drop_folders(tuple(f"{old}/" for old in stored - {name, _LATEST}))

    def checkpoint_name(self) -> str | None:
        latest = self._read(_LATEST)
        return str(latest["folder"]) if latest else None

    def fetch_checkpoint(self, destination: Path) -> History | None:
        """Copy the last checkpoint, if there is one, and give the reports up to it."""
        latest = self._read(_LATEST)
        if latest is None:
            return None
        copy_folder(f"{self.url}/{latest['folder']}", str(destination))
        return list(latest["history"])

    def publish(self, folder: Path, summary: dict[str, Any]) -> None:
        """Finish: the files of a local `folder` become OUTPUT's, and the checkpoints are removed."""
        final, source = self.predecessor or self, str(folder.absolute())
        names = [entry.url[len(source) + 1 :] for entry in storage.list_files(source)]
        owned = OwnedFolder(final.url)
        owned.refuse_replacing([*names, *(final._read(_FILES) or [])])
        final.begin()
        owned.clear()
        final._write(_JOB, self._read(_JOB))
        final._write(_FILES, names)
        owned.copy_from(source)
        final._write(_SUMMARY, summary)
        storage.remove(f"{final.url}/{UNFINISHED_MARKER}")
        final._drop_work()
