"""French number words, in the traditional spelling: hyphens below a hundred, and `et` on its own."""

import re

_SMALL = "zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize".split()
_TENS = {2: "vingt", 3: "trente", 4: "quarante", 5: "cinquante", 6: "soixante", 8: "quatre-vingt"}
_SCALES = ((10**12, "billion"), (10**9, "milliard"), (10**6, "million"))
# A longer run of digits is a code.
MAX_DIGITS = 15
ROMAN = r"(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_ORDINAL_STEMS = {"cinq": "cinqu", "neuf": "neuv", "trois": "trois"}


def _below_hundred(number: int) -> str:
    if number < len(_SMALL):
        return _SMALL[number]
    if number < 20:
        return f"dix-{_SMALL[number - 10]}"
    tens = number // 10 if number // 10 in _TENS else number // 10 - 1
    rest = number - 10 * tens
    if not rest:
        return _TENS[tens] + "s" * (tens == 8)
    return _TENS[tens] + (" et " if rest in (1, 11) and tens != 8 else "-") + _below_hundred(rest)


def cardinal(number: int, feminine: bool = False) -> str:
    for size, name in _SCALES:
        if number >= size:
            count, rest = divmod(number, size)
            head = f"{cardinal(count)} {name}{'s' * (count > 1)}"
            break
    else:
        if number < 100:
            return _below_hundred(number) + "e" * (feminine and number % 10 == 1 and number not in (11, 71, 91))
        size, name = (1000, "mille") if number >= 1000 else (100, "cent")
        count, rest = divmod(number, size)
        head = name if count == 1 else f"{re.sub('(?<=cent)s$|(?<=vingt)s$', '', cardinal(count))} {name}"
        head += "s" * (name == "cent" and count > 1 and not rest)
    return f"{head} {cardinal(rest, feminine)}" if rest else head


def ordinal(number: int, feminine: bool = False, plural: bool = False) -> str:
    if number == 1:
        return ("première" if feminine else "premier") + "s" * plural
    head, last = re.findall(r"(.*?)(\w+)$", cardinal(number).removeprefix("un "))[0]
    return f"{head}{_ORDINAL_STEMS.get(last) or last.rstrip('se')}ième{'s' * plural}"


def digits(written: str, feminine: bool = False) -> str:
    """A run of digits: leading zeros are each said, and so is every digit of a long code."""
    if len(written) > MAX_DIGITS:
        return " ".join(_SMALL[int(digit)] for digit in written)
    number = int(written)
    return "zéro " * (len(written) - len(str(number))) + cardinal(number, feminine)


def decimals(written: str) -> str:
    """What follows a decimal comma."""
    return digits(written) if len(written.lstrip("0")) <= 3 else " ".join(map(digits, written))


def fraction(top: int, bottom: int) -> str:
    plural = "s" * (top > 1)
    name = {2: "demi" + plural, 3: "tiers", 4: "quart" + plural}.get(bottom) or ordinal(bottom, plural=top > 1)
    return f"{cardinal(top)} {name}"


def roman_value(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral.upper()]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
