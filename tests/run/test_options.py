import inspect
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
import typer
from typer.testing import CliRunner

import pnm_ray
from pnm_ray.cli.options import expand_options
from pnm_ray.errors import PnmError
from pnm_ray.options import Option, check_choices


@dataclass(frozen=True, kw_only=True)
class Tastes:
    kind: Annotated[Literal["tea", "coffee"] | None, Option("The drink.", aliases=("--drink",))] = None
    milk: Annotated[bool, Option("With milk.")] = True
    sugar: Annotated[bool, Option("With sugar.")] = False
    sides: Annotated[str | tuple[str, ...] | None, Option("May be repeated.")] = None
    not_an_option: int = 0


def test_a_declared_option_is_a_flag():
    seen, app = [], typer.Typer()

    @app.command()
    @expand_options
    def order(table: Annotated[int, typer.Argument()], tastes: Tastes):
        seen.append((table, tastes))

    CliRunner().invoke(app, ["1"])
    CliRunner().invoke(app, "2 --drink tea --no-milk --sugar --sides a --sides b".split())
    assert seen == [(1, Tastes()), (2, Tastes(kind="tea", milk=False, sugar=True, sides=("a", "b")))]
    assert CliRunner().invoke(app, ["1", "--not-an-option", "1"]).exit_code == 2


@pytest.mark.parametrize("name", ["label", "decode", "align", "evaluate"])
def test_each_keyword_is_typed_documented_and_a_flag(name):
    from pnm_ray.cli.main import build_app

    function = getattr(pnm_ray, name)
    keywords = [each for each in inspect.signature(function).parameters.values() if each.kind is each.KEYWORD_ONLY]
    flags = {parameter.name for parameter in typer.main.get_command(build_app([name])).commands[name].params}
    assert len(keywords) > 4
    for keyword in keywords:
        assert keyword.annotation is not keyword.empty and f"\n    {keyword.name}: " in function.__doc__
        # A file holds its own lengths.
        assert keyword.name in flags | {"lengths"}
    with pytest.raises(TypeError, match="unexpected keyword argument 'langauge'"):
        function("a", langauge="fr")


def test_choices_are_checked():
    check_choices(Tastes())
    with pytest.raises(PnmError, match="unknown kind 'gin'; choose from tea, coffee"):
        check_choices(Tastes(kind="gin"))
