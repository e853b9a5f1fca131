"""Portuguese: one of WikiPron's variants for each word, with the stress that the spelling gives."""

import re
import unicodedata
from collections.abc import Mapping

from rapidfuzz.distance import Levenshtein

from pnm_ray.lang.pt import BrazilianPortuguese
from scripts.european import sources
from scripts.european.examples import UNKNOWN, LetterExample, NetRecipe, align_letters
from scripts.european.lexicons import commonest_guessed, finished, save_lexicon
from scripts.european.loans import english_loans
from scripts.european.sources import Phones

RECIPE = NetRecipe(bits=16, channels=64, epochs=16, forgetting=0.3, dropout=0.15)
ALPHABET = "abcdefghijklmnopqrstuvwxyzáàâãçéêíóôõúü"
VOWELS = set("a ɐ e ɛ i o ɔ u ɐ̃ ẽ ĩ õ ũ".split())
_OTHER_PHONES = set("ɨ j w j̃ w̃ p b t d k ɡ m n ɲ f v s z ʃ ʒ l ʎ ɾ ʁ t͡ʃ d͡ʒ".split())
_ENGLISH_SOUNDS = "AA=ɔ; AE=ɛ; AO=ɔ; EH=ɛ; AH=ɐ; ER=ɛɾ; EY=ej; AY=aj; AW=aw; OY=ɔj; OW=o; HH=ʁ; R=ɾ; V=v; Z=z; ZH=ʒ"
_UNSTRESSED = (
    """o a os as um de do da dos das em no na nos nas ao aos à às por com e que se me te lhe lhes vos lo la los las"""
)
_CODA = "(?= [pbtdkɡmnfvszʃʒlʁ]|$)"
# What each trait of a variant costs, besides straying from the spelling. The cheapest is a newsreader's.
_COSTS = {
    "brazil": {
        f"(?<!͡)[ʃʒ]{_CODA}": 5,
        f"ɾ{_CODA}": 5,
        "[eoa]( s)?$": 4,
        "[td] [iĩj]": 4,
        "[jw] [aɐeɛoɔiu]": 0.3,
        "[ɛɔ]": 0.1,
        "(ɐ̃|[ẽĩõũ]) [mnɲ]": -0.3,
        "ẽ j̃( s)?$": -2,
    },
    "portugal": {"t͡ʃ": 3, "ɐ [jʎɲʃʒ]": -2, "o w": 3, "e [jʎɲʃʒ]": 1, "[ɛɔaeo]": 0.2, "ɨ": -0.1, "j [ʎɲʃʒ] ": 1},
}
# These bring a word and its phones into one rough spelling.
_OUTLINE = [
    (re.compile(old), new)
    for old, new in (
        ("\u0303(?=[mnɲ]|[jw]\u0303)|͡[ʃʒ]|[\u0301\u0302\u0300\u0308]", ""),
        ("\u0303|m(?![aeiouɐɛɔɨ])", "n"),
        ("ʎ", "lh"),
        ("ɲ", "nh"),
        ("[ʁɾ]|rr", "r"),
        ("ɐ", "a"),
        ("ɛ|ɨ|i(?=s?$)", "e"),
        ("ɔ|u(?=s?$)", "o"),
    )
]
_NUCLEUS = re.compile(
    """(?<![qg])u(?=[aeoáéíóâêôãõ]) | (?<=[qg])u(?![aeioáéíóâêôãõ]) | ão | [ãõ]e
    | (?:[aeoáéóâêô]|(?<![qg])u) (?: i(?!nh|u$|[lmnrz](?![aeiouáéíóúâêôãõr])) | u(?![lmnrz](?![aeiouáéíóúâêôãõr]))
    | y )? | iu(?=s?$) | [iíúãõà] | y(?![aeiou])""",
    re.VERBOSE,
)


def stressed_letter(word: str) -> int:
    nuclei = [match.start() for match in _NUCLEUS.finditer(word)]
    if not nuclei:
        return UNKNOWN
    has_stressed_suffix = re.search("(mente|zinh[oa]s?)$", word) and len(nuclei) > 2
    for marks in ("áéíóúâêô", "ãõ"):
        marked = [place for place in nuclei if word[place] in marks]
        if marked and not has_stressed_suffix:
            return marked[-1]
    return nuclei[-2] if len(nuclei) > 1 and re.search("([aeoy]s?|[ae]m|ens)$", word) else nuclei[-1]


def _outline(text: str, region: str) -> str:
    text = unicodedata.normalize("NFD", text)
    for pattern, replacement in _OUTLINE:
        text = pattern.sub(replacement, text)
    # In Portugal an unstressed o is always u.
    return text.replace("o", "u") if region == "portugal" else text


def standard_variant(word: str, variants: list[Phones], region: str) -> Phones | None:
    def cost(text: str) -> tuple[float, str]:
        traits = sum(weight * len(re.findall(trait, text)) for trait, weight in _COSTS[region].items())
        said = _outline(text.replace(" ", ""), region).replace("j", "i").replace("w", "u")
        return traits + Levenshtein.distance(said, _outline(word, region)), text

    texts = [" ".join(phones) for phones in variants]
    if region == "brazil":
        texts = [re.sub("[ɻhɦχ]", "ʁ", text).replace("ɨ", "i") for text in texts]
    texts = [text for text in texts if set(text.split()) <= VOWELS | _OTHER_PHONES]
    return tuple(min(texts, key=cost).split()) if texts else None


def examples(region: str) -> dict[str, LetterExample]:
    listed = sources.wikipron(f"pt/wikipron_{region}.tsv.gz")
    chosen = {
        word: standard_variant(word, variants, region)
        for word, variants in listed.items()
        if set(word) <= set(ALPHABET)
    }
    aligned = align_letters({word: phones for word, phones in chosen.items() if phones})
    # WikiPron has few inflected words, so running words teach their stress.
    running = {word: LetterExample(word, None, UNKNOWN) for word in sources.frequent_words("pt", ALPHABET)[:30_000]}
    running = running if region == "brazil" else {}
    return {word: example._replace(stress=stressed_letter(word)) for word, example in (running | aligned).items()}


def _plurals(entries: Mapping[str, str], ending: str) -> dict[str, str]:
    """The common words that are a known one and s. A closed o may open, as in ovo and ovos, so those are left out."""
    plurals = {}
    for word in sources.frequent_words("pt", ALPHABET)[:100_000]:
        phones = entries.get(word[:-1], "")
        if word.endswith(("as", "es", "os")) and len(word) > 4 and phones.endswith(("ɐ", "i", "ɨ", "u")):
            is_unsure = word.endswith("os") and "ˈo " in phones
            plurals[word] = "" if is_unsure else f"{phones} {ending}"
    return {word: phones for word, phones in plurals.items() if phones}


def write_lexicon(language: BrazilianPortuguese, found: Mapping[str, LetterExample]) -> None:
    region = language.lexicon_file.removesuffix(".npz")
    entries = finished((example for example in found.values() if example.labels), language.net, VOWELS)
    entries = _plurals(entries, "ʃ" if language.variety else "s") | entries
    entries = english_loans(language, entries, _ENGLISH_SOUNDS) | entries
    entries = commonest_guessed(language, f"pt/frequencies_{region}.txt.gz") | entries
    save_lexicon(language, entries, _UNSTRESSED, language.data / language.lexicon_file)
