"""Whether letters are said as a word or one by one: initialisms, acronyms, mixed case, codes and addresses."""

import re
from collections.abc import Collection, Mapping
from string import ascii_lowercase

import numpy as np

from pnm_ray.lang.en.guesses import letter_phones
from pnm_ray.lang.en.spoken import amounts
from pnm_ray.lang.en.spoken.morphology import common_words
from pnm_ray.lang.en.spoken.pronounce import CUT, JOIN, without_stress
from pnm_ray.lang.en.spoken.sounds import INTERJECTION
from pnm_ray.lang.en.spoken.tables import ABBREVIATIONS, PLAIN_UNITS, SHOUTED_ABBREVIATIONS, words
from pnm_ray.text.arrays import truths
from pnm_ray.text.roman import roman_value

# Spelt out, although they could be said as words or are in the dictionary.
_INITIALISMS = words(
    """aaa aarp aba abc aclu adhd ai ama amd aol apa api atm aws ceo cfo cia cio coo cpa cpu cto dea diy doj dui eeg ekg
    emt eod epa eta eu faa fao fyi gpu hiv iaaf iaea ibm icu idk ieee imo iot iou ipa ipo iq irs mba mri naacp nba ncaa
    nra nsa nyc nyse nyu oecd oem pga pii riaa rna roi rsvp sla ssa suv tsa uae ucla uefi ufo ui uk unhcr upi uri url
    acc ams ema nec usa usaf usb usda ussr uti uva ux ymca ywca"""
)
# Spelt out in ordinary text, but words in a line of capitals.
_ALSO_WORDS = words(
    """abs ad ada ais al ala ams apr ars bi cis des dod doe ed ems eos ers est ide ips ira isa it la led ma mas mos nes
    nit oss ott pa pia pos sap sar sas sat sec sos un ups us who"""
)
# In capitals these are still words.
_SHORT_WORDS = words("ah am an as at be by do go ha he hi if in is me my no of oh ok on or ox so to uh um up we ye")
# The dictionary has these too, some of them as letters.
_LISTED_INTERJECTIONS = words("aw aww brr ew grr hm hmm mm mhm shh tsk pfft ahh ohh uhh umm zzz aaa aah")
_ACRONYMS = words(
    "ascii asean cad cmos ebitda gif gnu gui hvac iata icao imax iso jpeg json lan mpeg nvidia pin ram rom sim wan"
)

_ONSET = (
    "(?:s?[cpkt][lr]?|[bfg][lr]?|[dt][rw]?|s[lmnw]|s?ch[lr]?|sh[lmr]?|[tp]hr?|[gkrwz]h|s?q|[gk]n|wr|kw|[hj-nrsv-z])"
)
_CODA = (
    "(?:[lr]?(?:[bdfgkmnptvz]|c[hkt]?|t?ch|sh|th|s[kpt]?)|n(?:[cdgkstxz]|ch|th|gth)|m[bpn]|[fpx]t|ght?|mpt"
    "|ff|ll|ss|tt|zz|tz|ph|rl|[hlrwx]|w[klnd])"
)
_CLUSTERS = (
    re.compile(f"{_ONSET}?"),
    re.compile(f"(?:{_CODA}s?)?{_ONSET}?"),
    re.compile(f"(?:{_CODA}s?)?"),
)
_VOWELS = re.compile("(?:[aeioué]|(?<=[^aeiou])y(?![aeiou]))+y?")
_SYLLABLE = re.compile("[^aeiou][aeiou][^aeiou]")
_TWO_OPEN_SYLLABLES = re.compile("(?:[B-DF-HJ-NP-TV-Z][aeiou]){2}")
_CASE_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|(?:Ma?c(?=[A-Z][a-z]))?[A-Z]?[a-zé']+|[A-Z]+(?![a-zé])|[0-9]+")
_ADDRESS_PARTS = re.compile("[A-Za-z]+|[0-9]+|.")
_ADDRESS_SIGNS = {
    ".": "dot", "/": "slash", ":": "colon", "@": "at", "-": "dash", "_": "underscore", "?": "question mark",
    "=": "equals", "&": "ampersand", "#": "hash", "%": "percent", "+": "plus", "~": "tilde", ",": "comma",
    "*": "star", "$": "dollar", ";": "semicolon",
}  # fmt: skip
_CLITIC = re.compile(r"(?i)(?<=.)'(?:s|d|ll|ve|re)$")
_PLAIN_ROMAN = re.compile("(?!(?:IV|XX|XXX|LIV|MIX|DIV|XL|CLI|MIDI)$)(?:[IVX]{2,}|.{4,})")


def letters(text: str) -> str:
    """Each letter's name. A small s after capitals, or one after an apostrophe, is said with the last of them."""
    stem = re.sub(r"(?<=[A-Z]{2})s$|(?<=[A-Z])\.?s$|\.?'[sS]$", "", text)
    return " ".join([letter for letter in stem.replace("é", "e").upper() if letter.isalpha()]) + "'s" * (stem != text)


def pronounceable(word: str) -> bool:
    """Whether the consonants of a lower-case word fall in groups that English allows."""
    first, *rest = _VOWELS.split(word)
    if not rest:
        return False
    opening, middle, closing = _CLUSTERS
    return bool(opening.fullmatch(first) and closing.fullmatch(rest[-1]) and all(map(middle.fullmatch, rest[:-1])))


class Speller:
    def __init__(self, entries: Mapping[str, str], own: frozenset[str], listed: Collection[str] = ()) -> None:
        """`listed` are the words of a user's lexicon, and `own` those of them that it has settled."""
        self._entries, self._own = entries, own
        self._unsettled = frozenset([*ABBREVIATIONS, *PLAIN_UNITS, *ascii_lowercase, *_LISTED_INTERJECTIONS, *listed])

    def are_ordinary(self, keys: list[str], lower: list[str]) -> np.ndarray:
        """Which pieces are words in ordinary case that no table names. If the dictionary has one, that settles it."""
        usual_case = truths(map(str.islower, keys)) | truths(map(str.istitle, keys))
        return usual_case & truths(map(str.isalpha, keys)) & ~truths(map(self._unsettled.__contains__, lower))

    def word(self, text: str) -> str:
        """The spoken words for a run of letters and apostrophes."""
        lower = text.lower()
        if lower in self._own:
            return lower
        if len(text) == 1:
            return lower if lower in "ai" else letters(text)
        if text[-1] == ")":
            return self.word(text.removesuffix("(s)") + "s")
        usual_case = text[1:] == lower[1:]
        if lower in ABBREVIATIONS and (not text.isupper() or lower in SHOUTED_ABBREVIATIONS):
            return ABBREVIATIONS[lower]
        if lower in PLAIN_UNITS:
            return amounts.unit(text, many=True)
        if "'" in text:
            return self._with_apostrophe(text, lower, usual_case)
        if usual_case:
            return lower if self._known(lower) else self._unknown(text, lower)
        return self._capitals(text, lower) if text.isupper() else self._mixed_case(text, lower)

    def shouted(self, text: str) -> str:
        """A word among others in capitals, where the capitals say nothing about it."""
        lower = text.lower()
        usual = self.word(text)
        ordinary = lower not in _INITIALISMS and pronounceable(lower) and not self._spelt(lower)
        return lower if usual[-1].isupper() and (ordinary or lower in _ALSO_WORDS) else usual

    def affix(self, text: str) -> str:
        """Letters that touch a digit, as in mp3, B2B and 10am."""
        if len(text.removesuffix("'s")) > 2 or text.lower() in self._own:
            return self.word(text)
        return text if text in ("of", "to", "up", "on", "in") else letters(text)

    def fragment(self, text: str) -> str:
        """Letters before a hyphen that ends the word. Consonants alone are sounds."""
        lower = text.lower()
        is_sound = _CLUSTERS[0].fullmatch(lower) and not text.isupper() and lower not in (*self._own, *ABBREVIATIONS)
        return lower + CUT if is_sound else self.word(text)

    def begun(self, text: str, following: str) -> str:
        """A fragment before the word that it may be the beginning of."""
        lower, whole = text.lower(), following.lower()
        if whole != lower and whole.startswith(lower) and lower not in self._own and whole.isascii():
            return lower + CUT + whole
        return self.fragment(text)

    def address(self, text: str) -> str:
        said = []
        for part in _ADDRESS_PARTS.findall(re.sub("%[0-9A-Fa-f]{2}", " ", text)):
            if part.isdigit():
                said.append(amounts.digits(part))
            elif not part.isalpha():
                said.append(_ADDRESS_SIGNS.get(part, ""))
            elif len(part) <= 2 and part.lower() not in _SHORT_WORDS | {"co", "us", "it"}:
                said.append(letters(part))
            else:
                lower = part.lower()
                said.append(lower if self._known(lower) and not self._spelt(lower) else self.word(part))
        return " ".join(said)

    def _known(self, lower: str) -> bool:
        return lower in self._entries or ("é" in lower and lower.replace("é", "e") in self._entries)

    def _spelt(self, lower: str) -> bool:
        """Whether the dictionary knows the word as its letters' names."""
        variants = without_stress(self._entries.get(lower, "")).split("|")
        return len(lower) <= 5 and without_stress(letter_phones(lower)) in variants

    def _with_apostrophe(self, text: str, lower: str, usual_case: bool) -> str:
        clitic = _CLITIC.search(text)
        if not clitic:
            return lower
        stem = text[: clitic.start()]
        if lower in self._entries and (text.isupper() or usual_case) and (len(stem) > 1 or lower[1:] != "'s"):
            return lower
        return (letters(stem) if len(stem) == 1 else self.word(stem)) + clitic[0].lower()

    def _unknown(self, text: str, lower: str) -> str:
        if INTERJECTION.fullmatch(lower):
            return lower
        if lower in ("ii", "iii", "iv", "vii", "viii", "ix", "xii", "xiii", "xiv", "xv"):
            return amounts.amount(str(roman_value(text)))
        if lower[-1] == "s" and lower[:-1] in _INITIALISMS:
            return letters(lower[:-1]) + "'s"
        short = len(lower) <= 3 and not pronounceable(lower) and not _SYLLABLE.fullmatch(lower)
        if short or lower in _INITIALISMS or not re.search(r"[aeiouyé]|(.)\1\1", lower) or lower == "www":
            return letters(lower)
        if len(lower) > 3 and lower[1:] in common_words() and not _CLUSTERS[0].fullmatch(_VOWELS.split(lower)[0]):
            # No word begins with these consonants, so the first is a letter: gmail, kpop.
            return f"{letters(lower[0])}{JOIN}{lower[1:]}"
        return lower

    def _capitals(self, text: str, lower: str) -> str:
        if _PLAIN_ROMAN.fullmatch(text) and amounts.ROMAN.fullmatch(text):
            return amounts.number(str(roman_value(text)))
        if lower in _SHORT_WORDS or lower in _ACRONYMS or (len(text) > 3 and INTERJECTION.fullmatch(lower)):
            return lower
        if len(text) == 2 or lower in _INITIALISMS or lower in _ALSO_WORDS or self._spelt(lower):
            return letters(text)
        if lower in self._entries:
            return lower if _VOWELS.search(lower) and lower not in ABBREVIATIONS else letters(text)
        # Four letters that open with a vowel are a word only in the shape of OPEC.
        awkward = len(text) == 4 and re.match("[AEIOU](?![^AEIOU][AEIOU][^AEIOU])", text)
        sayable = pronounceable(lower) or (len(text) > 7 and len(_VOWELS.findall(lower)) > 1)
        return lower if len(text) > 3 and sayable and not awkward else letters(text)

    def _mixed_case(self, text: str, lower: str) -> str:
        if text[-1] == "s" and text[:-1].isupper():
            said = self.word(text[:-1])
            return said + ("s" if said[-1].islower() else "'s")
        if len(text) > 3 and self._known(lower):
            return lower
        parts = _CASE_PARTS.findall(text)
        if len(parts) == 1:
            return lower
        # A name of short parts, such as PayPal or iPad, is one word. Longer ones have been run together.
        if len(parts) == 2 and 3 <= len(parts[1]) <= 5 and len(parts[0]) <= 6 and parts[1].istitle():
            head, tail = (letters(part) if len(part) == 1 else self.word(part) for part in parts)
            if " " not in head + tail:
                return f"{head}{JOIN}{tail}"
        if _TWO_OPEN_SYLLABLES.fullmatch(text):
            return lower
        if len(text) <= 5 and max(map(len, parts)) <= 2:
            return letters(text.upper())
        return " ".join([letters(part) if len(part) == 1 else self.word(part) for part in parts])
