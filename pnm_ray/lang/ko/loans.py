"""English words in Hangul, by the main rules of the loanword orthography."""

import re
from string import ascii_lowercase

from pnm_ray.lang.cjk.english import EnglishPart, loanword_phones
from pnm_ray.lang.ko.sounds import CODAS, ONSETS, VOWELS
from pnm_ray.text.tables import pairs

_NAMES = "에이 비 씨 디 이 에프 지 에이치 아이 제이 케이 엘 엠 엔 오 피 큐 알 에스 티 유 브이 더블유 엑스 와이 제트"
_LETTERS = dict(zip(ascii_lowercase, _NAMES.split(), strict=True))
_JAMO = pairs(
    """B=ㅂ; CH=ㅊ; D=ㄷ; DH=ㄷ; F=ㅍ; G=ㄱ; HH=ㅎ; JH=ㅈ; K=ㅋ; L=ㄹ; M=ㅁ; N=ㄴ; NG=ㅇ; P=ㅍ; R=ㄹ; S=ㅅ; SH=ㅅy;
    T=ㅌ; TH=ㅅ; V=ㅂ; W=w; Y=y; Z=ㅈ; ZH=ㅈ; AA=ㅏ; AE=ㅐ; AH=ㅓ; AO=ㅗ; AW=ㅏㅜ; AY=ㅏㅣ; EH=ㅔ; ER=ㅓ; EY=ㅔㅣ;
    IH=ㅣ; IY=ㅣ; O=ㅗ; OW=ㅗ; OY=ㅗㅣ; UH=ㅜ; UW=ㅜ; EU=ㅡ"""
)
_GLIDES = pairs("yㅏ=ㅑ; yㅐ=ㅒ; yㅓ=ㅕ; yㅔ=ㅖ; yㅗ=ㅛ; yㅜ=ㅠ; wㅏ=ㅘ; wㅐ=ㅙ; wㅓ=ㅝ; wㅔ=ㅞ; wㅗ=ㅝ; wㅣ=ㅟ")
_NO_VOWEL = r"(?= [^AEIOUWY]|$)"
_RESPELLINGS = [
    (r"\bUH L$", "EU L"),
    (r"\bSH O N\b", "SH AH N"),
    (rf"\b(IH|IY|EH|UH|AO) R{_NO_VOWEL}", r"\1 AH"),
    (rf" R{_NO_VOWEL}", ""),
    (r"\bER(?= [AEIOU])", "AH R"),
    (r"\bT S$", "CH EU"),
    (r"\bD Z$", "Z"),
    # After a short vowel, a voiceless stop closes the syllable.
    *[
        (rf"\b(AE|AH|EH|IH|O|UH) {stop}(?= [^AEIOUWYLRMN]|$)", rf"\1 {coda}")
        for stop, coda in pairs("P=ㅂ; T=ㅅ; K=ㄱ").items()
    ],
    (rf"\b(CH|JH|ZH|SH){_NO_VOWEL}", r"\1 IY"),
    (rf"\b([BDFGKPSTVZ]|DH|TH|HH){_NO_VOWEL}|\b([BDFPSTVZ]|DH|TH)(?= W)", r"\g<0> EU"),
    (r"\bL ([MN])$", r"L R EU \1"),
    (r"(?<=[AEIOU][AEHOWYRU] )L(?= [AEIOUY])|(?<=\bO )L(?= [AEIOUY])", "L L"),
    (r"\bNG(?= [AEIOU])", "NG ㅇ"),
]
_SYLLABLE = re.compile("([ㄱ-ㅎ]?)y*?([wy]?)([ㅏ-ㅣ])((?:[ㄱ-ㅎ](?![wyㅏ-ㅣ]))?)")


def in_hangul(part: EnglishPart) -> str:
    if part.is_letter:
        return _LETTERS[part.spelling]
    phones = " ".join(loanword_phones(part))
    for pattern, replacement in _RESPELLINGS:
        phones = re.sub(pattern, replacement, phones)
    jamo = "".join([_JAMO.get(phone, phone) for phone in phones.split()])
    return "".join([_syllable(*found) for found in _SYLLABLE.findall(jamo)])


def _syllable(onset: str, glide: str, vowel: str, coda: str) -> str:
    opening = ONSETS.index(onset or "ㅇ") * len(VOWELS) + VOWELS.index(_GLIDES.get(glide + vowel, vowel))
    return chr(ord("가") + opening * (len(CODAS) - 1) + CODAS.index(coda))
