"""An IPA phone as articulatory features, for each of its three states.

The model learns a vector for each feature and adds them up, so it can score a phone that it never heard.
"""

import unicodedata
from collections import Counter
from functools import lru_cache

from pnm_ray.errors import RowError

# Features by name, each with a weight of at most 1.
Features = dict[str, float]

# A column for each place, with the voiceless and then the voiced consonant; "." where there is none.
_PLACES = (
    *("bilabial", "labiodental", "dental", "alveolar", "postalveolar", "retroflex", "alveolopalatal"),
    *("palatal", "velar", "uvular", "pharyngeal", "glottal"),
)
_REGIONS = ("lips",) * 2 + ("tip",) * 2 + ("blade",) * 3 + ("palate",) + ("back",) * 2 + ("throat",) * 2
_CHART = {
    "stop": "               pb .. .. td .. ʈɖ ȶȡ cɟ kɡ qɢ ʡ. ʔ.",
    "stop implosive": "     .ɓ .. .. .ɗ .. .. .. .ʄ .ɠ .ʛ .. ..",
    "stop click": "         ʘ. .. ǀ. ǁ. ǃ. .. .. ǂ. .. .. .. ..",
    "nasal": "              .m .ɱ .. .n .. .ɳ .ȵ .ɲ .ŋ .ɴ .. ..",
    "trill": "              .ʙ .. .. .r .. .. .. .. .. .ʀ ʜʢ ..",
    "tap": "                .. .ⱱ .. .ɾ .. .ɽ .. .. .. .. .. ..",
    "tap lateral": "        .. .. .. .ɺ .. .. .. .. .. .. .. ..",
    "fricative": "          ɸβ fv θð .. .. .. ɧ. çʝ xɣ χʁ ħʕ hɦ",
    "fricative sibilant": " .. .. .. sz ʃʒ ʂʐ ɕʑ .. .. .. .. ..",
    "fricative lateral": "  .. .. .. ɬɮ .. .. .. .. .. .. .. ..",
    "approximant": "        ʍw .ʋ .. .ɹ .. .ɻ .ɥ .j .ɰ .. .. ..",
    "liquid lateral": "     .. .. .. .l .. .ɭ .. .ʎ .ʟ .. .. ..",
}
_CONSONANTS = {
    letter: (manner, place, bool(voiced))
    for manner, row in _CHART.items()
    for place, pair in enumerate(row.split())
    for voiced, letter in enumerate(pair)
    if letter != "."
}
# How open and how far back, from 0 to 2. The letters after the space are rounded.
_VOWEL_CHART = {
    (0, 0): "i y", (0, 1): "ɨ ʉ", (0, 2): "ɯ u", (0.35, 0.3): "ɪ ʏ", (0.35, 1): "ᵻ ᵿ", (0.35, 1.7): " ʊ",
    (0.7, 0): "e ø", (0.7, 1): "ɘ ɵ", (0.7, 2): "ɤ o", (1, 1): "ə ", (1.3, 0): "ɛ œ", (1.3, 1): "ɜ ɞ",
    (1.3, 1.7): "ʌ ", (1.3, 2): " ɔ", (1.7, 0): "æ ", (1.6, 1): "ɐ ", (2, 0.8): "a ɶ", (2, 2): "ɑ ɒ",
}  # fmt: skip
_VOWELS = {
    letter: (*place, bool(rounded))
    for place, pair in _VOWEL_CHART.items()
    for rounded, letters in enumerate(pair.split(" "))
    for letter in letters
}
_GLIDES = {"j": "i", "w": "u", "ʍ": "u", "ɥ": "y", "ɰ": "ɯ"}
_MARKS = {
    "ʰ": "aspirated", "ʱ": "aspirated", "\u0324": "aspirated", "ː": "long", "\u0303": "nasalised", "ʲ": "palatalised",
    "ʷ": "labialised", "ˠ": "velarised", "ˤ": "velarised", "˞": "rhotic", "ʼ": "tense", "\u0348": "tense",
    "\u031a": "unreleased", "\u0329": "syllabic", "\u030d": "syllabic", "\u032f": "glide", "\u0311": "glide",
    "\u0325": "devoiced", "\u030a": "devoiced",
}  # fmt: skip
_SPELLINGS = str.maketrans(
    {"g": "ɡ", "ɚ": "ə˞", "ɝ": "ɜ˞", "ɫ": "lˠ", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz", "ʨ": "tɕ", "ʥ": "dʑ"}
    | {":": "ː", "ɿ": "ɨ", "ʅ": "ɨ˞", "ɩ": "ɪ", "ɷ": "ʊ", "ε": "ɛ", "ǝ": "ə", "ˀ": "ʼ"}
)
# Stress, tone and finer marks than the features tell apart: by Unicode category, and a few that stand in for them.
_IGNORED_KINDS, _IGNORED = ("Mn", "Lm", "Sk", "Nd", "No", "So", "Sm"), "'.‿-⁽⁾()"


@lru_cache(1 << 12)
def sound_of(phone: str) -> str:
    """The phone in one spelling, without what the model does not listen for, such as stress and tone."""
    letters = unicodedata.normalize("NFD", phone).replace("c\u0327", "ç").translate(_SPELLINGS)
    kept = [letter for letter in letters if letter in _CONSONANTS or letter in _VOWELS or letter in _MARKS]
    others = [letter for letter in letters if letter not in kept and letter not in _IGNORED]
    while kept and kept[0] in _MARKS:
        del kept[0]
    if not kept or any(unicodedata.category(letter) not in _IGNORED_KINDS for letter in others):
        raise RowError(f"unknown phone: {phone[:40]!r} is not IPA")
    return "".join(kept)


def _between(value: float, names: tuple[str, str, str]) -> Features:
    return {name: 1 - abs(value - place) for place, name in enumerate(names) if abs(value - place) < 1}


def _vowel_quality(letter: str) -> Features:
    height, backness, rounded = _VOWELS[letter]
    lips = "rounded" if rounded else "unrounded"
    return _between(height, ("close", "mid", "open")) | _between(backness, ("front", "central", "rear")) | {lips: 1}


def _segment(letter: str, marks: list[str]) -> Features:
    if letter in _VOWELS:
        return dict.fromkeys(["vowel", "sonorant", f"/{letter}/", *(f"{mark} vowel" for mark in marks)], 1.0) | (
            _vowel_quality(letter)
        )
    manners, place, voiced = _CONSONANTS[letter]
    manner, *finer = manners.split()
    if "affricate" in marks:
        manner = "affricate"
    voicing = "voiced" if voiced and "devoiced" not in marks else "voiceless"
    kind = f"{voicing} obstruent" if manner in ("stop", "affricate", "fricative") else "sonorant"
    names = [kind, manner, *finer, _PLACES[place], _REGIONS[place], f"{voicing} {manner}", *marks]
    names += [f"{_REGIONS[place]} {manner}", f"/{letter}/ {manner}"]
    return dict.fromkeys(names, 1.0) | (_vowel_quality(_GLIDES[letter]) if letter in _GLIDES else {})


def _segments(sound: str) -> list[Features]:
    parts: list[tuple[str, list[str]]] = []
    for letter in sound:
        if letter in _MARKS:
            parts[-1][1].append(_MARKS[letter])
        elif parts and _has_manner(parts[-1][0], "stop") and _has_manner(letter, "fricative"):
            parts[-1] = letter, [*parts[-1][1], "affricate"]
        else:
            parts.append((letter, []))
    return [_segment(letter, marks) for letter, marks in parts]


def _has_manner(letter: str, manner: str) -> bool:
    return letter in _CONSONANTS and _CONSONANTS[letter][0].startswith(manner)


def _blend(segments: list[Features]) -> Features:
    total: Counter[str] = Counter()
    for segment in segments:
        total.update(segment)
    return {name: weight / len(segments) for name, weight in total.items()}


@lru_cache(1 << 12)
def describe(sound: str) -> tuple[Features, Features, Features]:
    """The beginning, middle and end of a `sound_of`. They differ where it moves, as a diphthong does."""
    segments = _segments(sound)
    moving = {"moving": 1.0} if len(segments) > 1 else {}
    return segments[0] | moving, _blend(segments[1:-1] or segments) | moving, segments[-1] | moving


def own_features(sound: str, language: str) -> tuple[str, str]:
    """What articulation leaves out: the sound's own character, and its accent in one language."""
    return f"[{sound}]", f"[{sound}] {language}"
