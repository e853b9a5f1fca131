"""The shipped French lexicon."""

from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from pnm_ray.lexicon.shipped import load_arrays, unpack_lines

PATH = Path(__file__).parent / "data" / "lexicon.npz"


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


class FrenchLexicon:
    """Senses by `spelling`, the commonest first. An entry is parsed only when it is asked for."""

    def __init__(self) -> None:
        self._arrays = load_arrays(PATH)
        self._entries = self._table("words", "entries")

    def _table(self, keys: str, values: str) -> dict[str, str]:
        return dict(zip(unpack_lines(self._arrays.pop(keys)), unpack_lines(self._arrays.pop(values)), strict=True))

    @cached_property
    def names(self) -> dict[str, str]:
        """The phones of names and rare words, which have no senses. A name that is also a word keeps its capital."""
        return self._table("names", "name_phones")

    @cached_property
    def accented(self) -> dict[str, str]:
        """The commonest word that each spelling without accents may stand for."""
        return self._table("bare", "accented")

    @cached_property
    def english(self) -> dict[str, str]:
        """English words and names, in French phones."""
        return self._table("english", "english_phones")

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
def lexicon() -> FrenchLexicon:
    return FrenchLexicon()
