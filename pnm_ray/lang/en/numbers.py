"""The English names of whole numbers. inflect gives the same names, but takes over a second to import."""

ONES = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
SCALES = (
    "", "thousand", "million", "billion", "trillion", "quadrillion", "quintillion", "sextillion", "septillion",
    "octillion", "nonillion", "decillion",
)  # fmt: skip
MAX_DIGITS = 3 * len(SCALES)

_IRREGULAR_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth",
}  # fmt: skip


def _below_thousand(number: int, after_hundred: str) -> str:
    if number < 20:
        return ONES[number]
    if number < 100:
        return TENS[number // 10] + (f"-{ONES[number % 10]}" if number % 10 else "")
    rest = f" {after_hundred}{_below_thousand(number % 100, '')}" if number % 100 else ""
    return f"{ONES[number // 100]} hundred{rest}"


def cardinal(number: int, with_and: bool = False) -> str:
    """A number of up to `MAX_DIGITS` digits as it is written out: `one thousand, two hundred thirty-four`."""
    conjunction = "and " if with_and else ""
    if number < 1000:
        return _below_thousand(number, conjunction)
    higher, last = divmod(number, 1000)
    groups = [
        f"{_below_thousand(group, conjunction)} {SCALES[power + 1]}"
        for power in reversed(range((len(str(higher)) + 2) // 3))
        if (group := higher // 1000**power % 1000)
    ]
    if last >= 100:
        groups.append(_below_thousand(last, conjunction))
    return ", ".join(groups) + (f" {conjunction}{_below_thousand(last, '')}" if 0 < last < 100 else "")


def to_ordinal(name: str) -> str:
    """`twenty-one` becomes `twenty-first`."""
    cut = max(name.rfind(" "), name.rfind("-")) + 1
    last = name[cut:]
    return name[:cut] + _IRREGULAR_ORDINALS.get(last, last[:-1] + "ieth" if last.endswith("y") else last + "th")


def in_pairs(number: int) -> str:
    """A number of three or four digits as years are said: `nineteen oh five`, but `two thousand five`."""
    hundreds, rest = divmod(number, 100)
    if hundreds % 10 == 0 and rest < 10 and (rest == 0 or hundreds > 10):
        return cardinal(number)
    return f"{cardinal(hundreds)} {'hundred' if rest == 0 else 'oh ' * (rest < 10) + cardinal(rest)}"
