"""ARPABET, its ids and tokens, and the formats in which phones are written and read."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

from pnm_ray.errors import PnmError, RowError
from pnm_ray.ipa import unmarked

FORMATS = ("plain", "tokens", "ids", "ipa")

ARPABET_TO_IPA = {
    "AA": "ɑ", "AE": "æ", "AH": "ʌ", "AO": "ɔ", "AW": "aʊ", "AY": "aɪ", "B": "b", "CH": "tʃ", "D": "d", "DH": "ð",
    "EH": "ɛ", "ER": "ɝ", "EY": "eɪ", "F": "f", "G": "ɡ", "HH": "h", "IH": "ɪ", "IY": "i", "JH": "dʒ", "K": "k",
    "L": "l", "M": "m", "N": "n", "NG": "ŋ", "OW": "oʊ", "OY": "ɔɪ", "P": "p", "R": "ɹ", "S": "s", "SH": "ʃ",
    "T": "t", "TH": "θ", "UH": "ʊ", "UW": "u", "V": "v", "W": "w", "Y": "j", "Z": "z", "ZH": "ʒ",
}  # fmt: skip
UNSTRESSED_IPA = {"AH0": "ə", "ER0": "ɚ"}
IPA_STRESS = {"1": "ˈ", "2": "ˌ"}

ARPABET = tuple(ARPABET_TO_IPA)
VOWELS = frozenset(phone for phone in ARPABET if phone[0] in "AEIOU")
# Every way in which a dictionary may write a phone, and the phone without its stress.
UNSTRESSED = {phone: phone for phone in ARPABET} | {vowel + mark: vowel for vowel in sorted(VOWELS) for mark in "012"}

# The phone that each kind of liaison adds to the end of a word.
LIAISON_PHONES = {"z": "z", "t": "t", "n": "n", "r": "ʁ", "p": "p"}
NO_LIAISON = "none"

_WORDS_AT_ONCE = 2048

SILENCE = "|"
BLANK_ID = 0
SILENCE_ID = 40
PHONE_IDS = {phone: number for number, phone in enumerate(ARPABET, 1)}
# The symbol of each id.
ID_SYMBOLS = ("BLANK", *ARPABET, SILENCE)

START_TOKEN = "<|PHONEME_START|>"
END_TOKEN = "<|PHONEME_END|>"
T2P_TOKEN = "<|CVT2P_START|>"
P2T_TOKEN = "<|CVP2T_START|>"
SILENCE_TOKEN = "<|PNM_SIL|>"
PHONE_TOKENS = {phone: f"<|PNM_{phone}|>" for phone in ARPABET}
TOKENS = (START_TOKEN, END_TOKEN, T2P_TOKEN, P2T_TOKEN, SILENCE_TOKEN, *PHONE_TOKENS.values())


def strip_stress(phones: Iterable[str]) -> list[str]:
    return [UNSTRESSED[phone] for phone in phones]


class _Symbols(dict[str, str]):
    """Each phone as it is written, worked out when the phone is first met."""

    def __init__(self, write: Callable[[str], str]) -> None:
        self._write = write

    def __missing__(self, phone: str) -> str:
        return self.setdefault(phone, self._write(phone))


@dataclass(frozen=True)
class Notation:
    """How phones are written. They come in as ARPABET or IPA, with their marks of stress or tone.

    Every format is built as a string. In `ids` a character's code is an id, until `line` turns them into a list.
    """

    format: str = "plain"
    stress: bool = False
    start_end: bool = True
    silence: bool = True
    final_silence: bool = False
    arpabet: bool = True

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise PnmError(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        if self.format in ("tokens", "ids"):
            if not self.arpabet:
                raise PnmError(f"the {self.format} format holds American English phones only; use --format plain")
            if self.stress:
                raise PnmError(f"the {self.format} format has no stress marks; use --stress with plain or ipa")

    @cached_property
    def glue(self) -> str:
        """What stands between two symbols."""
        return " " if self.format in ("plain", "ipa") else ""

    @cached_property
    def word_end(self) -> str:
        """What follows each word in `run`."""
        silence = {"tokens": SILENCE_TOKEN, "ids": chr(SILENCE_ID)}.get(self.format, SILENCE)
        return silence + self.glue if self.silence else ""

    @cached_property
    def surplus(self) -> int:
        """How many characters, all ASCII, a line drops from the end of its `run`."""
        return len(self.glue) + (0 if self.final_silence else len(self.word_end))

    @cached_property
    def frame(self) -> tuple[str, str, str]:
        """What opens a line, what closes it, and the whole of a line without words."""
        if self.format == "tokens" and self.start_end:
            return START_TOKEN, END_TOKEN, f"{START_TOKEN} {END_TOKEN}"
        return "", "", ""

    @cached_property
    def _symbols(self) -> dict[str, str]:
        symbols = _Symbols(self._symbol)
        symbols["\0"] = self.word_end + "\0"
        return symbols

    def _symbol(self, phone: str) -> str:
        """With its glue. Punctuation is written as it is."""
        bare = UNSTRESSED.get(phone) if self.arpabet else None
        if bare is None:
            symbol = phone if self.stress else unmarked(phone)
        elif self.format == "plain":
            symbol = phone if self.stress else bare
        elif self.format == "ipa":
            mark = IPA_STRESS.get(phone[-1], "") if self.stress else ""
            symbol = mark + UNSTRESSED_IPA.get(phone, ARPABET_TO_IPA[bare])
        else:
            symbol = PHONE_TOKENS[bare] if self.format == "tokens" else chr(PHONE_IDS[bare])
        return symbol and symbol + self.glue

    def symbols(self, phones: Iterable[str]) -> str:
        """One word's phones, each followed by the glue."""
        return "".join(map(self._symbols.__getitem__, phones))

    def ended_runs(self, words: Sequence[str]) -> str:
        """The `run` of each word, followed by a NUL. A word is its phones with spaces between them."""
        # In blocks, since each phone is an object for a moment.
        blocks = (words[start : start + _WORDS_AT_ONCE] for start in range(0, len(words), _WORDS_AT_ONCE))
        return "".join([self.symbols(" \0 ".join([*block, ""]).split()) for block in blocks])

    def run(self, words: Iterable[Iterable[str]]) -> str:
        """Words in a form that can be concatenated: each symbol has its glue, and each word its end."""
        return "".join([self.symbols(phones) + self.word_end for phones in words])

    def line(self, words: Sequence[Iterable[str]]) -> str | list[int]:
        """A whole line of words, each a sequence of phones."""
        opening, closing, empty = self.frame
        run = self.run(words)
        text = opening + run[: max(len(run) - self.surplus, 0)] + closing if words else empty
        return list(text.encode()) if self.format == "ids" else text


_IPA_VARIANTS = {"g": "G", "r": "R", "ɜ": "ER", "ʧ": "CH", "ʤ": "JH", "t͡ʃ": "CH", "d͡ʒ": "JH", "ɫ": "L", "ɜ˞": "ER"}
IPA_TO_ARPABET = (
    {ipa: phone for phone, ipa in ARPABET_TO_IPA.items()}
    | {ipa: UNSTRESSED[phone] for phone, ipa in UNSTRESSED_IPA.items()}
    | _IPA_VARIANTS
)
_SYMBOL_IDS = (
    {symbol: PHONE_IDS[phone] for symbol, phone in (UNSTRESSED | IPA_TO_ARPABET).items()}
    | {token: PHONE_IDS[phone] for phone, token in PHONE_TOKENS.items()}
    | {str(number): number for number in range(SILENCE_ID + 1)}
    | dict.fromkeys((SILENCE, "SIL", SILENCE_TOKEN), SILENCE_ID)
    | dict.fromkeys(("BLANK", START_TOKEN, END_TOKEN, T2P_TOKEN, P2T_TOKEN), BLANK_ID)
)
# Brackets, commas and quotes are what a list becomes in a CSV cell.
_SYMBOL = re.compile(r"""<\|\w+\|>|\||[^\s,\[\]'"|<]+|<""")


def _symbol_id(symbol: str) -> int:
    for spelling in (symbol, symbol.upper(), symbol.strip("ˈˌː")):
        if spelling in _SYMBOL_IDS:
            return _SYMBOL_IDS[spelling]
    raise RowError(f"unknown phone: {symbol[:40]!r}")


def parse_ids(value: str | Iterable[int] | Iterable[str]) -> list[int]:
    """The ids of English phones written in any format, with silences as they stand and without blanks."""
    if not isinstance(value, str):
        value = " ".join([str(int(item) if isinstance(item, Integral) else item) for item in value])
    ids = [_SYMBOL_IDS.get(symbol) or _symbol_id(symbol) for symbol in _SYMBOL.findall(value)]
    return [number for number in ids if number != BLANK_ID]
