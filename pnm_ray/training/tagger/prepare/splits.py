"""Holding words out by lemma, so that no form of a test word is trained on."""

import bisect
import zlib
from collections.abc import Collection, Sequence

from rapidfuzz.distance import Prefix

from pnm_ray.lexicon.entry import Entry

# Per million words. A model must know "être" and "de", so lemmas with a form this common are never held out.
_ESSENTIAL = 100
_SHORTEST_STEM = 4
_LONGEST_ENDING = 4


def draw(key: str) -> float:
    """A number in [0, 1) that depends on `key` alone, so a word keeps its split when the lexicon grows."""
    return zlib.crc32(key.encode()) * 2654435761 % 2**32 / 2**32


def families(entries: Sequence[Entry]) -> dict[str, str]:
    """Each spelling's family: the first in order of all the words and lemmas that it is linked to."""
    parents: dict[str, str] = {}

    def root(name: str) -> str:
        while (parent := parents.setdefault(name, name)) != name:
            parents[name] = parents[parent]
            name = parent
        return name

    def link(one: str, other: str) -> None:
        first, second = sorted((root(one), root(other)))
        parents[second] = first

    lemmatised = sorted({entry.word for entry in entries if entry.lemma})
    for entry in entries:
        if entry.lemma:
            link(entry.word, entry.lemma)
    for word in {entry.word for entry in entries}.difference(lemmatised):
        # A word from a lexicon without lemmas may be a form of another lexicon's word with the same stem.
        at = bisect.bisect(lemmatised, word)
        stems = [(Prefix.similarity(word, near), near) for near in lemmatised[max(at - 1, 0) : at + 1]]
        length, relative = max(stems, default=(0, ""))
        if length >= max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING):
            link(word, relative)
    return {entry.word: root(entry.word) for entry in entries}


def split_words(entries: Sequence[Entry], dev: float, test: float, excluded: Collection[str]) -> dict[str, str]:
    """The split of each spelling. `excluded` words have none."""
    family = families(entries)
    essential = {family[entry.word] for entry in entries if entry.frequency >= _ESSENTIAL}

    def split(name: str) -> str:
        share = 1.0 if name in essential else draw(name)
        return "test" if share < test else "dev" if share < test + dev else "train"

    return {word: split(name) for word, name in family.items() if word not in excluded}
