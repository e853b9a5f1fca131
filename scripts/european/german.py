"""German: German Wiktionary's pronunciations, through olaph, and WikiPron's for the words that it lacks."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Mapping
from operator import itemgetter

from pnm_ray.lang.de import German
from pnm_ray.text.letters import has_vowel
from scripts.european import sources
from scripts.european.examples import LetterExample, NetRecipe, align_letters
from scripts.european.lexicons import finished, save_lexicon
from scripts.european.loans import english_loans
from scripts.european.sources import STRESS, Phones, with_stress

RECIPE = NetRecipe(bits=17, channels=64, epochs=8, forgetting=0.1)
ALPHABET = "abcdefghijklmnopqrstuvwxyzäöüßé"
VOWELS = set("a aː e eː ɛ ɛː i iː ɪ o oː ɔ u uː ʊ y yː ʏ ø øː œ ɑ̃ ɔ̃ ɛ̃".split())
_OTHER_PHONES = set("ə ɐ ɐ̯ ɪ̯ ʊ̯ i̯ u̯ p b t d k ɡ m n ŋ f v s z ʃ ʒ ç x h j w l ʁ p͡f t͡s t͡ʃ d͡ʒ".split())
_PHONE = re.compile("ˈ|.͡.|.[̯̃]?ː?")
# espeak-ng's own symbols, and its stress mark between a consonant and its vowel.
_FROM_ESPEAK = re.compile("[ɾɜgr]|ɑ(?!̃)|a[ɪʊ](?!̯)|ɔø|ts|[^ːɐ̯əaeiouy][ˈˌ][aeiouyøɛɪɔʊʏœ]|^ˌ[^ˈ]*$")
_IN_CODA = "(?![ˈaeiouyøɛɪɔʊʏœɑəɐ])"
_REGULAR = [
    (re.compile(old), new)
    for old, new in (
        ("[ˌ.ʔʰ̥̊ ]", ""),
        ("ŋ[̩̍]|ɱ̩", "ən"),
        ("([nml])̩", r"ə\1"),
        ("[rʀɹ]", "ʁ"),
        ("χ", "x"),
        ("ɔ[ʏɪ]̯?", "ɔɪ̯"),
        ("a([ɪʊ])̯?", r"a\1̯"),
        ("t[͜͡]?s", "t͡s"),
        ("dʒ", "d͡ʒ"),
        ("[aɑ]̃ː?", "ɑ̃"),
        ("[oɔ]̃ː?", "ɔ̃"),
        ("[ɛœ]̃ː?", "ɛ̃"),
        ("ɔː", "oː"),
        ("œː", "øː"),
        ("o̯", "u̯"),
        ("y̯", "y"),
        ("æ", "ɛ"),
        ("θ", "s"),
        ("au̯", "aʊ̯"),
        ("eɪ̯?|ɛɪ̯", "eː"),
        ("[oɔə]ʊ̯?(?<!əʊ)", "oː"),
        (f"əʁ{_IN_CODA}", "ɐ"),
        (f"ːʁ{_IN_CODA}", "ːɐ̯"),
    )
]
_ENGLISH_SOUNDS = """AA=ɔ; AE=ɛ; AH=a; AH0=ə; AO=oː; AW=aʊ̯; AY=aɪ̯; EH=ɛ; ER=øːɐ̯; ER0=ɐ; EY=eː; IH=ɪ; IY=iː; IY0=i;
    OW=oː; OY=ɔɪ̯; UH=ʊ; UW=uː; DH=z; NG=ŋ; R=ʁ; HH=h; TH=s; ZH=ʒ; V=v; Z=z"""
_UNSTRESSED = "der die das den dem des und in im am zu zum zur von vom es"
_ENDINGS = ("e", "em", "en", "er", "es", "n", "s", "t", "st", "et", "est")


def regular(word: str, ipa: str) -> Phones | None:
    """The phones in our convention, with the first main stress on its vowel. None if one is not German."""
    ipa = unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç")
    if "em" not in word:
        ipa = ipa.replace("m̩", "n̩")
    for pattern, replacement in _REGULAR:
        ipa = pattern.sub(replacement, ipa)
    if "pf" in word:
        ipa = ipa.replace("pf", "p͡f")
    if re.search("(?<!e)ig(?![aeiouyäöüln])", word) and not re.search("ik|ick|ix", word):
        ipa = re.sub("(?<![aɔ])ɪk", "ɪç", ipa)
    symbols = _PHONE.findall(ipa)
    phones = tuple(symbol for symbol in symbols if symbol != STRESS)
    if not all(phone in VOWELS or phone in _OTHER_PHONES for phone in phones):
        return None
    start = symbols.index(STRESS) if STRESS in symbols else 0
    places = [place for place in range(start, len(phones)) if phones[place] in VOWELS]
    if places and (STRESS in symbols or len(places) == 1):
        return with_stress(phones, places[0])
    return phones


def _outline(phones: Phones | None) -> str:
    """What two dictionaries should agree on."""
    return re.sub("[ˈː̯͡ə]", "", "".join(phones or ())).replace("ɐ", "ʁ").replace("j", "i")


def wiktionary() -> dict[str, str]:
    """One entry for each lower-case word. The list mixes in dialects and loans, so WikiPron picks where it can."""
    entries = defaultdict(list)
    for word, ipa in sources.olaph("de"):
        if " " not in ipa and not _FROM_ESPEAK.search(ipa):
            entries[word.lower()].append((not word.islower(), ipa))
    chosen = {word: min(found, key=itemgetter(0))[1] for word, found in entries.items()}
    for word, variants in sources.wikipron("de/wikipron.tsv.gz").items():
        if len(entries.get(word, ())) > 1:
            outlines = {_outline(regular(word, "".join(phones))) for phones in variants}
            ranked = sorted(
                entries[word], key=lambda entry: (_outline(regular(word, entry[1])) not in outlines, entry[0])
            )
            chosen[word] = ranked[0][1]
    return chosen


def initialisms() -> dict[str, str]:
    """Those that could be taken for words, such as ARD."""
    found = {word.lower(): regular(word, ipa) for word, ipa in sources.olaph("de", abbreviations=True) if len(word) > 1}
    return {word: " ".join(phones) for word, phones in found.items() if phones and has_vowel(word)}


def examples() -> dict[str, LetterExample]:
    listed = wiktionary()
    wikipron = sources.wikipron("de/wikipron.tsv.gz")
    common = set(sources.frequent_words("de", ALPHABET)[:150_000])
    chosen = {}
    for word, ipa in listed.items():
        # Most of the list is rare inflections, of which a few teach as much as all.
        is_inflected = any(word.endswith(ending) and word[: -len(ending)] in listed for ending in _ENDINGS)
        if (
            word in wikipron
            or word.replace("ß", "ss") in common
            or not is_inflected
            or zlib.adler32(word.encode()) % 16 == 0
        ):
            chosen[word] = regular(word, ipa)
    for word, variants in wikipron.items():
        chosen[word] = chosen.get(word) or regular(word, "".join(variants[0]))
    return align_letters({word: phones for word, phones in chosen.items() if phones and set(word) <= set(ALPHABET)})


def write_lexicon(found: Mapping[str, LetterExample]) -> None:
    language = German()
    wikipron = sources.wikipron("de/wikipron.tsv.gz")
    common = set(sources.frequent_words("de", ALPHABET)[:150_000])
    wanted = [word for word in found if word in wikipron or word.replace("ß", "ss") in common]
    entries = finished(map(found.__getitem__, wanted), language.net, VOWELS)
    # Words such as Lkw, whose letters say too little of their phones to be aligned with them.
    for word, ipa in wiktionary().items():
        if word in common and word not in entries and (phones := regular(word, ipa)):
            entries[word] = " ".join(phones)
    # The Swiss write ss for ß. Of Maße and Masse, the commoner has that spelling.
    ranks = {word: rank for rank, word in enumerate(sources.subtitle_words("de/frequencies.txt.gz"))}
    for word in [word for word in entries if "ß" in word]:
        swiss = word.replace("ß", "ss")
        if swiss not in entries or ranks.get(word, len(ranks)) < ranks.get(swiss, len(ranks)):
            entries[swiss] = entries[word]
    # Before 1996, ss was written ß unless a vowel followed.
    entries = {re.sub("ss(?![aeiouäöü])", "ß", word): phones for word, phones in entries.items()} | entries
    entries = {word: phones for word, phones in initialisms().items() if word in common} | entries
    save_lexicon(
        language,
        english_loans(language, entries, _ENGLISH_SOUNDS) | entries,
        _UNSTRESSED,
        language.data / "lexicon.npz",
    )
