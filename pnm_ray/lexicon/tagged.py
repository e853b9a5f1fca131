"""The lines of Lexique and GLAFF, which give each entry a lemma, a part of speech and its morphology."""

from collections.abc import Callable

from pnm_ray.ipa import split_ipa
from pnm_ray.lexicon.entry import Entry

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

LineReader = Callable[[str], list[Entry]]


def universal_pos(category: str) -> str:
    """The Universal Dependencies part of speech of one of Lexique's categories, or "" for none."""
    return _LEXIQUE_POS.get(category) or _LEXIQUE_POS.get(category[:3], "")


def lexique_reader(columns: list[str]) -> LineReader:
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


def read_glaff(line: str) -> list[Entry]:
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
