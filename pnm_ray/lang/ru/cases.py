"""The case that a Russian number is in, from the words around it. A case is the end of CLDR's rule name."""

import re

from pnm_ray.text.expansion import Match, word_after, word_before
from pnm_ray.text.tables import Noun, word_set

GENITIVE, DATIVE, ACCUSATIVE, LOCATIVE, INSTRUMENTAL = "-genitive", "-dative", "-accusative", "-locative", "-ablative"

_AFTER_WORD = (
    dict.fromkeys(
        "от до из с со около более менее больше меньше свыше выше ниже после без для у порядка".split(), GENITIVE
    )
    | dict.fromkeys("среди против кроме течение старше моложе вместо начала конца середины".split(), GENITIVE)
    | dict.fromkeys("к ко благодаря равен равна равно равны".split(), DATIVE)
    | dict.fromkeys("о об при".split(), LOCATIVE)
    | dict.fromkeys("между над перед".split(), INSTRUMENTAL)
)
TAKE_ACCUSATIVE = word_set("в во на за через про по спустя")
# Plural endings that show the case, and the words that only seem to have them.
_PLURAL_ENDING = re.compile("(?P<ablative>[аяь]ми|[ыи]ми)$|(?P<locative>[ая]х)$|(?P<dative>(?<!грам)[ая]м)$")
_NOT_NOUNS = word_set("там нам вам сам нами вами ними сами")
_PLURAL = {DATIVE: "м", LOCATIVE: "х", INSTRUMENTAL: "ми"}
_MASCULINE = {DATIVE: ("у", "ю"), LOCATIVE: ("е", "е"), INSTRUMENTAL: ("ом", "ём")}


def case_of(match: Match) -> str:
    after, before = word_after(match), word_before(match)
    if after not in _NOT_NOUNS and (ending := _PLURAL_ENDING.search(after)):
        return f"-{ending.lastgroup}"
    return _AFTER_WORD.get(before) or (ACCUSATIVE if before in TAKE_ACCUSATIVE else "")


def declined(noun: Noun, case: str, is_one: bool) -> str | None:
    """The noun after a whole number in this case, or None where it is as in the nominative."""
    one, _, many, genitive = noun.forms
    if case == GENITIVE:
        return genitive if is_one else many
    head, space, rest = one.partition(" ")
    is_feminine, is_soft = head.endswith("а"), head.endswith("ь")
    if case == ACCUSATIVE:
        return head[:-1] + "у" + space + rest if is_one and is_feminine else None
    if not case or head.endswith(("й", "я", "о")):
        return None
    stem = head.rstrip("аь")
    if not is_one:
        ending = "ая"[is_soft] + _PLURAL[case]
    elif is_feminine:
        ending = "ой" if case == INSTRUMENTAL else "е"
    else:
        ending = _MASCULINE[case][is_soft]
    return stem + ending + space + rest
