"""`pnm align`."""

import dataclasses
import functools
from typing import Annotated, Any

import typer

from pnm_ray.alignment.options import AlignOptions
from pnm_ray.cli.jobs import job_command, progress_bar, say


@job_command
def command(
    source: str,
    output: str | None,
    overwrite: bool,
    options: AlignOptions,
    export: Annotated[str, typer.Option(help="Also write any of textgrid,ctm,srt,vtt,lhotse.")] = "",
) -> Any:
    """Give each word and phone of a transcript its time in the audio."""
    from pnm_ray.alignment.export.run import parse_formats, refuse_losing_corrections
    from pnm_ray.alignment.task import AlignTask

    formats = parse_formats(export, output)
    if output and output != "-":
        refuse_losing_corrections(output, [source, options.lexicon, options.model], overwrite)
    audio_root = options.audio_root or ("." if source == "-" else None)
    task = AlignTask(**vars(dataclasses.replace(options, audio_root=audio_root)))
    return task, functools.partial(_export, formats)


def _export(formats: list[str], output: str) -> None:
    from pnm_ray.alignment.export.run import export

    with progress_bar("export") as progress:
        report = export(output, formats, progress)
    if formats:
        say(f"export: {', '.join(formats)} in {report.folder}")
    for warning in report.warnings:
        say(f"  {warning}")
