"""Finding a language, however a user or a corpus names it."""

import importlib
import os
import pkgutil
import re
from functools import cache

from pnm_ray import lang
from pnm_ray.errors import PnmError
from pnm_ray.lang.base import Language
from pnm_ray.lang.options import DEFAULT_LANGUAGE

DEFAULT = DEFAULT_LANGUAGE


@cache
def languages() -> tuple[Language, ...]:
    folders = [module.name for module in pkgutil.iter_modules(lang.__path__) if module.ispkg]
    modules = [importlib.import_module(f"{lang.__name__}.{folder}") for folder in sorted(folders)]
    return tuple(language for module in modules for language in getattr(module, "LANGUAGES", ()))


def subtags(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s_(),-]+", name.casefold()))


@cache
def _by_name() -> dict[tuple[str, ...], Language]:
    return {subtags(name): one for one in languages() for name in (one.tag, one.name, *one.aliases)}


def named(name: str) -> Language | None:
    """From a code, a tag or a name, in any case. A region that has no variety of its own gets the bare code's."""
    parts = subtags(name)
    if "/" in name or not parts:
        return None
    # A script, as in zh-Hant-HK, may stand before the region.
    candidates = parts, (parts[0], parts[-1]), parts[:2], parts[:1]
    found = next((_by_name()[key] for key in candidates if key in _by_name()), None)
    # A kit model's folder may well be called fr-model.
    return None if parts not in _by_name() and os.path.exists(os.path.join(name, "model.json")) else found


def choices() -> str:
    return ", ".join(language.tag for language in languages())


def find(name: str) -> Language:
    """The language that `--language` names, which may be the folder of a kit model."""
    if language := named(name):
        return language
    if "://" not in name and not os.path.isdir(os.path.expanduser(name)):
        raise PnmError(f"unknown language {name!r}; choose from {choices()}, or give the folder of `pnm kit export`")
    from pnm_ray.lang.from_kit import kit_language

    return kit_language(name)


def for_training(name: str | None) -> Language:
    """A language that a tagger is made for, which need not be one that ships."""
    from pnm_ray.lang.from_kit import NewLanguage

    return (name and named(name)) or NewLanguage(name)
