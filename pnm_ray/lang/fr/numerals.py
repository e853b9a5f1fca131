"""Roman numerals in French: centuries, rulers and chapters."""

import re

from pnm_ray.text.expansion import WORD_END, Expansion, Match, word_before
from pnm_ray.text.normaliser import ALWAYS, Normaliser
from pnm_ray.text.roman import ROMAN, is_plainly_a_number, roman_value
from pnm_ray.text.tables import word_set

_ROMAN = re.compile(rf"(?P<numeral>{ROMAN})(?P<suffix>(?:er|ère|re|i?[eè]me| i?ème|e)s?)?{WORD_END}")
_SMALL_CENTURY = re.compile(r"(?P<numeral>[ivx]+)(?:e|ème)(?= siècle| s\.)")
_SMALL_ORDINAL = re.compile("(?!vie$)[ivx]+(?:e|ème)")
_WORDS = word_set("Le Les De Des Ce Ces Mes")
_NUMBERED = word_set(
    "chapitre tome acte scène titre livre annexe volume partie section article phase type classe groupe an planche "
    "tableau figure niveau stade t. chap. vol. art."
)
_RULERS = word_set(
    "louis charles henri françois napoléon philippe jean paul jean-paul pie léon benoît georges george édouard "
    "guillaume frédéric alexandre nicolas pierre albert léopold ferdinand richard jacques clément grégoire innocent "
    "urbain mohammed ramsès"
)
_QUEENS = word_set("élisabeth elisabeth elizabeth catherine marie isabelle")


class FrenchNormaliser(Normaliser):
    def plain(self, text: str) -> str:
        return super().plain(text).replace("º", "°")

    def trigger(self, token: str) -> int:
        return ALWAYS if token[:1] in "ivx" and _SMALL_ORDINAL.fullmatch(token) else super().trigger(token)

    def is_roman(self, token: str) -> bool:
        return token not in _WORDS and bool(_ROMAN.fullmatch(token))

    def roman(self, text: str, start: int) -> Expansion | None:
        if match := _SMALL_CENTURY.match(text, start):
            return Expansion(*match.span(), self.grammar.ordinal(roman_value(match["numeral"])))
        match = _ROMAN.match(text, start)
        if not match:
            return None
        return self._ordinal(match) if match["suffix"] or _is_century(match) else self._numeral(match)

    def _ordinal(self, match: Match) -> Expansion | None:
        numeral, suffix = match["numeral"], match["suffix"] or ""
        value, small = roman_value(numeral), not numeral.strip("IVX")
        # "Ver" and "Mer" are words.
        if (value == 1) != ("r" in suffix) or not (small or len(numeral) > 1):
            return None
        form = ("feminine" if "re" in suffix else "masculine") + "-plural" * suffix.endswith("s")
        return Expansion(*match.span(), self.grammar.ordinal(value, form))

    def _numeral(self, match: Match) -> Expansion | None:
        numeral, before = match["numeral"], word_before(match)
        value, small = roman_value(numeral), not numeral.strip("IVX")
        ruler = small and (before in _RULERS or before in _QUEENS)
        if ruler and value == 1:
            form = "feminine" if before in _QUEENS else "masculine"
            return Expansion(*match.span(), self.grammar.ordinal(1, form), closed=True)
        if ruler or is_plainly_a_number(numeral, labelled=before in _NUMBERED):
            return Expansion(*match.span(), self.grammar.cardinal(value), closed=True)
        return None


def _is_century(match: Match) -> bool:
    return match.string.startswith(" siècle", match.end())
