"""How Mandarin and Cantonese say numbers. Each fills in its own characters."""

import re

from pnm_ray.lang.cjk.grammar import WHOLE, EastAsianGrammar, saying
from pnm_ray.lang.cjk.language import HAN
from pnm_ray.text.expansion import Expansion, Match, Rule
from pnm_ray.text.tables import pairs

_HUNDRED_MILLION = 10**8
# What is counted with 两, not 二, in both scripts.
_COUNTERS = (
    "[个個只隻条條张張本位名件次天岁歲点點种種家台辆輛块塊份杯瓶场場座所支双雙对對把间間部篇首句倍周週人万萬亿億千"
    "项項枚颗顆架艘门門头頭匹套根片粒蚊斤吨噸米里秒遍趟节節封笔筆批群碗袋盒箱包颗棵朵]|小[时時]|分[钟鐘]|公[里斤尺]"
    "|年(?![级級代])|星期|[礼禮]拜"
)
_DURATION = re.compile("[了约約达達近过過有]$")
_AFTER_DURATION = re.compile("年(?:[的之]?[历歷]史|[来來]|多)")


class ChineseGrammar(EastAsianGrammar):
    parts_of = "分之"
    to = "到"
    per = "每"
    before_minus = "是为為到至达達约約有于於係"
    abbreviations = pairs("Mr.=mister; Mrs.=missus; Dr.=doctor; No.=number")
    # The word for two of something, and for a hundred million.
    couple: str
    hundred_million: str

    def own_rules(self) -> list[Rule]:
        suffixes = "".join({written[0] for written in (*self.scales, *self.currencies)})
        return [
            (r"(?<![\d.])(?!(?<=公元前)\d\d00)(?:[12]\d{3}|0\d)(?= ?年|[-–~〜至到、/](?:[12]\d)?\d\d ?年)", self._year),
            (r"(?:(?<=公元)|(?<=公元前))\d{3,4}(?<!00)(?= ?年)", self._year),
            (r"(?<=\d{4}[-–/])(?:1[5-9]|20)\d\d(?![\d.%-])", self._year),
            (r"(?<![\d.])0\d(?= ?[月日号號点點时時])", saying(lambda match: self.cardinal(int(match[0])))),
            (rf"(?<![\d.第])(?<!第 )2(?= ?(?:{_COUNTERS}))", saying(lambda match: self.couple)),
            (r"(?<![\d.])1[3-9]\d{9}(?![\d.万萬亿億元])", saying(self._phone_words)),
            # Most numbers are plain ones, which are spared the search through all the rules below.
            (rf"{WHOLE}(?=[{HAN}])(?![{suffixes}])", saying(lambda match: self.digits(match[0]))),
            (r"(\d{1,4}) ?(?i:(b)\.?c\.?e?|a\.?d\.?)(?![A-Za-z])", saying(self._era)),
            (r"(?<![\d.])([12]\d{3})[-–/](?!\d\d?/)(?=(?:[12]\d)?\d\d(?![\d.%-]))", self._first_year),
            *super().own_rules(),
        ]

    def _year(self, match: Match) -> Expansion | None:
        text, start = match.string, match.start()
        # 有2000年的历史 counts years.
        counts = match[0].endswith("00") and (
            _AFTER_DURATION.match(text, match.end()) or _DURATION.search(text, start - 1, start)
        )
        return None if counts else Expansion(*match.span(), self.one_by_one(match[0]))

    def _first_year(self, match: Match) -> Expansion | None:
        return Expansion(*match.span(1), self.one_by_one(match[1])) if 1500 <= int(match[1]) < 2100 else None

    def _era(self, match: Match) -> str:
        return f"{'公元前' if match[2] else '公元'} {self.one_by_one(match[1])} 年"

    def year(self, number: int, match: Match) -> str:
        return self.one_by_one(str(number))

    def one_by_one(self, digits: str) -> str:
        return "".join(["零一二三四五六七八九"[int(digit)] for digit in digits])

    def form(self, match: Match, gender: str) -> str:
        return "counting" * bool(gender)

    def cardinal(self, number: int, form: str = "") -> str:
        if number == 2 and form:
            return self.couple
        if number < 2000:
            return self.spell(number, "cardinal")
        high, low = divmod(number, _HUNDRED_MILLION)
        # CLDR leaves out the 零 after 亿, and says 兆, whose value differs from place to place.
        words = self.spell(low, "cardinal") if low else ""
        if high:
            gap = "零" * (0 < low < _HUNDRED_MILLION // 10) + "一" * words.startswith("十")
            words = self.cardinal(high) + self.hundred_million + gap + words
        return re.sub("二(?=千)|^二(?=[万萬亿億])", self.couple, words)

    def join(self, number: str, name: str) -> str:
        # A percentage counts nothing.
        return super().join("二" if number == self.couple and self.parts_of in name else number, name)
