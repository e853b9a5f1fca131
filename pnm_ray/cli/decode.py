"""`pnm decode`."""

import functools
import tempfile
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from pnm_ray.cli.jobs import job_command
from pnm_ray.cli.model_options import Draft, MinP, Model, RepetitionPenalty, Seed, Temperature, model_options

if TYPE_CHECKING:
    from pnm_ray.task import Task


@job_command
def _decode(
    language: Annotated[Literal["en", "fr"], typer.Option(help="English reads ARPABET or IPA, French IPA.")] = "en",
    phonemes_column: Annotated[
        str | None,
        typer.Option("--phonemes-column", "--logits-column", help="The column to decode, if it is not obvious."),
    ] = None,
    class_order: Annotated[
        Literal["sil-last", "sil-first", "blank-last"] | None,
        typer.Option(help="BLANK, phones, SIL; BLANK, SIL, phones; or phones, SIL, BLANK. By default, judged."),
    ] = None,
    lm: Annotated[str | None, typer.Option(help="Your own n-gram model, from `pnm lm build` or in ARPA.")] = None,
    lexicon: Annotated[str | None, typer.Option(help="More pronunciations, in CMUdict or MFA format.")] = None,
    closed_vocabulary: Annotated[
        bool, typer.Option("--closed-vocabulary", help="Write only the words of --lm and --lexicon.")
    ] = False,
    correct: Annotated[
        Literal["auto", "never", "always"],
        typer.Option(help="auto corrects the rows that show errors; always, also rows of nothing but real words."),
    ] = "auto",
    lm_weight: Annotated[float | None, typer.Option(help="The n-gram model's weight against the input.")] = None,
    beam: Annotated[float | None, typer.Option(help="The search's width, in nats. Wider is slower.")] = None,
    nbest: Annotated[int | None, typer.Option(help="Add up to this many readings, with their scores.")] = None,
    rescore: Annotated[
        str | None, typer.Option(help="Rerank with a causal language model: a hub name, or a folder.")
    ] = None,
    rescore_weight: Annotated[float | None, typer.Option(help="That model's weight.")] = None,
    submission: Annotated[str | None, typer.Option(help="Also write the competition's id,text CSV here.")] = None,
    model: Model = None,
    temperature: Temperature = None,
    min_p: MinP = None,
    repetition_penalty: RepetitionPenalty = None,
    seed: Seed = None,
    draft: Draft = None,
) -> "Task":
    """Turn phones or CTC logits (.npy, .npz or a column) into text."""
    from pnm_ray.decoding.api import decode_task

    return decode_task(
        language=language,
        phonemes_column=phonemes_column,
        class_order=class_order,
        lm=lm,
        lexicon=lexicon,
        closed_vocabulary=closed_vocabulary,
        correct=correct,
        lm_weight=lm_weight,
        beam=beam,
        nbest=nbest,
        rescore=rescore,
        rescore_weight=rescore_weight,
        **model_options(model, temperature, min_p, repetition_penalty, seed, draft),
    )


@functools.wraps(_decode)
def command(source: str, output: str | None, **options: Any) -> None:
    if not options["submission"]:
        return _decode(source, output, **options)
    from pnm_ray.decoding.submission import claim_submission, write_submission

    target = claim_submission(options["submission"], [source, output, options["lm"], options["lexicon"]])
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
