"""Pronouncing a word that the dictionary lacks from words that it has."""

import re
from collections.abc import Container, Iterator, Mapping
from functools import cache

from pnm_ray.lang.en.dictionary import DATA
from pnm_ray.lexicon.shipped import first, load_arrays, unpack_lines

# Values of `source` in `words`.
INFLECTION = "inflection"
COMPOUND = "compound"
RESPELLING = "respelling"

_SIBILANTS = ("S", "Z", "SH", "ZH", "CH", "JH")
_VOICELESS = ("P", "T", "K", "F", "TH", "S", "SH", "CH")
_CLITICS = {"s": "", "d": "D", "ll": "L", "ve": "V", "re": "R"}
# Endings that leave the stem as it sounds.
_SUFFIXES = {
    "ing": "IH0 NG", "ness": "N AH0 S", "less": "L AH0 S", "ful": "F AH0 L", "ment": "M AH0 N T", "ly": "L IY0",
    "able": "AH0 B AH0 L", "ability": "AH0 B IH1 L AH0 T IY0", "ism": "IH2 Z AH0 M", "ist": "IH0 S T", "ish": "IH0 SH",
    "ship": "SH IH2 P", "hood": "HH UH2 D", "er": "ER0", "est": "AH0 S T", "ize": "AY2 Z", "y": "IY0", "ed": "",
    "ization": "AH0 Z EY1 SH AH0 N",
}  # fmt: skip
_PREFIXES = {
    "un": "AH0 N", "re": "R IY0", "non": "N AA0 N", "pre": "P R IY0", "de": "D IY0", "dis": "D IH0 S", "mis": "M IH0 S",
    "anti": "AE2 N T IY0", "multi": "M AH2 L T IY0", "semi": "S EH2 M IY0", "sub": "S AH0 B", "co": "K OW0",
    "inter": "IH2 N T ER0", "intra": "IH2 N T R AH0", "super": "S UW2 P ER0", "hyper": "HH AY2 P ER0",
    "micro": "M AY2 K R OW0", "macro": "M AE2 K R OW0", "nano": "N AE2 N OW0", "mega": "M EH2 G AH0",
    "giga": "G IH2 G AH0", "kilo": "K IH2 L AH0", "milli": "M IH2 L AH0", "tera": "T EH2 R AH0", "bio": "B AY2 OW0",
    "geo": "JH IY2 OW0", "eco": "IY2 K OW0", "neuro": "N UH2 R OW0", "electro": "IH0 L EH2 K T R OW0",
    "hydro": "HH AY2 D R OW0", "thermo": "TH ER2 M OW0", "photo": "F OW2 T OW0", "auto": "AO2 T OW0",
    "cyber": "S AY2 B ER0", "crypto": "K R IH2 P T OW0", "meta": "M EH2 T AH0", "poly": "P AA2 L IY0",
    "mono": "M AA2 N OW0", "neo": "N IY2 OW0", "pseudo": "S UW2 D OW0", "ultra": "AH2 L T R AH0",
    "trans": "T R AE2 N Z", "tele": "T EH2 L AH0", "mid": "M IH2 D", "over": "OW2 V ER0", "under": "AH2 N D ER0",
    "out": "AW2 T", "up": "AH2 P",
}  # fmt: skip
_SUFFIX = re.compile(f"(.{{3,}}?)({'|'.join(_SUFFIXES)})")
_PREFIX = re.compile(f"({'|'.join(_PREFIXES)})(.{{4,}})")
# British and drawn-out spellings, and what the dictionary would have.
_RESPELLINGS = [
    (re.compile(pattern), usual)
    for pattern, usual in (
        (r"(?<=...)([iy])s(?=(?:e[dsr]?|ers|ing|ations?|able)$)", r"\1z"),
        (r"(?<=..[bcdgilmnptv])our(?=$|s|ed|ing|ite|abl|ful|less|hood|er|al)", "or"),
        (r"(?<=..[tb])re(?=s?$)", "er"),
        (r"(?<=..[aeiou])ll(?=(?:ed|ing|ers?|ous)$)", "l"),
        (r"(?<=[hnp])ae(?=[mds][a-z]{2})", "e"),
        (r"(?<=[bcflmptwz])(o)\1{2,}", r"\1\1"),
        (r"(.)\1{2,}", r"\1"),
        (r"(.)\1{2,}", r"\1\1"),
    )
]
_ANY_RESPELLING = re.compile(r"[iy]s[eia]|our|res?$|ll[eio]|ae|(.)\1\1")


@cache
def common_words() -> frozenset[str]:
    """The dictionary's words that are not just names."""
    return frozenset(unpack_lines(load_arrays(DATA / "common_words.npz")["words"]))


def _with_s(phones: str) -> str:
    last = phones.rpartition(" ")[2]
    return phones + (" IH0 Z" if last in _SIBILANTS else " S" if last in _VOICELESS else " Z")


def _with_suffix(phones: str, suffix: str) -> str:
    last = phones.rpartition(" ")[2]
    if suffix == "ed":
        return phones + (" IH0 D" if last in ("T", "D") else " T" if last in _VOICELESS else " D")
    added = _SUFFIXES[suffix]
    if " EY1 " in added or " IH1 " in added:
        phones = phones.replace("1", "2")
    return f"{phones} {added.removeprefix(last + ' ')}"


def with_clitic(phones: str, clitic: str) -> str:
    if clitic == "s":
        return _with_s(phones)
    after_vowel = phones[-1].isdigit()
    return f"{phones} {'ER0' if clitic == 're' else _CLITICS[clitic] if after_vowel else 'AH0 ' + _CLITICS[clitic]}"


def compound(parts: list[str]) -> str:
    """The first part keeps its main stress."""
    return " ".join([parts[0], *(part.replace("1", "2") for part in parts[1:])])


def split_clitic(word: str) -> tuple[str, str]:
    """`dog's` is `dog` and `s`. A word without such an ending has an empty one."""
    stem, _, clitic = word.rpartition("'")
    return (stem, clitic) if stem and clitic in _CLITICS else (word, "")


def _stems(stem: str, suffix: str) -> Iterator[str]:
    """How the stem may be spelt without its suffix, the likeliest first."""
    if stem[-1] == "i":
        yield stem[:-1] + "y"
    if suffix[0] not in "aeiy":
        yield stem
    elif stem[-1] == stem[-2]:
        yield from (stem, stem[:-1])
    else:
        yield stem + "e"
        # After one short vowel the consonant would have been doubled.
        if not re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", stem):
            yield stem


class Morphology:
    def __init__(self, entries: Mapping[str, str], common: Container[str]) -> None:
        """Only `common` words are trusted as parts: the dictionary is full of names that would match by chance."""
        self._entries, self._common = entries, common

    def __call__(self, word: str) -> tuple[str, str] | None:
        """The word's phones and their source."""
        if phones := self._respelt(word):
            return phones, RESPELLING
        if phones := self._inflected(word):
            return phones, INFLECTION
        if phones := self._compound(word):
            return phones, COMPOUND
        return None

    def _listed(self, word: str) -> str | None:
        return first(self._entries[word]) if word in self._entries else None

    def _part(self, word: str) -> str | None:
        return self._listed(word) if word in self._common else None

    def _respelt(self, word: str) -> str | None:
        if not _ANY_RESPELLING.search(word):
            return None
        for pattern, usual in _RESPELLINGS:
            other = pattern.sub(usual, word)
            if other != word and (phones := self._listed(other) or self._inflected(other)):
                return phones
        return None

    def _inflected(self, word: str) -> str | None:
        if word[-1] == "s" and len(word) > 3 and word[-2] != "s":
            stems = [word[:-3] + "y"] if word.endswith("ies") else []
            stems += [word[:-1]] + [word[:-2]] * word.endswith(("ses", "xes", "zes", "ches", "shes", "oes"))
            for stem in stems:
                # Latin and Greek words in -us, -is and -os are not plurals.
                phones = self._part(stem) if stem[-1] in "uioa" or len(stem) < 4 else self._listed(stem)
                if phones:
                    return _with_s(phones)
            if phones := self._suffixed(word[:-1]):
                return _with_s(phones)
        if word.endswith("in") and word + "g" in self._common:
            return first(self._entries[word + "g"]).removesuffix("G")
        return self._suffixed(word)

    def _suffixed(self, word: str) -> str | None:
        match = _SUFFIX.fullmatch(word)
        if not match:
            return None
        stem, suffix = match.groups()
        find = self._listed if suffix in ("ing", "ed", "ness", "ly") and len(stem) > 3 else self._part
        for spelling in _stems(stem, suffix):
            if phones := find(spelling):
                return _with_suffix(phones, suffix)
        return None

    def _compound(self, word: str) -> str | None:
        match = _PREFIX.fullmatch(word)
        if match and (rest := self._part(match[2]) or (len(match[2]) > 6 and self._inflected(match[2]))):
            return f"{_PREFIXES[match[1]]} {rest}"
        parts = self._split(word, 3)
        return compound(parts) if parts else None

    def _split(self, word: str, most: int) -> list[str]:
        """The phones of the word as two, or up to `most`, common words."""
        if len(word) < 7:
            return []
        heads = [size for size in range(len(word) - 3, 2, -1) if word[:size] in self._common]
        # Of two cuts the more even is the likelier, as in star-light against starl-ight.
        for size in sorted(heads, key=lambda size: abs(len(word) - 2 * size)):
            if word[size:] in self._common:
                return [first(self._entries[word[:size]]), first(self._entries[word[size:]])]
        for size in heads if most > 2 and len(word) > 11 else ():
            if rest := self._split(word[size:], most - 1):
                return [first(self._entries[word[:size]]), *rest]
        return []
