"""What is heard where two Hangul syllables meet, by the Standard Pronunciation rules and in WikiPron's symbols."""

from enum import IntEnum

# The `source` of a word that is read by these rules.
RULES = "rules"

ONSETS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
# Clusters are written as their two letters. The last is for the start of a word.
START = "^"
CODAS = (
    "",
    *"ㄱ ㄲ ㄱㅅ ㄴ ㄴㅈ ㄴㅎ ㄷ ㄹ ㄹㄱ ㄹㅁ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅍ ㄹㅎ ㅁ ㅂ ㅂㅅ ㅅ ㅆ ㅇ ㅈ ㅊ ㅋ ㅌ ㅍ ㅎ".split(),
    START,
)


class Juncture(IntEnum):
    """What the spelling does not show. It depends on how the word is built."""

    PLAIN = 0
    # 물가 is 물까.
    TENSE = 1
    # 한여름 is 한녀름.
    ADDED_N = 2
    # The first part ends as a word would: 맛없다 is 마덥따.
    APART = 3
    # 의견란 is 의견난.
    R_AS_N = 4
    # A cluster keeps its other letter: 밟다 is 밥따, and 읽고 is 일꼬.
    OTHER_LETTER = 5


def _table(keys: str, values: str) -> dict[str, str]:
    return dict(zip(keys.split(), [value.replace("+", " ") for value in values.split()], strict=True))


_RELEASED = _table("ㄲ ㅋ ㄱㅅ ㄹㄱ ㅅ ㅆ ㅈ ㅊ ㅌ ㅎ", "ㄱ ㄱ ㄱ ㄱ ㄷ ㄷ ㄷ ㄷ ㄷ ㄷ") | _table(
    "ㅍ ㅂㅅ ㄹㅍ ㄴㅈ ㄴㅎ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅎ ㄹㅁ", "ㅂ ㅂ ㅂ ㄴ ㄴ ㄹ ㄹ ㄹ ㄹ ㅁ"
)
_OTHER_LETTER = _table("ㄹㄱ ㄹㅂ", "ㄹ ㅂ")
_TENSE = _table("ㄱ ㄷ ㅂ ㅅ ㅈ", "ㄲ ㄸ ㅃ ㅆ ㅉ")
_ASPIRATED = _table("ㄱ ㄷ ㅂ ㅈ", "ㅋ ㅌ ㅍ ㅊ")
_NASAL = _table("ㄱ ㄷ ㅂ", "ㅇ ㄴ ㅁ")
_PALATAL = _table("ㄷ ㅌ", "ㅈ ㅊ")

_CODA_PHONES = _table("ㄱ ㄴ ㄷ ㄹ ㅁ ㅂ ㅇ", "k̚ n t̚ ɭ m p̚ ŋ")
_ONSET_PHONES = _table(
    "ㄱ ㄲ ㄴ ㄷ ㄸ ㄹ ㅁ ㅂ ㅃ ㅅ ㅆ ㅈ ㅉ ㅊ ㅋ ㅌ ㅍ", "k k͈ n t t͈ ɾ m p p͈ sʰ s͈ t͡ɕ t͡ɕ͈ t͡ɕʰ kʰ tʰ pʰ"
)
_VOICED_PHONES = _table("ㄱ ㄷ ㅂ ㅈ", "ɡ d b d͡ʑ")
_VOWEL_PHONES = _table(" ".join(VOWELS), "a ɛ j+a j+ɛ ʌ e j+ʌ j+e o w+a w+ɛ w+e j+o u w+ʌ w+e ɥ+i j+u ɯ ɰ+i i")
# ㅎ by the first phone after it, at the start of a word and inside one.
_H_PHONES = _table("i j ɯ o u w", "ç ç x ɸʷ ɸʷ ɸ"), _table("i j ɯ o u w", "ʝ ʝ ɣ β β β")
_BEFORE_S = _table("ㄱ ㄷ ㅂ", "k s p")
_TENSE_PHONES = _table("k t p sʰ ɕʰ t͡ɕ", "k͈ t͈ p͈ s͈ ɕ͈ t͡ɕ͈")
_BEFORE_FRONT = _table("sʰ s͈", "ɕʰ ɕ͈")
# These already hold the glide.
_PALATAL_PHONES = frozenset("ɕʰ ɕ͈ t͡ɕ t͡ɕ͈ t͡ɕʰ d͡ʑ ɲ ʎ ç ʝ".split())

PHONES = """a e ɛ i o u ɯ ʌ
p pʰ p͈ p̚ b t tʰ t͈ t̚ d k kʰ k͈ k̚ ɡ c t͡ɕ t͡ɕʰ t͡ɕ͈ d͡ʑ s sʰ s͈ ɕʰ ɕ͈ ʃʰ h ɦ ç ʝ x ɣ ɸ ɸʷ β
m n ɲ ŋ ɾ ɭ ʎ j w ɥ ɰ""".split()


def _released(coda: str) -> str:
    return _RELEASED.get(coda, coda)


def _linked(coda: str, vowel: str) -> tuple[str, str]:
    """A coda before a vowel: what stays, and what begins the next syllable."""
    coda = coda.removesuffix("ㅎ")
    if coda in ("", "ㅇ"):
        return coda, "ㅇ"
    stays, moves = coda[:-1], coda[-1]
    if vowel in "ㅣㅕ":
        moves = _PALATAL.get(moves, moves)
    return stays, "ㅆ" if stays and moves == "ㅅ" else moves


def _before_h(coda: str, vowel: str) -> tuple[str, str]:
    stays, last = (coda[:-1], coda[-1]) if coda in ("ㄴㅈ", "ㄹㄱ", "ㄹㅂ", "ㅈ") else ("", _released(coda))
    if last not in _ASPIRATED:
        return last, "ㅎ"
    return stays, "ㅊ" if coda == "ㄷ" and vowel in "ㅣㅕ" else _ASPIRATED[last]


def _letters(coda: str, onset: str, vowel: str, juncture: Juncture) -> tuple[str, str]:
    """The coda and the onset as they are said, still in letters."""
    if juncture == Juncture.ADDED_N and onset == "ㅇ" and vowel in "ㅑㅒㅕㅖㅛㅠㅣ" and coda:
        onset = "ㄴ"
    if juncture == Juncture.APART and onset in "ㅇㅎ" and coda:
        coda, vowel = _released(coda), "ㅏ"
    if onset in "ㅇㅎ":
        return _linked(coda, vowel) if onset == "ㅇ" else _before_h(coda, vowel)
    if coda.endswith("ㅎ") and onset in _TENSE:
        return coda[:-1], _ASPIRATED.get(onset, "ㅆ")
    said = _OTHER_LETTER[coda] if juncture == Juncture.OTHER_LETTER and coda in _OTHER_LETTER else _released(coda)
    if juncture == Juncture.TENSE or said in _NASAL or coda in ("ㄴㅈ", "ㄹㄱ", "ㄹㅂ", "ㄹㅌ"):
        onset = _TENSE.get(onset, onset)
    if onset == "ㄹ" and said not in ("", "ㄹ") and (said != "ㄴ" or juncture == Juncture.R_AS_N):
        onset = "ㄴ"
    if {said, onset} == {"ㄴ", "ㄹ"}:
        return "ㄹ", "ㄹ"
    return _NASAL.get(said, said) if onset in "ㄴㅁ" else said, onset


def _onset_phone(coda: str, onset: str, after: str) -> str:
    """`after` is the first phone of the vowel."""
    if onset == "ㅎ":
        return _H_PHONES[coda != START].get(after, "h" if coda == START else "ɦ")
    if onset == "ㄹ" and coda == "ㄹ":
        return "ʎ" if after in "ij" else "ɭ"
    phone = (coda != START and _VOICED_PHONES.get(onset)) or _ONSET_PHONES.get(onset, "")
    if after in "ij":
        phone = _BEFORE_FRONT.get(phone, phone)
    special = {("n", "j"): "ɲ", ("sʰ", "ɥ"): "ʃʰ", ("kʰ", "i"): "c ç", ("kʰ", "j"): "c ç", ("kʰ", "ɯ"): "k x"}
    return special.get((phone, after), phone)


def _coda_phone(coda: str, following: str) -> str:
    if coda == "ㄹ" and following in ("ɦ", "ʝ", "ɣ", "β"):
        return "ɾ"
    if coda in _BEFORE_S and following in ("s͈", "ɕ͈"):
        return _BEFORE_S[coda]
    if coda in ("ㄴ", "ㄹ") and following in ("t͡ɕ͈", "t͡ɕʰ", "d͡ʑ", "ʎ"):
        return "ɲ" if coda == "ㄴ" else "ʎ"
    return _CODA_PHONES.get(coda, "")


def juncture_phones(coda: str, onset: str, vowel: str, juncture: Juncture) -> list[str]:
    """The phones from one syllable's coda to the next one's vowel."""
    if vowel == "ㅢ" and onset != "ㅇ":
        vowel = "ㅣ"
    if coda != START:
        coda, onset = _letters(coda, onset, vowel, juncture)
    elif juncture == Juncture.TENSE:
        onset = _TENSE.get(onset, onset)
    nucleus = _VOWEL_PHONES[vowel].split()
    beginning = _onset_phone(coda, onset, nucleus[0]).split()
    if beginning and beginning[-1] in _PALATAL_PHONES and nucleus[0] == "j":
        nucleus = nucleus[1:]
    return [*_coda_phone(coda, (beginning or nucleus)[0]).split(), *beginning, *nucleus]


def final_phones(coda: str) -> list[str]:
    return _CODA_PHONES.get(_released(coda), "").split()


def tensed(phones: str) -> str:
    """A word's phones with its first consonant made tense."""
    first, space, rest = phones.partition(" ")
    return _TENSE_PHONES.get(first, first) + space + rest
