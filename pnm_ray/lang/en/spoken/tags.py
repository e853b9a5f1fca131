"""What the context rules can ask about a piece. Besides these tags, a piece has its own lower-case text as one."""

import re
from itertools import repeat
from string import ascii_lowercase

import numpy as np

from pnm_ray.lang.en.spoken import amounts, tables
from pnm_ray.lang.en.spoken.scanner import split_key
from pnm_ray.lang.en.spoken.spelling import Speller
from pnm_ray.lang.en.spoken.tables import words
from pnm_ray.text.arrays import truths
from pnm_ray.text.patterns import Patterns

_CLASSES = {
    "DETERMINER": words("a an the this its their his our your my another each every"),
    "FUNCTION": words(
        """a an the this that these those and or but nor so if as than of in on at to for from by with without per into
        over under after before during since until through about between is are was were be been has have had will
        would can could may might should do does did he she it they we you i who which when while because each every
        not now then today yesterday annually monthly last next more less worth plus apiece back up down off out"""
    ),
    "MONTH": tables.MONTH_NAMES.keys(),
    "WEEKDAY": tables.WEEKDAYS.keys(),
    "MERIDIEM": words("am pm a.m p.m a.m. p.m."),
    "SCALE": words("hundred thousand million billion trillion lakh lakhs crore crores"),
    "SHORT_SCALE": tables.SHORT_SCALES.keys(),
    "PERIOD": words("second sec s minute min hour hr h day night week wk month mo year yr annum person unit share"),
    "COUNTED": words(
        """people men women children students soldiers troops employees workers members residents inhabitants users
        words pages years days hours minutes seconds miles feet meters metres kilometers kilometres acres tons tonnes
        pounds dollars euros grams calories points runs times steps units items species votes copies square percent
        rpm watts yards cars homes houses books rows"""
    ),
    # Counted, though they do not end in an s.
    "PLURAL_NOUN": words("people men women children feet fish sheep deer mice geese cattle staff aircraft personnel"),
    # They end in an s, but a year before them is their date.
    "DATED": words(
        """elections games playoffs finals awards results earnings taxes sales rankings standings models riots attacks
        floods primaries midterms championships qualifiers reforms amendments protests figures prices levels statistics
        estimates numbers reports revenues editions releases events onwards afterwards series regulations standards
        rules goals resolutions trends predictions highlights bombings wildfires fires does marks seems looks
        feels brings"""
    ),
    "COUNT_CUE": words(
        "over nearly almost about approximately roughly some than least most only exactly just another all"
    ),
    "DURATION_CUE": words(
        """in after for every within took take takes taking wait waited waits about around under over than last lasts
        lasted timeout only just to at least approximately roughly is was hold rest sleep pause delay by of"""
    ),
    "DAY_PART": words("morning mornings afternoon afternoons evening evenings night nights noon"),
    "STATUS": words("301 302 304 307 308 400 401 402 403 404 405 408 409 410 418 422 429 501 502 503 504"),
    "STATUS_CUE": words("error errors http status response responses page redirect code forbidden unauthorized bad"),
    "AIRLINER": words("707 717 727 737 747 757 767 777 787"),
    "YEAR_CUE": words("in since until till by from year circa c ca around before after during between of ad and to"),
    "ERA": words("ad bc bce ce a.d. b.c. b.c a.d"),
    "CODE_CUE": words("zip zipcode code pin otp id ext extension isbn password passcode tel phone fax call dial cvv"),
    "MODEL_CUE": words(
        """room rm flight route highway interstate suite apt apartment boeing airbus rtx gtx xbox porsche cessna peugeot
        ferrari volvo saab nokia intel snapdragon radeon geforce proposition prop gate platform form"""
    ),
    "NUMBERED": words(
        """war part chapter volume vol book act scene section article title phase stage type class grade level tier
        episode appendix bowl psalm canto division figure table schedule mark mk series round vatican fantasy apollo"""
    ),
    "RANK": words("king queen pope emperor empress tsar czar prince sultan pharaoh duke kaiser shah patriarch"),
    "MONARCH": words(
        """henry edward george charles james william richard elizabeth mary louis philip philippe francis napoleon
        frederick friedrich wilhelm ferdinand leopold otto alexander nicholas peter catherine ivan paul pius leo
        benedict clement gregory innocent urban boniface constantine justinian darius xerxes cyrus ramesses ramses
        thutmose amenhotep ptolemy cleopatra mehmed selim murad suleiman alfonso carlos felipe pedro juan gustav olaf
        haakon christian albert isabella maximilian sigismund rudolf conrad casimir harald emmanuel abdullah rama"""
    ),
    "GIVEN_NAME": words(
        """john robert michael david joseph thomas daniel matthew anthony donald andrew sam samuel martin arthur walter
        benjamin stephen patrick jack frank harold harry lawrence kenneth ronald larry marvin calvin tom bill bob"""
    ),
    "ABBREVIATION": tables.ABBREVIATIONS.keys() - words("id ids ai ph phd phds wwi wwii xmas"),
    "TITLE_OF_NAME": words("mr mrs ms dr st mt prof lt capt sgt cpl pvt cmdr"),
    "BEFORE_NAME": tables.BEFORE_NAMES.keys(),
    "BEFORE_NUMBER": tables.BEFORE_NUMBERS.keys(),
    "STREET": tables.STREETS.keys(),
    "COMPASS": tables.COMPASS.keys(),
    "OPERATOR": words("+ = == − × ÷ * ^ ≈ ≠ ≤ ≥ <= >= < > ⋅"),
    "DASH": words("- –"),
    "QUOTE": words("\" '"),
    "STOP": words(". ! ? : … \" ' ( • * - — –"),
    "OPEN": words("["),
    "CLOSE": words("]"),
    "AMPERSAND": words("&"),
}
_CLASSES_OF = {
    word: tuple(name for name, members in _CLASSES.items() if word in members)
    for word in frozenset().union(*_CLASSES.values())
}
_MONTH_DAY = re.compile("(?:0?[1-9]|1[0-2])/(?:0?[1-9]|[12][0-9]|3[01])")
_CLOCK = re.compile("(?:0?[1-9]|1[0-2])(?:[.]?[0-5][0-9])?")
_PLAIN_WORD = frozenset(("WORD",))
_EDGE = frozenset(("EDGE", "MARK", "STOP"))


def _number_tags(text: str) -> list[str]:
    tags = ["AMOUNT"] + ["CLOCK"] * bool(_CLOCK.fullmatch(text))
    if not text.isdigit() or len(text) > 12:
        return tags
    value = int(text)
    tags += ["INTEGER", f"DIGITS_{min(len(text), 6)}"] + ["PADDED"] * (text[0] == "0" and len(text) > 1)
    if len(text) <= 2 and 1 <= value <= 31:
        tags.append("DAY")
    if len(text) == 4 and 1000 <= value < 2100:
        tags.append("YEAR")
    return tags


def _fraction_tags(text: str) -> list[str]:
    above, below = map(int, re.findall("[0-9]+", text))
    return (
        ["AMOUNT"]
        + ["PROPER"] * (0 < above < below <= 128)
        + ["MONTH_DAY"] * bool(_MONTH_DAY.fullmatch(text))
        + ["SCORE"] * (below in (5, 10, 100) and above <= below)
    )


def _may_be_plural(word: str) -> bool:
    return word[-1] == "s" and word[-2:] not in ("ss", "us", "is", "'s") and len(word) > 3


def _word_tags(text: str, speller: Speller) -> list[str]:
    stem = text.removesuffix("'s")
    tags = ["WORD"] + ["LETTER"] * (len(text) == 1) + ["POSSESSIVE"] * (stem != text)
    if text.islower():
        return [*tags, "LOWER"] + ["PLURAL_NOUN"] * _may_be_plural(text)
    if not stem.isupper():
        return tags + ["TITLE"] * text[0].isupper()
    tags += ["CAPS"] + ["STATE"] * (text in tables.STATES)
    if amounts.ROMAN.fullmatch(stem) and not re.search("[CDM]", stem):
        tags.append("ROMAN" if len(stem) > 1 else "ROMAN_LETTER" if stem != "L" else "CAPS")
    if len(text) > 1:
        usual = speller.word(text)
        if usual == text.lower():
            tags.append("SHOUTED")
        elif usual != speller.shouted(text):
            tags.append("UNSURE")
    return tags


def tags_of(key: str, speller: Speller) -> frozenset[str]:
    if not key:
        return _EDGE
    kind, text = split_key(key)
    if kind == "skip":
        return frozenset()
    lower = text.lower()
    tags = [kind.upper(), lower, *_CLASSES_OF.get(lower, ())]
    if kind in ("word", "affix", "fragment", "stutter"):
        tags += _word_tags(text, speller)
    elif kind == "number":
        tags += _number_tags(text)
    elif kind == "fraction":
        tags += _fraction_tags(text)
    elif kind == "ordinal":
        tags += ["DAY_ORDINAL"] * (len(text) <= 4 and lower[:-2].isdigit() and 1 <= int(lower[:-2]) <= 31)
    elif kind == "plural":
        tags += ["TENS"] * (len(text) == 3 and text[1] == "0") + ["SHORT_PLURAL"] * (
            len(text) <= 4 and text[-2:] != "'s"
        )
    elif kind == "time":
        tags.append("CLOCK")
    if text in tables.CURRENCIES:
        tags.append("CURRENCY")
    if tables.unit_name(text) and lower != "in":
        tags.append("UNIT")
    return frozenset(tags)


class Profiler:
    """Gives each piece the number by which the patterns know its tags."""

    def __init__(self, patterns: Patterns, speller: Speller, own: frozenset[str]) -> None:
        """No rule reads the words that a user's lexicon has made its `own`."""
        self._patterns, self._speller, self._own = patterns, speller, own
        named = *patterns.tags, *_CLASSES_OF, *tables.UNITS, *tables.CURRENCIES, *own, *ascii_lowercase, "é"
        self._named = frozenset(map(str.lower, named))
        usual = ("WORD", "LOWER"), ("WORD", "LOWER", "PLURAL_NOUN"), ("WORD", "TITLE")
        self._lower, self._plural, self._title = (patterns.profile(frozenset(tags)) for tags in usual)

    def __call__(self, keys: list[str]) -> np.ndarray:
        """Most pieces are words that no rule names, and differ only in case and ending."""
        plain = truths(map(str.isalpha, keys)) & ~truths(map(self._named.__contains__, map(str.lower, keys)))
        lower, title = plain & truths(map(str.islower, keys)), plain & truths(map(str.istitle, keys))
        profiles = np.where(lower, self._lower, self._title).astype(np.int16)
        with_s = np.flatnonzero(lower & truths(map(str.endswith, keys, repeat("s"))))
        profiles[with_s[truths([_may_be_plural(keys[index]) for index in with_s.tolist()])]] = self._plural
        rest = np.flatnonzero(~lower & ~title)
        profiles[rest] = [self._profile(keys[index]) for index in rest.tolist()]
        return profiles

    def _profile(self, key: str) -> int:
        tags = _PLAIN_WORD if key.lower() in self._own else tags_of(key, self._speller) & self._patterns.tags
        return self._patterns.profile(tags)
