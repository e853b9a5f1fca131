"""Katakana, written as it is said, to phones."""

import re
import unicodedata

from pnm_ray.text.tables import pairs

DOWNSTEP = "ꜜ"
_VOWELS = "aiɯeo"
# Each row of the syllabary: its kana, and its consonant before each vowel, or one for all five.
_ROWS = pairs(
    """アイウエオ=_; ァィゥェォ=_; カキクケコ=k kʲ k k k; ガギグゲゴ=ɡ ɡʲ ɡ ɡ ɡ; サシスセソ=s ɕ s s s;
    ザジズゼゾ=z ʑ z z z; タチツテト=t t͡ɕ t͡s t t; ダヂヅデド=d ʑ z d d; ナニヌネノ=n ɲ n n n; ハヒフヘホ=h ç ɸ h h;
    バビブベボ=b bʲ b b b; パピプペポ=p pʲ p p p; マミムメモ=m mʲ m m m; ヤ_ユ_ヨ=j; ャ_ュ_ョ=j; ラリルレロ=ɾ ɾʲ ɾ ɾ ɾ;
    ワヰ_ヱヲ=w _ _ _ _; ヮ____=w; ヵ__ヶ_=k; ヷヸヴヹヺ=b bʲ b b b"""
)
_KANA = {
    kana: (consonant.strip("_"), vowel)
    for row, consonants in _ROWS.items()
    for kana, consonant, vowel in zip(row, (consonants.split() * 5)[:5], _VOWELS, strict=True)
    if kana != "_"
}
_PALATAL = pairs("k=kʲ; ɡ=ɡʲ; b=bʲ; p=pʲ; m=mʲ; ɾ=ɾʲ; n=ɲ; t=tʲ; d=dʲ; ɸ=ç")
# A stop begins these at the start of a word, and after ン or ッ.
_AFFRICATES = pairs("z=d͡z; ʑ=d͡ʑ")
# By the first letter of the phone that follows.
_MORAIC_NASALS = dict.fromkeys("pbm", "m") | dict.fromkeys("tdnɲɾ", "n") | dict.fromkeys("kɡ", "ŋ")
_HELD_STOPS = dict.fromkeys("pb", "p̚") | dict.fromkeys("td", "t̚") | dict.fromkeys("kɡ", "k̚")
_MORA = re.compile("[ァ-ヺ](?:(?<![ンッ])[ァィゥェォャュョヮ])?|ー")
_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}

PHONES = [
    *_VOWELS,
    *[vowel + "ː" for vowel in _VOWELS],
    *"k kʲ ɡ ɡʲ s ɕ z ʑ d͡z d͡ʑ t tʲ t͡s t͡ɕ d dʲ n ɲ h ç ɸ b bʲ p pʲ m mʲ j ɾ ɾʲ w ɴ ŋ p̚ t̚ k̚ sː ɕː ʔ".split(),
]


def katakana(written: str) -> str:
    """Kana as katakana, or "" if it is not all kana."""
    kana = unicodedata.normalize("NFKC", written).replace(" ", "").translate(_KATAKANA)
    return kana if re.fullmatch("[ァ-ヺー]+", kana) else ""


def mora_count(kana: str) -> int:
    return len(_MORA.findall(kana))


def vowel_of(kana: str) -> str:
    return _KANA.get(kana, ("", ""))[1]


def _mora_phones(mora: str) -> list[str]:
    consonant, vowel = _KANA[mora[0]]
    if len(mora) == 1:
        return [consonant, vowel] if consonant else [vowel]
    glide, last = _KANA[mora[1]]
    if last == vowel and not glide:
        return [*consonant.split(), vowel + "ː"]
    if glide == "j":
        return [_PALATAL.get(consonant, consonant or "j"), last]
    # ウィ, イェ and クァ have a glide that ファ and ティ lack.
    if consonant in ("", "k", "ɡ"):
        return [*consonant.split(), "j" if vowel == "i" else "w", last]
    return [consonant, last]


def kana_phones(kana: str, accent: int = 0) -> list[str]:
    """The phones of one word. The pitch falls after the mora whose number is `accent`, counted from 1."""
    phones: list[str] = []
    fall = -1
    for number, mora in enumerate(_MORA.findall(kana), 1):
        if mora in "ンッ":
            phones.append("ɴ" if mora == "ン" else "ʔ")
        elif mora != "ー":
            _append(phones, _mora_phones(mora))
        elif phones and phones[-1] in _VOWELS:
            phones[-1] += "ː"
        if number == accent:
            fall = max((place for place, phone in enumerate(phones) if phone[0] in _VOWELS), default=-1)
    if fall >= 0:
        phones[fall] += DOWNSTEP
    return phones


def _append(phones: list[str], mora: list[str]) -> None:
    """ン and ッ take the place of the consonant after them."""
    last = phones[-1] if phones else ""
    if last in ("", "ɴ", "ʔ"):
        mora[0] = _AFFRICATES.get(mora[0], mora[0])
    if last == "ɴ":
        phones[-1] = _MORAIC_NASALS.get(mora[0][0], last)
    elif last == "ʔ" and mora[0] in ("s", "ɕ"):
        phones[-1] = mora.pop(0) + "ː"
    elif last == "ʔ":
        phones[-1] = _HELD_STOPS.get(mora[0][0], last)
    phones += mora
