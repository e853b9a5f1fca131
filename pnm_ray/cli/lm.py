"""`pnm lm`."""

from typing import Annotated

import typer

from pnm_ray.cli.jobs import Encoding, Header, InputFormat, Overwrite, say
from pnm_ray.cli.options import expand_options
from pnm_ray.lang.options import LanguageOptions

app = typer.Typer(no_args_is_help=True, help="Make n-gram language models for `pnm decode --lm`.")


@app.command()
@expand_options
def build(
    source: Annotated[str, typer.Argument(metavar="CORPUS", help="A file, folder, glob or s3:// URL of text.")],
    output: Annotated[str, typer.Argument(metavar="MODEL", help="An .npz, .arpa or .arpa.gz file.")],
    *,
    language: LanguageOptions,
    order: Annotated[int, typer.Option(min=1, max=6, help="The length of the longest n-grams.")] = 3,
    text_column: Annotated[str | None, typer.Option(help="The column of text, if it is not obvious.")] = None,
    exclude: Annotated[
        str | None, typer.Option(help="Held-out sentences: any sentence that contains one is left out.")
    ] = None,
    mix: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL=SHARE", help="Interpolate with a model, such as default=0.5. Can be repeated."),
    ] = None,
    frequencies: Annotated[
        str | None, typer.Option(metavar="FILE=SHARE", help="Interpolate with lines of a word and its count.")
    ] = None,
    max_ngrams: Annotated[int | None, typer.Option(min=1, help="Prune to this many n-grams.")] = None,
    overwrite: Overwrite = False,
    encoding: Encoding = "utf-8",
    input_format: InputFormat = None,
    header: Header = True,
) -> None:
    """Build a Kneser-Ney model from text."""
    from pnm_ray.decoding.build_lm import LmRecipe, build_file, parse_share

    recipe = LmRecipe(
        language=language.language,
        language_column=language.language_column,
        header=header,
        order=order,
        text_column=text_column,
        encoding=encoding,
        input_format=input_format,
        exclude=exclude,
        mix=[parse_share(item) for item in mix or ()],
        frequencies=parse_share(frequencies) if frequencies else None,
        max_ngrams=max_ngrams,
    )
    model, counts = build_file(source, output, recipe, overwrite)
    left_out = f"; {counts['excluded']:,} sentences left out" if exclude else ""
    left_out += f"; {counts['foreign']:,} rows in other languages left out" if counts["foreign"] else ""
    say(f"lm: {counts['sentences']:,} sentences of {counts['words']:,} words{left_out}")
    say(f"  {output}: {len(model.words):,} different words, {model.size:,} n-grams")
