"""The shipped English dictionary, and users' own lexicons.

An entry is one string: its pronunciations joined by `|`, the usual one first, each in ARPABET with stress digits.
"""

import re
from functools import cache

from pnm_ray.errors import PnmError
from pnm_ray.files import read_bytes, tab_separated
from pnm_ray.lexicon.shipped import load_arrays, unpack_lines
from pnm_ray.phones import IPA_STRESS, IPA_TO_ARPABET, UNSTRESSED, UNSTRESSED_IPA

# Values of `source` in `words`.
DICTIONARY = "dictionary"
LEXICON = "lexicon"
HOMOGRAPH = "homograph"

# The narrower symbols of the Montreal Forced Aligner's English phone set.
_MFA_PHONES = {
    "a": "AA", "ɒ": "AA", "ɐ": "AH", "e": "EY", "o": "OW", "ʉ": "UW", "aj": "AY", "aw": "AW", "ej": "EY", "ow": "OW",
    "əw": "OW", "əʊ": "OW", "ɔj": "OY", "c": "K", "ɟ": "G", "ç": "HH", "ɲ": "N", "ɱ": "M", "ʎ": "L", "ɾ": "D",
    "ɾ̃": "N", "ʔ": "T", "ʈ": "T", "ɖ": "D", "ʋ": "V", "t̪": "TH", "d̪": "DH", "m̩": "AH0 M", "n̩": "AH0 N",
    "ɫ̩": "AH0 L", "l̩": "AH0 L",
}  # fmt: skip
_IPA_PHONES = IPA_TO_ARPABET | {ipa: phone for phone, ipa in UNSTRESSED_IPA.items()} | _MFA_PHONES
_STRESS_DIGITS = {mark: digit for digit, mark in IPA_STRESS.items()}
_NOISE = {"spn", "sil", "sp"}
_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
_NUMBER = re.compile(r"-?\d*\.?\d+(e-?\d+)?")


@cache
def cmudict() -> dict[str, str]:
    """CMUdict 0.7a, by lower-case word."""
    arrays = load_arrays("cmudict.npz")
    return dict(zip(unpack_lines(arrays["words"]), unpack_lines(arrays["entries"]), strict=True))


def first(entry: str) -> str:
    return entry.partition("|")[0]


def _arpabet(symbol: str) -> str | None:
    if symbol.upper() in UNSTRESSED and symbol not in _IPA_PHONES:
        return symbol.upper()
    phone = _IPA_PHONES.get(symbol.strip("ˈˌːʰʲʷ"))
    stressed = f"{phone}{_STRESS_DIGITS.get(symbol[0], '')}"
    return stressed if stressed in UNSTRESSED else phone


def lexicon_lines(path: str) -> list[str]:
    try:
        return tab_separated(read_bytes(path).decode("utf-8-sig").splitlines())
    except UnicodeDecodeError as error:
        raise PnmError(f"the lexicon {path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def read_lexicon(path: str | None) -> dict[str, str]:
    """A lexicon in CMUdict's or the Montreal Forced Aligner's format, by lower-case word. None gives an empty one."""
    if path is None:
        return {}
    variants: dict[str, list[tuple[float, str]]] = {}
    for number, line in enumerate(lexicon_lines(path), 1):
        fields = re.sub(r"\s#.*", "", line).split()
        if not fields or fields[0] == "#" or fields[0].startswith(";;;"):
            continue
        word, *symbols = fields
        weights = []
        while symbols and _NUMBER.fullmatch(symbols[0]):
            weights.append(symbols.pop(0))
        if len(symbols) == 1 and symbols[0].lower() in _NOISE:
            continue
        phones = [_arpabet(symbol) for symbol in symbols]
        if not phones or None in phones:
            problem = f"{symbols[phones.index(None)]!r} is not an English phone" if phones else "it has no phones"
            raise PnmError(f"{path}, line {number}: {problem}; write a word and then its phones, as in: pnm P IY1")
        # A whole number is NLTK's count of variants; the aligner's probabilities have a decimal point.
        probability = float(weights[0]) if weights and "." in weights[0] else 1.0
        key = _VARIANT_NUMBER.sub("", word).replace("’", "'").lower()
        variants.setdefault(key, []).append((probability, " ".join(filter(None, phones))))
    if not variants:
        raise PnmError(f"the lexicon {path} has no entries")
    return {
        word: "|".join(phones for _, phones in sorted(found, key=lambda variant: -variant[0]))
        for word, found in variants.items()
    }
