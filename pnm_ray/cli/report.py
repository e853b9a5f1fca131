"""`pnm report`."""

from typing import Annotated

import typer

from pnm_ray.cli.jobs import say
from pnm_ray.cli.options import expand_options
from pnm_ray.reporting.options import ReportOptions


@expand_options
def command(
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="What a pnm job wrote.")],
    options: ReportOptions,
    page: Annotated[str | None, typer.Argument(metavar="PAGE", help="The .html file. By default, OUTPUT.html.")] = None,
) -> None:
    """Write one page about a job's output, with its worst rows. It works offline."""
    from pnm_ray.reporting.report import write_report

    say(f"report: {write_report(output, page, options)}")
