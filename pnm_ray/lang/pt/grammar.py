"""Portuguese numbers, amounts, times and abbreviations."""

import re

from pnm_ray.text.expansion import Expansion, Match, Rule
from pnm_ray.text.grammar import Amount, Grammar
from pnm_ray.text.tables import Noun, nouns, pairs, word_set

_NOT_COUNTED = word_set(
    "a as à às da das na nas para pela pelas contra uma umas era ela elas sua suas esta essa havia mas"
)
_MASCULINE = word_set("dia mapa problema sistema tema programa idioma planeta clima poema esquema sintoma atleta")
_FEMININE = word_set(
    """vez vezes mulher mulheres noite parte classe fase base série espécie chave torre fonte morte sede mão foto moto
    lei rede flor flores luz luzes voz vozes tarde frase ave equipe árvore ponte"""
)
_FEMININE_ENDING = re.compile("(?:as?|ãs?|[çs]ão|[çs]ões|dades?|tudes?|gem|gens)$")
_RULERS = dict.fromkeys(
    """afonso alexandre bento carlos eduardo fernando filipe francisco henrique joão jorge josé leão luís manuel
    napoleão paulo pedro pio ramsés ricardo sancho século""".split(),
    "masculine",
) | dict.fromkeys(("isabel", "elizabeth", "catarina", "maria"), "feminine")


class PortugueseGrammar(Grammar):
    point, whole_decimals = "vírgula", 0
    to, over, per, dot, of = "a", "sobre", "por", "ponto", "de"
    millions = "lhão|lhões|lião|liões"
    plurals = ("one", "other")
    money_words = "{sum} e {counted_cents}"
    mixed_words = "{whole} e {fraction}"
    hour_mark, time_suffix = "h|hs", "h|hs|horas"
    day_form = "masculine"

    units = nouns(
        """%=por cento; °C|ºC|º C|℃=grau celsius/graus celsius; h=hora/horas:f; t=tonelada/toneladas:f;
        seg=segundo/segundos; kcal=quilocaloria/quilocalorias:f; mph=milha por hora/milhas por hora:f; kg=quilo/quilos;
        lb=libra/libras:f"""
    )
    currencies = nouns(
        """R$|BRL=real/reais; €|EUR=euro/euros; $|US$|USD=dólar/dólares; £|GBP=libra/libras:f; ¥|JPY=iene/ienes;
        ₹=rupia/rupias:f"""
    )
    coins = nouns("=centavo/centavos")
    scales = nouns(
        """mil=mil:-; mi|milhão|milhões=milhão/milhões; bi|bilhão|bilhões=bilhão/bilhões;
        trilhão|trilhões=trilhão/trilhões; mil milhões=mil milhões"""
    )
    ordinal_suffixes = dict.fromkeys(("º", ".º"), "masculine") | dict.fromkeys(("ª", ".ª"), "feminine")
    symbols = pairs(
        """&=e; +=mais; %=por cento; €=euros; $=dólares; @=arroba; ×=vezes; ½=meio; ¼=um quarto; ¾=três quartos;
        §=parágrafo; °=graus"""
    ) | {"etc": "etcétera", "=": "igual a"}
    abbreviations = pairs(
        """sr.=senhor; sra.=senhora; sr.ª=senhora; dr.ª=doutora; jr.=júnior; Mr.=míster; srta.=senhorita; srs.=senhores;
        dr.=doutor; dra.=doutora; prof.=professor; profa.=professora; eng.=engenheiro; exmo.=excelentíssimo;
        exma.=excelentíssima; sto.=santo; sta.=santa; etc.=etcétera; pág.=página; págs.=páginas; n.º=número; nº=número;
        n°=número; art.=artigo; cap.=capítulo; vol.=volume; tel.=telefone; av.=avenida; aprox.=aproximadamente;
        p. ex.=por exemplo; a. C.=antes de cristo; d. C.=depois de cristo; cia.=companhia; ltda.=limitada;
        lda.=limitada; séc.=século; vs.=versus; obs.=observação"""
    )
    before_day = word_set("em dia até desde")
    before_label = word_set("ano séculos capítulo tomo volume página número artigo parte sala linha ato título")
    rulers, last_ordinal_ruler = _RULERS, 10
    after_roman_ordinal = dict.fromkeys(("congresso", "festival", "encontro"), "masculine") | dict.fromkeys(
        ("guerra", "república", "edição", "conferência"), "feminine"
    )

    def __init__(self, locale: str) -> None:
        super().__init__(locale)
        if locale == "pt":
            self.ordinal_days = (1,)
        else:
            self.coins = self.coins | nouns("€|EUR=cêntimo/cêntimos")

    def own_rules(self) -> list[Rule]:
        return [(r"(1[3-9]|2[0-3])h(?= da (?:tarde|noite))", self._afternoon_hour)]

    def gender_of(self, word: str) -> str:
        singular = word.removesuffix("s")
        if (
            word in _NOT_COUNTED
            or word.endswith(("ava", "tinha"))
            or singular in _MASCULINE
            or singular.endswith(("grama", "ista"))
        ):
            return ""
        return "feminine" if word in _FEMININE or singular in _FEMININE or _FEMININE_ENDING.search(word) else ""

    def name(self, noun: Noun, amount: Amount, match: Match) -> str:
        # CLDR puts 0 with 1, but people say "zero graus".
        return noun.forms[0 if amount.whole.lstrip("0") == "1" and not amount.decimals else -1]

    def part(self, bottom: int) -> Noun | None:
        if bottom > 10 and bottom not in (100, 1000):
            return Noun((f"{self.cardinal(bottom)} avos",))
        name = {2: "meio", 3: "terço"}.get(bottom) or self.ordinal(bottom)
        return Noun((name, name + "s")) if bottom > 1 else None

    def time(self, hours: int, minutes: int, seconds: int, match: Match) -> str:
        def counted(count: int, unit: str) -> str:
            return self.counted(Amount(str(count)), self.unit(unit), match)

        if match["seconds"]:
            return f"{counted(hours, 'h')} e {counted(minutes, 'min')} e {counted(seconds, 's')}"
        return counted(hours, "h") + (f" e {self.cardinal(minutes)}" if minutes else "")

    def _afternoon_hour(self, match: Match) -> Expansion:
        return Expansion(*match.span(), self.counted(Amount(str(int(match[1]) - 12)), self.unit("h"), match))
