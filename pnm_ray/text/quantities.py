"""Finding amounts, money, units, dates, times and ordinals in text, for a `Grammar` to say."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from pnm_ray.text import cldr
from pnm_ray.text.expansion import LETTER, Expansion, Match, Rule, preceded_by, word_after, word_before
from pnm_ray.text.grammar import MAX_DIGITS, Amount, Grammar

_SIGN = re.compile(r"(?<![^\s(\[:=])-$|−$")
_NUMBER_SIGN = re.compile(r"(?:[nN]\.?[°º]|[№#]) ?$|\b[A-Z]+-?$")
_DATES = (
    r"(?P<day>\d\d?)(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4}|(?<=\d\d/)\d\d)(?![/.-]?\d)",
    r"(?P<year>\d{4})(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?![/.-]?\d)",
)
# These are dates only after a word such as "on".
_SHORT_DATES = (
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)(?!\.?\d)",
    r"(?P<day>\d\d?)/(?P<month>\d\d)(?P<year>)(?!/?\d)",
)
_CLOCK = r"(?P<hours>[01]?\d|2[0-4]):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?(?!\d)"
_TELEPHONE = r"(?:0[1-9]|(?<=\+)\d)(?:[ .-]?\d){8,12}(?![.,]?\d)"
_VERSION = r"\d+(?:\.\d{1,2}){2,}(?!\d)|\d{1,3}(?:\.\d{1,3}){3}(?<!\.\d{3})(?!\d)"


def any_of(written: Iterable[str]) -> str:
    """A pattern for the longest of these that fits."""
    return "(?:" + ("|".join(map(re.escape, sorted(written, key=len, reverse=True))) or "(?!)") + ")"


def number_pattern(decimal_mark: str) -> str:
    """A number with its thousands grouped or not. The other language's marks are taken where they cannot mislead."""
    decimal, group = (",", r"\.") if decimal_mark == "," else (r"\.", ",")
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[ '{group}])\d{{3}}(?:(?P=group)\d{{3}}){{0,3}}(?!\d)"
    foreign = rf"[1-9]\d{{0,2}}(?:{decimal}\d{{3}}){{2,4}}(?!\d)"
    return rf"(?P<whole>{grouped}|{foreign}|\d+)(?:(?P<mark>[,.])(?P<decimals>\d+)(?!\d|(?P=mark)\d))?"


def amount_of(match: Match) -> Amount:
    """What a match of `number_pattern` holds."""
    whole = match["whole"]
    return Amount(whole if whole.isdecimal() else re.sub(r"\D", "", whole), match["decimals"] or "")


class Quantities:
    """The rules for what begins with a digit or a currency sign. The first that has a reading wins."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._month = re.compile(rf"(?i) (?:{grammar.of} )?{any_of(grammar.months)}(?!{LETTER})")
        own = [(re.compile(pattern), read) for pattern, read in grammar.own_rules()]
        self._own_rules = own
        self._plain_rules = [*own, (re.compile(number_pattern(grammar.decimal_mark)), self._number)]
        # Most numbers stand before a word or a stop, where none of the shared rules but the last can hold.
        after = {*cldr.UNITS, *grammar.units, *cldr.CURRENCIES, *grammar.currencies, *grammar.scales}
        marked = f"{any_of({*after, *grammar.ordinal_suffixes})}{grammar.word_end}|{grammar.hour_mark}"
        self._is_plain = re.compile(
            rf"(?<![+,.])[1-9]\d{{0,7}}(?=[,.;)]+(?: |$)|$| (?!{marked}){LETTER})(?!{marked})"
        ).match

    @cached_property
    def _rules(self) -> list[tuple[re.Pattern[str], Callable[[Match], Expansion | None]]]:
        return [*self._own_rules, *((re.compile(pattern), read) for pattern, read in self._shared_rules())]

    def __call__(self, text: str, start: int) -> Expansion | None:
        for pattern, read in self._plain_rules if self._is_plain(text, start) else self._rules:
            match = pattern.match(text, start)
            if match and (expansion := read(match)):
                return expansion
        return None

    def _shared_rules(self) -> list[Rule]:
        grammar = self._grammar
        end, number = grammar.word_end, number_pattern(grammar.decimal_mark)
        unit = any_of({*cldr.UNITS, *grammar.units})
        currency = f"(?P<currency>{any_of({*cldr.CURRENCIES, *grammar.currencies})})"
        scale = f"(?: ?(?P<scale>{any_of(grammar.scales)}))"
        rate = rf"(?P<rate>(?: ?/ ?{unit}{end})*)(?P<slash> ?/(?= ?{LETTER}{{2}}))?" if grammar.per else "(?P<rate>)"
        minutes = r"(?: ?(?P<minutes>[0-5]\d)(?: ?(?:min|mn))?)?"
        return [
            *[(pattern, self._date) for pattern in _DATES],
            *[(pattern, self._short_date) for pattern in _SHORT_DATES],
            (_TELEPHONE, self._telephone),
            (rf"(?P<hours>\d\d?) ?(?:{grammar.hour_mark}){minutes}{end}(?! ?/)(?P<seconds>)", self._time),
            (rf"{_CLOCK}(?: ?(?:{grammar.time_suffix}){end})?", self._time),
            (rf"{number}(?P<suffix>{any_of(grammar.ordinal_suffixes)}){end}", self._ordinal),
            (rf"{number}{scale}? ?{currency}(?P<cents>(?<=[€$£])\d\d(?!\d))?{end}{rate}", self._money),
            (rf"{currency} ?{number}(?:{scale}{end})?(?P<cents>){rate}", self._money),
            (rf"{number}(?:{scale}(?= ))? ?(?P<unit>{unit}){end}(?!-{LETTER}){rate}", self._measure),
            (
                rf"([1-9]\d{{0,2}}) ([1-9]\d?)/([1-9]\d{{0,3}})(?![/,]?\d)(?: ?(?P<unit>{unit}){end})?",
                self._mixed_number,
            ),
            (r"(?<!/)([1-9]\d{0,3})/([1-9]\d{0,3})(?![/,]?\d|\.\d{3})", self._ratio),
            (rf"{number}{scale}{end}", self._scaled),
            (rf"{number}(?= ?/ ?{unit}{end}){rate}", self._bare_rate),
            (_VERSION, self._version),
            (r"(?<![\d-])([1-9]\d{0,3})[-–](?=([1-9]\d{0,3})(?![-–]?\d))", self._range),
            (rf"(?<!\d{re.escape(grammar.decimal_mark)}){number}", self._number),
            (r"\d+", lambda match: Expansion(*match.span(), grammar.digits(match[0]))),
        ]

    def _signed(self, match: Match, words: str, closed: bool = False) -> Expansion:
        start = match.start()
        if start and match.string[start - 1] in "-−" and preceded_by(_SIGN, match):
            return Expansion(start - 1, match.end(), f"{self._grammar.minus} {words}", closed=closed)
        return Expansion(start, match.end(), words, closed=closed)

    def _rate(self, match: Match) -> str:
        """The words for what follows an amount, such as `/h`. A whole word after the slash is read on its own."""
        grammar = self._grammar
        divisors = [grammar.unit(symbol.strip()).forms[0] for symbol in match["rate"].split("/")[1:]]
        divisors += [""] * bool(grammar.per and match["slash"])
        return "".join([f" {grammar.per} {divisor}" for divisor in divisors])

    def _is_label(self, match: Match, before: str) -> bool:
        if before.isalpha() and before[-1] != "º":
            return before in self._grammar.before_label
        return before in self._grammar.before_label or bool(preceded_by(_NUMBER_SIGN, match))

    def _date(self, match: Match) -> Expansion | None:
        day, month = int(match["day"]), int(match["month"])
        if not (1 <= day <= 31 and 1 <= month <= 12):
            return None
        return Expansion(*match.span(), self._grammar.date(day, month, match["year"], match), closed=True)

    def _short_date(self, match: Match) -> Expansion | None:
        return self._date(match) if word_before(match) in self._grammar.before_day else None

    def _telephone(self, match: Match) -> Expansion:
        return Expansion(*match.span(), self._grammar.telephone(re.findall(r"\d+", match[0])), closed=True)

    def _time(self, match: Match) -> Expansion:
        hours, minutes, seconds = (int(match[name] or 0) for name in ("hours", "minutes", "seconds"))
        return Expansion(*match.span(), self._grammar.time(hours, minutes, seconds, match), closed=True)

    def _ordinal(self, match: Match) -> Expansion | None:
        whole, decimals = amount_of(match)
        if decimals or len(whole) > MAX_DIGITS:
            return None
        form = self._grammar.form(match, self._grammar.ordinal_suffixes[match["suffix"]])
        return Expansion(*match.span(), self._grammar.ordinal(int(whole), form))

    def _money(self, match: Match) -> Expansion:
        grammar, amount, sign = self._grammar, amount_of(match), match["currency"]
        # No price has a thousandth of a pound: this is the other language's mark for thousands.
        if (
            len(amount.decimals) == 3
            and 0 < int(amount.whole[:9]) < 1000
            and (amount.decimals == "000" or sign in "£$")
        ):
            amount = amount if match["scale"] else Amount(amount.whole + amount.decimals)
        cents = match["cents"] or amount.decimals or "00"
        if match["scale"] or len(cents) != 2:
            words = grammar.counted(amount, grammar.currency(sign), match, grammar.scales.get(match["scale"]))
            return self._signed(match, words + self._rate(match))
        return self._signed(match, grammar.money(amount.whole, int(cents), sign, match) + self._rate(match), True)

    def _measure(self, match: Match) -> Expansion:
        grammar = self._grammar
        words = grammar.counted(
            amount_of(match), grammar.unit(match["unit"]), match, grammar.scales.get(match["scale"])
        )
        return self._signed(match, words + self._rate(match))

    def _scaled(self, match: Match) -> Expansion | None:
        grammar = self._grammar
        if len(match["scale"]) == 1:
            return None
        scale = grammar.scales[match["scale"]]
        # A scale that is no noun lets the number agree with what follows.
        scale = scale._replace(gender=scale.gender or grammar.gender_of(word_after(match)) or "masculine")
        return self._signed(match, grammar.counted(amount_of(match), scale, match))

    def _bare_rate(self, match: Match) -> Expansion:
        return self._signed(match, self._grammar.amount(amount_of(match)) + self._rate(match))

    def _mixed_number(self, match: Match) -> Expansion | None:
        grammar = self._grammar
        fraction = grammar.mixed_words and grammar.fraction(int(match[2]), int(match[3]), match)
        if not fraction:
            return None
        unit = grammar.name(grammar.unit(match["unit"]), Amount(match[1], "5"), match) if match["unit"] else ""
        return self._signed(match, f"{grammar.mixed_number(int(match[1]), fraction)} {unit}")

    def _ratio(self, match: Match) -> Expansion:
        grammar, top, bottom = self._grammar, int(match[1]), int(match[2])
        if words := grammar.fraction(top, bottom, match):
            return self._signed(match, words)
        # A season, such as 1998/1999, is two years side by side.
        if top > 1000 and bottom in (top + 1, (top + 1) % 100):
            words = f"{grammar.year(top, match)} {grammar.year(bottom, match)}"
        else:
            words = f"{grammar.cardinal(top)} {grammar.over} {grammar.cardinal(bottom)}"
        return Expansion(*match.span(), words, closed=True)

    def _version(self, match: Match) -> Expansion:
        parts = map(self._grammar.digits, match[0].split("."))
        return Expansion(*match.span(), f" {self._grammar.dot} ".join(parts), closed=True)

    def _range(self, match: Match) -> Expansion | None:
        grammar, first, last = self._grammar, int(match[1]), int(match[2])
        if (first >= last and first > 10) or self._is_label(match, word_before(match)):
            return None
        words = grammar.year(first, match) if first > 1100 and last < 2100 else grammar.cardinal(first)
        return Expansion(match.start(), match.end(1), f"{words} {grammar.to}")

    def _number(self, match: Match) -> Expansion:
        grammar, amount, written = self._grammar, amount_of(match), match[0]
        before, after = word_before(match), word_after(match)
        if len(written) <= 2 and self._month.match(match.string, match.end()):
            return Expansion(*match.span(), grammar.day(int(written), match))
        if len(written) == 4 and written.isdecimal() and (before in grammar.before_year or before in grammar.months):
            return Expansion(*match.span(), grammar.year(int(written), match), closed=True)
        closed = self._is_label(match, before) or len(amount.whole) > MAX_DIGITS
        if amount.decimals and match["mark"] != grammar.decimal_mark and grammar.dot:
            words = f"{grammar.digits(amount.whole)} {grammar.dot} {grammar.decimals(amount.decimals)}"
        else:
            words = grammar.amount(amount, grammar.form(match, "" if closed else grammar.gender_of(after)))
        return self._signed(match, words, closed)
