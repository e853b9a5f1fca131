"""The shipped English dictionary. Its phones are ARPABET with stress digits."""

from functools import cache
from pathlib import Path

from pnm_ray.lexicon.shipped import load_dictionary

DATA = Path(__file__).parent / "data"


@cache
def cmudict() -> dict[str, str]:
    """CMUdict 0.7a, by lower-case word."""
    return load_dictionary(DATA / "cmudict.npz")
