"""Spanish, Italian, Portuguese, German and Russian: their references, and what is folded in each."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from benchmarks.languages.entry import BenchedLanguage
from pnm_ray.lang import registry
from scripts.european import german, italian, russian, sources
from scripts.european.sources import is_held_out

_DOUBLES = (r"(.)\1+", r"\1")


def _each(old: str, new: str) -> list[tuple[str, str]]:
    return list(zip(old, new, strict=True))


_SPANISH = [("[̯̝̪]", ""), ("jj|ɟʝ", "ʝ"), *_each("βðɣɱŋɛɔɪʊzʎ", "bdɡnneoiusʝ"), *_each("jʝw", "iiu")]
# Voicing and a nasal's place are not contrasts at the end of a syllable.
_SPANISH += [(f"{old}(?![aeiouɾl])", new) for old, new in _each("ptkm", "bdɡn")] + [_DOUBLES]
_ITALIAN = [*_each("ɪʊɾŋɱjw", "iurnniu"), ("([^aeɛioɔu])\\1", r"\1"), ("n(?=[pb])", "m")]
_PORTUGUESE = [
    ("ʎ", "lj"),
    *_each("ɪʊjwyβðɣɫ", "iuiuibdɡl"),
    ("[xhɦχʀɻɹrɾʁ]ə?(?![aɐæɑeɛiɨoɔu])", "R"),
    ("[xhɦχʀ]", "ʁ"),
    ("[rɹ]", "ɾ"),
]
_PORTUGUESE += [
    ("\u0303?[ŋnm](?![aɐæɑəeɛiɨoɔu])", "\u0303"),
    ("\u0303(?=[nmɲ])", ""),
    ("\u0303([iu])\u0303?", "\\1\u0303"),
]
_BRAZIL = [
    *_PORTUGUESE,
    ("[ɐæɑə]", "a"),
    ("tʃ", "t"),
    ("dʒ", "d"),
    ("[ʃʒz](?![aeɛioɔu])", "s"),
    ("ei\u0303", "e\u0303"),
]
_BRAZIL += [("l(?![aeɛioɔu])", "u")]
_PORTUGAL = [*_PORTUGUESE, ("[æɑ]", "ɐ"), ("ə", "ɨ"), ("ʒ(?![aɐeɛiɨoɔu])", "ʃ"), ("ou", "o")]
_PORTUGAL += [("^[iɨ](?=ʃ[^aɐeɛiɨoɔu])", ""), ("ei\u0303(?=[^ʃ])", "e\u0303"), ("ei", "ɐi")]
_GERMAN = [("[ʔʰ̥̊]", ""), ("[ŋɱ][̩̍]|(?<=[bp])m̩", "ən"), ("([nml])̩", r"ə\1"), ("ɐ̯", "r"), ("[ɐɜ]", "ər"), ("[ʁʀɾɹ]", "r")]
_GERMAN += [
    ("̯", ""),
    ("ɔ[øʏy]", "ɔɪ"),
    ("ai", "aɪ"),
    ("au", "aʊ"),
    ("c\u0327|χ", "x"),
    *_each("ɑʏj", "ayi"),
    ("ɪ(?=[aeiouəɛɔʊøy])", "i"),
    ("ŋ(?=[kɡ])", "n"),
    _DOUBLES,
]
# A reduced о or е is a or i. The degrees of reduction, which espeak-ng does not write, are folded.
_RUSSIAN = [('[⁽⁾"^]|ɪ(?=\\^)', ""), ("ʑ", "zʲ"), *_each("ɫɭʂʐæɑʌɐəɵʉʊɛyɪ", "llʃʒaaaaaouueɨi"), ("tʃʲ?|tɕ", "ʧ")]
_RUSSIAN += [("ʲ(?=[^aeiouɨ])|(?<=ɕ)ʲ|ʲ(?=i)", ""), ("(?<=[ʲjʧɕ])e$", "i"), ("ʲ(?=i)", ""), (r"([^aeiouɨ])\1", r"\1")]
_GLIDES = [("[jʝ]", "i"), ("w", "u")]


def _guess(tag: str, words: list[str]) -> list[str]:
    language = registry.find(tag)
    return list(language.guess([language.respell(language.spelling(word)) or "a" for word in words]))


def _wikipron(name: str) -> dict[str, list[str]]:
    return {word: ["".join(p) for p in found] for word, found in sources.wikipron(name).items() if is_held_out(word)}


def _russian_sample() -> dict[str, list[str]]:
    return {word: [ipa] for word, ipa in (line.split("\t") for line in sources.data_lines("ru/wiktionary_sample.tsv"))}


def _marked(tag: str, entries: Iterable[tuple[str, str]]) -> dict[str, set[int]]:
    """The stress of the held-out words that have more than one vowel."""
    language = next(language for language in LANGUAGES if language.tag == tag)
    found = defaultdict(set)
    for word, ipa in entries:
        if word.isalpha() and is_held_out(word) and len(re.findall(f"[{language.vowels}]", ipa)) > 1 and "ˈ" in ipa:
            # A glide after the mark is not the stressed vowel.
            found[word.lower()].add(language.vowels_before_stress(re.sub("ˈ([^aeiouyɐɑəɛɪɔʊʏøœ]*(?:.̯)?)", r"\1ˈ", ipa)))
    return found


def _brazilian_stresses(tag: str) -> dict[str, set[int]]:
    entries = (line.split("\t") for line in sources.data_lines("pt/ipa_dict_brazil.tsv.gz"))
    return _marked(tag, entries)


def _russian_stresses() -> dict[str, set[int]]:
    found = defaultdict(set)
    for word, syllable in russian.festvox_stresses():
        if is_held_out(word) and len(re.findall("[аеиоуыэюя]", word)) > 1:
            found[word].add(syllable)
    return found


def _language(tag: str, voice: str, wikipron: str, **rest: object) -> BenchedLanguage:
    references = partial(_wikipron, f"{tag[:2]}/wikipron{wikipron}.tsv.gz") if tag != "ru" else _russian_sample
    return BenchedLanguage(tag, voice, tag[:2], references, partial(_guess, tag), **rest)


def _spanish(tag: str, voice: str, wikipron: str) -> BenchedLanguage:
    stresses = partial(lambda: _marked(tag, sources.olaph("es")))
    return _language(
        tag,
        voice,
        wikipron,
        folds=_SPANISH,
        stresses=stresses,
        stress_folds=[("jj", "j"), *_GLIDES, ("ʎ", "i"), ("ni(?=ˈ?[aeou])", "ɲ")],
    )


def _portuguese(tag: str, voice: str, wikipron: str, folds: list[tuple[str, str]]) -> BenchedLanguage:
    # Epenthetic vowels and glides differ between the sources, so runs of vowels are counted.
    runs = [("\u0303", ""), ("(?<=[ɾɹr])ə", ""), ("[aeiouyɐɑæəɛɪɨɔʊjw]+", "a"), ("aˈa", "ˈa")]
    stresses = partial(_brazilian_stresses, tag)
    return _language(tag, voice, wikipron, folds=folds, stresses=stresses, stress_folds=runs)


LANGUAGES = [
    _spanish("es", "es", "_spain"),
    _spanish("es-419", "es-419", "_latin_america"),
    _language(
        "it", "it", "", folds=_ITALIAN, stresses=lambda: _marked("it", italian.marked_entries()), stress_folds=_GLIDES
    ),
    _portuguese("pt", "pt-br", "_brazil", _BRAZIL),
    _portuguese("pt-PT", "pt", "_portugal", _PORTUGAL),
    _language(
        "de",
        "de",
        "",
        folds=_GERMAN,
        stresses=lambda: _marked("de", german.wiktionary().items()),
        stress_folds=[("ɐ̯", "r"), ("(.)[̩̍]", r"ə\1"), ("j", "i")],
    ),
    _language("ru", "ru", "", folds=_RUSSIAN, stresses=_russian_stresses),
]
