"""The shipped French lexicon, and users' own."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pnm_ray.errors import PnmError, RowError
from pnm_ray.lang.en.dictionary import lexicon_lines
from pnm_ray.lang.fr.convention import spelling
from pnm_ray.lexicon.shipped import unpack_lines
from pnm_ray.phones import parse_french

PATH = Path(__file__).parent / "data" / "lexicon.npz"
VERSION = 1


class Sense(NamedTuple):
    """One part of speech of one spelling."""

    # Space-separated.
    phones: str
    # Lexique's category, such as NOM or ART:def.
    pos: str
    lemma: str
    # Per million words.
    frequency: float
    # Gender and number ("fs"), then a verb's inflections ("ind:pre:3s"), joined by ";".
    inflection: str


class Lexicon:
    """Senses by `spelling`, the commonest first. An entry is parsed only when it is asked for."""

    def __init__(self, entries: dict[str, str], names: dict[str, str]) -> None:
        self._entries = entries
        # The phones of names and rare words, which have no senses. A name that is also a word keeps its capital.
        self.names = names

    def __contains__(self, word: str) -> bool:
        return word in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def senses(self, word: str) -> list[Sense]:
        entry = self._entries.get(word)
        rows = [sense.split("\t") for sense in entry.split("|")] if entry else []
        return [Sense(phones, pos, lemma or word, float(count), forms) for phones, pos, lemma, count, forms in rows]

    def pronunciations(self, word: str) -> list[str]:
        """A word's different phones, the commonest first."""
        entry = self._entries.get(word)
        if entry is None:
            return []
        if "|" not in entry:
            return [entry.partition("\t")[0]]
        return list({sense.partition("\t")[0]: None for sense in entry.split("|")})

    def usual(self, word: str) -> tuple[str, str] | None:
        """The phones and the part of speech of a word's commonest sense."""
        entry = self._entries.get(word)
        if entry is None:
            return None
        phones, pos, _ = entry.split("\t", 2)
        return phones, pos

    def phones(self, word: str, pos: str) -> str | None:
        """The phones of the commonest sense that fits the part of speech, or else of the commonest of all."""
        senses = self.senses(word)
        verb = pos in ("VER", "AUX")
        fitting = [sense for sense in senses if sense.pos == pos] or [
            sense for sense in senses if (sense.pos in ("VER", "AUX")) == verb
        ]
        return (fitting or senses)[0].phones if senses else None


@cache
def lexicon() -> Lexicon:
    with np.load(PATH, allow_pickle=False) as archive:
        if archive["version"] != VERSION:
            raise PnmError(f"{PATH} belongs to another version of pnm_ray; reinstall the package")
        tables = (("words", "entries"), ("names", "name_phones"))
        return Lexicon(*(dict(zip(*(unpack_lines(archive[part]) for part in table), strict=True)) for table in tables))


def read_user_lexicon(path: str | None) -> dict[str, str]:
    """Phones by `spelling`, from lines of a word and its IPA. A word's first line wins. None gives no entries."""
    if path is None:
        return {}
    entries: dict[str, str] = {}
    for number, line in enumerate(lexicon_lines(path), 1):
        fields = re.sub(r"(^|\s)#.*", "", line).split()
        if not fields:
            continue
        # The Montreal Forced Aligner's dictionaries have probabilities between the word and its phones.
        symbols = [field for field in fields[1:] if not re.fullmatch(r"\d*\.?\d+", field)]
        try:
            phones = parse_french(" ".join(symbols))
            if not phones:
                raise RowError("it has no phones")
        except RowError as error:
            raise PnmError(f"{path}, line {number}: {error}; write a word and its IPA, as in: Metz m ɛ s") from None
        entries.setdefault(spelling(fields[0]), " ".join(phones))
    if not entries:
        raise PnmError(f"the lexicon {path} has no entries")
    return entries
