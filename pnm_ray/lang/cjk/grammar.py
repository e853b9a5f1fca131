"""What the four languages' numbers have in common: myriads, year-month-day, and a fraction's denominator first."""

import re
from collections.abc import Callable, Mapping
from itertools import permutations

from pnm_ray.text import cldr
from pnm_ray.text.expansion import Expansion, Match, Rule
from pnm_ray.text.grammar import Amount, Grammar
from pnm_ray.text.quantities import amount_of, any_of, number_pattern
from pnm_ray.text.tables import Noun

# In a unit's name, where its number goes if not in front.
NUMBER_PLACE = "_"
NUMBER = number_pattern(".").replace("[ ',]", ",")
# A whole number that is not the beginning of something longer.
WHOLE = r"(?<![\d.])\d{1,15}(?!\d|[.,:/]\d)"
_SPANS = "~〜"
# A number, perhaps with a short counter, and not a code such as A1.
_AFTER_QUANTITY = r"(?:(?<=\d)(?<![A-Za-z]\d)(?<![A-Za-z]\d\d)|(?<=\d[^\s\d])(?<![,，、])|(?<=\d\w\w)|(?<=\d\w\w\w))"
# Numerals that are one character.
_ENCLOSED = {chr(first + number): number + 1 for first, size in ((0x2460, 20), (0x2160, 12)) for number in range(size)}


def saying(words: Callable[[Match], str]) -> Callable[[Match], Expansion]:
    """A rule's reading, from the words for its whole match."""
    return lambda match: Expansion(*match.span(), words(match))


class EastAsianGrammar(Grammar):
    decimal_mark = "."
    plurals = ("other",)
    # A month is a number.
    months = ()
    whole_decimals = 0
    word_end = r"(?![A-Za-z\d])"

    # What follows a date's year, month and day, and a time's hours, minutes and seconds.
    date_marks: str
    time_marks: str
    # Stands between a fraction's denominator and its numerator.
    parts_of: str
    # The words for a sign between two numbers.
    operators: Mapping[str, str]
    # A day's short names, and the template of its full name, for the likes of 1月2日(火).
    weekdays = weekday_words = ""
    # The word between two dates, if it is not `to`.
    since = ""
    # The characters after which a hyphen is a minus sign. After others it joins a name and its number.
    before_minus = "="
    # The word for √.
    root: str

    def __init__(self, locale: str) -> None:
        super().__init__(locale)
        days = {day: self.weekday_words.format(day) for day in self.weekdays}
        days |= {f"{a}[{_SPANS}]{b}": f"{days[a]} {self.since or self.to} {days[b]}" for a, b in permutations(days, 2)}
        self.patterns = [
            *self.patterns,
            *[(sign, rf"(?:(?<=\d)|(?<=\d )){re.escape(sign)}(?= ?\d)", said) for sign, said in self.operators.items()],
            (" ".join(_SPANS), rf"(?:(?<=[%)\w])|(?<=[%)\w] ))[{_SPANS}](?= ?\w{{0,3}}\d)", self.to),
            ("- −", rf"(?:(?<![\w.%℃)-])(?<!\d )|(?<=[{self.before_minus}]))[-−](?=√?\d)", self.minus),
            ("- – —", rf"{_AFTER_QUANTITY}[-–—](?=[$€£¥₩]?\d)", self.to),
            ("- −", r"(?<![A-Za-z\d.-])[-−](?=[\d.]+ ?[℃°度도%])", self.minus),
            (".", r"(?<=[a-z])\.(?=(?:com|org|net|edu|gov|co|io|cn|tw|hk|jp|kr)(?![a-z]))|(?<=www)\.", self.dot),
            *[(half, rf"(?:(?<=\d)|(?<=\d )){half}", half.upper()) for half in ("am", "pm")],
            ("√", r"√(?!\d+/\d)", self.root),
            *[("(", rf"(?<=[\d{self.date_marks}])\({short}\)", words) for short, words in days.items()],
        ]

    def symbol(self, token: str) -> str | None:
        """The words for a token that is read the same wherever it stands."""
        return self.cardinal(_ENCLOSED[token]) if token in _ENCLOSED else self.symbols.get(token)

    def own_rules(self) -> list[Rule]:
        names = any_of({noun.forms[0] for noun in self.currencies.values()})
        return [
            (r"(?P<year>\d{4})(?P<mark>[/.-]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)(?![/.-]?\d)", self._date),
            (r"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{4})(?!/?\d)", self._date),
            (r"(?<![\d-])(?:0\d{1,3}|1\d\d)-\d{3,4}-\d{4}(?![\d-])|0\d{2,3}-\d{7,8}(?!\d)", saying(self._phone_words)),
            # The scale keeps its place before the currency's name: $3万 is 三万美元.
            (
                rf"(?P<sign>{any_of(self.currencies)}) ?{NUMBER}(?P<scale>{any_of(self.scales)}*)(?P<name>{names})?",
                saying(self._sum),
            ),
            # A comma is never a decimal mark, and a space never groups thousands.
            (r"\d+(?=,\d\d?(?!\d)|,\d{4}| \d{3})", saying(lambda match: self.digits(match[0]))),
            (r"(?<![\d-])(\d{1,3})[-–](?=([1-9]?\d|1\d\d)(?![\d.,%月월-]))", self._score),
            (r"(?<=√)(\d{1,9})/(\d{1,9})", self._root_fraction),
            (rf"(?<!/)(\d\d?)/(\d\d?) ?({any_of({*cldr.UNITS, *self.units})}){self.word_end}", saying(self._part)),
        ]

    def _date(self, match: Match) -> Expansion | None:
        day, month = int(match["day"]), int(match["month"])
        valid = 1 <= day <= 31 and 1 <= month <= 12
        return Expansion(*match.span(), self.date(day, month, match["year"], match)) if valid else None

    def _phone_words(self, match: Match) -> str:
        return self.telephone(re.findall(r"\d+", match[0]))

    def _score(self, match: Match) -> Expansion | None:
        """4-3 is no range."""
        is_score = int(match[1]) >= int(match[2])
        return Expansion(*match.span(), f"{self.digits(match[1])} {self.operators[':']}") if is_score else None

    def _root_fraction(self, match: Match) -> Expansion:
        words = f"{self.digits(match[2])} {self.parts_of} {self.root} {self.digits(match[1])}"
        return Expansion(match.start() - 1, match.end(), words)

    def _part(self, match: Match) -> str:
        return self.join(self.fraction(int(match[1]), int(match[2]), match) or "", self.unit(match[3]).forms[0])

    def _sum(self, match: Match) -> str:
        """A currency that has both its sign and its name, as in $5美元, is said once."""
        name = match["name"] or self.currency(match["sign"]).forms[0]
        return self.join(self.amount(amount_of(match)) + match["scale"], name)

    def decimals(self, written: str) -> str:
        return self.one_by_one(written)

    def amount(self, amount: Amount, form: str = "") -> str:
        whole = self.digits(amount.whole, "" if amount.decimals else form)
        return whole + self.point + self.decimals(amount.decimals) if amount.decimals else whole

    def one_by_one(self, digits: str) -> str:
        return super().one_by_one(digits).replace(" ", "")

    def digits(self, written: str, form: str = "") -> str:
        return self.one_by_one(written) if written[0] == "0" else super().digits(written, form)

    def name(self, noun: Noun, amount: Amount, match: Match) -> str:
        return noun.forms[0]

    def join(self, number: str, name: str) -> str:
        return name.replace(NUMBER_PLACE, f" {number} ") if NUMBER_PLACE in name else f"{number} {name}"

    def money(self, whole: str, cents: int, sign: str, match: Match) -> str:
        return self.counted(Amount(whole, f"{cents:02}" if cents else ""), self.currency(sign), match)

    def fraction(self, top: int, bottom: int, match: Match) -> str | None:
        is_season = top > 1000 and bottom in (top + 1, (top + 1) % 100)
        return None if is_season else f"{self.cardinal(bottom)} {self.parts_of} {self.cardinal(top)}"

    def year(self, number: int, match: Match) -> str:
        return self.cardinal(number)

    def month(self, number: int) -> str:
        return self.join(self.cardinal(number), self.date_marks[1])

    def date(self, day: int, month: int, year: str, match: Match) -> str:
        words = f"{self.month(month)} {self.join(self.cardinal(day), self.date_marks[2])}"
        return f"{self.join(self.year(int(year), match), self.date_marks[0])} {words}" if year else words

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        numbers = self.cardinal(hours, self.hour_form), self.cardinal(minutes), self.cardinal(seconds)
        said = zip(numbers, self.time_marks, (True, minutes, seconds), strict=True)
        return " ".join([self.join(number, mark) for number, mark, is_said in said if is_said])
