"""Folders that hold a model, local or on S3."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator

from pnm_ray import storage
from pnm_ray.errors import PnmError

# In any job's OUTPUT, until the job has finished.
UNFINISHED_MARKER = "_UNFINISHED"


def copy_folder(source: str, destination: str) -> None:
    """Copy every file below `source`. Either side may be on S3."""
    for entry in storage.list_files(source):
        with (
            storage.open_read(entry.url) as stream,
            storage.open_atomic(destination + entry.url[len(source) :]) as sink,
        ):
            shutil.copyfileobj(stream, sink, 8 << 20)


@contextlib.contextmanager
def on_disk(source: str) -> Iterator[str]:
    """A temporary copy of a folder on S3. Any other source is given back as it is."""
    if not storage.is_remote(source):
        yield source
        return
    with tempfile.TemporaryDirectory(prefix="pnm-model-") as folder:
        storage.outlast_outage(lambda: copy_folder(storage.absolute(source), folder))
        yield folder


def refuse_unfinished(folder: str) -> None:
    """For whatever loads a model from a training run's OUTPUT."""
    if storage.stat(f"{storage.absolute(folder)}/{UNFINISHED_MARKER}"):
        raise PnmError(f"the training of {folder} has not finished; rerun its command to finish it")
