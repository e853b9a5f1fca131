"""Russian numbers, which agree in gender and case."""

import re

from pnm_ray.lang.ru import tables
from pnm_ray.lang.ru.cases import (
    ACCUSATIVE,
    DATIVE,
    GENITIVE,
    INSTRUMENTAL,
    LOCATIVE,
    TAKE_ACCUSATIVE,
    case_of,
    declined,
)
from pnm_ray.text.expansion import Expansion, Match, Rule, preceded_by, word_after, word_before
from pnm_ray.text.grammar import SOFT_HYPHEN, Amount, Grammar
from pnm_ray.text.roman import roman_value
from pnm_ray.text.tables import Noun, word_set

_YEAR = r"год(?:ами|ах|ам|ов|ом|а|у|ы|е)?\b|гг?\.|гг\b"
_CENTURY = r"век(?:ами|ах|ам|ов|ом|а|у|е)?\b|вв?\.|столети[еияю]"
_CASE_OF_ENDING = {"а": GENITIVE, "ов": GENITIVE, "ом": INSTRUMENTAL, "ами": INSTRUMENTAL, "ах": LOCATIVE, "ам": DATIVE}
_CASE_OF_ENDING |= {"е": LOCATIVE, "и": LOCATIVE, "я": GENITIVE, "ю": DATIVE}
_PERIOD_ENDINGS = {
    "": ("", "ы"),
    GENITIVE: ("а", "ов"),
    DATIVE: ("у", "ам"),
    LOCATIVE: ("у", "ах"),
    INSTRUMENTAL: ("ом", "ами"),
}
_IN = re.compile(r"(?i)\bво? (?:[\dIVX]+(?: ?[-–—] ?| и ))?$")
_JOINING = {"одного": "одно", "ста": "сто", "девяноста": "девяносто", "тысячи": "тысяче"}
_DECADE_NOUNS = {"х": ("годов", "годах"), "е": ("годы", "годы"), "м": ("годам", "годам")}
_PLACES = ("десят", "сот", "тысячн", "десятитысячн", "стотысячн", "миллионн")
_NOT_COUNTED = word_set("на за из-за она они оно это была было были года часа или ли и а но по до при для")
_MASCULINE_IN_A = re.compile("(?:мужчин|юнош|судь)[аыиея]$")


class RussianGrammar(Grammar):
    over, per, dot = "на", "в", "точка"
    plurals = ("one", "few", "many", "other")
    point = "запятая"
    money_words = "{sum} {counted_cents}"
    mixed_words = "{whole} и {fraction}"
    date_words = "{day} {month} {year}"

    units, currencies, coins, scales = tables.UNITS, tables.CURRENCIES, tables.COINS, tables.SCALES
    symbols, abbreviations, patterns, rulers = tables.SYMBOLS, tables.ABBREVIATIONS, tables.PATTERNS, tables.RULERS
    before_label = word_set("глава том страница номер статья часть дом квартира пункт")

    def own_rules(self) -> list[Rule]:
        end = self.word_end
        return [
            (r"(?P<day>[0-3]?\d)\.(?P<month>0[1-9]|1[0-2])\.(?P<year>\d{4}) ?г\b\.?", self._date_with_noun),
            (r"(\d{1,3}0)-([хем]) гг\.", self._decade),
            (rf"(\d{{1,6}})-([оыиае]?(?:й|я|е|го|му|м|х|ю|ми)|ую|ть?и|ти){end}", self._suffixed),
            (r"(\d{1,4})-(?:х |ти )?([а-яё]{4,})", self._compound),
            (
                rf"(\d{{3,4}}|\d\d?(?=(?:[-–—]\d\d?)? в))(?:( ?[-–—] ?| и | по )(\d{{1,4}}))? ?({_YEAR}|{_CENTURY})",
                self._period,
            ),
            (r"(?:1[1-9]|20)\d\d(?![.,]?\d)(?=\)| (?:по|до) \d{4} г)", self._bare_year),
            (r"(?<=\b[вВсС] )(?:1[1-9]|20)\d\d(?![.,]?\d)(?=[.,;:]|$)", self._bare_year),
        ]

    def roman_rules(self) -> list[Rule]:
        return [(rf"([IVX]+)(?:( ?[-–—] ?| и )([IVX]+))? ({_CENTURY})", self._period)]

    def form(self, match: Match, gender: str) -> str:
        return gender if "-" in gender or match[0][0] in "IVX" else (gender or "masculine") + case_of(match)

    def gender_of(self, word: str) -> str:
        """Right after a number that ends in 1 or 2, which are the only ones to show it."""
        if word in _NOT_COUNTED or _MASCULINE_IN_A.search(word):
            return ""
        return (
            "ambiguous"
            if word.endswith(("а", "я"))
            else {"ы": "feminine", "и": "feminine", "у": "feminine", "о": "neuter"}.get(word[-1:], "")
        )

    def cardinal(self, number: int, form: str = "") -> str:
        gender, dash, case = (form or "masculine").partition("-")
        if gender == "ambiguous":
            # "Одна книга", but "два стола" and "одного стола".
            gender = "feminine" if number % 10 == 1 and not case else "masculine"
        words = self.spell(number, f"cardinal-{gender}{dash}{case}", "cardinal-masculine")
        # "Тысяча", not "одна тысяча".
        return words.partition(" ")[2] if 1000 <= number < 2000 else words

    def ordinal(self, number: int, form: str = "masculine") -> str:
        """Only the last word is an ordinal. CLDR's rules fail on round hundreds and thousands."""
        last = number % 100 or number % 1000 or number % 10**6
        if last < 100:
            words = self.spell(last, f"ordinal-{form}") if last or not number else ""
        else:
            count, stem = (last // 100, "сот") if last < 1000 else (last // 1000, "тысячн")
            ending = self.spell(100, f"ordinal-{form}").removeprefix("сот")
            words = ("".join(self._joining(count)) if count > 1 else "") + stem + ending
        return f"{self.cardinal(number - last)} {words}" if number > last else words

    def amount(self, amount: Amount, form: str = "") -> str:
        if not 0 < len(amount.decimals) <= len(_PLACES) or len(amount.whole) > 12:
            return super().amount(amount, form)
        case = "".join(form.partition("-")[1:])
        whole = self._parts(int(amount.whole), "цел", case)
        return f"{whole} {self._parts(int(amount.decimals), _PLACES[len(amount.decimals) - 1], case)}"

    def name(self, noun: Noun, amount: Amount, match: Match) -> str:
        is_one = amount.whole.endswith("1") and not amount.whole.endswith("11")
        is_whole = not amount.decimals and not amount.whole.endswith("000") and len(noun.forms) == 4
        return (is_whole and declined(noun, case_of(match), is_one)) or super().name(noun, amount, match)

    def fraction(self, top: int, bottom: int, match: Match) -> str | None:
        if not top < bottom <= 100:
            return None
        is_one = top % 10 == 1 and top % 100 != 11
        return f"{self.cardinal(top, 'feminine')} {self.ordinal(bottom, 'feminine' if is_one else 'plural-genitive')}"

    def day(self, number: int, match: Match) -> str:
        before, case = word_before(match), case_of(match)
        stands_alone = match.start() == 0 and match.end() == len(match.string)
        if stands_alone or before in TAKE_ACCUSATIVE:
            return self.ordinal(number, "neuter")
        return self.ordinal(number, "neuter" + (case if case in (DATIVE, INSTRUMENTAL) else GENITIVE))

    def year(self, number: int, match: Match) -> str:
        is_dated = word_before(match) in self.months or "month" in match.re.groupindex
        return self.ordinal(number, "masculine" + (GENITIVE if is_dated else ""))

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        parts = [(hours, "ч"), (minutes, "мин"), (seconds, "сек")][: 3 if seconds else 2 if minutes else 1]
        *first, last = (self.counted(Amount(str(count)), self.unit(unit), match) for count, unit in parts)
        return " ".join([*first, "и", last]) if first else last

    def _parts(self, count: int, stem: str, case: str) -> str:
        """Such as "две целых" or "одной сотой"."""
        if count % 10 == 1 and count % 100 != 11:
            ending = {"": "ая", ACCUSATIVE: "ую"}.get(case, "ой")
        else:
            ending = {DATIVE: "ым", INSTRUMENTAL: "ыми"}.get(case, "ых")
        return f"{self.cardinal(count, 'feminine' + case)} {stem}{ending}"

    def _suffixed(self, match: Match) -> Expansion:
        """The suffix has only the last letters of the ending, so the words around it choose among the forms."""
        number, suffix, after = int(match[1]), match[2], word_after(match)
        is_decade = number % 10 == 0 and number > 10
        if (
            suffix.endswith("ти")
            or (suffix == "х" and number % 10 in (2, 3, 4))
            or (suffix == "ми" and number in (7, 8))
        ):
            return Expansion(*match.span(), self.cardinal(number, "masculine" + GENITIVE))
        looks_feminine = after.endswith(("ой", "ы", "и", "е")) and word_before(match) != "" and suffix != "ый"
        forms = {
            "й": ["feminine" + GENITIVE] * looks_feminine + ["masculine", "feminine" + GENITIVE],
            "е": ["plural"] * (is_decade or after.endswith(("ы", "и"))) + ["neuter", "plural"],
            "м": ["masculine" + INSTRUMENTAL] * after.endswith(("ом", "ем", "ым", "ам"))
            + ["masculine" + LOCATIVE, "masculine" + INSTRUMENTAL],
            "я": ["feminine"],
            "ю": ["feminine" + ACCUSATIVE],
            "о": ["masculine" + GENITIVE],
            "у": ["masculine" + DATIVE],
            "х": ["plural" + GENITIVE],
            "и": ["plural" + INSTRUMENTAL],
        }[suffix[-1]]
        readings = [self.ordinal(number, form) for form in forms]
        return Expansion(*match.span(), next((words for words in readings if words.endswith(suffix)), readings[0]))

    def _date_with_noun(self, match: Match) -> Expansion:
        return Expansion(
            *match.span(), self.date(int(match["day"]), int(match["month"]), match["year"], match) + " года"
        )

    def _decade(self, match: Match) -> Expansion:
        case = {"х": GENITIVE, "е": "", "м": DATIVE}[match[2]]
        noun = _DECADE_NOUNS[match[2]][bool(preceded_by(_IN, match))]
        return Expansion(*match.span(), f"{self.ordinal(int(match[1]), 'plural' + case)} {noun}")

    def _compound(self, match: Match) -> Expansion:
        """Such as 25-летний."""
        return Expansion(*match.span(), SOFT_HYPHEN.join([*self._joining(int(match[1])), match[2]]))

    def _joining(self, number: int) -> list[str]:
        """The number's words as they begin a compound."""
        return [_JOINING.get(word, word) for word in self.cardinal(number, "masculine" + GENITIVE).split()]

    def _period(self, match: Match) -> Expansion | None:
        """A year or a century, or two of them, with the noun that shows their case."""
        first, joint, last, noun = match.groups()
        numbers = [int(one) if one.isdecimal() else roman_value(one) for one in (first, last) if one]
        is_year = noun[0] == "г"
        if (
            is_year
            and numbers[0] < 1000
            and noun in ("г.", "года", "год")
            and word_before(match) not in ("в", "с", "до", *self.months)
        ):
            return None
        case = self._period_case(match, noun)
        if noun.endswith(".") or noun in ("гг", "вв"):
            ending = _PERIOD_ENDINGS[case][len(noun.rstrip(".")) - 1]
            noun = (
                "год" + ending
                if is_year
                else "век" + {"ы": "а", "у": "е" if case == LOCATIVE else "у"}.get(ending, ending)
            )
        words = [self.ordinal(number, "masculine" + case) for number in numbers]
        if joint == " по ":
            words = [self.ordinal(numbers[0], "masculine" + GENITIVE), self.ordinal(numbers[1])]
            noun = noun if match[4] == noun else "год"
        between = (joint or "").strip(" -–—")
        return Expansion(*match.span(), f" {between} ".join(words) + f" {noun}", closed=True)

    def _period_case(self, match: Match, noun: str) -> str:
        ending = re.sub("^(?:год|век|столети)", "", noun)
        if ending == "у":
            return LOCATIVE if case_of(match) != DATIVE and noun == "году" else DATIVE
        if noun[-1] not in ".гв" or ending == "ов":
            return "" if noun == "столетие" else _CASE_OF_ENDING.get(ending, "")
        if preceded_by(_IN, match):
            return LOCATIVE
        case = case_of(match)
        return "" if case == ACCUSATIVE else case or (GENITIVE if word_before(match) else "")

    def _bare_year(self, match: Match) -> Expansion:
        case = LOCATIVE if preceded_by(_IN, match) else GENITIVE if case_of(match) == GENITIVE else ""
        return Expansion(*match.span(), self.ordinal(int(match[0]), "masculine" + case), closed=True)
