"""German numbers, amounts, times and abbreviations."""

import re

from pnm_ray.text.expansion import LETTER, Expansion, Match, Rule, preceded_by, word_after, word_before
from pnm_ray.text.grammar import SOFT_HYPHEN, Amount, Grammar
from pnm_ray.text.tables import Noun, nouns, pairs, word_set

# The ending that an ordinal takes after each word, as the end of CLDR's rule name.
_ENDING_AFTER = (
    dict.fromkeys("am im vom zum zur beim dem den des einem einen einer eines seinem seinen seiner seines".split(), "n")
    | dict.fromkeys("ihrem ihren ihrer ihres meinem meinen unserem unseren diesem diesen jedem jeden".split(), "n")
    | dict.fromkeys("der die das ins ans eine seine ihre meine unsere diese dieser jede jeder jedes".split(), "")
    | dict.fromkeys("ein sein ihr mein als".split(), "r")
    | dict.fromkeys("ab seit".split(), "m")
)
_DATIVE_DER = re.compile(r"(?i)\b(?:an|auf|aus|bei|in|mit|nach|seit|von|vor|zu|ab|während) der $")
_ARTICLE_BEFORE_PAIR = re.compile(r"(?i)\b(?:am|im|vom|zum|dem|den|des) \d+\.(?: bis| und| oder|,| ?[-–/]) ?$")
_SMALL_WORD = re.compile(r"\b[a-zäöü]+ $")
_ADJECTIVE_ENDING = re.compile("(?<=[^d])e([ns]?)$")
_FEMININE = re.compile("(?:e|ung|heit|keit|schaft|ion|tät|person|frau|nacht|stadt|mark|zahl)$")
_NOUN_AFTER = re.compile(" [A-ZÄÖÜ%€$]|-")
_SUFFIX = (
    r"er(?:n|jahren?)?|fach\w*|mal(?:ig\w*)?|-?(?:jährig|tägig|stündig|minütig|köpfig|stellig|teilig|prozentig)\w*"
)
_RULERS = dict.fromkeys(
    """alexander august benedikt charles eduard edward ferdinand franz friedrich georg george gregor heinrich henry
    johannes joseph karl konrad leo leopold ludwig napoleon nikolaus otto paul peter philipp pius ramses richard
    wilhelm""".split(),
    "der",
) | dict.fromkeys(("elisabeth", "elizabeth", "katharina", "maria", "isabella"), "die")
_ORDINAL_SUFFIXES = {f"{joint}te{ending}": ending for joint in ("", "s", "-") for ending in ("", *"nrsm")}


class GermanGrammar(Grammar):
    part_mark = SOFT_HYPHEN
    whole_decimals = 0
    to, over, per, dot = "bis", "durch", "pro", "punkt"
    plurals = ("one", "other")
    money_words = "{sum} {counted_cents}"
    mixed_words = "{whole} {fraction}"
    time_suffix = "Uhr|uhr|h"

    units = nouns(
        """h|Std.=stunde/stunden:f; min|Min.=minute/minuten:f; s|Sek.=sekunde/sekunden:f;
        ms=millisekunde/millisekunden:f; t=tonne/tonnen:f; kWh=kilowattstunde/kilowattstunden:f;
        kcal=kilokalorie/kilokalorien:f; qm=quadratmeter; mph=meile pro stunde/meilen pro stunde:f; mV=millivolt;
        kV=kilovolt; ft=fuß; PS=PS; dB=dezibel; %=prozent"""
    )
    currencies = nouns(
        """€|EUR=euro; $=dollar; US$|USD=US dollar; £|GBP=pfund; ¥|JPY=yen; CHF=franken; DM=mark:f; ₽|RUB=rubel;
        ₹=rupie/rupien:f"""
    )
    coins = nouns("=cent; £|GBP=penny/pence; CHF=rappen; DM=pfennig")
    scales = nouns(
        """Mio.|Mio|Million|Millionen|million|millionen=million/millionen:f; Tsd.=tausend;
        Mrd.|Mrd|Milliarde|Milliarden|milliarde|milliarden=milliarde/milliarden:f;
        Billion|Billionen=billion/billionen:f"""
    )
    ordinal_suffixes = _ORDINAL_SUFFIXES
    symbols = pairs(
        """&=und; +=plus; %=prozent; €=euro; $=dollar; @=ät; ×=mal; ½=einhalb; ¼=ein viertel; ¾=drei viertel;
        §=paragraf; °=grad"""
    ) | {"etc": "et cetera", "=": "gleich"}
    abbreviations = pairs(
        """z. B.=zum beispiel; d. h.=das heißt; u. a.=unter anderem; z. T.=zum teil; u. U.=unter umständen;
        v. a.=vor allem; i. d. R.=in der regel; o. Ä.=oder ähnliches; s. o.=siehe oben; s. u.=siehe unten;
        v. Chr.=vor christus; n. Chr.=nach christus; usw.=und so weiter; bzw.=beziehungsweise; ca.=circa;
        etc.=et cetera; evtl.=eventuell; ggf.=gegebenenfalls; inkl.=inklusive; zzgl.=zuzüglich; bspw.=beispielsweise;
        vgl.=vergleiche; sog.=sogenannte; Dr.=doktor; Prof.=professor; Hr.=herr; hl.=heilige; jr.=junior; Mr.=mister;
        St.=sankt; Nr.=nummer; Str.=straße; Tel.=telefon; Abb.=abbildung; Abs.=absatz; Bd.=band; Kap.=kapitel;
        Jh.=jahrhundert; Mio.=millionen; Mrd.=milliarden; geb.=geboren; gest.=gestorben; bzgl.=bezüglich;
        MwSt.=mehrwertsteuer; e. V.=EV; GmbH=GMBH; vs.=versus; Hrsg.=herausgeber"""
    )
    patterns = (("S", r"S\.(?= ?\d)", "seite"), ("Art", r"Art\.(?= \d)", "artikel"))
    before_year = word_set("jahr jahre jahres seit anno sommer winter frühjahr herbst anfang mitte ende")
    before_day = word_set("am vom zum den dem")
    before_label = word_set("kapitel band seite nummer artikel teil raum linie absatz platz gleis klasse stufe")
    rulers = _RULERS

    def own_rules(self) -> list[Rule]:
        end, day = self.word_end, r"(?P<day>0?[1-9]|[12]\d|3[01])"
        return [
            (rf"([01]?\d|2[0-4])(?:\.([0-5]\d))? [Uu]hr{end}", self._dotted_time),
            (rf"{day}\.(?P<month>0?[1-9]|1[0-2])\.(?P<year>\d\d)?(?!\d)", self._short_date),
            (r"(?P<day>0[1-9])\.(?P<month>0[1-9]|1[0-2])(?P<year>)(?!\.?\d)", self._short_date),
            (r"(?<![\d.,:])(\d+)\.(?!\d)", self._dotted_ordinal),
            (
                rf"([1-9]\d?)x{end}",
                lambda match: Expansion(*match.span(), self.cardinal(int(match[1]), "masculine") + " mal"),
            ),
            (rf"([1-9]\d{{0,3}})({_SUFFIX}){end}", self._suffixed),
            (r"(?<![\d.,])1[4-9]\d\d(?![.,]?\d|[-–/]\d| ?[%€$°])", self._bare_year),
        ]

    def gender_of(self, word: str) -> str:
        return "feminine" if _FEMININE.search(word) else "masculine" if word else ""

    def form(self, match: Match, gender: str) -> str:
        # Only a noun, which has a capital, is counted by a bare number.
        is_bare = match[0][-1].isdecimal() and match[0][0].isdecimal() and "/" not in match[0]
        return "" if is_bare and not _NOUN_AFTER.match(match.string, match.end()) else gender

    def day(self, number: int, match: Match) -> str:
        return self.ordinal(number, self._ending(match))

    def ordinal(self, number: int, form: str = "") -> str:
        return self.spell(number, f"ordinal-{form}", "ordinal") or self.cardinal(number)

    def ruler(self, number: int, form: str) -> str:
        return f"{form} {self.ordinal(number)}"

    def part(self, bottom: int) -> Noun | None:
        name = "halb" if bottom == 2 else self.ordinal(bottom) + "l"
        return Noun((name.removeprefix("ein" + SOFT_HYPHEN) if bottom % 100 == 0 else name,)) if bottom > 1 else None

    def mixed_number(self, whole: int, fraction: str) -> str:
        return f"{self.cardinal(whole, 'masculine')} {fraction}"

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        words = f"{self.cardinal(hours, 'masculine')} uhr"
        if seconds:
            parts = (
                self.counted(Amount(str(count)), self.unit(unit), match)
                for count, unit in ((minutes, "min"), (seconds, "s"))
            )
            return " ".join((words, *parts))
        return f"{words} {self.cardinal(minutes)}" if minutes else words

    def _ending(self, match: Match) -> str:
        if preceded_by(_DATIVE_DER, match) or preceded_by(_ARTICLE_BEFORE_PAIR, match):
            return "n"
        before = word_before(match)
        # After an adjective, as in "das frühe 5. Jahrhundert", the ordinal takes the same ending.
        adjective = _ADJECTIVE_ENDING.search(before) if preceded_by(_SMALL_WORD, match) else None
        return _ENDING_AFTER.get(before, adjective[1] if adjective else "r")

    def _dotted_time(self, match: Match) -> Expansion:
        return Expansion(*match.span(), self.time(int(match[1]), int(match[2] or 0), 0, match))

    def _short_date(self, match: Match) -> Expansion | None:
        if match[0][0] != "0" and len(match["month"]) == 1 and word_before(match) not in self.before_day:
            return None
        return Expansion(*match.span(), self.date(int(match["day"]), int(match["month"]), match["year"] or "", match))

    def _dotted_ordinal(self, match: Match) -> Expansion | None:
        """The dot may as well end a sentence, so something else must show that this is an ordinal."""
        after = match.string[match.end() : match.end() + 2]
        is_ordinal = (
            word_before(match) in _ENDING_AFTER
            or word_after(match) in (*self.months, "jahrhundert", "jahrhunderts", "jh")
            or re.match(" [a-zäöü]|[,/–-]", after)
            or match.start() == 0
        )
        if not is_ordinal or len(match[1]) > 6 or (len(match[1]) == 4 and not match[1].endswith("000")):
            return None
        return Expansion(*match.span(), self.ordinal(int(match[1]), self._ending(match)))

    def _suffixed(self, match: Match) -> Expansion:
        number, suffix = int(match[1]), match[2].lstrip("-")
        if not suffix.startswith("er"):
            return Expansion(*match.span(), self.cardinal(number, "masculine") + SOFT_HYPHEN + suffix)
        return Expansion(*match.span(), self.year(number, match) + suffix)

    def _bare_year(self, match: Match) -> Expansion | None:
        is_count = re.compile(rf" (?:[A-ZÄÖÜ]|{LETTER}{{1,2}}\b(?<!in|im|an|am|zu|um|er|es|ab))").match(
            match.string, match.end()
        )
        return None if is_count else Expansion(*match.span(), self.year(int(match[0]), match), closed=True)
