"""WordNet's definitions and example sentences, from the folder of its `data.*` files (Debian's wordnet-base)."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scripts.homographs.inventory import Example, Inventory, verb_sides, word_of

# For each file, the slot of a word as it is listed, and with an -s.
_SLOTS = {"noun": ("NN", "NNS"), "verb": ("VB", "VBZ"), "adj": ("JJ",), "adv": ("RB",)}


class Gap(NamedTuple):
    """A word of a sentence whose part of speech is known."""

    slot: str
    word: str
    text: str
    start: int


def _gaps(lemmas: list[str], text: str, slots: tuple[str, ...]) -> Iterator[Gap]:
    for match in re.finditer(r"(?<![\w'-])[A-Za-z]+(?![\w'-])", text):
        word = match[0].lower()
        if word in lemmas:
            yield Gap(slots[0], word, text, match.start())
        elif len(slots) > 1 and word[-1] == "s" and (word[:-1] in lemmas or word.removesuffix("es") in lemmas):
            yield Gap(slots[1], word, text, match.start())


def read_wordnet(folder: Path) -> tuple[list[str], list[Gap]]:
    """Every definition and example, and the word that each example shows."""
    texts, gaps = [], []
    for name, slots in _SLOTS.items():
        for line in (folder / f"data.{name}").read_text().splitlines():
            head, _, gloss = line.partition(" | ")
            if gloss and line[0] != " ":
                fields = head.split()
                lemmas = [field.partition("(")[0] for field in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
                examples = re.findall('"([^"]+)"', gloss)
                texts += [gloss.partition('"')[0].strip("; "), *examples]
                gaps += [gap for text in examples for gap in _gaps(lemmas, text, slots)]
    return texts, gaps


def settled_by_slot(gaps: list[Gap], inventory: Inventory) -> list[Example]:
    """The gaps that are homographs of which only one reading has that part of speech."""
    examples = []
    for slot, word, text, start in gaps:
        fitting = [sense for sense in inventory.get(word, ()) if slot in sense.slots]
        if len(fitting) == 1:
            examples.append(Example(fitting[0].wordid, text, start))
    return examples


def as_gaps(examples: list[Example], inventory: Inventory) -> list[Gap]:
    """The examples whose reading settles whether the word is a verb."""
    sides = dict(zip(inventory, verb_sides(inventory), strict=True))
    slots = {sense.wordid: sense.slots[0] for senses in inventory.values() for sense in senses}
    return [
        Gap(slots[wordid], word_of(wordid), text, start) for wordid, text, start in examples if sides[word_of(wordid)]
    ]
