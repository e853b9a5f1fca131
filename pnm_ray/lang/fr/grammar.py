"""French numbers, in the traditional spelling: hyphens below a hundred, and `et` on its own."""

import re

from pnm_ray.lang.fr.abbreviations import IN_CONTEXT, SHORT_FORMS
from pnm_ray.lang.fr.convention import spelling
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.units import CURRENCIES, SCALES, UNITS
from pnm_ray.text.expansion import WORD_END, Expansion, Match, Rule, word_after
from pnm_ray.text.grammar import Amount, Grammar
from pnm_ray.text.tables import Noun, noun, nouns, word_set

_ORDINAL_STEMS = {"cinq": "cinqu", "neuf": "neuv", "trois": "trois"}
_PARTS = {2: noun("demi/demis"), 3: noun("tiers"), 4: noun("quart/quarts")}
_ORDINAL = r"(\d{1,9})(er|(?:è|e\u0300?)?re|nde?|de?|i?(?:è|é|e\u0300?)me| i?ème|e|è|ER|I?[EÈ]ME)(s?)"


class FrenchGrammar(Grammar):
    decimal_mark, point, minus = ",", "virgule", "moins"
    to, over, per, dot = "à", "sur", "par", "point"
    plurals = ("one", "other")
    months = tuple("janvier février mars avril mai juin juillet août septembre octobre novembre décembre".split())
    date_words = "{day} {month} {year}"
    ordinal_days = (1,)
    hour_mark, time_suffix = "[hH]", "h"
    units, currencies, scales = UNITS, CURRENCIES, SCALES
    coins = nouns("=centime/centimes")
    symbols, patterns = SHORT_FORMS, IN_CONTEXT
    before_year = word_set("en depuis dès vers an année années fin début")
    before_day = word_set("le du au lundi mardi mercredi jeudi vendredi samedi dimanche")
    before_label = word_set("article articles art. page pages p. chapitre numéro ligne alinéa tome salle")

    def own_rules(self) -> list[Rule]:
        return [
            (_ORDINAL + WORD_END, self._ordinal),
            (r"(\d{1,2}) ?([hj])/(24|7|365)(?: ?\2)?" + WORD_END, self._opening_hours),
            (r"(\d{1,3}) ?(m|km|kg)(\d\d\d?)(?!\d)" + WORD_END, self._unit_and_rest),
        ]

    def cardinal(self, number: int, form: str = "") -> str:
        words = super().cardinal(number, form or "masculine").replace("-et-", " et ")
        if number < 10**6:
            return words
        # Millions are nouns, before which "cent" and "vingt" keep their plural. CLDR leaves it out.
        return re.sub(r"((?:deux|trois|quatre|cinq|six|sept|huit|neuf) cent|quatre-vingt)(?= [bm]illi)", r"\1s", words)

    def ordinal(self, number: int, form: str = "masculine") -> str:
        plural = "s" * form.endswith("plural")
        if number == 1:
            return ("première" if form.startswith("feminine") else "premier") + plural
        head, last = re.findall(r"(.*?)(\w+)$", self.cardinal(number).removeprefix("un "))[0]
        return f"{head}{_ORDINAL_STEMS.get(last) or last.rstrip('se')}ième{plural}"

    def year(self, number: int, match: Match) -> str:
        return self.cardinal(number)

    def gender_of(self, word: str) -> str:
        senses = lexicon().senses(spelling(word))
        usual = [one for one in senses if one.pos in ("NOM", "ADJ") and 50 * one.frequency >= senses[0].frequency]
        return "feminine" if usual and usual[0].inflection.startswith("f") else ""

    def join(self, number: str, name: str) -> str:
        """Millions are nouns: un million d'euros."""
        if not number.rstrip("s").endswith(("illion", "illiard")) or name.startswith("pour "):
            return f"{'mille' if number == 'un mille' else number} {name}"
        return f"{number} d' {name}" if name[0] in "aeiouhé" else f"{number} de {name}"

    def fraction(self, top: int, bottom: int, match: Match) -> str | None:
        if top >= bottom or not (bottom in _PARTS or (top == 1 and bottom in (5, 6, 8, 10, 100, 1000))):
            return None
        if bottom == 2:
            return f"{self.cardinal(top, self.gender_of(word_after(match)))} demi"
        return self.counted(Amount(str(top)), _PARTS.get(bottom) or Noun((self.ordinal(bottom),)), match)

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        words = [self.counted(Amount(str(hours)), UNITS["h"], match)]
        words += [self.cardinal(minutes, "feminine")] if minutes else []
        words += ["et", self.counted(Amount(str(seconds)), UNITS["s"], match)] if seconds else []
        return " ".join(words)

    def telephone(self, groups: list[str]) -> str:
        if len(groups) == 1 and len(groups[0]) == 10:
            groups = re.findall(r"\d\d", groups[0])
        return " ".join(map(self.digits, groups))

    def _ordinal(self, match: Match) -> Expansion | None:
        number, suffix = int(match[1]), match[2].lower()
        if "d" in suffix:
            return Expansion(*match.span(), "second" + "e" * suffix.endswith("e") + match[3]) if number == 2 else None
        form = ("feminine" if suffix.endswith("re") else "masculine") + "-plural" * bool(match[3])
        return Expansion(*match.span(), self.ordinal(number, form)) if number else None

    def _opening_hours(self, match: Match) -> Expansion:
        """7j/7 and 24h/24."""
        words = f"{self.counted(Amount(match[1]), UNITS[match[2]], match)} sur {self.digits(match[3])}"
        return Expansion(*match.span(), words, closed=True)

    def _unit_and_rest(self, match: Match) -> Expansion:
        """1m75 and 3kg250."""
        words = f"{self.counted(Amount(match[1]), UNITS[match[2]], match)} {self.digits(match[3])}"
        return Expansion(*match.span(), words, closed=True)


GRAMMAR = FrenchGrammar("fr")
