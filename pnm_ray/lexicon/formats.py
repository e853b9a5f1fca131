"""Readers for Lexique, GLAFF, WikiPron and CMUdict files."""

import re
import unicodedata
from collections.abc import Callable

from pnm_ray.errors import PnmError
from pnm_ray.files import read_lines, tab_separated
from pnm_ray.kit.records import Entry, Symbols

_LEXIQUE_PHONES = dict(zip("°29EO@§518NGSZRg", "ə ø œ ɛ ɔ ɑ̃ ɔ̃ ɛ̃ œ̃ ɥ ɲ ŋ ʃ ʒ ʁ ɡ".split(), strict=True))
_LEXIQUE_POS = {
    "NOM": "NOUN", "VER": "VERB", "AUX": "AUX", "ADJ": "ADJ", "ADV": "ADV", "PRE": "ADP", "CON": "SCONJ", "ONO": "INTJ",
    "ART": "DET", "PRO": "PRON", "ADJ:num": "NUM", "ADJ:pos": "DET", "ADJ:dem": "DET", "ADJ:ind": "DET",
    "ADJ:int": "DET",
}  # fmt: skip
_GENDER_NUMBER = {"m": "Gender=Masc", "f": "Gender=Fem", "s": "Number=Sing", "p": "Number=Plur"}
_LEXIQUE_MOODS = {
    "ind": "Mood=Ind", "sub": "Mood=Sub", "cnd": "Mood=Cnd", "imp": "Mood=Imp", "inf": "VerbForm=Inf",
    "par": "VerbForm=Part",
}  # fmt: skip
_LEXIQUE_TENSES = {"pre": "Tense=Pres", "pas": "Tense=Past", "imp": "Tense=Imp", "fut": "Tense=Fut"}
_PERSONS = {person: f"Person={person}" for person in "123"}
_GRACE_POS = {"N": "NOUN", "V": "VERB", "A": "ADJ", "R": "ADV", "S": "ADP", "D": "DET", "P": "PRON", "C": "SCONJ"}
_GRACE_MOODS = dict(zip("iscmnp", _LEXIQUE_MOODS.values(), strict=True))
_GRACE_TENSES = dict(zip("psif", _LEXIQUE_TENSES.values(), strict=True))
_NOT_PHONES = re.compile(r"[.ˈˌ‿()\s]")
_ARPABET_LINE = re.compile(
    r"(\S+?)(?:\(\d+\))?\s+(?:\d+\s+)?([A-Z]{1,2}[012]?(?:\s+(?:\||[A-Z]{1,2}[012]?))*)(?:\s+#.*)?"
)
_GLAFF_LINE = re.compile(r"[^|\t]+\|[A-Z][^|]*\|[^|]*\|")
_NUMBER = re.compile(r"\d+(\.\d+)?")

LineReader = Callable[[str], list[Entry]]


def read_lexicon(url: str, encoding: str = "utf-8") -> list[Entry]:
    """The entries of a lexicon in any of the four formats, which its first line tells apart."""
    lines = [
        (number, unicodedata.normalize("NFC", line.strip()))
        for number, line in enumerate(tab_separated(read_lines(url, encoding)), 1)
        if line.strip() and not line.startswith((";;;", "# "))
    ]
    if not lines:
        raise PnmError(f"{url} has no entries")
    first = lines[0][1]
    columns = [re.sub(r"^\d+_", "", name.strip('" ').lower()) for name in first.split("\t")]
    read: LineReader
    if {"ortho", "phon"} <= set(columns):
        name, read, lines = "Lexique", _lexique_reader(columns), lines[1:]
    elif _GLAFF_LINE.match(first):
        name, read = "GLAFF", _read_glaff
    else:
        lines = lines[1:] if columns[0] == "word" and len(columns) > 1 and " " not in columns[1] else lines
        arpabet = lines and _ARPABET_LINE.fullmatch(lines[0][1])
        name, read = ("CMUdict", _read_cmudict) if arpabet else ("word<TAB>phones", _read_wikipron)
    entries = []
    for number, line in lines:
        try:
            entries += read(line)
        except (ValueError, KeyError):
            raise PnmError(f"{url}, line {number}: not a {name} entry: {line[:60]!r}") from None
    if not entries:
        raise PnmError(f"{url} has no entries")
    return entries


def universal_pos(category: str) -> str:
    """The Universal Dependencies part of speech of one of Lexique's categories, or "" for none."""
    return _LEXIQUE_POS.get(category) or _LEXIQUE_POS.get(category[:3], "")


def split_ipa(text: str) -> Symbols:
    """Unspaced IPA as phones: diacritics, length marks and tied pairs stay with their letter."""
    phones: list[str] = []
    for character in _NOT_PHONES.sub("", text):
        if phones and (unicodedata.category(character) in ("Mn", "Lm", "Sk") or phones[-1][-1] in "\u0361\u035c"):
            phones[-1] += character
        else:
            phones.append(character)
    return tuple(phones)


def _lexique_reader(columns: list[str]) -> LineReader:
    def read(line: str) -> list[Entry]:
        row = dict(zip(columns, (cell.strip('"') for cell in line.split("\t")), strict=False))
        morph = {_GENDER_NUMBER.get(row.get(name, "")) for name in ("genre", "nombre")}
        for form in row.get("infover", "").split(";"):
            mood, tense, agreement = [*form.split(":"), "", ""][:3]
            morph |= {_LEXIQUE_MOODS.get(mood), _LEXIQUE_TENSES.get(tense)}
            morph |= {_PERSONS.get(agreement[:1]), _GENDER_NUMBER.get(agreement[1:])}
        category = row.get("cgram", "")
        entry = Entry(
            row["ortho"],
            tuple(_LEXIQUE_PHONES.get(code, code) for code in row["phon"]),
            row.get("lemme", ""),
            universal_pos(category),
            sum(float(row.get(name, "").replace(",", ".") or 0) for name in ("freqfilms2", "freqlivres")) / 2,
            tuple(sorted(filter(None, morph))),
        )
        return [entry] if entry.word and entry.phones else []

    return read


def _read_glaff(line: str) -> list[Entry]:
    """form|GRACE tag|lemma|IPA;IPA|SAMPA|frequencies. Many forms have no pronunciation."""
    word, tag, lemma, pronunciations, *rest = line.split("|")
    if tag.startswith("V"):
        mood, tense, person, number, gender = list(tag.ljust(7)[2:7])
        morph = [_GRACE_MOODS.get(mood), _GRACE_TENSES.get(tense), _PERSONS.get(person)]
        morph += [_GENDER_NUMBER.get(number), _GENDER_NUMBER.get(gender)]
    else:
        morph = [_GENDER_NUMBER.get(code) for code in tag[2:4]] if tag.startswith(("N", "A")) else []
    frequency = float(rest[2]) if len(rest) > 2 and rest[2] else 0.0
    shared = lemma, _GRACE_POS.get(tag[:1], ""), frequency, tuple(sorted(filter(None, morph)))
    return [Entry(word, phones, *shared) for phones in map(split_ipa, pronunciations.split(";")) if phones]


def cmudict_lemma(word: str) -> str:
    """CMUdict gives no lemmas, but a possessive is at least kept with its noun."""
    return re.sub(r"'s?$|\.$", "", word)


def _read_cmudict(line: str) -> list[Entry]:
    match = _ARPABET_LINE.fullmatch(line)
    if not match:
        raise ValueError(line)
    word = match[1].lower()
    return [Entry(word, tuple(phones.split()), cmudict_lemma(word)) for phones in match[2].split("|") if phones.strip()]


def _read_wikipron(line: str) -> list[Entry]:
    """Also MFA's and gruut's files, which put numbers between the word and its phones."""
    word, *numbers, text = line.split("\t")
    if not all(_NUMBER.fullmatch(number) for number in numbers):
        raise ValueError(line)
    phones = tuple(phone for phone in text.split() if phone not in (".", "‿"))
    return [Entry(word.strip(), phones)] if phones else []
