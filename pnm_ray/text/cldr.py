"""What Unicode's CLDR knows of a language: the names of its numbers, units, currencies and months."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from pnm_ray.text.tables import Noun, pairs

if TYPE_CHECKING:
    from babel import Locale
    from unicode_rbnf import RbnfEngine

UNITS = pairs(
    """%=percent; ‰=permille; °=angle-degree; °C=celsius; ℃=celsius; °F=fahrenheit; km=length-kilometer;
    m=length-meter; cm=length-centimeter; mm=length-millimeter; µm=length-micrometer; nm=length-nanometer;
    km²=square-kilometer; km2=square-kilometer; m²=square-meter; m2=square-meter; cm²=square-centimeter;
    m³=cubic-meter; m3=cubic-meter; cm³=cubic-centimeter; ha=hectare; t=mass-tonne; kg=mass-kilogram; g=mass-gram;
    mg=mass-milligram; µg=mass-microgram; l=volume-liter; L=volume-liter; dl=deciliter; cl=centiliter;
    ml=volume-milliliter; h=duration-hour; min=duration-minute; s=duration-second; ms=duration-millisecond;
    km/h=kilometer-per-hour; m/s=meter-per-second; mph=mile-per-hour; W=power-watt; kW=power-kilowatt; MW=megawatt;
    GW=gigawatt; kWh=energy-kilowatt-hour; V=electric-volt; mA=milliampere; Hz=frequency-hertz; kHz=kilohertz;
    MHz=megahertz; GHz=gigahertz; kB=kilobyte; KB=kilobyte; MB=megabyte; GB=gigabyte; TB=terabyte; kcal=kilocalorie;
    kJ=kilojoule; hPa=hectopascal"""
)
CURRENCIES = pairs("€=EUR; $=USD; US$=USD; £=GBP; ¥=JPY; ₹=INR; ₩=KRW; ₽=RUB; R$=BRL") | {
    code: code for code in "EUR USD GBP JPY CHF CNY RUB BRL MXN CAD AUD".split()
}
# An amount in each plural category that any language has.
_AMOUNTS = (0, 1, 2, 3, 5, 7, 11, 21, 100, 1_000_000, 1.5)


@cache
def _engine(locale: str) -> "RbnfEngine | None":
    from unicode_rbnf import RbnfEngine

    known = RbnfEngine.get_supported_languages()
    name = next((name for name in (locale, locale.partition("_")[0]) if name in known), None)
    return RbnfEngine.for_language(name) if name else None


def has_numbers(locale: str) -> bool:
    return _engine(locale) is not None


@lru_cache(maxsize=1 << 15)
def spell(locale: str, number: int | str, *styles: str) -> str:
    """The number in the first of the `styles` that CLDR has, such as `cardinal-feminine`; or "" if it has none.

    A soft hyphen stands between the parts of a long word.
    """
    engine = _engine(locale)
    if engine is None:
        return ""
    from unicode_rbnf.engine import RbnfError

    for ruleset in (f"spellout-{style}" for style in styles):
        if ruleset in engine.rulesets:
            try:
                words = "".join(engine.iter_format_number(number, ruleset)).lower()
            except RbnfError:
                return ""
            # Where CLDR runs out of words it writes digits.
            return "" if re.search(r"\d", words) else " ".join(words.split())
    return ""


@lru_cache(maxsize=1 << 12)
def plural_category(locale: str, amount: str) -> str:
    """`one`, `few`, `many`, `other` and so on, for an amount written with a decimal point."""
    from decimal import Decimal

    from unicode_rbnf.plural_rules import PluralType, get_plural_category

    return get_plural_category(locale, Decimal(amount), PluralType.CARDINAL)


@cache
def _data(locale: str) -> "Locale":
    from babel import Locale, localedata

    known = (name for name in (locale, locale.partition("_")[0]) if localedata.exists(name))
    return Locale.parse(next(known, "root"))


def english_name(locale: str) -> str | None:
    return _data(locale).english_name


def decimal_mark(locale: str) -> str:
    return str(_data(locale).number_symbols["latn"]["decimal"])


def months(locale: str) -> tuple[str, ...]:
    """As they stand in a date."""
    return tuple(_data(locale).months["format"]["wide"][month].lower() for month in range(1, 13))


def date_words(locale: str) -> str:
    """A template with `{day}`, `{month}` and `{year}`, and the words that stand between them."""
    fields = {"d": "{day}", "M": "{month}", "y": "{year}"}
    parts = re.findall(r"'[^']*'|d+|M+|y+", _data(locale).date_formats["long"].pattern)
    return " ".join([fields.get(part[0]) or part.strip("' ") for part in parts if "." not in part])


def plurals(locale: str) -> tuple[str, ...]:
    """The language's plural categories, in CLDR's order."""
    used = {plural_category(locale, str(amount)) for amount in _AMOUNTS}
    return tuple(name for name in ("zero", "one", "two", "few", "many", "other") if name in used)


def _noun(locale: str, categories: tuple[str, ...], name: Callable[[float], str]) -> Noun:
    amounts = {plural_category(locale, str(amount)): amount for amount in reversed(_AMOUNTS)}
    written = (name(amounts.get(category, 100)) for category in categories)
    return Noun(tuple(" ".join(re.sub(r"\d[\d.,\s]*", " ", form).split()) for form in written))


@cache
def unit(locale: str, symbol: str, categories: tuple[str, ...]) -> Noun:
    from babel.units import format_unit

    return _noun(locale, categories, lambda amount: format_unit(amount, UNITS[symbol], locale=_data(locale)))


@cache
def currency(locale: str, sign: str, categories: tuple[str, ...]) -> Noun:
    from babel.numbers import get_currency_name

    return _noun(locale, categories, lambda amount: get_currency_name(CURRENCIES[sign], amount, _data(locale)))


def code_of(name: str) -> str | None:
    """The code of the language with this English name."""
    names = _data("en").languages
    return next((str(code) for code in names if names[code].casefold() == name.casefold()), None)
