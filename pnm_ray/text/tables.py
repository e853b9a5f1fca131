"""Short ways to write a language's tables."""

from typing import NamedTuple

_GENDERS = {"m": "masculine", "f": "feminine", "n": "neuter", "-": ""}


class Noun(NamedTuple):
    """Something that is counted."""

    # One for each of the grammar's `plurals`. The last serves for any that follow.
    forms: tuple[str, ...]
    gender: str = "masculine"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def pairs(table: str) -> dict[str, str]:
    """A table written as `key=value; key=value`."""
    return {key: " ".join(value.split()) for key, value in (entry.strip().split("=", 1) for entry in table.split(";"))}


def noun(written: str) -> Noun:
    """A noun written as `singular/plural`, with `:f` or `:n` after it unless it is masculine.

    After `:-`, a number is said as it is on its own.
    """
    forms, _, gender = written.partition(":")
    return Noun(tuple(forms.split("/")), _GENDERS[gender or "m"])


def nouns(table: str) -> dict[str, Noun]:
    """A table written as `km=kilómetro/kilómetros; t|T=tonelada/toneladas:f`."""
    return {key: noun(value) for keys, value in pairs(table).items() for key in keys.split("|")}
