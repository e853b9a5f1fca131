"""The Russian words for units, money and abbreviations. A noun's forms are those after 1, 2, 5 and a fraction."""

from pnm_ray.text.tables import Noun, pairs

_ENDINGS = {"": ("", "а", "ов"), "ь": ("ь", "я", "ей"), "а": ("а", "ы", "")}


def _declined(phrase: str) -> Noun:
    """A regular noun, in which `*` ends the word that is declined; or all its forms, with slashes between them."""
    written, _, gender = phrase.partition(":")
    if "/" in written:
        forms = written.split("/")
    else:
        head, _, rest = written.partition("*")
        ending = head[-1] if head[-1] in _ENDINGS else ""
        forms = [head.removesuffix(ending) + new + rest for new in _ENDINGS[ending]]
    is_feminine = gender == "f" or forms[0].split()[0].endswith("а")
    return Noun((*forms, forms[1])[:4], "feminine" if is_feminine else "masculine")


def _nouns(table: str) -> dict[str, Noun]:
    return {key: _declined(phrase) for keys, phrase in pairs(table).items() for key in keys.split("|")}


def _measure(kind: str, unit: str) -> str:
    return f"{kind}ый {unit}/{kind}ых {unit}а/{kind}ых {unit}ов/{kind}ого {unit}а"


UNITS = _nouns(
    f"""%=процент; °=градус; °C|°С|℃=градус* цельсия; км=километр; м=метр; см=сантиметр; мм=миллиметр; га=гектар;
    кг=килограмм; г|гр=грамм; мг=миллиграмм; т=тонна; л=литр; мл=миллилитр; ч=час; мин|мин.=минута; сек|сек.=секунда;
    мс=миллисекунда; км/ч=километр* в час; м/с=метр* в секунду; Вт=ватт/ватта/ватт; кВт=киловатт/киловатта/киловатт;
    МВт=мегаватт/мегаватта/мегаватт; Гц=герц/герца/герц; МГц=мегагерц/мегагерца/мегагерц;
    ГГц=гигагерц/гигагерца/гигагерц; Кб|КБ=килобайт/килобайта/килобайт; Мб|МБ=мегабайт/мегабайта/мегабайт;
    Гб|ГБ=гигабайт/гигабайта/гигабайт; шт.|шт=штука/штуки/штук; чел.=человек/человека/человек;
    л. с.|л.с.=лошадиная сила/лошадиные силы/лошадиных сил/лошадиной силы:f; коп.|коп=копейка/копейки/копеек;
    м²|м2|кв. м|кв.м={_measure("квадратн", "метр")}; км²|км2|кв. км={_measure("квадратн", "километр")};
    м³|м3|куб. м={_measure("кубическ", "метр").replace("кы", "ки")}"""
)
CURRENCIES = _nouns(
    """₽|руб.|руб|р.|RUB=рубль; $|долл.|долл|USD=доллар; €|EUR=евро/евро/евро; £|GBP=фунт; ¥|JPY=иена;
    ₴|грн.|грн=гривна/гривны/гривен"""
)
COINS = _nouns("=цент; ₽|руб.|руб|р.|RUB|₴|грн.|грн=копейка/копейки/копеек; £|GBP=пенс")
SCALES = _nouns("тыс.|тыс=тысяча/тысячи/тысяч; млн.|млн=миллион; млрд.|млрд=миллиард; трлн.|трлн=триллион")
SCALES |= {form: scale for scale in SCALES.values() for form in scale.forms}
SYMBOLS = pairs(
    """&=и; +=плюс; %=процентов; €=евро; $=долларов; ₽=рублей; @=собака; ×=на; №=номер; §=параграф; °=градусов;
    ½=одна вторая; ¼=одна четвёртая; ¾=три четвёртых; млн=миллионов; млрд=миллиардов"""
) | {"=": "равно"}
ABBREVIATIONS = pairs(
    """т. е.=то есть; т. д.=так далее; т. п.=тому подобное; т. к.=так как; т. н.=так называемый; т. ч.=том числе;
    н. э.=нашей эры; др.=другие; напр.=например; ул.=улица; просп.=проспект; обл.=область; стр.=страница;
    рис.=рисунок; проф.=профессор; акад.=академик; тел.=телефон; англ.=английский; тыс.=тысяч; руб.=рублей;
    г-н=господин; г-жа=госпожа; г-на=господина; д-р=доктор"""
)
PATTERNS = (
    ("г", r"г\.(?= [А-ЯЁ])", "город"),
    ("им", r"им\.(?= [А-ЯЁ]\.)", "имени"),
    ("д", r"д\.(?= ?\d)", "дом"),
    ("кв", r"кв\.(?= ?\d)", "квартира"),
    ("ст", r"ст\.(?= ?\d)", "статья"),
    ("см См", r"[сС]м\.(?= )", "смотри"),
    # An initial, or a letter's name, that would be read as a preposition or a particle.
    *((letter, rf"{letter}(?=[.,)]|$)", name) for letter, name in pairs("Б=бэ; В=вэ; Ж=жэ; К=ка; С=эс").items()),
)
RULERS = {
    stem + ending: f"{gender}{case}"
    for gender, stems, endings in (
        (
            "masculine",
            "александр иван павл петр пётр карл людовик генрих фридрих георг эдуард эдвард ричард наполеон",
            {"": "", "а": "-genitive", "у": "-dative", "ом": "-ablative", "е": "-locative"},
        ),
        (
            "masculine",
            "никола васили",
            {"й": "", "я": "-genitive", "ю": "-dative", "ем": "-ablative", "е": "-locative"},
        ),
        ("masculine", "павел", {"": ""}),
        (
            "feminine",
            "екатерин елизавет",
            {"а": "", "ы": "-genitive", "е": "-dative", "у": "-accusative", "ой": "-ablative"},
        ),
    )
    for stem in stems.split()
    for ending, case in endings.items()
}
