"""How Korean says numbers: native ones before most counters, and Sino-Korean ones elsewhere."""

import re

from pnm_ray.lang.cjk.grammar import NUMBER, WHOLE, EastAsianGrammar, saying
from pnm_ray.text.expansion import Expansion, Match, Rule
from pnm_ray.text.quantities import amount_of
from pnm_ray.text.tables import nouns, pairs

NATIVE = "native-attributive"
# Counters that take native numbers up to 99, and those that take them only while they are small.
_ALWAYS_NATIVE = "살|번째|째|시간|시(?![즌리대즈])"
_NATIVE_IF_SMALL = (
    "개(?![월국년소사])|명|마리|사람|가지|권|잔|병|장(?![르면])|벌|채|척|그루|송이|켤레|군데|곳|달(?!러)|배(?![럴속])|건|통|곡|줄"
    "|자루|그릇|바퀴|차례|발|골|판|편|칸|알|조각|봉지|상자|접시|쌍|끼|걸음|모금|방울|글자|마디"
)
_LARGEST_SMALL = 49
_IRREGULAR_MONTHS = {6: "유월", 10: "시월"}


class KoreanGrammar(EastAsianGrammar):
    point = "점"
    dot = "닷"
    minus = "마이너스"
    to = "에서"
    since = "부터"
    per = "퍼"
    root = "루트"
    parts_of = "분의"
    hour_form = NATIVE
    date_marks = "년월일"
    time_marks = "시분초"
    weekdays = "월화수목금토일"
    weekday_words = "{}요일"
    operators = pairs("+=더하기; ×=곱하기; *=곱하기; ÷=나누기; :=대")
    symbols = pairs("""&=앤드; +=플러스; ±=플러스마이너스; %=퍼센트; @=앳; °=도; ℃=도;
 ㈜=주식회사; α=알파; β=베타; γ=감마; π=파이; vs=대; VS=대""") | {"=": "이퀄"}
    abbreviations = pairs("No.=넘버; Mr.=미스터; Mrs.=미세스; Dr.=닥터")
    scales = nouns("만=만; 억=억; 조=조; 천=천; 백=백")
    units = nouns(
        """%=퍼센트; %p=퍼센트포인트; ‰=퍼밀; °|°C|℃=도; °F|℉=화씨_도; km|㎞=킬로미터; m=미터; cm|㎝=센티미터;
        mm|㎜=밀리미터; kg|㎏=킬로그램; g=그램; t=톤; km/h=시속_킬로미터; m/s=초속_미터; mph=시속_마일; mL|㎖=밀리리터;
        ℓ=리터; cc=시시; dB=데시벨; ㎡=제곱미터; ㎢=제곱킬로미터; N=뉴턴; J=줄; Pa=파스칼; Ω=옴; mol=몰; rpm=알피엠;
        cal=칼로리"""
    )
    currencies = nouns(
        """₩|KRW=원; $|US$|USD=달러; €|EUR=유로; £|GBP=파운드; ¥|JPY=엔; CNY=위안; HK$|HKD=홍콩 달러; CHF=스위스 프랑;
        CAD=캐나다 달러; AUD=호주 달러; NZD=뉴질랜드 달러; SGD=싱가포르 달러; AED=아랍에미리트 디르함; ₹=루피; ₽=루블"""
    )

    def __init__(self, locale: str) -> None:
        # A range of dates is read with another word than one of numbers.
        self.patterns = [("~ 〜", r"(?<=[년월일시분)])[~〜](?= ?\d)|(?<=\d)[~〜](?=\d+[년월일])", self.since)]
        super().__init__(locale)
        # An address is one token here, and trying a pattern at every full stop would be slow.
        self.patterns = [pattern for pattern in self.patterns if pattern[0] != "."]

    def own_rules(self) -> list[Rule]:
        after = r"(?:[~〜-]\d\d?)? ?"
        return [
            (r"(?<![\d.])(0?[1-9]|1[0-2]) ?월", saying(lambda match: self.month(int(match[1])))),
            (r"(?<![\d.])0\d(?=[일분초])", saying(lambda match: self.cardinal(int(match[0])))),
            (r"(?<![\d.])1(?= ?번?째)", saying(lambda match: "첫")),
            (r"(?<![\d.])[2-4](?=째)", saying(lambda match: self.cardinal(int(match[0]), "native"))),
            (
                rf"(?<!\b제)(?<!\b제 ){WHOLE}(?={after}(?:(?P<always>{_ALWAYS_NATIVE})|{_NATIVE_IF_SMALL}))",
                self._counting,
            ),
            # 1만 is 만, and 1천 is 천.
            (r"(?<![\d.])1(?=[만천백])([만천백])", saying(lambda match: match[1])),
            (rf"{NUMBER}(?=[가-힣])", saying(lambda match: self.amount(amount_of(match)))),
            *super().own_rules(),
        ]

    def _counting(self, match: Match) -> Expansion:
        number, counter = int(match[0]), match["always"]
        largest = {None: _LARGEST_SMALL, "시": 12, "시간": 23}.get(counter, 99)
        return Expansion(*match.span(), self.cardinal(number, NATIVE if number <= largest else ""))

    def cardinal(self, number: int, form: str = "") -> str:
        is_native = form.startswith("native") and 0 < number < 100
        return self.spell(number, f"cardinal-{form if is_native else 'sinokorean'}")

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        words = super().time(hours, minutes, seconds, match)
        return words if hours <= 12 else self.cardinal(hours) + words.removeprefix(self.cardinal(hours, NATIVE))

    def month(self, number: int) -> str:
        return _IRREGULAR_MONTHS.get(number) or super().month(number)

    def join(self, number: str, name: str) -> str:
        # A short counter is said in one word with its number, so that the sounds link: 삼일 is 사밀.
        return number + name if len(name) == 1 else super().join(number, name)

    def fraction(self, top: int, bottom: int, match: Match) -> str | None:
        words = super().fraction(top, bottom, match)
        return words and re.sub(f" (?={self.parts_of})", "", words)

    def telephone(self, groups: list[str]) -> str:
        return " ".join(map(self.one_by_one, groups)).replace("영", "공")
