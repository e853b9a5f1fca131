"""The shipped English dictionaries, by lower-case word. Their phones are ARPABET with stress digits."""

from functools import cache
from pathlib import Path

from pnm_ray.lexicon.shipped import load_dictionary

DATA = Path(__file__).parent / "data"


@cache
def cmudict() -> dict[str, str]:
    """CMUdict 0.7a, which the exact rule sets must keep to."""
    return load_dictionary(DATA / "cmudict.npz")


@cache
def current_dictionary() -> dict[str, str]:
    """Today's CMUdict and misaki's American words, for the `spoken` rules."""
    return load_dictionary(DATA / "lexicon.npz")
