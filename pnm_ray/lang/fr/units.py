"""The French names of units and currencies."""

from pnm_ray.text.tables import Noun, nouns, pairs, word_set

_UNITS = pairs(
    """%=pour cent; ‰=pour mille; °=degré; °C=degré Celsius; ° C=degré Celsius; ℃=degré Celsius; °F=degré Fahrenheit;
    km=kilomètre; m=mètre; dm=décimètre; cm=centimètre; mm=millimètre; µm=micromètre; nm=nanomètre; ha=hectare;
    t=tonne; kg=kilogramme; g=gramme; mg=milligramme; µg=microgramme; l=litre; L=litre; hl=hectolitre; dl=décilitre;
    dL=décilitre; cl=centilitre; cL=centilitre; ml=millilitre; mL=millilitre; h=heure; min=minute; mn=minute;
    s=seconde; sec=seconde; ms=milliseconde; j=jour; W=watt; kW=kilowatt; MW=mégawatt; GW=gigawatt; Wh=watt heure;
    kWh=kilowatt heure; MWh=mégawatt heure; GWh=gigawatt heure; TWh=térawatt heure; V=volt; kV=kilovolt;
    mA=milliampère; mAh=milliampère heure; Hz=hertz; kHz=kilohertz; MHz=mégahertz; GHz=gigahertz; dB=décibel;
    ko=kilooctet; Ko=kilooctet; Mo=mégaoctet; Go=gigaoctet; To=téraoctet; kcal=kilocalorie; kJ=kilojoule;
    hPa=hectopascal; mol=mole; mmol=millimole; hab=habitant; Km=kilomètre; Kg=kilogramme; km/h=kilomètre heure;
    m/s=mètre par seconde"""
)
_POWERS = {"²": "carré", "2": "carré", "³": "cube", "3": "cube"}
_FEMININE = word_set("tonne heure minute seconde milliseconde kilocalorie mole millimole")


def _noun(name: str) -> Noun:
    words = name.split()
    # In "kilomètres heure" and "mètres par seconde", what divides stays in the singular.
    agreeing = 0 if words[0] == "pour" else 1 if "par" in words or name == "kilomètre heure" else len(words)
    plural = [word if word.istitle() or word[-1] in "sz" else word + "s" for word in words[:agreeing]]
    return Noun((name, " ".join(plural + words[agreeing:])), "feminine" if words[0] in _FEMININE else "masculine")


UNITS = {symbol: _noun(name) for symbol, name in _UNITS.items()} | {
    symbol + mark: _noun(f"{_UNITS[symbol]} {power}")
    for symbol in ("km", "m", "dm", "cm", "mm")
    for mark, power in _POWERS.items()
}
CURRENCIES = nouns(
    """€|EUR|euro|euros=euro/euros; $|USD|$US|US$|dollar|dollars=dollar/dollars; £|GBP=livre/livres:f;
    ¥|JPY=yen/yens; ₹=roupie/roupies:f; CHF=franc suisse/francs suisses; FF=franc/francs"""
)
SCALES = nouns("M|million|millions=million/millions; Md|Mds|Mrd|Mrds|milliard|milliards=milliard/milliards; k|K=mille")
