"""`pnm label`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pnm_ray.cli.jobs import job_command
from pnm_ray.cli.model_options import Draft, MinP, Model, RepetitionPenalty, Seed, Temperature, model_options
from pnm_ray.lang.registry import DEFAULT

if TYPE_CHECKING:
    from pnm_ray.task import Task


@job_command
def command(
    language: Annotated[str, typer.Option(help="A code, a name, or the folder of `pnm kit export`.")] = DEFAULT,
    language_column: Annotated[
        str | None, typer.Option(help="The column that names each row's language, or none.")
    ] = None,
    rules: Annotated[
        Literal["spoken", "g2p_en", "b2t"],
        typer.Option(help="spoken is what a person would say; the others reproduce existing labels exactly."),
    ] = "spoken",
    format: Annotated[Literal["plain", "tokens", "ids", "ipa"], typer.Option(help="How phones are written.")] = "plain",
    words: Annotated[bool, typer.Option("--words", help="Add each word's phones, offsets and source.")] = False,
    text_column: Annotated[str | None, typer.Option(help="The column to label, if it is not obvious.")] = None,
    start_end: Annotated[bool, typer.Option(help="In the tokens format, write the start and end tokens.")] = True,
    silence: Annotated[bool, typer.Option(help="Write a silence between words.")] = True,
    stress: Annotated[bool, typer.Option("--stress", help="Keep stress marks.")] = False,
    lexicon: Annotated[str | None, typer.Option(help="Your own pronunciations, in CMUdict or MFA format.")] = None,
    model: Model = None,
    temperature: Temperature = None,
    min_p: MinP = None,
    repetition_penalty: RepetitionPenalty = None,
    seed: Seed = None,
    draft: Draft = None,
) -> "Task":
    """Turn text into phones."""
    from pnm_ray.labelling.api import label_task

    return label_task(
        language=language,
        language_column=language_column,
        rules=rules,
        format=format,
        words=words,
        text_column=text_column,
        start_end=start_end,
        silence=silence,
        stress=stress,
        lexicon=lexicon,
        **model_options(model, temperature, min_p, repetition_penalty, seed, draft),
    )
