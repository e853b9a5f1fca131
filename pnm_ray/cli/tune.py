"""`pnm tune`."""

from typing import Annotated, Literal

import typer

from pnm_ray.cli.jobs import Encoding, Header, InputFormat, progress_bar, say
from pnm_ray.cli.options import expand_options
from pnm_ray.decoding.options import DecodeOptions
from pnm_ray.run.options import RunOptions


@expand_options
def command(
    source: Annotated[
        str, typer.Argument(metavar="VALIDATION", help="What `pnm decode` reads, with the right sentences.")
    ],
    output: Annotated[str, typer.Argument(metavar="PROFILE", help="A .json file, for `pnm decode --profile`.")],
    *,
    reference_column: Annotated[
        str | None, typer.Option(help="The column of right sentences, if it is not obvious.")
    ] = None,
    references: Annotated[str | None, typer.Option(help="A second file that holds that column.")] = None,
    errors: Annotated[
        Literal["adapt", "fresh", "keep"],
        typer.Option(help="Adapt the language's error model, fit one afresh, or keep it as it is."),
    ] = "adapt",
    options: DecodeOptions,
    overwrite: Annotated[bool, typer.Option("--overwrite", hidden=True)] = False,
    encoding: Encoding = "utf-8",
    input_format: InputFormat = None,
    header: Header = True,
) -> None:
    """Fit the error model, the search's weights and the confidences to your own decoder."""
    from pnm_ray.decoding.task import DecodeTask
    from pnm_ray.decoding.tuning.job import tune

    task, run = DecodeTask(**vars(options)), RunOptions(encoding=encoding, input_format=input_format, header=header)
    with progress_bar("tune") as progress:
        report = tune(task, source, output, run, references, reference_column, errors, progress)
    for reason, count in report["left_out"].items():
        say(f"{count:,} rows left out: {reason}")
    print(f"{report['trials']:,} trials, {report['words']:,} words, each scored by a fit to the other trials")
    print(f"WER before {report['wer_before']:.2%}, after {report['wer_after']:.2%}")
    area = "" if report["auc"] is None else f", AUC {report['auc']:.3f}"
    print(f"confidences: calibration error {report['ece']:.3f}{area}")
