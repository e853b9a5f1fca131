"""`pnm aligner`: train the built-in aligner."""

from typing import Annotated

import typer

from pnm_ray.alignment.options import AlignOptions
from pnm_ray.cli.jobs import (
    Encoding,
    Gpus,
    Header,
    InputFormat,
    Overwrite,
    Runner,
    Workers,
    print_summary,
    progress_bar,
    say,
)
from pnm_ray.cli.options import flag_of
from pnm_ray.lang.options import DEFAULT_LANGUAGE
from pnm_ray.run.options import RunOptions

app = typer.Typer(no_args_is_help=True, help="Train the built-in aligner, or adapt it to your speech.")


@app.command()
def train(
    source: Annotated[str, typer.Argument(metavar="INPUT", help="Audio and transcripts, as `pnm align` reads them.")],
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="A folder, local or s3://, for `pnm align --model`.")],
    recipe: Annotated[str | None, typer.Option(help="A YAML file, or aligner-scratch for a new network.")] = None,
    model: Annotated[str | None, typer.Option(help="The model to adapt. By default the shipped one.")] = None,
    teacher: Annotated[str | None, typer.Option(help="Another model, to align the first round.")] = None,
    max_steps: Annotated[int | None, typer.Option(help="In place of the recipe's steps.")] = None,
    settings: Annotated[list[str] | None, typer.Option("--set", help="KEY=VALUE, such as augment.babble=0.")] = None,
    language: Annotated[str, flag_of(AlignOptions, "language")] = DEFAULT_LANGUAGE,
    language_column: Annotated[str | None, flag_of(AlignOptions, "language_column")] = None,
    phonemes_column: Annotated[str | None, flag_of(AlignOptions, "phonemes_column")] = None,
    noise: Annotated[str | None, typer.Option(help="Recordings of noise to mix in: a folder or a manifest.")] = None,
    rooms: Annotated[str | None, typer.Option(help="Impulse responses of rooms: a folder or a manifest.")] = None,
    lexicon: Annotated[str | None, typer.Option(help="Pronunciations that come before the dictionary's.")] = None,
    audio_column: Annotated[str | None, typer.Option(help="By default audio_filepath, audio or the like.")] = None,
    text_column: Annotated[str | None, typer.Option(help="By default text or the like.")] = None,
    audio_root: Annotated[str | None, typer.Option(help="Where relative audio paths start.")] = None,
    runner: Runner = "auto",
    workers: Workers = None,
    gpus: Gpus = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
    input_format: InputFormat = None,
    header: Header = True,
) -> None:
    """Learn from audio and transcripts alone; no times are needed. Rerun it to resume."""
    from pnm_ray.alignment.task import AlignTask
    from pnm_ray.run.summary import too_many_failed
    from pnm_ray.training.aligner.job import train_aligner
    from pnm_ray.training.aligner.recipe import AlignerRecipe
    from pnm_ray.training.recipes import load_recipe

    chosen = load_recipe(AlignerRecipe, recipe, settings or (), {"steps": max_steps})
    task = AlignTask(
        engine="hmm",
        model=model,
        language=language,
        language_column=language_column,
        phonemes_column=phonemes_column,
        lexicon=lexicon,
        audio_column=audio_column,
        text_column=text_column,
        audio_root=audio_root,
    )
    options = RunOptions(
        runner=runner,
        workers=workers,
        gpus=gpus,
        overwrite=overwrite,
        encoding=encoding,
        input_format=input_format,
        header=header,
    )
    with progress_bar("aligner train") as show:
        summary = train_aligner(
            source,
            output,
            chosen,
            task,
            options,
            lambda now: show(now["step"], chosen.steps, f"loss {now['loss']:.3f}"),
            noise,
            rooms,
            teacher,
        )
    last = summary["history"][-1]
    say(f"{last['step']:,} steps: loss {last['loss']:.3f}; transcripts fit {last['labelled_share']:.0%} of the audio")
    print_summary(summary)
    if too_many_failed(summary):
        say("Over 5% of the rows failed, and the model was trained without them.")
        raise typer.Exit(1)
