"""The options with which `pnm label` and `pnm decode` run a fine-tuned model."""

from typing import Annotated, Any

import typer

from pnm_ray.errors import PnmError


def _option(help_text: str, *names: str) -> Any:
    return typer.Option(*names, help=help_text, rich_help_panel="With a fine-tuned model")


Model = Annotated[str | None, _option("The OUTPUT of `pnm train`, an adapter, a merged model or a hub name.")]
Temperature = Annotated[float | None, _option("Sample at this temperature. By default decoding is greedy.")]
MinP = Annotated[float | None, _option("Sample only tokens at least this likely, relative to the best.")]
RepetitionPenalty = Annotated[float | None, _option("Above 1, discourage tokens that the row has had.")]
Seed = Annotated[int | None, _option("The seed of sampling.")]
Draft = Annotated[
    bool | None, _option("Speculate from the lexicon's answer: the same result, sooner.", "--draft/--no-draft")
]


def model_options(
    model: Model, temperature: Temperature, min_p: MinP, repetition_penalty: RepetitionPenalty, seed: Seed, draft: Draft
) -> dict[str, Any]:
    """Those that were given."""
    given = {name: value for name, value in locals().items() if value is not None}
    if given and not model:
        raise PnmError(f"--{next(iter(given)).replace('_', '-')} needs a model; give it with --model")
    return given
