"""Typed training settings, read from YAML and overridden on the command line."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from pnm_ray import storage
from pnm_ray.errors import PnmError

# A wheel holds a copy of the checkout's jobs/recipes.
_FOLDERS = (Path(__file__).parents[1] / "data" / "recipes", Path(__file__).parents[2] / "jobs" / "recipes")


class Recipe(BaseModel):
    """The base of every recipe and of its sections. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    # Settings that change how a run uses its machines, and not what it learns: a run resumes with other values.
    operational: ClassVar[frozenset[str]] = frozenset()

    def identity(self) -> dict[str, Any]:
        """The settings that a resumed run must share with the first. One in a section is named `section.key`."""
        settings: dict[str, Any] = {}
        for name, value in self.model_dump(mode="json", exclude=set(self.operational)).items():
            if isinstance(section := getattr(self, name), Recipe):
                settings |= {f"{name}.{key}": inner for key, inner in section.identity().items()}
            else:
                settings[name] = value
        return settings


SomeRecipe = TypeVar("SomeRecipe", bound=Recipe)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would silently keep the last of two values.
        keys = [key.value for key, _ in node.value]
        for key in keys:
            if keys.count(key) > 1:
                raise yaml.YAMLError(f"{key} is set twice")
        return super().construct_mapping(node, deep)


def shipped_recipes() -> dict[str, Path]:
    return {path.stem: path for folder in _FOLDERS for path in sorted(folder.glob("*.yaml"))}


def load_recipe(
    kind: type[SomeRecipe],
    source: str | Path | None = None,
    overrides: Sequence[str] = (),
    flags: Mapping[str, Any] | None = None,
) -> SomeRecipe:
    """`kind`'s defaults, then a YAML file or shipped recipe, then `KEY=VALUE` overrides, then `flags` that aren't None.

    A key inside a section is written `section.key`.
    """
    values = _read(str(source)) if source else {}
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals:
            raise PnmError(f"write a setting as KEY=VALUE, not {override!r}")
        # Pydantic reads plain values by the field's own type; YAML would make a language code such as `no` False.
        structured = text.strip().startswith(("[", "{")) or text.strip() in ("null", "")
        _assign(values, key.strip(), _parse(text, key) if structured else text.strip())
    for key, value in (flags or {}).items():
        if value is not None:
            _assign(values, key, value)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise PnmError("bad recipe: " + "; ".join(_explain(kind, fault) for fault in error.errors())) from None


def _read(source: str) -> dict[str, Any]:
    url, shipped = storage.absolute(source), shipped_recipes()
    if not storage.stat(url):
        if source.removesuffix(".yaml") not in shipped:
            raise PnmError(f"there is no recipe {source}; give a YAML file or one of {', '.join(shipped)}")
        url = str(shipped[source.removesuffix(".yaml")])
    values = _parse(storage.read_bytes(url), source) or {}
    if not isinstance(values, dict):
        raise PnmError(f"{source} is not a recipe: it should have a `key: value` line for each setting")
    return values


def _parse(text: str | bytes, name: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise PnmError(f"{name} is not valid YAML in UTF-8: {' '.join(str(error).split())}") from None


def _assign(values: dict[str, Any], key: str, value: Any) -> None:
    *sections, name = key.replace("-", "_").split(".")
    for section in sections:
        if not isinstance(values.get(section), dict):
            values[section] = {}
        values = values[section]
    values[name] = value


def _keys(kind: type[BaseModel], prefix: str = "") -> list[str]:
    keys = []
    for name, field in kind.model_fields.items():
        section = field.annotation
        keys += _keys(section, f"{prefix}{name}.") if isinstance(section, type(BaseModel)) else [prefix + name]
    return keys


def _explain(kind: type[Recipe], fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":
        return f"{key}: {fault['msg']}".removeprefix(": ").replace("Value error, ", "")
    keys = _keys(kind)
    close = [known for known in keys if known.endswith(f".{key}")] or difflib.get_close_matches(key, keys, 1)
    return f"unknown key {key}" + (f" (did you mean {close[0]}?)" if close else f" (the keys are {', '.join(keys)})")
