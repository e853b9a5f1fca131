"""Russian spelling, which gives the phones once the stress is known. A capital is the stressed vowel."""

import re

from pnm_ray.text.rewrites import Rewrites

_STRESSED = "АЕЁИОУЫЭЮЯ"
_VOWELS = _STRESSED + _STRESSED.lower()
_CONSONANTS = "[бвгджзйклмнпрстфхцчшщьъː]*"

_SPECIAL_SPELLINGS = [
    # The г of an adjective's ending is read as в.
    ("г(?<=[оОеЕ]г)(?<!#мнОг)(?<!емнОг)(?<!амнОг)(?<!стрОг)(?<!дОрог)(?<!убОг)(?<!олОг)(?<!#ог)(?=[оО](?:ся)?#)", "в"),
    ("сегОдня", "севОдня"),
    ("ч(?<=#ч)(?=тО(?:бы?)?#)|ч(?<=#нич)(?=тО#)|ч(?<=конЕч)(?=но#)|ч(?<=скУч)(?=н)|ч(?<=нарОч)(?=но#)", "ш"),
    ("ч(?<=яИч)(?=ниц)|ч(?<=двОеч)(?=ни)|ч(?<=скворЕч)(?=ни)|ч(?<=прАчеч)(?=н)", "ш"),
    ("г(?=[кч])", "х"),
    (f"ть?(?<![{_STRESSED}]т)(?<![{_STRESSED}]ть)ся(?=#)", "ца"),
    ("ть?ся(?=#)", "цца"),
    ("т(?<=ст)(?=н|ск|лИв|лив)", ""),
    ("д(?<=зд)(?=[нц])(?<!безд)(?<!бЕзд)|д(?<=рд)(?=[цч])|д(?<=нд)(?=ц|ск|ш)", ""),
    ("лнц", "нц"),
    ("е(?<=#прое)(?=к[тц])", "э"),
    ("Е(?<=#проЕ)(?=к[тц])", "Э"),
    ("в(?<=[чр][уУаА]в)(?=ств)(?<!нрАв)(?<!нрав)", ""),
    ("[сзж]с?[чщ]", "щ"),
    ("[сз]ш", "шш"),
    ("[сз]ж", "жж"),
    ("ь(?<=[жшчщ]ь)(?![еёиюяоЕЁИЮЯО])", ""),
    ("[тд]ь?с(?<!#[оО]тс)(?<!п[оО]дс)(?<!н[аА]дс)(?<!пр[еЕ]дс)(?<!ьс)(?=к|тв|#)", "ц"),
    ("[тд](?=[сц])", "ц"),
    ("[тд](?=[чщ])", "ч"),
]
_VOICED, _VOICELESS = "бвгджз", "пфктшс"
_VOICING = [
    *((f"{old}(?=[бвгджзь]*[#пфктшсхцчщ])", new) for old, new in zip(_VOICED, _VOICELESS, strict=True)),
    *((f"{old}(?=[пфктшсь]*[бгджз])", new) for old, new in zip(_VOICELESS, _VOICED, strict=True)),
]
_DOUBLES = [
    (f"н(?<=[{_STRESSED}]нн)|н(?<=нн)(?=ост)", "ː"),
    ("с(?<=#сс)|с(?<=[рбви][аАеЕоО]сс)(?<!прЕсс)(?<!прес)(?<!грЕсс)|с(?<=#[иИ]сс)|в(?<=#вв)", "ː"),
    ("т(?<=[оО]тт)|д(?<=дд)|з(?<=зз)|ж(?<=жж)|ш(?<=шш)|ц(?<=цц)|ч(?<=чч)", "ː"),
    (r"([бвгклмнпрстфː])\1+", r"\1"),
]
_SOFTNESS = [
    (f"(?<=[#ьъ{_VOWELS}])(?=[еёюяЕЁЮЯ])|(?<=ь)(?=[иоИО])", "й"),
    ("ь(?<![бвгдзклмнпрстфх]ь)(?<![взндст]ːь)|ъ", ""),
    *((f"{old}(?:(?<=[жшц].)|(?<=[жшц]ː.))", new) for old, new in zip("еЕиИёЁюЮяЯ", "эЭыЫООуУаА", strict=True)),
    ("(?=[еёиюяЕЁИЮЯ])(?<=[бвгдзклмнпрстфхː])(?<![жшцч]ː)", "ь"),
    ("ːь", "ьː"),
    ("н(?=[тд]ь|[чщ])", "нь"),
    ("с(?=[тнс]ь)", "сь"),
    ("з(?=[днз]ь)", "зь"),
    ("т(?=нь)", "ть"),
    ("д(?=нь)", "дь"),
    # From here on, a vowel after any soft consonant is written with a soft letter.
    *((f"{old}(?:(?<=[чщй].)|(?<=чː.))", new) for old, new in zip("аАоОуУ", "яЯеЁюЮ", strict=True)),
]
_NEXT_IS_SOFT = "(?=[йчщ]|[бвгдзклмнпрстфх]ь)"
_VOWEL_QUALITY = [
    (f"Я{_NEXT_IS_SOFT}", "Æ"),
    (f"Ю{_NEXT_IS_SOFT}", "Ʉ"),
    (f"ю{_NEXT_IS_SOFT}", "ʉ"),
    (f"[ао](?:(?<=#.)|(?={_CONSONANTS}[{_STRESSED}ÆɄ]|[ао])|(?<=[ао].))", "ɐ"),
    ("я(?=(?:м|мьи|х|т|ца|йя|йю)?#)", "а"),
    ("е(?=#)", "e"),
    ("э(?<=цэ)(?=#)", "а"),
    (f"э(?<=[#{_VOWELS}ɐ]э)", "и"),
    ("ль", "L"),
]
_PHONES = dict(
    zip("бвгджзйклLмнпрстфхцчшщьː", "b v ɡ d ʐ z j k ɫ lʲ m n p r s t f x t͡s t͡ɕ ʂ ɕː ʲ ː".split(), strict=True)
)
_PHONES |= dict(zip("АЯÆОЁУЮɄЭЕИЫ", (f"ˈ{vowel}" for vowel in "aaæoɵuuʉɛeiɨ"), strict=True))
_PHONES |= dict(zip("аоɐяеиeэыуюʉё", "əəɐɪɪɪeɨɨʊʊʉɵ", strict=True))


def spelling_rules() -> Rewrites:
    return Rewrites([*_SPECIAL_SPELLINGS, *_VOICING, *_DOUBLES, *_SOFTNESS, *_VOWEL_QUALITY], _PHONES)


def marked_stress(word: str) -> str:
    """A word that has an acute accent or ё, with its stressed vowel as a capital."""
    accented = re.search(f"[{_VOWELS}](?=\u0301)", word)
    place = accented.start() if accented else word.rfind("ё")
    # The ё of трёх- and четырёх- is not the main stress of a compound, whose last vowels are its ending.
    if not accented and (
        compound := re.match(f"(?:тр|четыр)ёх[^ё]*?([{_VOWELS}])[^{_VOWELS}]+[{_VOWELS}]+[йхм]?$", word)
    ):
        place = compound.start(1)
    return (word if place < 0 else word[:place] + word[place].upper() + word[place + 1 :]).replace("\u0301", "")
