"""Roman numerals."""

ROMAN = r"(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"
_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}


def roman_value(numeral: str) -> int:
    values = [_VALUES[letter] for letter in numeral.upper()]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def is_plainly_a_number(numeral: str, labelled: bool) -> bool:
    """Whether these capitals are no word or initialism. They are `labelled` after a word such as "chapter"."""
    small, long = not numeral.strip("IVX"), len(numeral) > 1
    if labelled and (small or (long and roman_value(numeral) < 200)):
        return True
    return (small and long and numeral != "XXX") or len(numeral) > 4
