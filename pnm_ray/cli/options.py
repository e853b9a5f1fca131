"""Declared options (see `pnm_ray.options`) as a command's flags."""

import dataclasses
import functools
import inspect
import typing
from collections.abc import Callable
from typing import Annotated, Any

import typer

from pnm_ray.options import DeclaredOption, declared, from_values, with_signature

_KEYWORD = inspect.Parameter.KEYWORD_ONLY


def expand_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a command of `function`. A parameter whose type is an options class becomes a flag for each option."""
    own = inspect.signature(function).parameters
    groups = {name: own[name].annotation for name in own if dataclasses.is_dataclass(own[name].annotation)}

    @functools.wraps(function)
    def command(*arguments: Any, **values: Any) -> Any:
        values |= dict(zip(own, arguments, strict=False))
        plain = {name: values[name] for name in own if name not in groups}
        # Typer gives None, or nothing, for a repeatable flag that was not used.
        given = {name: value for name, value in values.items() if value is not None and value != []}
        return function(**plain, **{name: from_values(kind, given) for name, kind in groups.items()})

    parameters: list[inspect.Parameter] = []
    for name, parameter in own.items():
        parameters += map(_parameter, declared(groups[name])) if name in groups else [parameter.replace(kind=_KEYWORD)]
    with_signature(command, parameters)
    return command


def flag_of(kind: type, name: str) -> Any:
    """Typer's mark for one declared option, for a command that takes only some of a class's."""
    return _parameter(next(field for field in declared(kind) if field.name == name)).annotation.__metadata__[0]


def _parameter(field: DeclaredOption) -> inspect.Parameter:
    kind, default, names = field.type, field.default, [field.flag, *field.option.aliases]
    if repeated := [member for member in field.alternatives if typing.get_origin(member) is tuple]:
        kind, default = list[typing.get_args(repeated[0])[0]] | None, None  # type: ignore[misc]
    elif bool in field.alternatives and default is not False:
        names[0] += f"/--no-{field.flag[2:]}"
    flag = typer.Option(*names, help=field.option.help, rich_help_panel=field.option.group)
    return inspect.Parameter(field.name, _KEYWORD, default=default, annotation=Annotated[kind, flag])
