"""Spanish numbers, amounts, times and abbreviations."""

import re

from pnm_ray.text.expansion import Expansion, Match, Rule
from pnm_ray.text.grammar import Amount, Grammar
from pnm_ray.text.tables import Noun, noun, nouns, pairs, word_set

_NOT_COUNTED = word_set(
    """a al ante con contra de del desde durante el en entre es era fue hacia hasta la las le les lo los más menos
    mientras ni no o para pero por que se según si sin sobre son su sus tras un una unos unas y ya e u es está ha han
    cuando como"""
)
_MASCULINE = word_set("día mapa problema sistema tema programa idioma planeta clima poema esquema síntoma atleta")
_FEMININE = word_set(
    """vez veces mujer mujeres noche parte calle clase fase base serie especie llave nave torre fuente muerte sede mano
    foto moto ley leyes red redes flor flores imagen imágenes luz luces voz voces cárcel cárceles tarde frase ave"""
)
_FEMININE_ENDING = re.compile("(?:as?|ión|iones|dad(?:es)?|tud(?:es)?)$")
_MASCULINE_IN_ION = ("millón", "avión", "aviones", "camión", "camiones")
_RULERS = {
    **dict.fromkeys("alfonso alejandro benedicto carlos enrique eduardo federico felipe fernando".split(), "masculine"),
    **dict.fromkeys(
        "francisco guillermo jaime jorge juan león luis napoleón pablo pedro pío ramsés ricardo".split(), "masculine"
    ),
    **dict.fromkeys("isabel catalina juana maría margarita".split(), "feminine"),
}
_ORDINAL_ENDINGS = {
    "masculine": "º .º ro ero do to vo no mo .o",
    "feminine": "ª .ª ra da ta va na ma era .a",
    "masculine-adjective": "er .er",
    "masculine-plural": "ºs .ºs",
    "feminine-plural": "ªs .ªs",
}
_PESOS = pairs("MXN=mexicano; ARS=argentino; CLP=chileno; COP=colombiano; CUP=cubano; DOP=dominicano; UYU=uruguayo")
_CURRENCIES = {code: noun(f"peso {name}/pesos {name}s") for code, name in _PESOS.items()} | nouns(
    """€|EUR=euro/euros; $=dólar/dólares; US$|USD=dólar estadounidense/dólares estadounidenses; £|GBP=libra/libras:f;
    ¥|JPY=yen/yenes; ₩|KRW=won/wones; R$|BRL=real/reales; ₹=rupia/rupias:f; ₽|RUB=rublo/rublos; kr=corona/coronas:f;
    CHF=franco suizo/francos suizos; ptas|pts|₧=peseta/pesetas:f; PEN=sol/soles; BOB=boliviano/bolivianos;
    ₡|CRC=colón costarricense/colones costarricenses; NIO=córdoba/córdobas; PAB=balboa/balboas; GTQ=quetzal/quetzales;
    HNL=lempira/lempiras; ₲|PYG=guaraní/guaraníes; Bs|VES=bolívar/bolívares"""
)
_ORDINAL_SUFFIXES = {ending: form for form, endings in _ORDINAL_ENDINGS.items() for ending in endings.split()}


class SpanishGrammar(Grammar):
    to, over, per, dot, of = "a", "sobre", "por", "punto", "de"
    millions = "llón|llones"
    plurals = ("one", "other")
    money_words = "{sum} {counted_cents}"
    mixed_words = "{whole} y {fraction}"
    hour_mark, time_suffix, hour_form = "h(?= ?[0-5][0-9])", r"h|hs|hrs?|horas", "feminine"
    day_form = "masculine"

    units = nouns(
        """%=por ciento:-; °|º=grado/grados; °C|ºC|º C|° C|° c|℃=grado centígrado/grados centígrados; h|hs=hora/horas:f;
        t=tonelada/toneladas:f; ha=hectárea/hectáreas:f; mph=milla por hora/millas por hora:f; seg=segundo/segundos;
        kcal=kilocaloría/kilocalorías:f; lb=libra/libras:f; oz=onza/onzas:f; ft=pie/pies; gr=gramo/gramos;
        kph=kilómetro por hora/kilómetros por hora; rpm=revolución por minuto/revoluciones por minuto:f"""
    )
    currencies = _CURRENCIES | {code.lower(): name for code, name in _CURRENCIES.items() if len(code) == 3}
    coins = nouns("=centavo/centavos; €|EUR|eur|CHF|chf|ptas=céntimo/céntimos; £|GBP|gbp=penique/peniques")
    scales = nouns(
        """M|mill.|millón|millones=millón/millones; billón|billones=billón/billones; mil=mil:-;
        mil millones=mil millones"""
    )
    ordinal_suffixes = _ORDINAL_SUFFIXES
    symbols = pairs(
        """&=y; +=más; %=por ciento; €=euros; $=dólares; @=arroba; ×=por; ½=medio; ¼=un cuarto; ¾=tres cuartos;
        §=sección; °=grados"""
    ) | {"etc": "etcétera", "=": "igual a"}
    abbreviations = pairs(
        """sr.=señor; sra.=señora; srta.=señorita; sres.=señores; dr.=doctor; dra.=doctora; Dña.=doña; ud.=usted;
        uds.=ustedes; vd.=usted; prof.=profesor; lic.=licenciado; ing.=ingeniero; gral.=general; sto.=santo; sta.=santa;
        etc.=etcétera; pág.=página; págs.=páginas; núm.=número; n.º=número; nº=número; n°=número; n.°=número;
        n. °=número; jr.=júnior; Mr.=míster; art.=artículo; cap.=capítulo; vol.=volumen; tel.=teléfono; av.=avenida;
        avda.=avenida; dpto.=departamento; aprox.=aproximadamente; p. ej.=por ejemplo; a. C.=antes de cristo;
        d. C.=después de cristo; EE. UU.=estados unidos; EEUU=estados unidos; cía.=compañía; vs.=versus; máx.=máximo;
        mín.=mínimo; izq.=izquierda; dcha.=derecha; admón.=administración"""
    )
    before_year = word_set("año en de del desde hasta")
    before_day = word_set("el del al día")
    before_label = word_set(
        "año siglo siglos capítulo tomo volumen página número artículo parte sala línea acto título"
    )
    rulers, last_ordinal_ruler = _RULERS, 10
    after_roman_ordinal = dict.fromkeys(
        ("congreso", "premio", "festival", "aniversario"), "masculine-adjective"
    ) | dict.fromkeys(("guerra", "república", "edición", "conferencia", "cumbre", "legislatura"), "feminine")

    def __init__(self, first_day_is_ordinal: bool) -> None:
        super().__init__("es")
        self.ordinal_days = (1,) if first_day_is_ordinal else ()

    def own_rules(self) -> list[Rule]:
        clock = r"(?P<hours>[01]?\d|2[0-4])(?:[:.](?P<minutes>[0-5]\d))?"
        return [
            (rf"{clock} ?(?P<half>[apAP])(?:\. ?[mM]\b\.?|[mM]\b)", self._twelve_hours),
            (rf"(?=\d\d?\.\d\d ){clock} (?P<half>)h{self.word_end}", self._twelve_hours),
            (r"(\d\d?) ?h (\d\d?) ?min (\d\d?) ?s(?:eg)?\b", self._spelt_time),
        ]

    def gender_of(self, word: str) -> str:
        singular = word.removesuffix("s")
        if not word or word in _NOT_COUNTED or word.endswith(("ó", "aba", "aban", "ían", "tenía", "había")):
            return ""
        if singular in _MASCULINE or word in _MASCULINE_IN_ION or singular.endswith(("grama", "ista")):
            return "masculine"
        return (
            "feminine" if word in _FEMININE or singular in _FEMININE or _FEMININE_ENDING.search(word) else "masculine"
        )

    def cardinal(self, number: int, form: str = "") -> str:
        words = super().cardinal(number, form)
        # Hundreds of thousands agree too, which CLDR leaves out.
        return (
            re.sub(r"ientos(?=(?: \w+){0,3} mil\b(?! mill))(?!.* mill)", "ientas", words)
            if form == "feminine"
            else words
        )

    def ordinal(self, number: int, form: str = "masculine") -> str:
        words = super().ordinal(number, form)
        words = re.sub("decimoprim(?:er([oa]s?)|er)", lambda match: f"undécim{match[1] or 'o'}", words)
        words = words.replace("decimosegund", "duodécim").replace("octingés", "octingentés")
        # The twenties are one word, like their cardinals.
        return re.sub("vigésim[oa] o?(?<=o)(?=ctav)|vigésim[oa] ", "vigesimo", words)

    def part(self, bottom: int) -> Noun | None:
        if bottom <= 3:
            name = ("", "", "medio", "tercio")[bottom]
        elif bottom <= 10 or (bottom % 100 == 0 and bottom <= 1000):
            name = self.ordinal(bottom)
        elif bottom < 100:
            joined = self.cardinal(bottom).replace(" y ", "i").replace("é", "e").replace("ó", "o")
            name = joined.removesuffix("a") + "avo"
        else:
            name = ""
        return Noun((name, name + "s")) if name else None

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        hour = self.cardinal(hours, "feminine")
        if seconds:
            parts = zip((hours, minutes, seconds), ("h", "min", "s"), strict=True)
            return "{} {} y {}".format(
                *(self.counted(Amount(str(count)), self.unit(unit), match) for count, unit in parts)
            )
        if not minutes:
            return f"{hour} horas" if match[0].endswith(("h", "s")) and hours != 1 else hour
        quarters = {15: "cuarto", 30: "media"} if 0 < hours <= 12 else {}
        return f"{hour} y {quarters.get(minutes) or self.cardinal(minutes)}"

    def _twelve_hours(self, match: Match) -> Expansion:
        hours, half = int(match["hours"]), match["half"].lower()
        words = self.time(hours, int(match["minutes"] or 0), 0, match)
        if half == "a":
            words += " de la noche" if hours == 12 else " de la mañana"
        elif half == "p":
            words += " del mediodía" if hours == 12 else " de la tarde" if hours % 12 < 9 else " de la noche"
        return Expansion(*match.span(), words, closed=True)

    def _spelt_time(self, match: Match) -> Expansion:
        hours, minutes, seconds = map(int, match.groups())
        return Expansion(*match.span(), self.time(hours, minutes, seconds, match))
