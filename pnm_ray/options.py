"""An option is declared once, as a dataclass field, for the command, the Python function and the task.

    stress: Annotated[bool, Option("Keep stress marks.")] = False

A job's `Task` inherits its options class. The module that holds such a class imports nothing heavy.
"""

import dataclasses
import functools
import inspect
import os
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Concatenate, Literal, NamedTuple, ParamSpec, Protocol, TypeVar

from pnm_ray.errors import PnmError

Options = TypeVar("Options")
Keywords = ParamSpec("Keywords")


@dataclass(frozen=True)
class Option:
    # One line, for `--help` and for the function's docstring.
    help: str
    # The heading that `--help` puts it under.
    group: str | None = None
    # Other spellings on the command line, such as "--logits-column".
    aliases: tuple[str, ...] = ()


class DeclaredOption(NamedTuple):
    name: str
    type: Any
    default: Any
    option: Option

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def alternatives(self) -> tuple[Any, ...]:
        """The members of a union type, or else the type alone."""
        is_union = typing.get_origin(self.type) in (typing.Union, types.UnionType)
        return typing.get_args(self.type) if is_union else (self.type,)


@functools.cache
def declared(kind: Any) -> tuple[DeclaredOption, ...]:
    """The fields of a dataclass that are marked with an `Option`."""
    return tuple(
        DeclaredOption(field.name, typing.get_args(field.type)[0], field.default, mark)
        for field in dataclasses.fields(kind)
        if typing.get_origin(field.type) is Annotated
        for mark in typing.get_args(field.type)[1:]
        if isinstance(mark, Option)
    )


def check_choices(options: object) -> None:
    """Refuse a value that its `Literal` type does not list."""
    kind: Any = type(options)
    for field in declared(kind):
        value = getattr(options, field.name)
        literals = [member for member in field.alternatives if member is not type(None)]
        if typing.get_origin(literals[0]) is not Literal or len(literals) > 1:
            continue
        choices = typing.get_args(literals[0])
        if value not in choices and not (value is None and type(None) in field.alternatives):
            raise PnmError(f"unknown {field.name.replace('_', ' ')} {value!r}; choose from {', '.join(choices)}")


def from_values(kind: type[Options], values: Mapping[str, Any]) -> Options:
    """The options among `values`, as a task holds them: a path is a string, and a list a tuple."""
    names = [field.name for field in declared(typing.cast(Any, kind)) if field.name in values]
    return kind(**{name: _frozen(values[name]) for name in names})


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def with_signature(function: Callable[..., Any], parameters: list[inspect.Parameter]) -> None:
    """Make `inspect`, `help` and Typer see these parameters."""
    result = inspect.signature(function).return_annotation
    function.__signature__ = inspect.Signature(parameters, return_annotation=result)  # type: ignore[attr-defined]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters} | {"return": result}


def takes(
    kind: Callable[Keywords, object],
) -> Callable[[Callable[..., Any]], Callable[Concatenate[Any, Keywords], Any]]:
    """Make the options of the class `kind` a function's keyword arguments, for type checkers, `help` and callers."""
    return functools.partial(_with_keywords, declared(kind))


class _FunctionOfTwo(Protocol[Keywords]):
    def __call__(self, first: Any, /, text: Any = None, *_: Keywords.args, **options: Keywords.kwargs) -> Any: ...


def takes_after_two(kind: Callable[Keywords, object]) -> Callable[[Callable[..., Any]], _FunctionOfTwo[Keywords]]:
    """`takes`, for a function with two arguments before its options."""
    return functools.partial(_with_keywords, declared(kind))


def _with_keywords(fields: tuple[DeclaredOption, ...], function: Callable[..., Any]) -> Any:
    own = [each for each in inspect.signature(function).parameters.values() if each.kind is each.POSITIONAL_OR_KEYWORD]
    own_names, names = {parameter.name for parameter in own}, {field.name for field in fields}

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if unknown := keywords.keys() - names - own_names:
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {min(unknown)!r}")
        return function(*arguments, **{name: _frozen(v) if name in names else v for name, v in keywords.items()})

    keyword = functools.partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    with_signature(call, own + [keyword(field.name, default=field.default, annotation=field.type) for field in fields])
    lines = "".join(f"\n    {field.name}: {field.option.help}" for field in fields)
    call.__doc__ = f"{inspect.getdoc(function)}\n\nKeyword Args:{lines}"
    return call
