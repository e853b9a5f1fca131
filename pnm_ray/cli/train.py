"""`pnm train`."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import typer

from pnm_ray.cli.jobs import Encoding, Gpus, Header, InputFormat, Overwrite, Runner, Source, progress_bar, say
from pnm_ray.run.options import RunOptions


def command(
    source: Source,
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="A folder or s3:// URL for the model.")],
    recipe: Annotated[str, typer.Option(help="A YAML file, or qwen3-lora, qwen3-full or smollm2-cpu.")] = "qwen3-lora",
    model: Annotated[str | None, typer.Option(help="The base model: a hub name or a folder.")] = None,
    max_steps: Annotated[int | None, typer.Option(help="Train for this many steps, in place of epochs.")] = None,
    language: Annotated[
        str | None, typer.Option(help="A code, a name or the folder of `pnm kit export`. By default English.")
    ] = None,
    validation: Annotated[
        str | None, typer.Option(metavar="FILE", help="Held-out text, scored during training to keep the best model.")
    ] = None,
    language_column: Annotated[str | None, typer.Option(help="The column of languages, or none to ignore it.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The column of text, if it is not obvious.")] = None,
    phonemes_column: Annotated[str | None, typer.Option(help="The column of labels, if not `phonemes`.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override any setting, such as lora.r=16.")
    ] = None,
    runner: Runner = "auto",
    workers: Annotated[
        int | None, typer.Option(help="Training workers. By default one for each GPU.", rich_help_panel="Running")
    ] = None,
    gpus: Gpus = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
    input_format: InputFormat = None,
    header: Header = True,
) -> None:
    """Fine-tune one language model for text-to-phoneme and phoneme-to-text."""
    from pnm_ray.run.stream import spooled
    from pnm_ray.run.summary import too_many_failed
    from pnm_ray.training.llm.job import run_training
    from pnm_ray.training.llm.recipe import SftRecipe
    from pnm_ray.training.recipes import load_recipe

    columns = {"text_column": text_column, "phonemes_column": phonemes_column, "language_column": language_column}
    flags = {"model": model, "max_steps": max_steps, "language": language, **columns}
    chosen = load_recipe(SftRecipe, recipe, settings or (), flags)
    options = RunOptions(
        runner=runner,
        workers=workers,
        gpus=gpus,
        overwrite=overwrite,
        encoding=encoding,
        input_format=input_format,
        header=header,
    )
    with contextlib.ExitStack() as stack:
        path = stack.enter_context(spooled(sys.stdin.buffer, options)) if source == "-" else source
        summary = run_training(path, output, chosen, options, stack.enter_context(_phases()), validation)
    _print_summary(summary)
    if too_many_failed(summary):
        say("Over 5% of the rows failed.")
        raise typer.Exit(1)


@contextlib.contextmanager
def _phases() -> Iterator[Callable[[str, float, float, str], None]]:
    """A progress bar for each phase in turn."""
    bars: dict[str, Callable[..., None]] = {}
    with contextlib.ExitStack() as current:

        def show(phase: str, done: float, total: float, detail: str) -> None:
            if phase == "validate":
                say(f"validate: {detail}")
                return
            if phase not in bars:
                current.close()
                bars[phase] = current.enter_context(progress_bar(phase))
                if detail:
                    say(f"{phase}: {total:,} steps; {detail}")
            bars[phase](done, total, detail)

        yield show


def _print_summary(summary: dict[str, Any]) -> None:
    pairs = ", ".join(f"{count:,} {split}" for split, count in summary["pairs"].items())
    say(f"train: {summary['rows']:,} rows, {summary['failed']:,} failed; pairs: {pairs}")
    for reason, count in summary["failures"].items():
        say(f"  {count:,} failed: {reason}")
    for error in summary["first_errors"][:3]:
        say(f"  for example: {error}")
    for what, count in summary["counts"].get("rows", {}).get("commonest", {}).items():
        say(f"  {count:,} {what}")
    say("  {steps:,} steps, {tokens:,} tokens, loss {loss:.3f}, {seconds:,.0f} s".format(**summary))
    if summary.get("failed_validation_rows"):
        say(f"  {summary['failed_validation_rows']:,} rows of the validation file failed, and were not scored")
    if summary.get("best_step", summary["steps"]) < summary["steps"]:
        say(f"  kept the weights of step {summary['best_step']:,}, which scored best")
    scores = summary["scores"]
    for name, rate in scores["after"].items():
        say(
            f"  {name} on {scores['sentences']:,} test sentences: {scores['before'][name]:.1%} before, {rate:.1%} after"
        )
