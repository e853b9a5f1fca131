"""Words in Latin letters inside East Asian text, which are said as English ones or letter by letter."""

import re
from collections.abc import Sequence
from string import ascii_lowercase
from typing import NamedTuple

from pnm_ray.lang.readings import LETTER, MODEL
from pnm_ray.text.letters import in_alphabet, looks_unsayable

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z']+")
_LONGEST_WORD = 60
# Up to this many capitals are spelt even if they make a word, as those of WHO and IT do.
_LONGEST_SPELT = 3
_LETTERS = """EY1, B IY1, S IY1, D IY1, IY1, EH1 F, JH IY1, EY1 CH, AY1, JH EY1, K EY1, EH1 L, EH1 M, EH1 N, OW1, P IY1,
K Y UW1, AA1 R, EH1 S, T IY1, Y UW1, V IY1, D AH1 B AH0 L Y UW0, EH1 K S, W AY1, Z IY1"""
LETTER_PHONES = dict(zip(ascii_lowercase, [name.split() for name in _LETTERS.split(",")], strict=True))


class EnglishPart(NamedTuple):
    """A word, a part of one such as iPhone's, or a letter that is said by its name."""

    spelling: str
    # ARPABET, with stress.
    phones: list[str]
    is_letter: bool


class EnglishWord(NamedTuple):
    parts: list[EnglishPart]
    source: str


def _parts(token: str) -> list[str]:
    """Lower-case parts, where a single letter is said by its name. There are none if the token is not Latin."""
    letters = [in_alphabet(c.lower(), ascii_lowercase + "'") for c in token[:_LONGEST_WORD]]
    if len(token) > _LONGEST_WORD or None in letters:
        return []
    cased = "".join([plain.title() if c.isupper() else plain for c, plain in zip(token, letters, strict=True) if plain])
    parts: list[str] = []
    for part in _PART.findall(cased):
        is_spelt = looks_unsayable(part) or (part.isupper() and len(part) <= _LONGEST_SPELT)
        parts += part.lower().replace("'", "") if is_spelt else [part.lower()]
    return parts


def read_english(tokens: Sequence[str]) -> list[EnglishWord | None]:
    """English is loaded only if a token holds more than letter names."""
    cut = list(map(_parts, tokens))
    wanted = sorted({part for parts in cut for part in parts if len(part) > 1})
    known = {}
    if wanted:
        from pnm_ray.lang.en import ENGLISH

        known = dict(zip(wanted, ENGLISH.pronounce(wanted), strict=True))
    found: list[EnglishWord | None] = []
    for parts in cut:
        sources = [known[part].source for part in parts if part in known]
        said = [
            EnglishPart(part, known[part].phones.split() if part in known else LETTER_PHONES[part], part not in known)
            for part in parts
        ]
        source = MODEL if MODEL in sources else "english" if sources else LETTER
        found.append(EnglishWord(said, source) if said and all(part.phones for part in said) else None)
    return found


def loanword_phones(part: EnglishPart) -> list[str]:
    """The phones without stress and as loanwords have them: a short o is O, and a reduced vowel follows its letter."""
    letters = re.findall("[aeiouy]+", part.spelling)
    places = [place for place, phone in enumerate(part.phones) if phone[-1].isdigit()]
    # A silent e may be left over.
    spellings = dict(zip(places, letters, strict=False)) if 0 <= len(letters) - len(places) <= 1 else {}
    phones = []
    for place, phone in enumerate(part.phones):
        letter, following = spellings.get(place, ""), part.phones[place + 1 : place + 2]
        if phone == "AH0":
            is_syllabic_l = following == ["L"] and part.spelling.endswith("le") and place == places[-1]
            phone = "UH" if is_syllabic_l else {"e": "EH", "i": "IH", "o": "O", "io": "O"}.get(letter, phone)
        elif phone.startswith(("AA", "AO")) and letter == "o" and following != ["R"]:
            phone = "O"
        phones.append(phone.rstrip("012"))
    return phones
