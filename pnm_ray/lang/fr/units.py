"""The French names of units and currencies."""

import re


def pairs(table: str) -> dict[str, str]:
    """A table written as `key=value; key=value`."""
    return dict(entry.strip().split("=", 1) for entry in table.split(";"))


_UNITS = pairs(
    """%=pour cent; ‰=pour mille; °=degré; °C=degré Celsius; ° C=degré Celsius; ℃=degré Celsius; °F=degré Fahrenheit;
    km=kilomètre; m=mètre; dm=décimètre; cm=centimètre; mm=millimètre; µm=micromètre; nm=nanomètre; ha=hectare;
    t=tonne; kg=kilogramme; g=gramme; mg=milligramme; µg=microgramme; l=litre; L=litre; hl=hectolitre; dl=décilitre;
    dL=décilitre; cl=centilitre; cL=centilitre; ml=millilitre; mL=millilitre; h=heure; min=minute; mn=minute;
    s=seconde; sec=seconde; ms=milliseconde; j=jour; W=watt; kW=kilowatt; MW=mégawatt; GW=gigawatt; Wh=watt heure;
    kWh=kilowatt heure; MWh=mégawatt heure; GWh=gigawatt heure; TWh=térawatt heure; V=volt; kV=kilovolt;
    mA=milliampère; mAh=milliampère heure; Hz=hertz; kHz=kilohertz; MHz=mégahertz; GHz=gigahertz; dB=décibel;
    ko=kilooctet; Ko=kilooctet; Mo=mégaoctet; Go=gigaoctet; To=téraoctet; kcal=kilocalorie; kJ=kilojoule;
    hPa=hectopascal; mol=mole; mmol=millimole; hab=habitant; Km=kilomètre; Kg=kilogramme"""
)
_POWERS = {"²": "carré", "2": "carré", "³": "cube", "3": "cube"}
FEMININE_UNITS = frozenset("tonne heure minute seconde milliseconde kilocalorie mole millimole livre roupie".split())
UNIT = "(?:[kcdm]?m[²2³3]|" + "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True))) + ")"
# Each sign's currency and its hundredth.
CURRENCIES = {
    sign: names
    for signs, names in {
        "€ EUR euro euros": ("euro", "centime"),
        "$ USD $US US$ dollar dollars": ("dollar", "centime"),
        "£ GBP": ("livre", "centime"),
        "¥ JPY": ("yen", "centime"),
        "₹": ("roupie", "centime"),
        "CHF": ("franc suisse", "centime"),
        "FF": ("franc", "centime"),
    }.items()
    for sign in signs.split()
}


def unit_words(unit: str, plural: bool) -> str:
    """A unit, given by its symbol or its name, such as `km/h`, `m²` or `euro`."""
    unit, *divisors = unit.split("/")
    power = _POWERS.get(unit[-1])
    name = f"{_UNITS[unit[:-1]]} {power}" if power else _UNITS.get(unit, unit)
    if plural and not name.startswith("pour "):
        name = " ".join(word if word.istitle() or word[-1] in "sz" else word + "s" for word in name.split())
    if unit == "km" and divisors == ["h"]:
        return f"{name} heure"
    return " par ".join([name, *(unit_words(divisor, False) for divisor in divisors)])
