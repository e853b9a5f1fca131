"""Scripts that are written without spaces between words."""

import re

# For a character class: kana and Han.
UNSPACED_LETTERS = "\u3005\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_NO_SPACE = re.compile(rf"(?<=[{UNSPACED_LETTERS}]) (?=[{UNSPACED_LETTERS}])")


def closed_up(text: str) -> str:
    """Without the spaces between such letters."""
    return text if text.isascii() else _NO_SPACE.sub("", text)
