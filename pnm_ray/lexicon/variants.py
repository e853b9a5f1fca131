"""Putting the pronunciations of each word of a user's lexicon in order, the usual one first."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pnm_ray.phones import UNSTRESSED

# With fewer words that have variants, an alphabetical order may be chance.
_SORTED_WORDS = 3


class Variant(NamedTuple):
    # As the file has it.
    written: str
    # Space-separated, in the language's inventory.
    phones: str
    probability: float


def in_order(lexicon: Mapping[str, Sequence[Variant]], familiarity: Callable[[str, str], int]) -> dict[str, str]:
    """Each word's phones joined by `|`: the likeliest first, and else as the file lists them.

    MFA's dictionaries are sorted alphabetically, which puts clipped variants first. Where the order thus says nothing,
    the lowest `familiarity(word, phones)` wins.
    """
    listed = [[variant.written for variant in variants] for variants in lexicon.values() if len(variants) > 1]
    alphabetical = len(listed) >= _SORTED_WORDS and all(written == sorted(written) for written in listed)

    def ordered(word: str, variants: Sequence[Variant]) -> str:
        def rank(variant: Variant) -> tuple[float, int, bool]:
            usual = familiarity(word, variant.phones) if alphabetical else 0
            return -variant.probability, usual, _is_clipped(variant, variants)

        return "|".join(dict.fromkeys(variant.phones for variant in sorted(variants, key=rank)))

    return {word: ordered(word, found) if len(found) > 1 else found[0].phones for word, found in lexicon.items()}


def _is_clipped(variant: Variant, variants: Sequence[Variant]) -> bool:
    """Whether it is the start of another variant. A list in ARPABET, such as CMUdict, is in order as it stands."""
    is_ipa = variant.written.split()[0] not in UNSTRESSED
    return is_ipa and any(other.phones.startswith(variant.phones + " ") for other in variants)
