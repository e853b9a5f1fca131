from dataclasses import dataclass
from typing import Annotated, Literal

import pytest
import typer
from typer.testing import CliRunner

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


def test_choices_are_checked():
    check_choices(Tastes())
    with pytest.raises(PnmError, match="unknown kind 'gin'; choose from tea, coffee"):
        check_choices(Tastes(kind="gin"))
