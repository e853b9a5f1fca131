"""Abbreviations, Roman numerals and symbols, and which tokens need the text around them to be read."""

import re

from pnm_ray.lang.fr.liaison import word_set
from pnm_ray.lang.fr.numbers import ROMAN, cardinal, fraction, ordinal, roman_value
from pnm_ray.lang.fr.quantities import WORD_END, Expansion, read_quantity
from pnm_ray.lang.fr.units import pairs

# What a token means wherever it stands.
SHORT_FORMS = {"=": "égale"} | pairs(
    f"""Mme=madame; Mmes=mesdames; MME=madame; Mlle=mademoiselle; Mlles=mesdemoiselles; Melle=mademoiselle; Mr=monsieur;
    Dr=docteur; Pr=professeur; Mgr=monseigneur; St=saint; Ste=sainte; Cie=compagnie; Sté=société; bd=boulevard;
    Bd=boulevard; vs=versus; rdv=rendez-vous; svp=s' il vous plaît; SVP=s' il vous plaît; stp=s' il te plaît;
    càd=c'est-à-dire; km=kilomètres; kg=kilogrammes; cm=centimètres; mg=milligrammes; ml=millilitres; &=et; +=plus;
    %=pour cent; ‰=pour mille; €=euros; $=dollars; £=livres; ¥=yens; °=degrés; §=paragraphe; @=arobase; ×=fois;
    ÷=divisé par; −=moins; ±=plus ou moins; <=inférieur à; >=supérieur à; ≤=inférieur ou égal à; ≥=supérieur ou égal à;
    ≈=environ; ²=au carré; ³=au cube; π=pi; α=alpha; β=bêta; γ=gamma; ½={fraction(1, 2)}; ⅓={fraction(1, 3)};
    ⅔={fraction(2, 3)}; ¼={fraction(1, 4)}; ¾={fraction(3, 4)}"""
)

_NAME = r"(?= (?:[A-ZÀ-Þ]|l[ea] |les |l'|de |d'))"
_FIGURE = r"(?= ?(?:\d|[IVX]+\b|[LRD]\.? ?\d))"
# The first token of each pattern, the pattern, and its words.
_IN_CONTEXT = [
    ("M", rf"(?<![A-Z]\. )M\.{_NAME}", "monsieur"),
    ("MM", rf"MM\.?{_NAME}", "messieurs"),
    ("Me", r"Me(?= [A-ZÀ-Þ])", "maître"),
    ("Dr", r"Dr\.", "docteur"),
    ("Mr", r"Mr\.", "monsieur"),
    ("St", r"St\.(?= ?[A-ZÀ-Þ])", "saint"),
    ("n N", r"[nN] ?°s(?= ?\d)", "numéros"),
    ("n N", r"[nN] ?°", "numéro"),
    ("no No", r"[nN]o\.?(?= ?\d)", "numéro"),
    ("p", r"p\. ?ex\.", "par exemple"),
    ("p", rf"p\.{_FIGURE}", "page"),
    ("pp", rf"pp\.{_FIGURE}", "pages"),
    ("t", rf"t\.{_FIGURE}", "tome"),
    ("c", r"c\.-(?:à|a\u0300?)-d\b\.?", "c'est-à-dire"),
    ("c-à-d", r"c-à-d\.?", "c'est-à-dire"),
    ("av", r"av\.? J\.?-?C\b\.?", "avant Jésus-Christ"),
    ("ap apr", r"apr?\.? J\.?-?C\b\.?", "après Jésus-Christ"),
    ("J.-C. J.-C J-C", r"(?:(?<=avant )|(?<=après ))J\.?-C\.?", "Jésus-Christ"),
    ("av Av", rf"[aA]v\.{_NAME}", "avenue"),
    ("cf Cf", r"[cC]f\b\.?", "confer"),
    ("env", r"env\.", "environ"),
    ("ex Ex", r"(?<=par )ex\.|[eE]x\.(?= ?:)", "exemple"),
    ("tél Tél Tel", r"[tT]él\b\.?|Tel\.?(?= ?[:\d])", "téléphone"),
    ("Y", r"(?<=[a-zé] )Y(?! [aA]\b)", "i grec"),
    ("x", r"(?<=\d)x(?=\d)|(?<=\d )x(?= \d)", "fois"),
    *(
        (f"{short} {short.title()}", rf"(?i:{short})\.{_FIGURE}", words)
        for short, words in pairs("art=article; chap=chapitre; vol=volume; fig=figure; al=alinéa; éd=édition").items()
    ),
    *(
        (short, rf"(?:(?<=\d )|(?<=1er )){short}\.", month)
        for short, month in pairs(
            "janv=janvier; févr=février; fév=février; avr=avril; juil=juillet; sept=septembre; oct=octobre;"
            "nov=novembre; déc=décembre"
        ).items()
    ),
]
_ABBREVIATIONS: dict[str, list[tuple[re.Pattern[str], str]]] = {}
for _tokens, _pattern, _words in _IN_CONTEXT:
    for _token in _tokens.split():
        _ABBREVIATIONS.setdefault(_token, []).append((re.compile(_pattern), _words))

_ROMAN = re.compile(rf"(?P<numeral>{ROMAN})(?P<suffix>(?:er|ère|re|i?[eè]me| i?ème|e)s?)?{WORD_END}")
_SMALL_CENTURY = re.compile(r"(?P<numeral>[ivx]+)(?:e|ème)(?= siècle)")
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
_PREVIOUS_WORD = re.compile(r"([\w.-]+) $")
_LOOK_BEHIND = 16
_MONEY_SIGNS = frozenset("€$£¥₹")


def needs_context(token: str) -> bool:
    """Whether `expand` may have a reading for the text that begins with this token."""
    return (
        token.isdecimal()
        or token in _ABBREVIATIONS
        or token in _MONEY_SIGNS
        or bool(_ROMAN.fullmatch(token) and token not in ("Le", "Les", "De", "Des", "Ce", "Ces", "Mes"))
        or bool(re.fullmatch("[ivx]+(e|ème)", token) and token != "vie")
    )


def expand(token: str, text: str, start: int) -> Expansion | None:
    """The words for what begins with `token`, at `start` in `text`. None leaves the token its usual reading."""
    if token.isdecimal() or token in _MONEY_SIGNS:
        return read_quantity(text, start)
    for pattern, words in _ABBREVIATIONS.get(token, ()):
        if match := pattern.match(text, start):
            return Expansion(*match.span(), words, "abbreviation")
    if match := _SMALL_CENTURY.match(text, start):
        return Expansion(*match.span(), ordinal(roman_value(match["numeral"])))
    match = _ROMAN.match(text, start)
    return _roman(match) if match else None


def _roman(match: re.Match[str]) -> Expansion | None:
    text, numeral, suffix = match.string, match["numeral"], match["suffix"] or ""
    value, small = roman_value(numeral), not numeral.strip("IVX")
    if suffix or text.startswith(" siècle", match.end()):
        # "Ver" and "Mer" are words.
        if (value == 1) == ("r" in suffix) and (small or len(numeral) > 1):
            return Expansion(*match.span(), ordinal(value, "re" in suffix, suffix.endswith("s")))
        return None
    found = _PREVIOUS_WORD.search(text, max(match.start() - _LOOK_BEHIND, 0), match.start())
    previous = found[1].lower() if found else ""
    if small and (previous in _RULERS or previous in _QUEENS):
        words = ordinal(1, previous in _QUEENS) if value == 1 else cardinal(value)
        return Expansion(*match.span(), words, closed=True)
    numbered = previous in _NUMBERED and (small or (len(numeral) > 1 and value < 200))
    if numbered or (small and len(numeral) > 1 and numeral != "XXX") or len(numeral) > 4:
        return Expansion(*match.span(), cardinal(value), closed=True)
    return None
