"""Between French text and the words of a language model, in which `l'` and `-il` are words."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pnm_ray.lang.fr import FRENCH_LANGUAGE
from pnm_ray.lang.options import LabelOptions

_THIRD_PERSON = ("-il", "-ils", "-elle", "-elles", "-on")


def sentences(lines: Sequence[str]) -> Iterator[list[str]]:
    """The words that `pnm label` reads in each line, with their capitals."""
    for items in FRENCH_LANGUAGE.labeller(LabelOptions()).items(lines):
        yield [
            item.written if item.written.lower() == word.word else word.word for item in items for word in item.words
        ]


def join(words: Iterable[str]) -> str:
    """Words as they are written: `qu'`, `a` and `-il` make `qu'a-t-il`."""
    text = ""
    for word in words:
        if not text:
            text = word.lstrip("-")
        elif word in _THIRD_PERSON and re.search("[aec]$", text):
            text += f"-t{word}"
        elif text.endswith("'"):
            text += word.lstrip("-")
        else:
            text += word if word.startswith("-") else f" {word}"
    return text
