"""Italian numbers, amounts, times and abbreviations."""

import re

from pnm_ray.text.expansion import Expansion, Match, Rule, word_after
from pnm_ray.text.grammar import SOFT_HYPHEN, Amount, Grammar
from pnm_ray.text.tables import Noun, nouns, pairs, word_set

_NOT_COUNTED = word_set(
    """a ad al alla ai alle che con da dal dalla dei del della delle di e ed è era fra gli ha i il in la le lo ma nel
    nella non o per si sono su sul sulla tra un una"""
)
_MASCULINE = word_set("problema sistema tema programma pianeta clima poema")
# Before a number these are tokens of their own, and l would be a letter's name.
_ELISIONS = [
    (f"{word} {word.capitalize()}", rf"(?i){word}'(?=\d)", f"{word}'")
    for word in "l d un all dall dell nell sull".split()
]
_RULERS = dict.fromkeys(
    """alessandro benedetto carlo clemente edoardo emanuele enrico federico ferdinando filippo francesco giorgio
    giovanni gregorio guglielmo innocenzo leone luigi napoleone paolo pio ramsete riccardo umberto urbano
    secolo""".split(),
    "masculine",
) | dict.fromkeys(("elisabetta", "caterina", "isabella", "maria"), "feminine")
_ORDINAL_SUFFIXES = {"º": "masculine", "ª": "feminine", "^": "feminine", "esimo": "masculine", "esima": "feminine"}


class ItalianGrammar(Grammar):
    part_mark = SOFT_HYPHEN
    to, over, per, dot, of = "", "su", "per", "punto", "di"
    millions = "ilion[ei]|iliard[oi]"
    plurals = ("one", "other")
    money_words = "{sum} e {counted_cents}"
    mixed_words = "{whole} e {fraction}"
    hour_mark, hour_form = "h(?=[0-5][0-9])", "feminine"
    ordinal_days, day_form = (1,), "masculine"

    units = nouns(
        """%=per cento:-; °C|ºC|℃=grado celsius/gradi celsius; h=ora/ore:f; t=tonnellata/tonnellate:f;
        sec=secondo/secondi; kcal=chilocaloria/chilocalorie:f; mq=metro quadrato/metri quadrati;
        kmq=chilometro quadrato/chilometri quadrati; km/h=chilometro orario/chilometri orari; gr=grammo/grammi"""
    )
    currencies = nouns(
        """€|EUR|eur=euro; $|US$|USD|usd=dollaro/dollari; £|GBP|gbp=sterlina/sterline:f; ¥|JPY=yen; ₽|RUB=rublo/rubli;
        CHF|chf=franco svizzero/franchi svizzeri; ₹=rupia/rupie:f; ₩=won"""
    )
    coins = nouns("=centesimo/centesimi; £|GBP=penny/pence; ₽|RUB=copeco/copechi")
    scales = nouns("mln|milione|milioni=milione/milioni; mld|miliardo|miliardi=miliardo/miliardi; mila=mila")
    ordinal_suffixes = _ORDINAL_SUFFIXES
    symbols = pairs(
        """&=e; +=più; %=per cento; €=euro; $=dollari; @=chiocciola; ×=per; ½=mezzo; ¼=un quarto; ¾=tre quarti;
        §=paragrafo; °=gradi"""
    ) | {"etc": "eccetera", "=": "uguale"}
    abbreviations = pairs(
        """sig.=signor; sig.ra=signora; sig.na=signorina; dott.=dottor; dott.ssa=dottoressa; dr.=dottor;
        prof.=professor; prof.ssa=professoressa; avv.=avvocato; ing.=ingegner; arch.=architetto; On.=onorevole;
        mons.=monsignor; jr.=junior; Mr.=mister; ecc.=eccetera; etc.=eccetera; pag.=pagina; pagg.=pagine; art.=articolo;
        cap.=capitolo; vol.=volume; tel.=telefono; ad es.=ad esempio; p. es.=per esempio; a. C.=avanti cristo;
        d. C.=dopo cristo; ca.=circa; cfr.=confronta; S. p. A.=SPA; s. r. l.=SRL; n°=numero; nº=numero; vs.=contro;
        fig.=figura; p.zza=piazza"""
    )
    patterns = (("n N", r"[nN]\.(?= ?\d)", "numero"), ("e E", r"[eE]'(?=\s)", "è"), *_ELISIONS)
    before_day = word_set("il dal al del")
    before_label = word_set("capitolo volume pagina numero articolo parte sala linea atto titolo")
    rulers = _RULERS
    after_roman_ordinal = dict.fromkeys(("secolo", "congresso", "millennio"), "masculine") | dict.fromkeys(
        ("guerra", "edizione", "legislatura", "dinastia"), "feminine"
    )

    def own_rules(self) -> list[Rule]:
        return [
            (r"([1-9]\d{0,2})°(?! ?[CF]\b)(?<![,.]\d°)", self._degree_sign),
            (r"(?:(?<=\b[oO]re )|(?<=alle ))([01]?\d|2[0-4])[.,]([0-5]\d)(?!\d)", self._dotted_time),
            (rf"([1-9]\d{{0,2}}) ?(mila|enne|enni){self.word_end}", self._suffixed),
        ]

    def gender_of(self, word: str) -> str:
        if not word or word in _NOT_COUNTED:
            return ""
        return "feminine" if word.endswith(("a", "zione", "sione", "tà")) and word not in _MASCULINE else "masculine"

    def cardinal(self, number: int, form: str = "") -> str:
        # Only a lone 1 agrees with its noun.
        return super().cardinal(number, form if number == 1 else "")

    def ordinal(self, number: int, form: str = "masculine") -> str:
        if number <= 10:
            return super().ordinal(number, form)
        stem = re.sub("(?<!tr)(?<!se)[aeio]$", "", self.cardinal(number).replace("tré", "tre").replace("mila", "mille"))
        head, _, last = stem.removeprefix("un ").rpartition(SOFT_HYPHEN)
        return f"{head}{SOFT_HYPHEN}{last}esim{'a' if form == 'feminine' else 'o'}".lstrip(SOFT_HYPHEN)

    def part(self, bottom: int) -> Noun | None:
        name = "mezzo" if bottom == 2 else self.ordinal(bottom)
        return Noun((name, name[:-1] + "i")) if 2 <= bottom <= 100 or bottom == 1000 else None

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        quarters = {15: "un quarto", 30: "mezza"} if 0 < hours <= 12 and not seconds else {}
        words = self.cardinal(hours, "feminine")
        words += f" e {quarters.get(minutes) or self.cardinal(minutes)}" if minutes or seconds else ""
        return f"{words} e {self.counted(Amount(str(seconds)), self.unit('s'), match)}" if seconds else words

    def _degree_sign(self, match: Match) -> Expansion | None:
        """Keyboards have ° and not º, so before a noun it makes an ordinal."""
        gender = self.gender_of(word_after(match))
        return Expansion(*match.span(), self.ordinal(int(match[1]), gender)) if gender else None

    def _dotted_time(self, match: Match) -> Expansion:
        return Expansion(*match.span(), self.time(int(match[1]), int(match[2]), 0, match))

    def _suffixed(self, match: Match) -> Expansion:
        number = self.cardinal(int(match[1]))
        return Expansion(*match.span(), number + SOFT_HYPHEN + "mila" if match[2] == "mila" else number[:-1] + match[2])
