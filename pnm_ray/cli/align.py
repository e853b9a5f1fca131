"""`pnm align`."""

import functools
from typing import Annotated, Any, Literal

import typer

from pnm_ray.cli.jobs import job_command, progress_bar, say


def _input(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="Input")


def _qwen3(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="The qwen3 engine")


@job_command
def command(
    source: str,
    output: str | None,
    overwrite: bool,
    language: Annotated[
        str | None, typer.Option(help="A name or code, for the rows that name none. By default English.")
    ] = None,
    engine: Annotated[
        Literal["auto", "hmm", "qwen3"], typer.Option(help="auto takes hmm for English and qwen3 for the rest.")
    ] = "auto",
    export: Annotated[str, typer.Option(help="Also write any of textgrid,ctm,srt,vtt,lhotse.")] = "",
    model: Annotated[str | None, typer.Option(help="Your own hmm model, or a Qwen3 checkpoint or folder.")] = None,
    lexicon: Annotated[str | None, typer.Option(help="Your own pronunciations, in CMUdict or MFA format.")] = None,
    audio_column: Annotated[str | None, _input("The column of audio, if it is not obvious.")] = None,
    text_column: Annotated[str | None, _input("The column of transcripts, if it is not obvious.")] = None,
    language_column: Annotated[str | None, _input("The column of languages; '' to use none.")] = None,
    audio_root: Annotated[str | None, _input("Where relative paths start. By default, the manifest's folder.")] = None,
    segments: Annotated[bool, _input("Align the part of the audio that a row's offset or start names.")] = True,
    allow_private_urls: Annotated[bool, _input("Download from loopback and private addresses too.")] = False,
    timestamps: Annotated[
        Literal["path", "reference"], _qwen3("The best path inside the clip, or Qwen's own repair.")
    ] = "path",
    dtype: Annotated[
        Literal["auto", "float32", "bfloat16", "float16"], _qwen3("auto is 16 bits on a GPU and 32 on a CPU.")
    ] = "auto",
    batch_mb: Annotated[float, _qwen3("Memory for a batch's activations. It halves when memory runs out.")] = 2048,
) -> Any:
    """Give each word and phone of a transcript its time in the audio."""
    from pnm_ray.alignment.export.run import parse_formats, refuse_losing_corrections
    from pnm_ray.alignment.task import AlignTask

    formats = parse_formats(export, output)
    if output and output != "-":
        refuse_losing_corrections(output, [source, lexicon, model], overwrite)
    task = AlignTask(
        language=language,
        engine=engine,
        model=model,
        lexicon=lexicon,
        audio_column=audio_column,
        text_column=text_column,
        language_column=language_column,
        audio_root=audio_root or ("." if source == "-" else None),
        segments=segments,
        allow_private_urls=allow_private_urls,
        timestamps=timestamps,
        dtype=dtype,
        batch_mb=batch_mb,
    )
    return task, functools.partial(_export, formats)


def _export(formats: list[str], output: str) -> None:
    from pnm_ray.alignment.export.run import export

    with progress_bar("export") as progress:
        report = export(output, formats, progress)
    if formats:
        say(f"export: {', '.join(formats)} in {report.folder}")
    for warning in report.warnings:
        say(f"  {warning}")
