"""The symbols of IPA. Stress is marked before the vowel's symbol, as in `ˈa`, and a tone after it, as in `a˥˩`."""

import re
import unicodedata

STRESS_MARKS = "ˈˌ"
TONE_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻˥˦˧˨˩ꜜ"
TIES = "\u0361\u035c"
# Syllable breaks, links, and the brackets, commas and quotes that dictionaries and CSV cells put around phones.
SEPARATORS = ".‿()/[],'\""

_VOWEL_LETTERS = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻ"
_NON_SYLLABIC, _SYLLABIC = "\u032f", "\u0329"
_MARKS = re.compile(f"[{STRESS_MARKS}{TONE_MARKS}]")


def unmarked(phones: str) -> str:
    """One phone, or several, without stress and tone."""
    return _MARKS.sub("", phones)


def is_vowel(phone: str) -> bool:
    """Whether the phone can be the centre of a syllable."""
    symbols = unicodedata.normalize("NFD", unmarked(phone))
    return _SYLLABIC in symbols or (symbols != "" and symbols[0] in _VOWEL_LETTERS and symbols[1:2] != _NON_SYLLABIC)


def is_modifier(character: str) -> bool:
    """Whether the character only qualifies the letter before it, as `ʰ`, `ː` and a tilde do."""
    return unicodedata.category(character) in ("Mn", "Lm", "Sk") or character in TONE_MARKS


def split_ipa(text: str) -> tuple[str, ...]:
    """Unspaced IPA as phones. Modifiers and tied pairs stay with their letter, and stress moves to the next vowel."""
    phones: list[str] = []
    stress = ""
    for character in text:
        if character in STRESS_MARKS:
            stress = character
        elif character in SEPARATORS or character.isspace():
            continue
        elif phones and (is_modifier(character) or phones[-1][-1] in TIES):
            phones[-1] += character
        elif stress and is_vowel(character):
            phones.append(stress + character)
            stress = ""
        else:
            phones.append(character)
    return tuple(phones)
