"""Japanese words for units, money, dates and symbols. Figures are left to Open JTalk, which knows the counters."""

from pnm_ray.lang.cjk.grammar import EastAsianGrammar, saying
from pnm_ray.text.expansion import Rule
from pnm_ray.text.tables import nouns, pairs


class JapaneseGrammar(EastAsianGrammar):
    point = "."
    dot = "ドット"
    minus = "マイナス"
    to = "から"
    per = "毎"
    before_minus = "はがもでをにと"
    root = "ルート"
    parts_of = "分の"
    date_marks = "年月日"
    time_marks = "時分秒"
    weekdays = "月火水木金土日"
    weekday_words = "{}曜日"
    operators = pairs("+=たす; ×=かける; *=かける; ÷=わる; :=対") | {"=": "イコール"}
    symbols = pairs("""&=アンド; +=プラス; ±=プラスマイナス; %=パーセント; @=アット; °=度; ℃=度; 〒=郵便番号;
 ㈱=株式会社; ㈲=有限会社; №=ナンバー; vs=対; VS=対""")
    abbreviations = pairs("(株)=株式会社; (有)=有限会社; No.=ナンバー; Mr.=ミスター; Mrs.=ミセス; Dr.=ドクター")
    scales = nouns("万=万; 億=億; 兆=兆; 千=千; 百=百")
    units = nouns(
        """%=パーセント; °|°C|℃=度; °F|℉=華氏_度; km|㎞=キロメートル; m=メートル; cm|㎝=センチメートル;
        mm|㎜=ミリメートル; kg|㎏=キログラム; g=グラム; km/h=時速_キロメートル; m/s=秒速_メートル; mph=時速_マイル;
        mL=ミリリットル; cc=シーシー; dB=デシベル; ㎡=平方メートル"""
    )
    currencies = nouns(
        "¥|JPY=円; $|USD=ドル; US$=米ドル; €|EUR=ユーロ; £|GBP=ポンド; ₩|KRW=ウォン; CNY=元; ₹=ルピー; ₽=ルーブル"
    )

    def own_rules(self) -> list[Rule]:
        return [
            (r"(?<![\d.])0\d(?=[月日時分秒])", saying(lambda match: match[0][1])),
            (r"(?<![\d:])(2[4-9]):([0-5]\d)(?![\d:])", saying(lambda at: self.time(int(at[1]), int(at[2]), 0, at))),
            *super().own_rules(),
        ]

    def symbol(self, token: str) -> str | None:
        """A list's number must not run into figures that follow it."""
        words = super().symbol(token)
        return f"{words}、" if "①" <= token <= "⑳" else words

    def cardinal(self, number: int, form: str = "") -> str:
        return str(number)

    def one_by_one(self, digits: str) -> str:
        return "".join(digits)

    def telephone(self, groups: list[str]) -> str:
        return "-".join(groups)
