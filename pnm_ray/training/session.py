"""Running any training loop, in-process or on Ray Train, into an OUTPUT that a rerun resumes."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pnm_ray import devices, storage
from pnm_ray.cluster.session import on_cluster
from pnm_ray.corpus.ownership import Reads
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.folders import copy_folder
from pnm_ray.run.options import RunOptions
from pnm_ray.run.train_context import Loop, OnReport
from pnm_ray.run.train_output import History, TrainOutput
from pnm_ray.run.train_worker import LocalTrainExecutor, TrainExecutor
from pnm_ray.run.user_files import content_digest
from pnm_ray.training.recipes import Recipe


@dataclass(frozen=True)
class Trained:
    # A local copy of the last checkpoint, which lasts until the run is closed.
    checkpoint: Path
    # Rank 0's reports up to that checkpoint, over all the attempts and without the steps that were repeated.
    history: History


@dataclass(frozen=True)
class TrainingRun:
    output: TrainOutput
    # An empty local folder that is removed when the run is closed.
    scratch: Path
    # Local paths, by the names given to `open_training`.
    files: dict[str, Path]
    executor: TrainExecutor
    # That of an earlier run that finished: there is nothing left to do.
    summary: dict[str, Any] | None

    def fit(
        self, loop: Loop, config: Any, on_report: OnReport = lambda _: None, files: Mapping[str, Path] | None = None
    ) -> Trained:
        """Run or resume `loop`. `files` are further local files for the workers, such as prepared data."""
        self.executor.fit(loop, config, self.output, self.files | dict(files or {}), on_report)
        checkpoint = Path(tempfile.mkdtemp(dir=self.scratch.parent))
        history = storage.outlast_outage(lambda: self.output.fetch_checkpoint(checkpoint))
        if history is None:
            raise RuntimeError("the training loop ended without reporting a checkpoint")
        return Trained(checkpoint, history)

    def publish(self, folder: Path, summary: dict[str, Any]) -> None:
        """Finish: the files of a local `folder` become OUTPUT's, and the checkpoints are removed."""
        storage.outlast_outage(lambda: self.output.publish(folder, summary))


@contextlib.contextmanager
def open_training(
    destination: str,
    job: str,
    recipe: Recipe,
    files: Mapping[str, str | Path] | None = None,
    options: RunOptions | None = None,
    data_digest: str = "",
    reads: Reads = (),
) -> Iterator[TrainingRun]:
    """Hold OUTPUT for a run. It resumes only with the same `recipe`, content of `files` and `data_digest`.

    `files` are files or folders, local or on S3, that the loop finds in `TrainContext.files`. `reads` are any
    others that the job reads.
    """
    require_extra("torch", "torch")
    options, output = options or RunOptions(), TrainOutput.at(destination)
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pnm-train-")))
        local = {name: _local(storage.absolute(url), output, scratch / name) for name, url in (files or {}).items()}
        executor = stack.enter_context(_executor(options))
        digests = {name: content_digest(path) for name, path in local.items()}
        record = {"job": job, "options": recipe.identity(), "input": [digests, data_digest]}
        reads = [*reads, *(files or {}).values()]
        output = stack.enter_context(output.hold(record, options.overwrite, reads, type(recipe)().identity()))
        summary = output.finished_summary()
        if summary is None:
            output.begin()
        yield TrainingRun(output, Path(tempfile.mkdtemp(dir=scratch)), local, executor, summary)


@contextlib.contextmanager
def _executor(options: RunOptions) -> Iterator[TrainExecutor]:
    several = (options.workers or 1) > 1
    if several and options.runner == "local":
        raise PnmError("--runner local trains with one worker; leave out --workers or --runner")
    if options.gpus and options.gpus > 1:
        raise PnmError("each training worker uses one GPU; give --gpus 1, and their number as --workers")
    if options.runner == "ray" or (options.runner == "auto" and (several or on_cluster())):
        from pnm_ray.cluster.session import connect
        from pnm_ray.cluster.train import RayTrainExecutor

        with connect():
            yield RayTrainExecutor.sized(options)
    else:
        with devices.granted(options.gpus):
            yield LocalTrainExecutor(devices.choose_device())


def _local(url: str, output: TrainOutput, scratch: Path) -> Path:
    if storage.lies_in(output.url, url):
        raise PnmError(f"the run reads {url}, which overlaps OUTPUT; choose another OUTPUT")
    path = Path(url)
    if storage.is_remote(url):
        path = scratch / path.name
        if storage.stat(url):
            scratch.mkdir()
            storage.filesystem(url).get_file(url, str(path))
        else:
            copy_folder(url, str(path))
    if not path.exists():
        raise PnmError(f"{url} does not exist")
    return path
