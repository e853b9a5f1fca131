"""A transcript as the words that the model was trained to time."""

import functools
import gzip
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from pnm_ray.errors import PnmError, RowError, require_extra

KOREAN_STEMS = Path(__file__).parent / "data" / "korean_stems.txt.gz"

_IDEOGRAPH = re.compile(
    "([\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f])"
)
_INNER_APOSTROPHE = re.compile(r"(?<=\w)[’ʼ](?=\w)")
_NOT_FOR_THE_MODEL = re.compile(r"[^\w']|_")
# From the first letter or digit to the last, with the signs that are read aloud.
_WRITTEN = re.compile(r"[$€£¥₩]?(?:'|[^\W_])(?:.*(?:'|[^\W_]))?[\u0300-\u036f]*[%$€£¥₩]?")


class TimedToken(NamedTuple):
    written: str
    # Letters, digits and apostrophes only.
    for_model: str


def split_words(text: str, language: str) -> list[TimedToken]:
    """Chinese characters are words of their own. Punctuation is none."""
    # The model's rule drops combining marks, and would take the accents from decomposed text.
    text = unicodedata.normalize("NFC", text)
    if language == "ja":
        pieces = _japanese_words(text)
    elif language == "ko":
        pieces = [part for word in text.split() for part in _stem_and_ending(word)]
    else:
        pieces = [part for word in text.split() for part in _IDEOGRAPH.split(word)]
    tokens = []
    for piece in pieces:
        for_model = _NOT_FOR_THE_MODEL.sub("", _INNER_APOSTROPHE.sub("'", piece))
        if for_model.strip("'") and (written := _WRITTEN.search(piece)):
            tokens.append(TimedToken(written[0], for_model))
    return tokens


def _japanese_words(text: str) -> list[str]:
    try:
        require_extra("japanese", "nagisa")
    except PnmError as error:
        raise RowError(f"cannot split Japanese: {error}") from None
    import nagisa

    return list(nagisa.wakati(text)) if text.strip() else []


@functools.cache
def _korean_stems() -> frozenset[str]:
    return frozenset(gzip.decompress(KOREAN_STEMS.read_bytes()).decode().split())


def _stem_and_ending(word: str) -> tuple[str, str]:
    """Cut after the longest known stem of two characters or more."""
    stems = _korean_stems()
    cut = next((end for end in range(min(len(word), 64), 1, -1) if word[:end] in stems), len(word))
    return word[:cut], word[cut:]
