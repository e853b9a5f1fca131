"""Saying numbers, money, units, dates and times. Each function takes a piece's text and gives spoken words."""

import re

from pnm_ray.lang.en.numbers import MAX_DIGITS, ONES, SCALES, TENS, cardinal, in_pairs, to_ordinal
from pnm_ray.lang.en.spoken.characters import SUPERSCRIPTS
from pnm_ray.lang.en.spoken.tables import CURRENCIES, MONTH_NAMES, MONTHS, unit_name
from pnm_ray.text import roman

# A longer run of digits with no commas is an identifier, unless it is round.
_MAX_BARE_DIGITS = 9
_PLAIN = str.maketrans("-", " ", ",")
_FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789-")
_DIGIT_RUNS = re.compile("[0-9]+")
ROMAN = re.compile(roman.ROMAN)


_BELOW_HUNDRED = "|".join([form for name in (*ONES[1:], *TENS[2:]) for form in (name, to_ordinal(name))])
_SMALL = rf"(?:{_BELOW_HUNDRED})\b"
_LARGE = rf"(?:{'|'.join(SCALES[1:])})"
_BEFORE_AND = re.compile(rf"hundred (?={_SMALL})|{_LARGE} (?={_SMALL}(?: {_SMALL})?(?! {_SMALL}| hundred| {_LARGE}))")
_TIME_UNITS = {"d": "day", "h": "hour", "m": "minute", "s": "second", "w": "week", "y": "year"}


def _name(number: int) -> str:
    return cardinal(number).translate(_PLAIN)


def with_and(said: str) -> str:
    """Numbers as the British say them: one hundred and five, two thousand and six."""
    return _BEFORE_AND.sub(r"\g<0>and ", said)


def _counted(count: int, one: str, many: str) -> str:
    return f"{_name(count)} {one if count == 1 else many}"


def digits(text: str) -> str:
    return " ".join([ONES[int(digit)] for digit in text if digit.isdigit()])


def amount(text: str) -> str:
    """A quantity, however it is written."""
    whole, _, decimals = text.replace(",", "").partition(".")
    said = digits(whole) if not whole or len(whole) > MAX_DIGITS else _name(int(whole))
    return f"{said} point {digits(decimals)}" if decimals else said


def number(text: str) -> str:
    """A number with nothing around it to say what it is."""
    if not text.isdigit():
        return amount(text)
    if text[0] == "0" or (len(text) > _MAX_BARE_DIGITS and len(text.rstrip("0")) > 4):
        return digits(text)
    return year(text) if len(text) == 4 and "1500" <= text < "2100" else amount(text)


def year(text: str) -> str:
    """Two to four digits as a year or a house number is said: `oh five`, `nineteen oh five`."""
    if len(text) > 2 and text[0] != "0":
        return in_pairs(int(text)).translate(_PLAIN)
    return digits(text).replace("zero", "oh") if text[0] == "0" and len(text) > 1 else amount(text)


def serial(text: str) -> str:
    """The digits of a model or a code: A320, RTX3080, ab9453."""
    if not text.isdigit() or len(text) <= 2:
        return number(text)
    in_twos = len(text) == 3 or (len(text) == 4 and (text[-1] == "0" or "1900" <= text < "2100"))
    return year(text) if in_twos and text[0] != "0" else digits(text)


def ordinal(text: str) -> str:
    said = to_ordinal(amount(text.lower().rstrip("stndrh'")))
    return plural_of(said) if text[-1] == "s" and "'" not in text else said + "'s" * ("'" in text)


def plural_of(said: str) -> str:
    return said[:-1] + "ies" if said.endswith("y") else said + ("es" if said.endswith("x") else "s")


def plural(text: str) -> str:
    """1990s and 747s, or the possessive 2022's."""
    figures = text.rstrip("'sS")
    said = year(figures)
    return said + "'s" if "'" in text and figures[-1] != "0" else plural_of(said)


def fraction(text: str) -> str:
    above, below = _DIGIT_RUNS.findall(text)
    count, parts = int(above), int(below)
    if text[-1].isdigit():
        if len(above) == 4 and len(below) in (2, 4) and (count + 1 - parts) % 100 == 0:
            return f"{year(above)} {year(below)}"
        if len(above) == 2 and len(below) == 4 and 1 <= count <= 12 and 1900 < parts < 2100:
            return f"{MONTHS[count - 1]} {year(below)}"
        if "0" in (above[0], below[0]) and min(len(above), len(below)) > 1:
            return f"{year(above)} {year(below)}"
        if count > 12 and 1900 < parts < 2100 and parts != 2000:
            return f"{number(above)} slash {year(below)}"
        if count == parts or count == 0:
            return out_of(text)
    if parts < 2 or count > 999 or parts > 9999 or (count > parts and (parts > 10 or count > 99)):
        return f"{_name(count)} over {_name(parts)}"
    part = {2: "half", 4: "quarter"}.get(parts) or to_ordinal(_name(parts))
    if part.count(" ") == 1:
        part = part.removeprefix("one ")
    return _counted(count, part, "halves" if parts == 2 else part + "s")


def fraction_after_whole(text: str) -> str:
    said = fraction(text)
    return "and " + re.sub("^one (?=(e)?)", lambda match: "an " if match[1] else "a ", said)


def out_of(text: str) -> str:
    return " out of ".join(map(amount, _DIGIT_RUNS.findall(text)))


def money(text: str, sign: str, attributive: bool = False, terse: bool = False) -> str:
    """An `attributive` amount stands before a noun: a five dollar bill. A `terse` one is: five pounds fifty."""
    currency = CURRENCIES[sign]
    if attributive:
        currency = currency._replace(many=currency.one, cents=currency.one_cent)
    whole, _, decimals = text.replace(",", "").partition(".")
    cents = decimals.rstrip("0")
    if len(whole) > MAX_DIGITS or len(cents) > (2 if currency.cents else 0):
        return f"{amount(text)} {currency.many}"
    major, minor = int(whole or "0"), int(cents.ljust(2, "0"))
    parts = [_counted(major, currency.one, currency.many)] if major or not minor else []
    if major and minor >= 10 and terse:
        return f"{parts[0]} {_name(minor)}"
    if minor:
        parts.append(_counted(minor, currency.one_cent, currency.cents))
    return " and ".join(parts)


def sum_of_money(text: str) -> str:
    """The first sum of a range, whose currency is said after the second."""
    return amount(text.removesuffix(".00"))


def unit(text: str, many: bool) -> str:
    forms = (unit_name(text) or "").split(", ")
    return forms[-1].replace("+", "s") if many else forms[0].replace("+", "")


def groups(text: str) -> str:
    """Numbers joined by hyphens, as in 4-4-2."""
    return " ".join(map(number, _DIGIT_RUNS.findall(text)))


def ratio(text: str) -> str:
    return " to ".join(map(amount, text.split(":")))


def phone(text: str) -> str:
    parts = re.findall("[0-9]+|[A-Z]+", text)
    return " ".join(
        [part.lower() if part.isalpha() else amount(part) if part == "800" else digits(part) for part in parts]
    )


def version(text: str) -> str:
    """A version such as 3.11.2, or a network address."""
    parts = text.split(".")
    if len(parts) == 4:
        return " dot ".join(map(digits, parts))
    return " point ".join(map(number, parts))


def power(text: str) -> str:
    exponent = text.translate(_FROM_SUPERSCRIPT)
    size = exponent.replace("-", "")
    return {"2": "squared", "3": "cubed"}.get(exponent) or (
        f"to the power of {'minus ' * (exponent[0] == '-')}{amount(size)}" if size else ""
    )


def date(text: str, day_first: bool = False) -> str:
    """A date in figures has its month first, as in the United States, or its day, unless that is impossible."""
    parts = re.findall("[0-9]+|[A-Za-z]{3,}", text)
    if len(parts[0]) == 4 and parts[0].isdigit():
        month, day, *years = *parts[1:], parts[0]
    else:
        month, day, *years = parts
        if day.isalpha() or (month.isdigit() and (int(month) > 12 or (day_first and int(day) <= 12))):
            month, day, day_first = day, month, True
    name, said = MONTH_NAMES.get(month.lower()) or MONTHS[int(month) - 1], "".join(map(year, years))
    return f"the {ordinal(day)} of {name} {said}" if day_first else f"{name} {ordinal(day)} {said}"


def time_unit(text: str, many: bool = True) -> str:
    return _TIME_UNITS[text[0].lower()] + "s" * many


def duration(text: str) -> str:
    """30s, or 2h15m."""
    parts = re.findall("([0-9.]+)'?([A-Za-z]+)", text)
    return " ".join([f"{amount(count)} {time_unit(name, count.lstrip('0') != '1')}" for count, name in parts])


def scientific(text: str) -> str:
    size, _, exponent = text.lower().partition("e")
    sign = "minus " * (exponent[0] in "-−")
    return f"{amount(size)} times ten to the power of {sign}{amount(exponent.lstrip('+-−'))}"


def resolution(text: str) -> str:
    return " by ".join(map(year, _DIGIT_RUNS.findall(text)))


def clock(text: str) -> str:
    """The time before `am` or `pm`, written 7, 7:05, 7.05 or 705."""
    if text.isdigit():
        text = f"{text[:-2]}:{text[-2:]}" if len(text) > 2 else f"{text}:00"
    hours, *rest = _DIGIT_RUNS.findall(text)
    while rest[-1:] == ["00"]:
        rest.pop()
    return " ".join([amount(hours), *map(year, rest[:2])])


def time(text: str) -> str:
    hours, minutes, *rest = text.split(":")
    if not rest:
        return clock(text) + " o'clock" * (minutes == "00")
    seconds = f"{amount(rest[0])} {'second' if rest[0] == '01' else 'seconds'}"
    return f"{_counted(int(hours), 'hour', 'hours')} {_counted(int(minutes), 'minute', 'minutes')} and {seconds}"
