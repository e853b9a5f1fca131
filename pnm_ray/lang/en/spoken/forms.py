"""A piece's spoken words: its usual ones, or those that a context rule asks for."""

import re
from collections.abc import Callable
from functools import partial

from pnm_ray.lang.en.spoken import amounts, tables
from pnm_ray.lang.en.spoken.scanner import split_key
from pnm_ray.lang.en.spoken.spelling import Speller, letters
from pnm_ray.text.roman import roman_value

Form = Callable[[str], str]

_FIELD = re.compile(r"\{(\w+)\}")


def _from(table: dict[str, str]) -> Form:
    return lambda text: table.get(text.lower(), text.lower())


def _roman(say: Form) -> Form:
    return lambda text: say(str(roman_value(text.removesuffix("'s")))) + "'s" * text.endswith("'s")


def _silent(_: str) -> str:
    return ""


_BY_KIND: dict[str, Form] = {
    "number": amounts.number,
    "serial": amounts.serial,
    "ordinal": amounts.ordinal,
    "plural": amounts.plural,
    "fraction": amounts.fraction,
    "date": amounts.date,
    "duration": amounts.duration,
    "scientific": amounts.scientific,
    "resolution": amounts.resolution,
    "roman": _roman(amounts.amount),
    "time": amounts.time,
    "ratio": amounts.ratio,
    "phone": amounts.phone,
    "series": amounts.groups,
    "version": amounts.version,
    "initials": letters,
    "listed": str.lower,
    "phrase": _from(tables.SET_PHRASES),
    "symbol": (tables.SYMBOLS | tables.GREEK).__getitem__,
    "currency": lambda sign: tables.CURRENCIES[sign].one,
    "unit": lambda text: amounts.unit(text, many=True),
    "minus": lambda _: "minus",
    **dict.fromkeys(("mark", "hyphen", "prime", "power"), _silent),
}
_FORMS: dict[str, Form] = {
    "text": str.lower,
    "letters": letters,
    "letter": lambda text: text[0].upper(),
    "amount": amounts.amount,
    "sum": amounts.sum_of_money,
    "digits": amounts.digits,
    "year": amounts.year,
    "clock": amounts.clock,
    "out_of": amounts.out_of,
    "and_fraction": amounts.fraction_after_whole,
    "power": amounts.power,
    "day": amounts.ordinal,
    "time_unit": partial(amounts.time_unit, many=False),
    "lasting": lambda text: amounts.duration(text).removesuffix("s"),
    "time_units": amounts.time_unit,
    "roman_ordinal": _roman(amounts.ordinal),
    "unit": lambda text: amounts.unit(text, many=False),
    "units": lambda text: amounts.unit(text, many=True),
    "scale": _from(tables.SHORT_SCALES),
    "month": _from(tables.MONTH_NAMES),
    "weekday": _from(tables.WEEKDAYS),
    "street": _from(tables.STREETS),
    "compass": _from(tables.COMPASS),
    "title": _from(tables.BEFORE_NAMES),
    "before_number": _from(tables.BEFORE_NUMBERS),
    "state": tables.STATES.__getitem__,
}
_BRITISH_FORMS: dict[str, Form] = {
    "date": partial(amounts.date, day_first=True),
    "day": lambda text: "the " + amounts.ordinal(text),
}
# These take the pattern's partner too, which is a currency sign.
_MONEY_FORMS: dict[str, Callable[[str, str], str]] = {
    "money": amounts.money,
    "price": lambda text, sign: amounts.money(text, sign, attributive=True),
    "currency": lambda _, sign: tables.CURRENCIES[sign].one,
    "currencies": lambda _, sign: tables.CURRENCIES[sign].many,
}


class Forms:
    def __init__(self, speller: Speller, british: bool = False) -> None:
        self._british = british
        spelt = {"word": speller.word, "affix": speller.affix, "address": speller.address}
        spelt |= dict.fromkeys(("fragment", "stutter"), speller.fragment)
        self._forms = _BY_KIND | spelt | _FORMS | {"shouted": speller.shouted} | (_BRITISH_FORMS if british else {})
        self._usual = {kind: self._forms[kind] for kind in _BY_KIND | spelt} | {"unit": _BY_KIND["unit"]}
        money = partial(amounts.money, terse=british)
        self._with_partner: dict[str, Callable[[str, str], str]] = {
            **_MONEY_FORMS,
            "begun": speller.begun,
            "money": money,
        }

    def usual(self, key: str) -> str:
        kind, text = split_key(key)
        said = self._usual[kind](text)
        return amounts.with_and(said) if self._british and kind not in ("word", "phone", "series") else said

    def by_rule(self, key: str, reading: str, partner: str) -> str:
        text, other = split_key(key)[1], split_key(partner)[1]

        def fill(field: re.Match[str]) -> str:
            name = field[1]
            return self._with_partner[name](text, other) if name in self._with_partner else self._forms[name](text)

        said = _FIELD.sub(fill, reading)
        return amounts.with_and(said) if self._british else said
