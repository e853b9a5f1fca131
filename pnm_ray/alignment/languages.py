"""The languages that can be aligned, however a corpus spells them."""

import re
import unicodedata

from pnm_ray.errors import RowError

ENGLISH = "en"
_NAMES = {
    "zh": "chinese mandarin zho chi cmn 中文 普通话",
    "en": "english eng",
    "yue": "cantonese 粤语 粵語",
    "fr": "french fra fre français",
    "de": "german deu ger deutsch",
    "it": "italian ita italiano",
    "ja": "japanese jpn jp 日本語",
    "ko": "korean kor 한국어",
    "pt": "portuguese por português",
    "ru": "russian rus русский",
    "es": "spanish spa español",
}
_CODES = {name: code for code, names in _NAMES.items() for name in (code, *names.split())}
CHOICES = ", ".join(_NAMES)


def language_code(name: str) -> str:
    """From a name or an ISO code, with or without a region: `Japanese`, `ja`, `jpn`, `ja-JP`."""
    code = _CODES.get(re.split(r"[-_ (]", name.strip().casefold())[0])
    if code is None:
        raise RowError(f"unsupported language: {name[:40]!r} is none of {CHOICES}")
    return code


def is_other_script(text: str) -> bool:
    """Whether most letters are not Latin, so that the text cannot be English."""
    if text.isascii():
        return False
    latin = ["LATIN" in unicodedata.name(character, "") for character in text[:2000] if character.isalpha()]
    return 2 * sum(latin) < len(latin)
