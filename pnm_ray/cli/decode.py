"""`pnm decode`."""

import functools
import tempfile
from typing import Annotated, Any

import typer

from pnm_ray.cli.jobs import job_command
from pnm_ray.decoding.options import DecodeOptions
from pnm_ray.task import Task
from pnm_ray.tuned.options import TunedOptions, decode_task


@job_command
def _decode(
    options: DecodeOptions,
    tuned: TunedOptions,
    submission: Annotated[str | None, typer.Option(help="Also write the competition's id,text CSV here.")] = None,
) -> Task:
    """Turn phones or CTC logits (a column, or .npy, .npz, .hdf5, .mat, .pt or .safetensors) into text."""
    return decode_task(options, tuned)


@functools.wraps(_decode)
def command(source: str, output: str | None, **options: Any) -> None:
    if not options["submission"]:
        return _decode(source, output, **options)
    from pnm_ray.decoding.submission import claim_submission, write_submission

    target = claim_submission(options["submission"], [source, output, *map(options.get, ("lm", "lexicon", "profile"))])
    with tempfile.TemporaryDirectory() as folder:
        if output in (None, "-"):
            # Nobody sees this output, so its columns need never clash with the input's.
            output, options["prefix"] = folder, "__new_"
        assert output
        try:
            _decode(source, output, **options)
        except typer.Exit:
            # Too many rows failed, which still leaves a row for each.
            write_submission(output, target, f"{options['prefix']}decoded")
            raise
        write_submission(output, target, f"{options['prefix']}decoded")
