"""A sentence's morphemes from Open JTalk, each with its place in the text and its pitch accent."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pnm_ray.lang.ja.kana import vowel_of

# Open JTalk reads wide characters, and gives them back.
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | dict.fromkeys(range(0x21), "\u3000") | {0x2D: "−"}
_NUMERALS = "〇零一二三四五六七八九十百千万億兆京０１２３４５６７８９．"
_FIGURES = re.compile(r"\s*([０-９]+(?:[．，][０-９]+)*|[〇一二三四五六七八九]+|[Ⅰ-ⅿ]+)")
# Open JTalk drops spaces, and would take the numbers on both sides for one.
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)\s(?=\s*\d)")
_KANJI = re.compile("[\u3400-\u9fff\U00020000-\U000323af々〻ゝゞヽヾⅠ-Ⅻ]")
_UNREAD = ("記号", "フィラー")
_FOREIGN_KANA = re.compile("ヴ|[スズシ]ィ|[テデ]ュ|[^シジチフ]ェ|[クグ]ゥ")
_TWO_VOWELS = re.compile("(.)([アイウエオ])")
_SEARCH_REACH = 16


@dataclass(slots=True)
class Morpheme:
    # As Open JTalk writes it, which is with figures in kanji.
    written: str
    # Katakana, as it is said.
    kana: str
    start: int
    end: int
    # The number of the mora after which the pitch falls, or 0.
    accent: int
    # The part of speech, and its first subdivision.
    category: str
    kind: str


class Analyser:
    def __init__(self, homographs: Path) -> None:
        import pyopenjtalk

        self._library = pyopenjtalk
        self._jtalk = pyopenjtalk.OpenJTalk(dn_mecab=pyopenjtalk.OPEN_JTALK_DICT_DIR)
        self._homographs = frozenset(homographs.read_text(encoding="utf-8").split())

    def __call__(self, sentence: str) -> list[Morpheme]:
        """Those that are said. What lies between them has no reading."""
        text = _BETWEEN_NUMBERS.sub("；", sentence.translate(_WIDE))
        morphemes: list[Morpheme] = []
        cursor = accent = 0
        for feature in self.features(text):
            written, size = feature["string"], feature["mora_size"]
            # A phrase has one accent, counted in its first morpheme.
            if feature["chain_flag"] != 1:
                accent = feature["acc"]
            if text.startswith(written, cursor):
                start, cursor = cursor, cursor + len(written)
            elif size:
                start, cursor = _place(written, text, cursor, morphemes[-1] if morphemes else None)
            if size:
                own = accent if 0 < accent <= size else 0
                category, kind = feature["pos"], feature["pos_group1"]
                morphemes.append(Morpheme(written, feature["pron"], start, cursor, own, category, kind))
                accent -= size
        return morphemes

    def features(self, text: str) -> list[Any]:
        """The library's rules of context take most of its time, so only a sentence that they may change gets them."""
        library = self._library
        features = self._jtalk.run_frontend(text, restore_unknown_katakana=True, modify_numeral_reading=True)
        if any(_KANJI.search(one["string"]) for one in features if one["pos"] in _UNREAD):
            # It starts again, with variant kanji in their usual forms.
            return library.run_frontend(text, use_sudachi_kanji_yomi=False, jtalk=self._jtalk)
        if not self._homographs.isdisjoint([feature["string"] for feature in features]):
            return library.apply_postprocessing(text, features, use_sudachi_kanji_yomi=False, jtalk=self._jtalk)
        if _FOREIGN_KANA.search(text):
            features = library.restore_loanword_kana(features)
        features = library.suppress_unnatural_auxiliary_u_long_vowel(library.modify_filler_accent(features))
        return library.modify_acc_after_chaining(library.retreat_acc_nuc(features))


def _place(written: str, text: str, cursor: int, previous: Morpheme | None) -> tuple[int, int]:
    """The span of a morpheme that does not stand at the cursor as it is: a numeral for figures, mostly."""
    counter = written.lstrip(_NUMERALS)
    if counter != written:
        figures = _FIGURES.match(text, cursor)
        # After figures, a kanji numeral is the next word: 12 and 三 in 12三.
        if figures and not (text[cursor - 1 : cursor].isdecimal() and not figures[1][0].isdecimal()):
            return figures.start(1), figures.end() + len(counter) * text.startswith(counter, figures.end())
        if previous and previous.end == cursor and _FIGURES.match(text, cursor - 1):
            return previous.start, cursor + len(counter) * text.startswith(counter, cursor)
    start = text.find(written, cursor, cursor + len(written) + _SEARCH_REACH)
    start = min(cursor, len(text) - 1) if start < 0 else start
    return start, min(start + len(written), len(text))


def as_spoken(written: str, kana: str, is_verb: bool) -> str:
    """A word's kana with a doubled vowel as a long one, and with 言う as it is said."""
    kana = re.sub("[^ァ-ヺー]", "", kana)
    if kana.endswith("イウ") and written.endswith(("いう", "言う")):
        return kana[:-2] + "ユー"

    def lengthened(match: re.Match[str]) -> str:
        is_ending = is_verb and match[2] == "ウ" and match.end() == len(kana)
        return match[1] + "ー" if vowel_of(match[1]) == vowel_of(match[2]) and not is_ending else match[0]

    return _TWO_VOWELS.sub(lengthened, kana)
