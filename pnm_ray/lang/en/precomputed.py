"""What the `spoken` rules make of the commonest words that the dictionary lacks, worked out in advance for speed."""

from bisect import bisect_left
from functools import cache

from pnm_ray.lang.en.dictionary import DATA
from pnm_ray.lang.readings import Word
from pnm_ray.lexicon.shipped import load_arrays, unpack_lines

FILE = DATA / "precomputed.npz"


@cache
def lines() -> list[str]:
    """Sorted, and each a word, its phones and their source. A dict would be slower to make than to use."""
    return unpack_lines(load_arrays(FILE)["lines"])


def look_up(words: list[str]) -> list[Word | None]:
    table = lines() if words else []
    # In order, so that the searches stay in the processor's cache.
    nearest = {word: table[bisect_left(table, word) % len(table)] for word in sorted(words)}
    fields = [nearest[word].split("\t") for word in words]
    return [Word(word, one[1], one[2]) if one[0] == word else None for word, one in zip(words, fields, strict=True)]
