"""Metrics sent to TensorBoard or Weights & Biases as the run goes. A resumed run goes on in the same record."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator, Mapping

from pnm_ray import storage
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.folders import copy_folder
from pnm_ray.training.llm.recipe import SftRecipe
from pnm_ray.training.session import TrainingRun

Tracker = Callable[[Mapping[str, float]], None]
_MODULES = {"tensorboard": "tensorboardX", "wandb": "wandb"}


def check_installed(recipe: SftRecipe) -> None:
    for name in recipe.report_to:
        require_extra(name, _MODULES[name])


@contextlib.contextmanager
def open_trackers(run: TrainingRun, recipe: SftRecipe) -> Iterator[list[Tracker]]:
    url = (run.output.predecessor or run.output).url
    name = hashlib.sha256(f"{url} {run.output.holder}".encode()).hexdigest()[:12]
    with contextlib.ExitStack() as stack:
        trackers = []
        if "tensorboard" in recipe.report_to:
            trackers.append(stack.enter_context(_tensorboard(f"{url}/_tensorboard/{name}", f"{run.scratch}/events")))
        if "wandb" in recipe.report_to:
            trackers.append(stack.enter_context(_wandb(name, recipe)))
        yield trackers


def _named(metrics: Mapping[str, float]) -> dict[str, float]:
    """Under the names that transformers' trainer uses."""
    return {
        name.replace("eval_", "eval/") if name.startswith("eval_") else f"train/{name}": value
        for name, value in metrics.items()
        if name != "step"
    }


@contextlib.contextmanager
def _tensorboard(url: str, scratch: str) -> Iterator[Tracker]:
    from tensorboardX import SummaryWriter

    remote = storage.is_remote(url)
    writer = SummaryWriter(scratch if remote else url, filename_suffix=f".{os.getpid()}")

    def track(metrics: Mapping[str, float]) -> None:
        for name, value in _named(metrics).items():
            writer.add_scalar(name, value, metrics["step"])
        writer.flush()
        if remote:
            storage.outlast_outage(lambda: copy_folder(scratch, url))

    try:
        yield track
    finally:
        writer.close()
    if remote:
        storage.outlast_outage(lambda: copy_folder(scratch, url))


@contextlib.contextmanager
def _wandb(name: str, recipe: SftRecipe) -> Iterator[Tracker]:
    """Its own environment variables choose the account, the project and whether it stays offline."""
    import wandb

    project = os.environ.get("WANDB_PROJECT", "pnm")
    try:
        # With its own step, it would drop the steps that a resumed run repeats. The console may quote the corpus.
        record = wandb.init(
            project=project, id=name, resume="allow", config=recipe.identity(), settings=wandb.Settings(console="off")
        )
    except wandb.Error as error:
        raise PnmError(f"Weights & Biases: {error}; run `wandb login`, or set WANDB_MODE=offline") from None
    with record:
        record.define_metric("*", step_metric="train/global_step")
        yield lambda metrics: record.log(_named(metrics) | {"train/global_step": metrics["step"]})
