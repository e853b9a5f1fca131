"""`pnm kit`: prepare, train, evaluate and export small G2P and P2G taggers."""

import json
from typing import Annotated, Any, Literal

import typer

from pnm_ray.cli.jobs import Encoding, Gpus, Overwrite, Runner, Workers, say
from pnm_ray.run.options import RunOptions

app = typer.Typer(no_args_is_help=True, help="Prepare, train, evaluate and export small G2P and P2G taggers.")

Output = Annotated[str, typer.Argument(metavar="OUTPUT", help="A folder, local or s3://.")]
Data = Annotated[str, typer.Argument(metavar="DATA", help="The OUTPUT of `pnm kit prepare`.")]


def _files(help_text: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{help_text} May be repeated.")


@app.command()
def prepare(
    output: Output,
    lexicon: Annotated[list[str], _files("Words and their phones, in any format that pnm reads, or `shipped`.")],
    language: Annotated[
        str | None, typer.Option(help="A code or name. One that ships brings its own convention.")
    ] = None,
    dev_lexicon: Annotated[list[str] | None, _files("Dev words, in place of a share of the lemmas.")] = None,
    test_lexicon: Annotated[list[str] | None, _files("Test words, in place of a share of the lemmas.")] = None,
    exclude: Annotated[list[str] | None, _files("A lexicon whose words are left out altogether.")] = None,
    treebank: Annotated[list[str] | None, _files("Sentences to train on, in CoNLL-U or JSON Lines.")] = None,
    dev_treebank: Annotated[list[str] | None, _files("Dev sentences, in place of 5% of the treebanks.")] = None,
    test_treebank: Annotated[list[str] | None, _files("Test sentences.")] = None,
    text: Annotated[list[str] | None, _files("Raw text, a sentence a line, that P2G learns agreement from.")] = None,
    text_words: Annotated[int, typer.Option(min=0, help="The most words to sample from the raw text.")] = 2_000_000,
    dev_share: Annotated[float, typer.Option(help="The share of lemmas held out for early stopping.")] = 0.02,
    test_share: Annotated[float, typer.Option(help="The share of lemmas held out for `evaluate`.")] = 0.04,
    runner: Runner = "auto",
    workers: Workers = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Align lexicons letter to phone, give treebanks their phones, and split both."""
    from pnm_ray.training.tagger.prepare import job

    sources = job.Sources(
        lexicons=lexicon,
        language=language,
        dev_lexicons=dev_lexicon or (),
        test_lexicons=test_lexicon or (),
        excluded_lexicons=exclude or (),
        treebanks=treebank or (),
        dev_treebanks=dev_treebank or (),
        test_treebanks=test_treebank or (),
        texts=text or (),
        text_words=text_words,
        dev_share=dev_share,
        test_share=test_share,
    )
    options = RunOptions(runner=runner, workers=workers, overwrite=overwrite, encoding=encoding)
    for name, count in job.prepare(sources, output, options)["counts"].items():
        if count:
            say(f"{count:>9,} {name}")


@app.command()
def train(
    data: Data,
    output: Output,
    recipe: Annotated[str | None, typer.Option(help="A YAML file, or a shipped recipe such as kit-fr-g2p.")] = None,
    direction: Annotated[Literal["g2p", "p2g"] | None, typer.Option(help="By default the recipe's, or g2p.")] = None,
    settings: Annotated[list[str] | None, typer.Option("--set", help="KEY=VALUE, such as lexicon.epochs=5.")] = None,
    encoder: Annotated[str | None, typer.Option(help="A trained model whose lexicon phase is reused.")] = None,
    runner: Runner = "auto",
    workers: Workers = None,
    gpus: Gpus = None,
    overwrite: Overwrite = False,
) -> None:
    """Train on the lexicon, then on the sentences. Rerun it to resume."""
    from pnm_ray.training.recipes import load_recipe
    from pnm_ray.training.tagger import job
    from pnm_ray.training.tagger.recipe import KitRecipe

    chosen = load_recipe(KitRecipe, recipe, settings or (), {"direction": direction})
    options = RunOptions(runner=runner, workers=workers, gpus=gpus, overwrite=overwrite)
    summary = job.train(data, output, chosen, encoder, options, lambda metrics: say(job.describe(metrics)))
    say(f"kit train: {summary['parameters']:,} parameters, {len(summary['history'])} epochs")


@app.command()
def evaluate(
    data: Data,
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A trained or exported model, or a shipped one's name.")
    ],
    split: Annotated[Literal["test", "dev"], typer.Option(help="Choose settings on dev, and report test.")] = "test",
    runtime: Annotated[Literal["auto", "onnx", "numpy", "python"], typer.Option(help="What runs the model.")] = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Score a model on held-out words and sentences: alone and in the full pipeline, seen and unseen words apart."""
    from pnm_ray.training.tagger.evaluate import evaluate

    results = evaluate(data, model, split, runtime)
    if as_json:
        print(json.dumps(results, indent=2))
        return
    for name, scores in results.items():
        print(name)
        for measure, value in scores.items():
            print(f"  {measure:<18}{value:>8{',' if measure == 'words' else '.2%'}}")


@app.command()
def export(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="The OUTPUT of `pnm kit train`.")],
    output: Output,
    overwrite: Overwrite = False,
) -> None:
    """Write a trained model as INT8 ONNX and JSON weights, with its vocabulary and tables."""
    from pnm_ray.training.tagger import export

    for name, size in export.export(model, output, overwrite)["bytes"].items():
        say(f"{size / 1e6:6.2f} MB {name}")
