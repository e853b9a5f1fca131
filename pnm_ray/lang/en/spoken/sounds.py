"""Sounds that are no whole word: interjections of any length, stutters, and words that are cut off."""

import re

_INTERJECTIONS = {
    "h+m+": "HH M", "mm+": "AH1 M", "m+h+m+": "AH0 M HH AH1 M", "u+h+m+|u+mm+": "AH1 M", "e+r+m+": "ER1 M",
    "u+hh+|uu+h+": "AH1", "a+hh+|aa+h+|aaa+": "AA1", "ohh+": "OW1", "oo+h+|ooo+": "UW1", "e+hh+": "EH1", "errr+": "ER1",
    "a+w+h*": "AO1", "o+ww+|oo+w+": "AW1", "e+ww+|ee+w+|ew": "IY1 UW0", "s+hh+|ss+h+h": "SH", "b+rr+": "B ER1",
    "g+rr+": "G ER1", "p+ff+t*|pft+|pf+tt+": "P F T", "p+ss+t+": "P S T", "tsk": "T IH1 S K", "zzz+": "Z", "sss+": "S",
    "h+m+p+[hf]+": "HH AH1 M F", "u+r*g+h+": "AH1 G", "a+r+g+h+": "AA1 R G", "whee+": "W IY1", "whoo+": "W UW1",
    "p+sh+": "P SH", "(?:ha){3,}h?|a(?:ha){2,}h?": "HH AA1 HH AA1 HH AA1",
}  # fmt: skip
INTERJECTION = re.compile("|".join(f"({pattern})" for pattern in _INTERJECTIONS))
_INTERJECTION_PHONES = list(_INTERJECTIONS.values())

_CONSONANTS = {
    "ch": "CH", "sh": "SH", "th": "TH", "wh": "W", "ph": "F", "wr": "R", "kn": "N", "ck": "K", "ng": "NG", "qu": "K W",
    "c": "K", "h": "HH", "j": "JH", "q": "K", "x": "K S",
}  # fmt: skip
_CONSONANT = re.compile(rf"{'|'.join(_CONSONANTS)}|([^aeiou'])\1?")
_VOWELS = re.compile("(?:[aeiou]|(?<=.)y)+")


def interjection(word: str) -> str | None:
    match = INTERJECTION.fullmatch(word)
    return _INTERJECTION_PHONES[(match.lastindex or 0) - 1] if match else None


def _consonants(letters: str) -> list[str]:
    sounds = (_CONSONANTS.get(match[0], match[0][0].upper()) for match in _CONSONANT.finditer(letters))
    return " ".join(sounds).split()


def beginning(fragment: str, whole: str) -> str:
    """The phones of the letters that begin a word. `whole` is that word's phones, or empty if it is not known."""
    *syllables, last = _VOWELS.split(fragment)
    if not whole:
        return " ".join(_consonants(fragment))
    phones = whole.split()
    vowels = [-1, *(place for place, phone in enumerate(phones) if phone[-1].isdigit()), len(phones)]
    count = min(len(syllables), len(vowels) - 2)
    end = min(vowels[count] + 1 + len(_consonants(last)), vowels[count + 1])
    return " ".join(phones[: max(end, 1)])
