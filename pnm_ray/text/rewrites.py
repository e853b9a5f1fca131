"""Spelling-to-sound rules: ordered regular expressions, each run once over a whole batch of words."""

import re
from collections.abc import Mapping, Sequence


class Rewrites:
    """Turns words into phones, a space between them.

    `rules` are (pattern, replacement) pairs. They see one word a line, with a line break on both sides of each, and
    `#` in a pattern or replacement stands for that break. A pattern that starts with a plain letter runs fastest.
    `phones` then spells the characters that are left; a value that starts with a modifier such as ʲ or ː joins the
    phone before it, and "ˈ" joins the one after it.
    """

    def __init__(self, rules: Sequence[tuple[str, str]], phones: Mapping[str, str]) -> None:
        self._rules = [(re.compile(old.replace("#", "\n")), new.replace("#", "\n")) for old, new in rules]
        spelt = {letter: phone if phone in ("", "ʲ", "ː") else f" {phone}" for letter, phone in phones.items()}
        # A list is looked up faster than a dict.
        self._phones = [spelt.get(chr(point), chr(point)) for point in range(ord(max(spelt)) + 1)]

    def __call__(self, words: Sequence[str]) -> list[str]:
        if not words:
            return []
        text = "\n" + "\n".join(words) + "\n"
        for pattern, replacement in self._rules:
            text = pattern.sub(replacement, text)
        return text.translate(self._phones).replace("ˈ ", "ˈ").replace("\n ", "\n")[1:-1].split("\n")
