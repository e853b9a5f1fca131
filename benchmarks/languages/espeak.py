"""espeak-ng's library, called directly, which is its fastest form. Needs Debian's libespeak-ng1."""

import ctypes
import ctypes.util
import re
from collections.abc import Iterable
from functools import cache

_SYNCHRONOUS, _UTF8, _IPA = 2, 1, 2


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(ctypes.util.find_library("espeak-ng"))
    library.espeak_Initialize(_SYNCHRONOUS, 0, None, 0)
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library


def phonemise(lines: Iterable[str], voice: str) -> list[str]:
    library = _library()
    if library.espeak_SetVoiceByName(voice.encode()):
        raise ValueError(f"espeak-ng has no voice {voice}")
    results = []
    for line in lines:
        position, clauses = ctypes.c_char_p(line.encode()), []
        while position.value is not None:
            clauses.append(library.espeak_TextToPhonemes(ctypes.byref(position), _UTF8, _IPA))
        results.append(b" ".join(clauses).decode())
    return results


def read_words(words: Iterable[str], voice: str) -> list[str]:
    """Without the marks, such as (en), that say when it takes a word for another language's."""
    return [re.sub(r"\([a-z-]+\)", "", ipa) for ipa in phonemise(words, voice)]
