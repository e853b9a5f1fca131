"""Which words are homographs, their two readings with stress, and the parts of speech that each reading can be."""

import csv
import gzip
import json
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pnm_ray.lang.en.dictionary import cmudict
from pnm_ray.lang.en.exact.g2p_en import homographs as g2p_en_homographs
from pnm_ray.lang.en.spoken.morphology import with_clitic
from pnm_ray.lang.en.spoken.pronounce import without_stress

HERE = Path(__file__).parent
_SLOTS = {"nou": ("NN", "NNP"), "adj": ("JJ",), "vrb": ("VB",), "geo": ("NNP",), "nam": ("NNP",)}
_WITH_S = {"NN": "NNS", "VB": "VBZ", "NNP": "NNP"}
# Three readings become two where two of them have the same phones.
_SAME = {"august_adj": "august", "mobile_nou-art": "mobile_geo"}
# In these -s forms only one reading occurs, or the noun's ending is irregular.
_NO_PLURAL = frozenset(
    """affects allies contents houses mouths jobs minutes mates sakes rodeos readings mobiles leads rows wounds
    closes closers doves basses polishes augusts buffets entrances exposes nestles perfects frequents ravels
    mopeds invalids refuses produces progresses absents reads bolognas celtics allys""".split()
)
# g2p_en lists these, but a speaker of today says them one way.
_ONE_READING = frozenset(
    """essay essays instinct inverse mandate misconduct processing prostrate purport quadruple quadruples rampage
    rampages relaying undertaking undertakings impress refresh surmise surmises decoy decoys discourse discourses
    introvert introverts prefix prefixes presage presages accents curate rethink rethinks""".split()
)


class Sense(NamedTuple):
    wordid: str
    phones: str
    slots: tuple[str, ...]


class Example(NamedTuple):
    wordid: str
    text: str
    start: int


Inventory = dict[str, list[Sense]]


def verb_sides(inventory: Inventory) -> np.ndarray:
    """1 where only the second reading is a verb, -1 where only the first is. Such words share what they learn."""
    verbs = np.array([[sense.slots in (("VB",), ("VBZ",)) for sense in senses] for senses in inventory.values()], int)
    return verbs[:, 1] - verbs[:, 0]


def word_of(wordid: str) -> str:
    return wordid.partition("_")[0]


def _rows(path: Path) -> list[dict[str, str]]:
    lines = [line for line in path.read_text().splitlines() if line[0] != "#"]
    return list(csv.DictReader(lines, delimiter="\t"))


def _main_stress(phones: str) -> int:
    return "".join(re.findall("[012]", phones)).find("1")


def _stressed(wordid: str, phones: str) -> str:
    """The phones with the stress of the closest listed pronunciation. Of equals, a verb takes the later stress."""
    word, vowels = word_of(wordid), len(re.findall(r"\b[AEIOU]", phones))
    listed = cmudict().get(word, "").split("|") + list(g2p_en_homographs().get(word, ())[:2])
    lean = -1 if "vrb" in wordid or "_" not in wordid else 1

    def distance(variant: str) -> tuple[int, int]:
        pairs = zip(without_stress(variant).split(), phones.split(), strict=False)
        return sum(theirs != ours for theirs, ours in pairs), lean * _main_stress(variant)

    fitting = [variant for variant in listed if len(re.findall("[012]", variant)) == vowels]
    marks = iter(re.findall("[012]", min(fitting, key=distance)) if fitting else "1" + "0" * vowels)
    stressed = " ".join(phone + next(marks) if phone[0] in "AEIOU" else phone for phone in phones.split())
    return stressed.replace("AH2 T", "AH0 T")


def _slots(wordid: str) -> tuple[str, ...]:
    word, _, classes = wordid.partition("_")
    slots = [slot for name in classes.split("-") for slot in _SLOTS.get(name, ())] or ["NN", "NNP", "JJ"]
    inflected = word.endswith("s") and not word.endswith(("ss", "us"))
    return tuple(_WITH_S.get(slot, slot) if inflected else slot for slot in slots)


def read_inventory(folder: Path) -> dict[str, list[Sense]]:
    listed = {row["wordid"]: row["arpabet"] for row in _rows(folder / "homograph_readings.tsv")}
    more = {row["wordid"]: row for row in _rows(HERE / "more_readings.tsv")}
    inventory: dict[str, list[Sense]] = {}
    for wordid in (wordid for wordid in listed | more if wordid not in _SAME):
        row = more.get(wordid, {})
        phones = row.get("phones") or _stressed(wordid, listed[wordid])
        slots = tuple(row.get("slots", "").split()) or _slots(wordid)
        inventory.setdefault(word_of(wordid), []).append(Sense(wordid, phones, slots))

    # The rest of g2p_en's list differs in stress alone. It has some pairs the wrong way round.
    for word, entry in g2p_en_homographs().items():
        noun, verb = sorted(entry[:2], key=_main_stress)
        plural = word.endswith("s") and {word[:-1], word[:-2]} & inventory.keys()
        if without_stress(noun) == without_stress(verb) and not plural and word not in {*inventory, *_ONE_READING}:
            pairs = ((f"{word}_nou", noun), (f"{word}_vrb", verb))
            inventory[word] = [Sense(wordid, phones, _slots(wordid)) for wordid, phones in pairs]

    for word, senses in list(inventory.items()):
        plural = word + ("es" if word.endswith(("s", "sh", "x")) else "s")
        slots = [tuple(_WITH_S[slot] for slot in sense.slots if slot in _WITH_S) for sense in senses]
        if plural in cmudict() and plural not in {*inventory, *_NO_PLURAL} and all(slots):
            inventory[plural] = [
                Sense(plural + sense.wordid[len(word) :], with_clitic(sense.phones, "s"), its_slots)
                for sense, its_slots in zip(senses, slots, strict=True)
            ]
    return {word: senses for word, senses in inventory.items() if senses[0].phones != senses[1].phones}


def read_wikipedia(folder: Path) -> list[Example]:
    with gzip.open(folder / "homographs_train.jsonl.gz", "rt") as lines:
        rows = list(map(json.loads, lines))
    return [Example(_SAME.get(row["wordid"], row["wordid"]), row["text"], row["start"]) for row in rows]


def read_sentences(name: str) -> list[Example]:
    examples = []
    for line in (HERE / name).read_text().splitlines():
        wordid, _, sentences = line.partition(": ")
        for text in sentences.split(" | ") if line[0] != "#" else ():
            match = re.search(rf"(?i)\b{word_of(wordid)}\b", text)
            assert match, f"{text!r} lacks the word of {wordid}"
            examples.append(Example(wordid, text, match.start()))
    return examples
