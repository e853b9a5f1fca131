"""How a job runs, as opposed to what it computes."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pnm_ray.errors import PnmError
from pnm_ray.options import Option, check_choices


def _running(help_text: str) -> Option:
    return Option(help_text, "Running")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    runner: Annotated[
        Literal["auto", "local", "ray"],
        _running("auto joins the cluster that it was submitted to, and elsewhere starts Ray only for a large job."),
    ] = "auto"
    workers: Annotated[int | None, _running("The most workers to use. By default, all that the cluster holds.")] = None
    gpus: Annotated[
        float | None, _running("GPUs for each worker. By default one, if the job and the cluster can use it.")
    ] = None
    overwrite: Annotated[bool, _running("Replace an earlier output.")] = False
    prefix: Annotated[str, _running("Put this before the names of the added columns.")] = ""
    encoding: Annotated[str, _running("The encoding of text input, such as cp1252 or utf-16.")] = "utf-8"
    input_format: Annotated[
        str | None, _running("text, jsonl, json, csv, tsv, parquet or arrow. By default, by file name.")
    ] = None
    header: Annotated[bool, _running("Whether CSV and TSV files start with their columns' names.")] = True
    shard_mb: Annotated[
        float | None, _running("Megabytes of input in each shard. By default some 30 s of work, up to 8.")
    ] = None

    def __post_init__(self) -> None:
        check_choices(self)
        if self.workers is not None and self.workers < 1:
            raise PnmError("--workers must be at least 1")
        if self.gpus is not None and self.gpus < 0:
            raise PnmError("--gpus cannot be negative")
        if self.shard_mb is not None and not 0 < self.shard_mb <= 256:
            raise PnmError("--shard-mb must be above 0 and at most 256")
