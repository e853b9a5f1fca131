"""Folding Unicode text into the few characters that the scanner knows, while keeping where each was written."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

# Parts a character that is a whole number, such as ❷ or ½, from the digits beside it.
APART = "\x1f"
# Stands before the letters of a character that is a Roman numeral, such as Ⅷ.
NUMERAL = "\x1e"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"

_LETTERS = {
    "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ħ": "h", "ŧ": "t",
}  # fmt: skip
_FOLDS = (
    _LETTERS
    | {letter.upper(): plain.title() for letter, plain in _LETTERS.items() if letter not in "ßı"}
    | dict.fromkeys("‘’‚‛ʼ`´＇", "'")
    | dict.fromkeys("“”„‟«»", '"')
    | dict.fromkeys("‐‑﹣－", "-")
    | dict.fromkeys("ʻʿʾ™®℠\x7f", "")
    | {"‒": "–", "―": "—", "∶": ":", "∕": "/", "º": "°", "˚": "°", "µ": "μ", "∗": "*", "✕": "×", "ẞ": "SS"}
    # An é is kept because it can tell two words apart, as in résumé.
    | {kept: kept for kept in "é′″№…" + SUPERSCRIPTS}
)
_ENTITY = re.compile(
    r"&(?:amp;){0,3}(?:#[0-9]{2,6}|#[xX][0-9A-Fa-f]{2,5}|[A-Za-z]{2,8}[0-9]{0,2});|&(?:nbsp|quot)|.", re.DOTALL
)
_ACUTE = "\u0301"
_FILLERS = "\u115f\u1160\u3164\uffa0"


def _is_accent(character: str) -> bool:
    return unicodedata.name(character, "").startswith(("COMBINING", "VARIATION SELECTOR"))


@lru_cache(maxsize=1 << 14)
def _fold(character: str) -> str:
    if character in _FOLDS:
        return _FOLDS[character]
    category = unicodedata.category(character)
    if category == "Cf" or character in _FILLERS or _is_accent(character):
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    parts = unicodedata.normalize("NFKD", character)
    if category == "Nl" and parts.isascii():
        return NUMERAL + parts.upper()
    if category in ("No", "Nl") and "SUBSCRIPT" not in unicodedata.name(character, ""):
        value = unicodedata.numeric(character, 0.5)
        number = parts if "⁄" in parts else str(int(value)) if value.is_integer() else character
        return APART + number + APART
    if category == "Lm":
        return character
    plain = "".join([_FOLDS.get(part, part) for part in parts if not _is_accent(part)])
    return plain if plain.isascii() or category[0] == "S" else character


def _characters(text: str) -> Iterator[tuple[str, int, int]]:
    """Each character, with the start and end of what was written for it, which may be an HTML entity."""
    if "&" not in text:
        return zip(text, range(len(text)), range(1, len(text) + 1), strict=True)
    entities = ((re.sub("^&(?:amp;)+(?=.)", "&", match[0]), match.span()) for match in _ENTITY.finditer(text))
    return ((character, *span) for entity, span in entities for character in html.unescape(entity))


def fold(text: str) -> str:
    return text if text.isascii() else fold_with_places(text)[0]


def fold_with_places(text: str) -> tuple[str, list[int], list[int]]:
    """The folded text, and for each of its characters the start and end of what was written."""
    folded: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for character, start, end in _characters(text):
        plain = _fold(character)
        for part in plain:
            folded.append(part)
            starts.append(start)
            ends.append(end)
        if not plain and folded and _is_accent(character):
            ends[-1] = end
            if character == _ACUTE and folded[-1] == "e":
                folded[-1] = "é"
    return "".join(folded), starts, ends
