"""`pnm train`."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import typer

from pnm_ray.cli.jobs import Encoding, Gpus, InputFormat, Overwrite, Runner, Source, progress_bar, say
from pnm_ray.run.options import RunOptions


def command(
    source: Source,
    output: Annotated[str, typer.Argument(metavar="OUTPUT", help="A folder or s3:// URL for the model.")],
    recipe: Annotated[str, typer.Option(help="A YAML file, or qwen3-lora, qwen3-full or smollm2-cpu.")] = "qwen3-lora",
    model: Annotated[str | None, typer.Option(help="The base model: a hub name or a folder.")] = None,
    max_steps: Annotated[int | None, typer.Option(help="Train for this many steps, in place of epochs.")] = None,
    noise: Annotated[
        bool, typer.Option("--noise", help="Give half the phoneme-to-text examples a neural decoder's errors.")
    ] = False,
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
) -> None:
    """Fine-tune one language model for text-to-phoneme and phoneme-to-text."""
    from pnm_ray.run.stream import spooled
    from pnm_ray.run.summary import too_many_failed
    from pnm_ray.training.llm.job import run_training
    from pnm_ray.training.llm.recipe import choose_recipe

    flags = {"model": model, "max_steps": max_steps, "text_column": text_column, "phonemes_column": phonemes_column}
    chosen = choose_recipe(recipe, settings or (), flags, noise)
    options = RunOptions(
        runner=runner, workers=workers, gpus=gpus, overwrite=overwrite, encoding=encoding, input_format=input_format
    )
    with contextlib.ExitStack() as stack:
        path = stack.enter_context(spooled(sys.stdin.buffer, options)) if source == "-" else source
        summary = run_training(path, output, chosen, options, stack.enter_context(_phases()))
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
    scores = summary["scores"]
    for name, rate in scores["after"].items():
        say(
            f"  {name} on {scores['sentences']:,} test sentences: {scores['before'][name]:.1%} before, {rate:.1%} after"
        )
