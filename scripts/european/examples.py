"""Turning pronunciations into what a LetterNet learns: a label for each letter, and the stressed letter."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from scripts.european.sources import STRESS, Phones, is_held_out, stressed_place, unstressed, with_stress

UNKNOWN = -1


class LetterExample(NamedTuple):
    word: str
    labels: tuple[str, ...] | None  # what each letter is read as, without stress, if that is known
    stress: int  # the stressed letter's place, or UNKNOWN


class NetRecipe(NamedTuple):
    bits: int  # the table has 2 ** bits rows
    channels: int
    epochs: int
    forgetting: float  # the share of long n-grams that are swapped for random ones
    dropout: float = 0.0
    continues: bool = False  # whether it goes on, more gently, from the network that is already saved


def align_letters(pronunciations: Mapping[str, Phones]) -> dict[str, LetterExample]:
    """A label is its phones with a space before each. Words that cannot be aligned are left out."""
    from pnm_ray.training.tagger.prepare.em import learn_aligner

    pairs = [(tuple(word), unstressed(phones)) for word, phones in pronunciations.items()]
    aligner = learn_aligner(pairs[:: len(pairs) // 60_000 + 1], longest_label=2)
    examples = {}
    for (word, phones), (_, plain) in zip(pronunciations.items(), pairs, strict=True):
        if labels := aligner(word, plain):
            place = stressed_place(phones)
            stress = UNKNOWN if place is None else sum(end <= place for end in accumulate(map(len, labels)))
            examples[word] = LetterExample(word, tuple(" ".join(("", *label)) for label in labels), stress)
    return examples


def stressed_label(label: str, vowels: Collection[str]) -> str | None:
    phones = tuple(label.split())
    place = next((place for place, phone in enumerate(phones) if phone in vowels), None)
    return None if place is None else " ".join(("", *with_stress(phones, place)))


def spell_example(example: LetterExample, vowels: Collection[str]) -> Phones | None:
    """The example's phones, if it has them and a stressed vowel."""
    _, labels, stress = example
    if labels is None or stress == UNKNOWN:
        return None
    text = "".join((*labels[:stress], stressed_label(labels[stress], vowels) or "", *labels[stress + 1 :]))
    return tuple(text.split()) if STRESS in text else None


def train_guesser(
    varieties: Sequence[Mapping[str, LetterExample]], vowels: Collection[str], recipe: NetRecipe, path: Path
) -> None:
    from scripts.european.training import train_letter_net

    seen = [[example for word, example in variety.items() if not is_held_out(word)] for variety in varieties]
    labels = {label for examples in seen for example in examples for label in example.labels or ()}
    stressed = {label: marked for label in labels if (marked := stressed_label(label, vowels))}
    print(f"training on {sum(map(len, seen)):,} words", flush=True)
    train_letter_net(seen, stressed, recipe, path)
