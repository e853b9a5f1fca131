"""How a language says numbers, amounts, money, dates and times.

A language subclasses `Grammar`: it fills in the tables, and overrides a method only for what is its own. A table that
it leaves empty comes from CLDR, or its rule is not used. A `form` is the end of one of CLDR's rule names, such as
`feminine` or `masculine-genitive`. Methods are given the `match` so that they can look at the words around it.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from pnm_ray.text import cldr
from pnm_ray.text.expansion import WORD_END, Match, Rule
from pnm_ray.text.tables import Noun

# A longer run of digits is a code.
MAX_DIGITS = 15
SOFT_HYPHEN = "\u00ad"
_EMPTY: Mapping = MappingProxyType({})


class Amount(NamedTuple):
    """A number's digits before and after its decimal mark."""

    whole: str
    decimals: str = ""


class Grammar:
    # What stands between the parts of a long number word. With `SOFT_HYPHEN`, each part is pronounced on its own.
    part_mark = ""
    # Decimals are read as one number up to this many digits, and digit by digit beyond.
    whole_decimals = 3
    # A regular expression that holds where a unit or a suffix may end.
    word_end = WORD_END

    # The words for 3-4, 7/10, km/h and 1.2.3.
    to = over = per = dot = ""
    # Stands between millions and what they count, as in "un millón de euros". `millions` matches their end.
    of = ""
    millions = "(?!)"
    # A sum's words, where `{cents}` is a number and `{counted_cents}` has the coin's name too.
    money_words = "{sum} {cents}"
    time_words = "{hours} {minutes} {seconds}"
    # The words of 1 1/2. Without them its two numbers are read apart.
    mixed_words = ""
    # Regular expressions: what stands between hours and minutes besides a colon, and what may follow a time.
    hour_mark = time_suffix = "(?!)"
    # The form of an hour, and whether a month's first day, or every day, is an ordinal.
    hour_form = day_form = ""
    ordinal_days: Sequence[int] = ()

    # By symbol. They add to CLDR's, or take their place.
    units: Mapping[str, Noun] = _EMPTY
    currencies: Mapping[str, Noun] = _EMPTY
    # The hundredth part of a currency, by its sign, or by "" for all others.
    coins: Mapping[str, Noun] = _EMPTY
    # What multiplies a sum, such as `M` and `millions`.
    scales: Mapping[str, Noun] = _EMPTY
    # The form of the ordinal that each suffix makes, such as `º`.
    ordinal_suffixes: Mapping[str, str] = _EMPTY
    # The names of parts that are not ordinals, by denominator.
    fractions: Mapping[int, Noun] = _EMPTY
    # The words for a token wherever it stands, such as `&`.
    symbols: Mapping[str, str] = _EMPTY
    # The words for an abbreviation, which may hold dots and spaces.
    abbreviations: Mapping[str, str] = _EMPTY
    # Abbreviations that depend on their surroundings: the tokens that may begin one, its pattern, and its words.
    patterns: Sequence[tuple[str, str, str]] = ()

    # Lower-case words after which a number is a year, a day of the month, or the name of a page, room or chapter.
    before_year = before_day = before_label = frozenset[str]()
    # Lower-case words that make the Roman numeral after them, or before them, an ordinal of some form.
    rulers: Mapping[str, str] = _EMPTY
    after_roman_ordinal: Mapping[str, str] = _EMPTY
    # A ruler with a higher number has a cardinal.
    last_ordinal_ruler = 99

    def __init__(self, locale: str) -> None:
        self.locale = locale

    @cached_property
    def decimal_mark(self) -> str:
        return cldr.decimal_mark(self.locale)

    @cached_property
    def point(self) -> str:
        """The word for the decimal mark."""
        words = cldr.spell(self.locale, "4.5", "numbering").removeprefix(self.cardinal(4))
        return words.removesuffix(self.cardinal(5)).strip()

    @cached_property
    def minus(self) -> str:
        return cldr.spell(self.locale, -5, "numbering").removesuffix(self.cardinal(5)).strip()

    @cached_property
    def plurals(self) -> tuple[str, ...]:
        """CLDR's plural category for each of a noun's forms."""
        return cldr.plurals(self.locale)

    @cached_property
    def months(self) -> tuple[str, ...]:
        return cldr.months(self.locale)

    @cached_property
    def date_words(self) -> str:
        return cldr.date_words(self.locale)

    def own_rules(self) -> list[Rule]:
        """Rules for what begins with a digit, tried before the shared ones."""
        return []

    def roman_rules(self) -> list[Rule]:
        """Rules for what begins with a Roman numeral, tried before the shared ones."""
        return []

    def form(self, match: Match, gender: str) -> str:
        """The form of a number that counts something of this gender, or nothing if it is ""."""
        return gender

    def gender_of(self, word: str) -> str:
        """The gender that a number takes from the word after it, or "" if it does not count that word."""
        return ""

    def spell(self, number: int, *styles: str) -> str:
        return cldr.spell(self.locale, number, *styles).replace(SOFT_HYPHEN, self.part_mark)

    def cardinal(self, number: int, form: str = "") -> str:
        return self.spell(number, f"cardinal-{form}", "numbering")

    def ordinal(self, number: int, form: str = "masculine") -> str:
        return self.spell(number, f"ordinal-{form}", "ordinal", "ordinal-masculine") or self.cardinal(number)

    def year(self, number: int, match: Match) -> str:
        return self.spell(number, "numbering-year") or self.cardinal(number)

    def day(self, number: int, match: Match) -> str:
        return self.ordinal(number, self.day_form) if number in self.ordinal_days else self.cardinal(number)

    def one_by_one(self, digits: str) -> str:
        return " ".join([self.cardinal(int(digit)) for digit in digits])

    def digits(self, written: str, form: str = "") -> str:
        """A run of digits: leading zeros are each said, and so is every digit of a long code."""
        if len(written) > MAX_DIGITS:
            return self.one_by_one(written)
        number = int(written)
        zeros = len(written) - len(str(number))
        words = self.cardinal(number, form) or self.one_by_one(str(number))
        return f"{self.cardinal(0)} " * zeros + words if zeros else words

    def decimals(self, written: str) -> str:
        return self.digits(written) if len(written.lstrip("0")) <= self.whole_decimals else self.one_by_one(written)

    def amount(self, amount: Amount, form: str = "") -> str:
        if not amount.decimals:
            return self.digits(amount.whole, form)
        return f"{self.digits(amount.whole)} {self.point} {self.decimals(amount.decimals)}"

    def name(self, noun: Noun, amount: Amount, match: Match) -> str:
        """The noun as it agrees with the amount."""
        written = ".".join(filter(None, (amount.whole[-MAX_DIGITS:], amount.decimals[:MAX_DIGITS])))
        category = cldr.plural_category(self.locale, written)
        return dict(zip(self.plurals, noun.forms, strict=False)).get(category, noun.forms[-1])

    def join(self, number: str, name: str) -> str:
        return f"{number} {self.of} {name}" if re.search(f"(?:{self.millions})$", number) else f"{number} {name}"

    def counted(self, amount: Amount, noun: Noun, match: Match, scale: Noun | None = None) -> str:
        """Such as "twenty-one kilometres", or with a scale "three million euros"."""
        if scale is None:
            return self.join(self.amount(amount, self.form(match, noun.gender)), self.name(noun, amount, match))
        number = (
            f"{self.amount(amount, self.form(match, scale.gender or noun.gender))} {self.name(scale, amount, match)}"
        )
        return self.join(number, self.name(noun, Amount("1000000"), match))

    def unit(self, symbol: str) -> Noun:
        return self.units.get(symbol) or cldr.unit(self.locale, symbol, self.plurals)

    def currency(self, sign: str) -> Noun:
        return self.currencies.get(sign) or cldr.currency(self.locale, sign, self.plurals)

    def money(self, whole: str, cents: int, sign: str, match: Match) -> str:
        words = self.counted(Amount(whole), self.currency(sign), match)
        if not cents:
            return words
        coin = self.coins.get(sign) or self.coins.get("")
        counted_cents = self.counted(Amount(str(cents)), coin, match) if coin else self.cardinal(cents)
        if coin and not whole.strip("0"):
            return counted_cents
        return self.money_words.format(sum=words, cents=self.cardinal(cents), counted_cents=counted_cents)

    def part(self, bottom: int) -> Noun | None:
        """The name of one of this many equal parts."""
        return self.fractions.get(bottom)

    def fraction(self, top: int, bottom: int, match: Match) -> str | None:
        """None leaves it to be read as one number over another."""
        part = self.part(bottom)
        return self.counted(Amount(str(top)), part, match) if part and top < bottom else None

    def mixed_number(self, whole: int, fraction: str) -> str:
        """Such as "two and a half", in which the half is not counted."""
        half = self.part(2)
        fraction = half.forms[0] if half and fraction.endswith(f" {half.forms[0]}") else fraction
        return self.mixed_words.format(whole=self.cardinal(whole), fraction=fraction)

    def date(self, day: int, month: int, year: str, match: Match) -> str:
        """`year` is its digits, or ""."""
        if not year:
            template = re.sub(r"(?<=\})[^{]*\{year\}$|^\{year\}[^{]*", "", self.date_words)
            return template.format(day=self.day(day, match), month=self.months[month - 1])
        said = self.year(int(year), match) if len(year) == 4 else self.digits(year)
        return self.date_words.format(day=self.day(day, match), month=self.months[month - 1], year=said)

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        rest = {"minutes": self.cardinal(minutes) if minutes or seconds else ""}
        rest["seconds"] = self.cardinal(seconds) if seconds else ""
        return self.time_words.format(hours=self.cardinal(hours, self.hour_form), **rest)

    def telephone(self, groups: list[str]) -> str:
        return self.one_by_one("".join(groups))

    def ruler(self, number: int, form: str) -> str:
        """The number after a ruler's name."""
        return self.ordinal(number, form) if number <= self.last_ordinal_ruler else self.cardinal(number)
