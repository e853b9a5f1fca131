"""A lexicon's entry."""

from typing import NamedTuple


class Entry(NamedTuple):
    """One pronunciation of one spelling. What a lexicon does not say is empty."""

    word: str
    phones: tuple[str, ...]
    lemma: str = ""
    pos: str = ""
    # Uses per million words, or the probability of this pronunciation among the word's.
    frequency: float = 0.0
    # Every value that the form can have, such as ("Number=Sing", "Person=1", "Person=3").
    morph: tuple[str, ...] = ()
