"""Reading what begins with a digit or a currency sign: amounts, money, units, dates, times and ordinals."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pnm_ray.lang.fr.convention import spelling
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.numbers import MAX_DIGITS, cardinal, decimals, digits, fraction, ordinal
from pnm_ray.lang.fr.tokens import LETTER
from pnm_ray.lang.fr.units import CURRENCIES, FEMININE_UNITS, UNIT, unit_words

MONTHS = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre".split()
WORD_END = rf"(?!{LETTER}|[\d'\u0300-\u036f])"


class Expansion(NamedTuple):
    """The words that are said for `text[start:end]`."""

    start: int
    end: int
    words: str
    source: str = "number"
    # A year, a date or the number of a king counts nothing, so it is never linked to the next word.
    closed: bool = False


_NUMBER = (
    r"(?P<whole>[1-9]\d{0,2}(?P<group>[ .'])\d{3}(?:(?P=group)\d{3}){0,3}(?!\d)|[1-9]\d{0,2}(?:,\d{3}){2,4}(?!\d)|\d+)"
    r"(?:(?P<mark>[,.])(?P<decimals>\d+)(?!\d|(?P=mark)\d))?"
)
_SCALE = r"(?: ?(?P<scale>millions?|milliards?|Mds?|Mrds?|M|k|K))?"
_SCALE_WORDS = {"M": "million", "k": "mille", "K": "mille", "Md": "milliard", "Mrd": "milliard"}
_CURRENCY = "(?P<currency>" + "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True))) + ")"
_NEXT_WORD = re.compile(rf" ({LETTER}[\w\u0300-\u036f]*)")
_BEFORE_YEAR = re.compile(rf"(?i)\b(?:en|depuis|dès|vers|an|années?|fin|début|{'|'.join(MONTHS)}) $")
_BEFORE_LABEL = re.compile(r"(?i)(?:\b(?:articles?|art\.|pages?|p\.|chapitre|numéro|ligne|alinéa|tome|salle)|n°) ?$")
_BEFORE_DAY = re.compile(r"(?i)\b(?:le|du|au|\w{3,6}di|dimanche) $")
_SIGN = re.compile(r"(?<![^\s(\[:=])-$|−$")
_LOOK_BEHIND = 12

Rule = Callable[[re.Match[str]], Expansion | None]
_RULES: list[tuple[re.Pattern[str], Rule]] = []


def _rule(pattern: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.append((re.compile(pattern), rule))
        return rule

    return register


def read_quantity(text: str, start: int) -> Expansion | None:
    """The first rule's reading of what stands at `start`."""
    for pattern, rule in _RULES:
        match = pattern.match(text, start)
        if match and (expansion := rule(match)):
            return expansion
    return None


def _follows(pattern: re.Pattern[str], match: re.Match[str]) -> bool:
    return bool(pattern.search(match.string, max(match.start() - _LOOK_BEHIND, 0), match.start()))


def _next_word(match: re.Match[str]) -> str:
    found = _NEXT_WORD.match(match.string, match.end())
    return spelling(found[1]) if found else ""


def _whole(match: re.Match[str]) -> str:
    return re.sub(r"\D", "", match["whole"])


def _amount(match: re.Match[str], feminine: bool = False, mark: str = "virgule") -> str:
    words = digits(_whole(match), feminine and not match["decimals"])
    return f"{words} {mark} {decimals(match['decimals'])}" if match["decimals"] else words


def _is_plural(match: re.Match[str]) -> bool:
    return _whole(match).lstrip("0") not in ("", "1")


def _signed(match: re.Match[str], words: str) -> Expansion:
    if _follows(_SIGN, match):
        return Expansion(match.start() - 1, match.end(), f"moins {words}")
    return Expansion(*match.span(), words)


def _counted(amount: str, noun: str) -> str:
    """Millions are nouns: un million d'euros."""
    if not amount.rstrip("s").endswith(("illion", "illiard")) or noun.startswith("pour "):
        return f"{amount} {noun}"
    return f"{amount} d' {noun}" if noun[0] in "aeiouhé" else f"{amount} de {noun}"


@_rule(r"(?P<day>\d\d?)(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4}|(?<=\d\d/)\d\d)(?![/.-]?\d)")
@_rule(r"(?P<year>\d{4})(?P<mark>[/-])(?P<month>\d\d)(?P=mark)(?P<day>\d\d)(?![/.-]?\d)")
@_rule(r"(?<=\b(?:le|du|au) )(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)(?!\.?\d)")
@_rule(r"(?P<day>\d\d?)/(?P<month>\d\d)(?P<year>)(?!/?\d)")
def _date(match: re.Match[str]) -> Expansion | None:
    day, month, year = int(match["day"]), int(match["month"]), match["year"]
    if not (1 <= day <= 31 and 1 <= month <= 12 and (year or _follows(_BEFORE_DAY, match))):
        return None
    words = f"{ordinal(1) if day == 1 else cardinal(day)} {MONTHS[month - 1]} {digits(year) if year else ''}"
    return Expansion(*match.span(), words, closed=True)


@_rule(r"0[1-9](?P<mark>[ .-]?)\d\d(?:(?P=mark)\d\d){3}(?!\d)")
def _telephone(match: re.Match[str]) -> Expansion:
    return Expansion(*match.span(), " ".join(map(digits, re.findall(r"\d\d", match[0]))), closed=True)


@_rule(rf"(?P<hours>\d\d?) ?[hH](?: ?(?P<minutes>[0-5]\d)(?: ?(?:min|mn))?)?{WORD_END}(?P<seconds>)")
@_rule(r"(?P<hours>[01]?\d|2[0-4]):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?(?!\d)")
def _time(match: re.Match[str]) -> Expansion:
    hours, minutes, seconds = (int(match[name] or 0) for name in ("hours", "minutes", "seconds"))
    words = f"{cardinal(hours, True)} heure{'s' * (hours > 1)} {cardinal(minutes, True) if minutes else ''}"
    if seconds:
        words += f" et {cardinal(seconds, True)} seconde{'s' * (seconds > 1)}"
    return Expansion(*match.span(), words, closed=True)


@_rule(rf"(\d{{1,9}})(er|(?:è|e\u0300?)?re|nde?|de?|i?(?:è|é|e\u0300?)me| i?ème|e|è|ER|I?[EÈ]ME)(s?){WORD_END}")
def _ordinal(match: re.Match[str]) -> Expansion | None:
    number, suffix = int(match[1]), match[2].lower()
    if "d" in suffix:
        return Expansion(*match.span(), "second" + "e" * suffix.endswith("e") + match[3]) if number == 2 else None
    return Expansion(*match.span(), ordinal(number, suffix.endswith("re"), bool(match[3]))) if number else None


@_rule(rf"{_NUMBER}{_SCALE} ?{_CURRENCY}(?P<cents>(?<=[€$£])\d\d(?!\d))?{WORD_END}")
@_rule(rf"{_CURRENCY} ?{_NUMBER}(?:{_SCALE}{WORD_END})?(?P<cents>)")
def _money(match: re.Match[str]) -> Expansion:
    name, subunit = CURRENCIES[match["currency"]]
    feminine, cents = name in FEMININE_UNITS, match["cents"] or match["decimals"] or "00"
    if match["scale"]:
        scale = _SCALE_WORDS.get(match["scale"].rstrip("s"), match["scale"].rstrip("s"))
        amount = f"{_amount(match)} {scale}{'s' * (_is_plural(match) and scale != 'mille')}"
        return _signed(match, _counted("mille" if amount == "un mille" else amount, unit_words(name, True)))
    if len(cents) != 2:
        return _signed(match, f"{_amount(match)} {unit_words(name, _is_plural(match))}")
    if int(cents) and not _whole(match).strip("0"):
        return _signed(match, f"{cardinal(int(cents))} {unit_words(subunit, int(cents) > 1)}")
    words = _counted(digits(_whole(match), feminine), unit_words(name, _is_plural(match)))
    return _signed(match, f"{words} {cardinal(int(cents))}" if int(cents) else words)._replace(closed=True)


@_rule(rf"{_NUMBER} ?(?P<unit>{UNIT}(?:/{UNIT})*){WORD_END}(?!-{LETTER})")
def _measure(match: re.Match[str]) -> Expansion:
    unit = unit_words(match["unit"], _is_plural(match))
    return _signed(match, _counted(_amount(match, unit.split()[0].rstrip("s") in FEMININE_UNITS), unit))


@_rule(r"(?<!/)([1-9]\d{0,3})/([1-9]\d{0,3})(?![/,]?\d)")
def _ratio(match: re.Match[str]) -> Expansion:
    top, bottom = int(match[1]), int(match[2])
    if top < bottom and (bottom <= 4 or (top == 1 and bottom in (5, 6, 8, 10, 100, 1000))):
        return Expansion(*match.span(), fraction(top, bottom))
    between = "" if top > 100 and bottom == top + 1 else "sur"
    return Expansion(*match.span(), f"{cardinal(top)} {between} {cardinal(bottom)}", closed=True)


@_rule(r"\d+(?:\.\d{1,2}){2,}(?!\d)|\d{1,3}(?:\.\d{1,3}){3}(?<!\.\d{3})(?!\d)")
def _version(match: re.Match[str]) -> Expansion:
    return Expansion(*match.span(), " point ".join(map(digits, match[0].split("."))), closed=True)


@_rule(r"(?<![\d-])([1-9]\d{0,3})[-–](?=([1-9]\d{0,3})(?![-–]?\d))")
def _range(match: re.Match[str]) -> Expansion | None:
    first, last = int(match[1]), int(match[2])
    if (first >= last and first > 10) or _follows(_BEFORE_LABEL, match):
        return None
    return Expansion(match.start(), match.end(1), f"{cardinal(first)} à")


@_rule(rf"(?<!\d,){_NUMBER}")
def _number(match: re.Match[str]) -> Expansion:
    following = _next_word(match)
    if match[0] in ("1", "01") and following in MONTHS:
        return Expansion(*match.span(), ordinal(1))
    if len(match[0]) == 2 and following in MONTHS:
        return Expansion(*match.span(), cardinal(int(match[0])))
    is_year = len(match[0]) == 4 and _follows(_BEFORE_YEAR, match)
    closed = is_year or _follows(_BEFORE_LABEL, match) or len(_whole(match)) > MAX_DIGITS
    feminine = not closed and match[0].endswith("1") and _is_feminine(following)
    mark = "point" if match["mark"] == "." else "virgule"
    return _signed(match, _amount(match, feminine, mark))._replace(closed=closed)


def _is_feminine(word: str) -> bool:
    senses = lexicon().senses(word)
    nominal = [sense for sense in senses if sense.pos in ("NOM", "ADJ") and 50 * sense.frequency >= senses[0].frequency]
    return bool(nominal) and nominal[0].inflection.startswith("f")
