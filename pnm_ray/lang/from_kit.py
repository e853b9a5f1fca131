"""A language that is known only by a tagger of the kit."""

import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from pnm_ray.errors import PnmError
from pnm_ray.inventory import ARPABET_INVENTORY, Inventory
from pnm_ray.ipa import unmarked
from pnm_ray.kit.folder import MODEL, ModelFolder
from pnm_ray.lang.base import Language
from pnm_ray.lang.registry import named, subtags
from pnm_ray.phones import UNSTRESSED
from pnm_ray.text import cldr

if TYPE_CHECKING:
    from pnm_ray.text.grammar import Grammar

# BCP 47's code for a language that is not known.
_UNDETERMINED = "und"


class NewLanguage(Language):
    """One that does not ship, by its code or its English name."""

    def __init__(self, name: str | None) -> None:
        code, *rest = subtags(cldr.code_of(name or "") or name or _UNDETERMINED)
        self.tag = "-".join([code, *(part.upper() if len(part) == 2 else part.title() for part in rest)])
        self.name = cldr.english_name(self.locale) or name or "the kit model's language"
        self.inventory = Inventory(())

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        return {}


class KitLanguage(NewLanguage):
    seconds_per_megabyte = 1.0

    def __init__(self, folder: ModelFolder, phones: set[str]) -> None:
        super().__init__(folder.settings.get("language"))
        self._folder, self.tagger = folder, folder.url
        is_arpabet = phones <= UNSTRESSED.keys()
        self.inventory = ARPABET_INVENTORY if is_arpabet else Inventory(sorted({*map(unmarked, phones)} - {""}))
        self.alphabet = folder.vocabulary.alphabet

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        return self._folder.lexicon

    def grammar(self) -> "Grammar | None":
        shipped = named(self.tag)
        return shipped.grammar() if shipped else super().grammar()


def kit_language(source: str) -> Language:
    """A shipped language whose tagger was retrained keeps all else that it has."""
    path = os.path.join(os.path.expanduser(source), MODEL)
    return _loaded(source, (os.path.abspath(path), os.stat(path).st_mtime_ns) if os.path.exists(path) else None)


@lru_cache(maxsize=8)
def _loaded(source: str, stamp: object) -> Language:
    folder = ModelFolder(source if "://" in source else os.path.abspath(os.path.expanduser(source)))
    if folder.vocabulary.direction != "g2p":
        raise PnmError(f"{source} reads phones as letters; --language takes a model trained with --direction g2p")
    phones = {phone for output in folder.vocabulary.outputs for phone in output}
    shipped = named(folder.settings.get("language") or _UNDETERMINED)
    if shipped and shipped.tagger and set(map(shipped.inventory.unmarked, phones)) <= set(shipped.inventory.phones):
        return shipped.with_tagger(folder.url)
    return KitLanguage(folder, phones)
