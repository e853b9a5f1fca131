"""French is written in IPA: the 36 phones of Lexique, with one `a` and with `œ̃` kept apart from `ɛ̃`."""

from pnm_ray.inventory import Inventory

FRENCH_VOWELS = ("a", "e", "ɛ", "i", "o", "ɔ", "u", "y", "ø", "œ", "ə", "ɑ̃", "ɛ̃", "ɔ̃", "œ̃")
FRENCH_GLIDES = ("j", "w", "ɥ")
FRENCH_CONSONANTS = ("p", "b", "t", "d", "k", "ɡ", "f", "v", "s", "z", "ʃ", "ʒ", "m", "n", "ɲ", "ŋ", "l", "ʁ")
FRENCH = (*FRENCH_VOWELS, *FRENCH_GLIDES, *FRENCH_CONSONANTS)

_SPELLINGS = {
    "r": "ʁ", "ʀ": "ʁ", "χ": "ʁ", "x": "ʁ", "ɑ": "a", "ã": "ɑ̃", "õ": "ɔ̃", "ẽ": "ɛ̃", "ʔ": "", "-": "",
    "c": "k", "ɟ": "ɡ", "ʎ": "l j", "mʲ": "m j",
}  # fmt: skip
INVENTORY = Inventory(FRENCH, _SPELLINGS, marked=False)
parse_french = INVENTORY.parse
