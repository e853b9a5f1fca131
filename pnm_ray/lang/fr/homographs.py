"""Words whose phones depend on their part of speech. The words beside them settle most, and the model the rest."""

from collections.abc import Sequence

from pnm_ray.lang.fr.lexicon import Sense, lexicon
from pnm_ray.lang.fr.liaison import DETERMINERS
from pnm_ray.text.tables import word_set

_VERBS = ("VER", "AUX")
_CLITICS = word_set("ne n' me m' te t' se s' le la les l' lui leur y en nous vous")
_PRONOUN_LIKE = word_set("le la les l' leur")
_SUBJECTS = {"je": "1s", "j'": "1s", "tu": "2s", "il": "3s", "elle": "3s", "on": "3s", "ils": "3p", "elles": "3p"}
_ADVERBS = word_set("très si trop plus assez aussi moins est était suis être")
_BEFORE_EAST = word_set("l' d' nord sud côte rive façade partie côté aile ouest")
_BEFORE_NOUN_PHRASE = word_set("les ces mes tes ses nos vos leurs ceux deux trois")
_THREADS = word_set(
    "barbelés électriques conducteurs téléphoniques télégraphiques métalliques dentaires rouges blancs tendus "
    "fer soie laine coton cuivre acier or argent lin nylon araignée"
)


def is_homograph(word: str) -> bool:
    # The liaison rules see to "plus".
    return word != "plus" and len(lexicon().pronunciations(word)) > 1


def settle(word: str, before: Sequence[str], after: Sequence[str]) -> Sense | None:
    """The sense that the neighbouring words impose, if they do. Both lists are in the text's order and are padded."""
    senses = lexicon().senses(word)
    previous = before[-1]
    if word == "est":
        subject = before[-2] in (*_SUBJECTS, "ne", "qui", "cela", "ça") and previous == "l'"
        if previous not in _BEFORE_EAST or subject or after[0].startswith("-"):
            return senses[0]
        return _first(senses, "NOM") if previous in ("l'", "d'") and before[-2] in ("à", "de", "vers", "dans") else None
    if word == "tous":
        if after[0] in _BEFORE_NOUN_PHRASE:
            return _first(senses, "ADJ:ind")
        return None if after[0][:1].isalpha() else _first(senses, "PRO:ind")
    if word == "fils":
        thread = after[0] in _THREADS or (after[0] in ("de", "d'") and after[1] in _THREADS)
        return next(sense for sense in senses if sense.phones.endswith("l") == thread)

    verbs = [sense for sense in senses if sense.pos in _VERBS]
    others = [sense for sense in senses if sense.pos not in _VERBS]
    subject_word = next((other for other in reversed(before) if other not in _CLITICS), "")
    person = _SUBJECTS.get(after[0][1:] if after[0].startswith("-") else subject_word)
    if person is None and "nous" in (previous, before[-2]) and previous in _CLITICS and word.endswith("ions"):
        person = "1p"
    if person and (agreeing := [sense for sense in verbs if person in sense.inflection]):
        return agreeing[0]
    if others and ((previous in DETERMINERS and previous not in _PRONOUN_LIKE) or previous in _ADVERBS):
        return others[0] if previous in DETERMINERS else _first(others, "ADJ")
    if others and previous in ("le", "la", "l'") and word.endswith("ent") and before[-2] != "qui":
        return others[0] if 20 * sum(sense.frequency for sense in verbs) < others[0].frequency else None
    plural_verbs = [sense for sense in verbs if word.endswith("ent") and "3p" in sense.inflection]
    if plural_verbs and others and _follows_plural_subject(others, before, after[0]):
        return plural_verbs[0]
    return None if verbs and others else senses[0]


def _follows_plural_subject(others: list[Sense], before: Sequence[str], following: str) -> bool:
    """For a word in -ent, whose `others` senses are singular nouns and adjectives."""
    previous = lexicon().senses(before[-1])
    if _BEFORE_NOUN_PHRASE.union(["des"]).isdisjoint(before[:-1]) or not _first(previous, "NOM"):
        return False
    if before[-2] in _BEFORE_NOUN_PHRASE or before[-2] == "des":
        # After "de", a plural need not be the subject: "un ami de mes parents résident à Lyon".
        return before[-3] not in ("de", "à", "avec", "pour", "par", "chez")
    # "les hommes du roi violent la loi". Only an adjective or a title could follow the noun, and they take no object.
    qualifies = _first(others, "ADJ") or others[0].lemma in ("président", "résident")
    return previous[0].pos == "NOM" and (following in DETERMINERS or not qualifies)


def _first(senses: list[Sense], pos: str) -> Sense | None:
    return next((sense for sense in senses if sense.pos == pos), None)
