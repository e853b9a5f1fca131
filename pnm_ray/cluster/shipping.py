"""What workers need from the driver, with which they may share no disk: the user's files and access to stores."""

import dataclasses
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayTaskError

from pnm_ray import stores
from pnm_ray.errors import PnmError
from pnm_ray.run.user_files import content_digest, local_files, members
from pnm_ray.task import Task

_CHUNK_BYTES = 64 << 20


@dataclass(frozen=True)
class Parcel:
    """A local file or folder in Ray's object store."""

    path: Path
    digest: str
    node: str
    chunks: dict[Path, list[Any]]

    @classmethod
    def pack(cls, path: Path) -> "Parcel":
        path = path.absolute()
        chunks = {}
        for file in members(path):
            with file.open("rb") as stream:
                pieces = iter(lambda: stream.read(_CHUNK_BYTES), b"")
                chunks[file.relative_to(path.parent)] = [ray.put(piece) for piece in pieces]
        return cls(path, content_digest(path), ray.get_runtime_context().get_node_id(), chunks)

    def unpack(self) -> Path:
        """The path on this node. Its workers share one copy."""
        if self.node == ray.get_runtime_context().get_node_id():
            return self.path
        cache = Path(tempfile.gettempdir(), f"pnm-ray-files-{os.getuid()}")
        cache.mkdir(mode=0o700, exist_ok=True)
        folder = cache / f"{self.digest}-{self.path.name}"
        if not folder.exists():
            scratch = Path(tempfile.mkdtemp(dir=cache))
            for name, pieces in self.chunks.items():
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                with (scratch / name).open("wb") as stream:
                    stream.writelines(map(ray.get, pieces))
            try:
                scratch.rename(folder)
            except OSError:
                # Another worker got there first.
                shutil.rmtree(scratch)
        return folder / self.path.name


@dataclass(frozen=True)
class StoreAccess:
    """The driver's variables for S3 and the hub. They travel as an argument: Ray logs a runtime environment."""

    variables: dict[str, str] = dataclasses.field(default_factory=stores.settings_to_lend, repr=False)

    def apply(self) -> None:
        stores.adopt_settings(self.variables)


@dataclass(frozen=True)
class ShippedTask:
    task: Task
    parcels: dict[str, Parcel]
    access: StoreAccess

    @classmethod
    def pack(cls, task: Task) -> "ShippedTask":
        return cls(task, {name: Parcel.pack(path) for name, path in local_files(task).items()}, StoreAccess())

    def unpack(self) -> Task:
        self.access.apply()
        paths: dict[str, Any] = {name: str(parcel.unpack()) for name, parcel in self.parcels.items()}
        return dataclasses.replace(self.task, **paths) if paths else self.task


def not_shared(what: str) -> PnmError:
    return PnmError(
        f"a worker node cannot see {what}; on a cluster of several nodes, INPUT and OUTPUT must be on shared"
        " storage: s3:// or a folder that every node mounts"
    )


def original_error(error: BaseException) -> BaseException:
    """A worker's `PnmError` or `OSError` out of Ray's wrappers, or else the error as it is."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, PnmError | OSError) and not isinstance(cause, RayTaskError):
            return cause
        cause = getattr(cause, "cause", None) or cause.__cause__
    return error
