"""The other ways in which people say a written number. An aligner lets the audio choose among them."""

import re
from collections.abc import Iterator

from pnm_ray.lang.en.spoken import amounts

MOST_READINGS = 6

_INTEGER = re.compile("[0-9]+(?:,[0-9]{3})*")
_CENTS = re.compile(r"(.+) (dollars?|euros?|pounds?) (?:and )?(.+?)( cents?| pence| penny)?")
# Each applies to the usual reading.
_REWORDINGS = [
    (re.compile(pattern), other)
    for pattern, other in (
        (r"^zero point", "point"),
        (r"^point", "zero point"),
        (r"\bzero\b", "oh"),
        (r"^zero\b", "nought"),
        (r" o'clock$", ""),
        (r"^one (?=half|third|quarter|fifth|tenth)", "a "),
        (r"^one half", "half"),
        (r"(?<= )quarter(?=s?$)", "fourth"),
        (r"^minus", "negative"),
        (r" per (?=hour)", " an "),
        (r"^the (.+) of$", r"\1 of"),
        (r"^the (.+) of$", r"\1"),
    )
]


def _integer_readings(written: str) -> list[str]:
    figures = written.replace(",", "")
    whole = amounts.amount(figures)
    readings = [whole, amounts.with_and(whole)]
    if len(figures) == 4 and figures[0] != "0" and figures[1] != "0":
        hundreds = amounts.amount(figures[:2]) + " hundred" + f" {amounts.amount(figures[2:])}" * (figures[2:] != "00")
        readings += [hundreds, amounts.with_and(hundreds)]
    if written == figures and 3 <= len(figures) <= 4:
        readings.insert(0, amounts.year(figures))
    readings += [re.sub("^one (?=hundred|thousand|[mb]illion)", "a ", said) for said in reversed(readings)]
    if written == figures and len(figures) >= 3:
        readings += [amounts.digits(figures), amounts.digits(figures).replace("zero", "oh")]
    return list(dict.fromkeys(readings))


def _others(written: str, usual: str) -> Iterator[str]:
    if re.search(r"\.[0-9]{2}(?![0-9])", written) and (cents := _CENTS.fullmatch(usual)):
        whole, currency, part, coins = cents.groups()
        yield f"{whole} {'oh ' * ('.0' in written)}{part}"
        yield from (f"{whole} {currency} {part}", f"{whole} {currency} {part}{coins or ''}")
    for pattern, other in _REWORDINGS:
        yield pattern.sub(other, usual)
    if (decimals := re.search(r"\.([1-9][0-9])(?![0-9])", written)) and " point " in usual:
        yield usual.replace(f"point {amounts.digits(decimals[1])}", f"point {amounts.amount(decimals[1])}")
    if written.isdigit() and len(written) <= 2 and usual.endswith(day := amounts.ordinal(written)):
        yield from (day, f"the {day}", amounts.amount(written))
    yield amounts.with_and(usual)
    for integer in _INTEGER.findall(written)[:3]:
        readings = _integer_readings(integer)
        if used := max([said for said in readings if f" {said} " in f" {usual} "], key=len, default=None):
            yield from (f" {usual} ".replace(f" {used} ", f" {said} ", 1).strip() for said in readings)


def other_readings(written: str, usual: str) -> list[str]:
    """The likeliest spoken words of a token besides its `usual` ones."""
    if len(written) > 30 or not any(map(str.isdigit, written)):
        return []
    return [said for said in dict.fromkeys(_others(written, usual)) if said != usual][:MOST_READINGS]
