"""`pnm segment`."""

from typing import Annotated, Any

import typer

from pnm_ray.cli.jobs import Overwrite, Runner, Workers, end_job, progress_bar
from pnm_ray.cli.options import expand_options, flag_of
from pnm_ray.run.options import RunOptions
from pnm_ray.segmenting.options import SegmentOptions


@expand_options
def command(
    aligned: Annotated[str, typer.Argument(metavar="ALIGNED", help="What `pnm align` wrote.")],
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="A folder or s3:// URL for the clips.")],
    options: SegmentOptions,
    runner: Runner = "auto",
    workers: Workers = None,
    overwrite: Overwrite = False,
    shard_mb: Annotated[float | None, flag_of(RunOptions, "shard_mb")] = None,
) -> None:
    """Cut aligned recordings into clips for training, without what their text and audio disagree on."""
    from pnm_ray.cluster.executor import RayExecutor
    from pnm_ray.segmenting.job import segment

    run = RunOptions(runner=runner, workers=workers, overwrite=overwrite, shard_mb=shard_mb)
    with progress_bar("segment") as progress:
        summary = segment(aligned, output, options, run, progress, RayExecutor())
    end_job(summary, _describe(summary))


def _describe(summary: dict[str, Any]) -> list[str]:
    from pnm_ray.segmenting.records import clock

    lines = [f"kept: {summary['hours_kept']:,.2f} hours ({clock(summary['hours_kept'])}) in {summary['clips']:,} clips"]
    dropped = summary["hours_dropped"].items()
    return lines + [f"dropped: {hours:,.2f} hours ({clock(hours)}), {reason}" for reason, hours in dropped]
