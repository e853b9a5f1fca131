"""English words in katakana, as loanwords are written."""

import re
from string import ascii_lowercase

from pnm_ray.lang.cjk.english import EnglishPart, loanword_phones
from pnm_ray.text.tables import pairs

_NAMES = """エー ビー シー ディー イー エフ ジー エイチ アイ ジェー ケー エル エム エヌ オー ピー キュー アール エス
ティー ユー ブイ ダブリュー エックス ワイ ゼット"""
_LETTERS = dict(zip(ascii_lowercase, _NAMES.split(), strict=True))
# A consonant before a, i, u, e and o, and then before no vowel.
_CONSONANTS = pairs(
    """_=ア イ ウ エ オ _; B=バ ビ ブ ベ ボ ブ; CH=チャ チ チュ チェ チョ チ; D=ダ ディ ドゥ デ ド ド;
    DH=ザ ジ ズ ゼ ゾ ズ; F=ファ フィ フ フェ フォ フ; G=ガ ギ グ ゲ ゴ グ; HH=ハ ヒ フ ヘ ホ フ;
    JH=ジャ ジ ジュ ジェ ジョ ジ; K=カ キ ク ケ コ ク; L=ラ リ ル レ ロ ル; M=マ ミ ム メ モ ム; N=ナ ニ ヌ ネ ノ ン;
    NG=ンガ ンギ ング ンゲ ンゴ ング; P=パ ピ プ ペ ポ プ; R=ラ リ ル レ ロ ー; S=サ シ ス セ ソ ス;
    SH=シャ シ シュ シェ ショ シュ; T=タ ティ トゥ テ ト ト; TH=サ シ ス セ ソ ス; V=バ ビ ブ ベ ボ ブ;
    W=ワ ウィ ウ ウェ ウォ ウ; Y=ヤ イ ユ イェ ヨ イ; Z=ザ ジ ズ ゼ ゾ ズ; ZH=ジャ ジ ジュ ジェ ジョ ジュ;
    TS=ツァ ツィ ツ ツェ ツォ ツ"""
)
# A vowel's column, and what follows it.
_VOWELS = pairs(
    "AA=0ー; AE=0; AH=0; AO=4ー; AW=0ウ; AY=0イ; EH=3; ER=0ー; EY=3イ; IH=1; IY=1ー; O=4; OW=4ー; OY=4イ; UH=2; UW=2ー"
)
_RESPELLINGS = [
    (r"\bNG (?=[KG]\b)", "N "),
    (r"\bM (?=[PB]\b)", "N "),
    (r"\bT S$", "TS"),
    (r"\bD Z$", "Z"),
    (r"\b(IH|IY|EH|UH) R(?= [^AEIOU]|$)", r"\1 AH"),
    (r"\bER(?= [AEIOU])", "AH R"),
    # A last stop is doubled after a short vowel.
    (r"\b(AE|AH|EH|IH|O|UH) (?=(?:[PTKDG]|CH|JH|SH|TS|K S)$)", r"\1 ッ "),
]
_SYLLABLE = re.compile(r"(?:\b(?P<consonant>[^AEIOU\s]+) )?(?:(?P<glide>Y) )?(?P<vowel>[AEIOU]\w?)\b|\S+")


def in_katakana(part: EnglishPart) -> str:
    if part.is_letter:
        return _LETTERS[part.spelling]
    phones = " ".join(loanword_phones(part))
    for pattern, replacement in _RESPELLINGS:
        phones = re.sub(pattern, replacement, phones)
    return re.sub("ー+", "ー", "".join(map(_syllable, _SYLLABLE.finditer(phones))))


def _syllable(match: re.Match[str]) -> str:
    if not match["vowel"]:
        return _CONSONANTS.get(match[0], match[0]).split()[-1]
    row, vowel = _CONSONANTS[match["consonant"] or "_"].split(), _VOWELS[match["vowel"]]
    column = int(vowel[0])
    is_palatal = match["glide"] or (match["vowel"] == "AE" and match["consonant"] in ("K", "G"))
    return (row[1].rstrip("ィ") + "ャ ュェョ"[column].strip() if is_palatal else row[column]) + vowel[1:]
