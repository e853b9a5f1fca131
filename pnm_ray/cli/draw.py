"""`pnm draw`."""

from typing import Annotated

import typer

from pnm_ray.cli.jobs import say


def command(
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="What `pnm align` wrote.")],
    picture: Annotated[str, typer.Argument(metavar="PICTURE", help="The .png, .svg or .pdf file to write.")],
    row: Annotated[int | None, typer.Option(help="The row's number, counted from 1. By default the first.")] = None,
    row_id: Annotated[str | None, typer.Option("--id", help="The row's id.")] = None,
    start: Annotated[float | None, typer.Option(help="Seconds from the start of the recording.")] = None,
    end: Annotated[float | None, typer.Option(help="By default, 20 s after the start at most.")] = None,
    audio_root: Annotated[str | None, typer.Option(help="Where relative audio paths start, if it has moved.")] = None,
) -> None:
    """Draw an aligned row: its spectrogram, words and phones."""
    from pnm_ray.reporting.draw import draw

    for note in draw(output, picture, row=row, row_id=row_id, start=start, end=end, audio_root=audio_root):
        say(note)
