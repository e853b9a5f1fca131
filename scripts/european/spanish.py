"""Spanish: common words as the rules read them, and WikiPron's readings of the loans that the rules get wrong."""

import re

from pnm_ray.lang.es import Spanish
from scripts.european import sources
from scripts.european.lexicons import save_lexicon, stressed_like, without_accents
from scripts.european.loans import english_loans
from scripts.european.sources import with_stress

VOWELS = set("aeiou")
_ENGLISH_SOUNDS = "HH=x; JH=ʝ; ZH=ʝ; Y=ʝ; R=ɾ; ER=eɾ; TH=θ"
_CLITICS = """el la lo los las le les me te se nos os mi mis tu tus su sus a al de del en con por sin y e o u ni que"""


def loan(word: str, phones: str, by_rule: str) -> str:
    """WikiPron marks no stress. An English loan with no accent and no Spanish ending has it on its first vowel."""
    is_english = re.search("(?:[^aeiouslnrdz]s?|y|ers?|[^aeiou][aiy][^aeiou]es?|man|own)$", word)
    symbols = tuple(phones.split())
    first = next((place for place, phone in enumerate(symbols) if phone in VOWELS), None)
    if is_english and word.isascii() and first is not None and not word.endswith(("et", "ut")):
        return " ".join(with_stress(symbols, first))
    return stressed_like(phones, by_rule, VOWELS)


def write_lexicon() -> None:
    language = Spanish()
    listed = sources.wikipron("es/wikipron_spain.tsv.gz")
    listed = {word: variants for word, variants in listed.items() if not word.strip(language.alphabet)}
    known = {*listed, *(word.lower() for word, _ in sources.olaph("es"))}
    common = [word for word in sources.frequent_words("es", language.alphabet)[:120_000] if word in known]
    entries = dict(zip(common, language.guess(common), strict=True))
    for (word, variants), by_rule in zip(listed.items(), language.guess(list(listed)), strict=True):
        readings = [re.sub("[̯̝̪ː]", "", " ".join(phones)) for phones in variants]
        if by_rule.replace("ˈ", "") not in readings:
            entries[word] = loan(word, readings[0], by_rule)
    entries = sources.without_initialisms(entries, listed)
    entries = without_accents(entries) | english_loans(language, entries, _ENGLISH_SOUNDS) | entries
    save_lexicon(language, entries, _CLITICS, language.data / "lexicon.npz")
