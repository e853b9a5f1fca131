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
BEFORE_EAST = word_set("l' d' nord sud côte rive façade partie côté aile ouest")
_BEFORE_NOUN_PHRASE = word_set("les ces mes tes ses nos vos leurs ceux deux trois")
_ONLY_CLITICS = word_set("ne n' me m' te t' se s' y nous vous")
_VERB_ADVERBS = word_set("tous toutes eux enfin ensuite alors")
_PLURAL_PRONOUNS = word_set("ils elles ceux celles ceux-ci celles-ci certains certaines plusieurs beaucoup lesquels")
_PLURAL_OPENERS = _BEFORE_NOUN_PHRASE | _PLURAL_PRONOUNS | word_set("des tous toutes quelques quatre cinq")
_CLAUSE_OPENERS = word_set("que qu' quand si lorsque mais car dont où comme")
_COORDINATORS = word_set("et puis ou mais ,")
_COPULAS = word_set("sont étaient seront ont avaient")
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
        if previous not in BEFORE_EAST or subject or after[0].startswith("-"):
            return senses[0]
        return _first(senses, "NOM") if previous in ("l'", "d'") and before[-2] in ("à", "de", "vers", "dans") else None
    if word == "tous":
        return _first(senses, "ADJ:ind" if _is_determiner(previous, after[0]) else "PRO:ind")
    if word == "fils":
        thread = after[0] in _THREADS or (after[0] in ("de", "d'") and after[1] in _THREADS)
        return next(sense for sense in senses if sense.phones.endswith("l") == thread)

    verbs = [sense for sense in senses if sense.pos in _VERBS]
    others = [sense for sense in senses if sense.pos not in _VERBS]
    subject_word = next((other for other in reversed(before[-4:]) if other not in _CLITICS), "")
    person = _SUBJECTS.get(after[0][1:] if after[0].startswith("-") else subject_word)
    if person is None and "nous" in (previous, before[-2]) and previous in _CLITICS and word.endswith("ions"):
        person = "1p"
    if person and (agreeing := [sense for sense in verbs if person in sense.inflection]):
        return agreeing[0]
    plural_verbs = [sense for sense in verbs if word.endswith("ent") and "3p" in sense.inflection]
    if plural_verbs and _agrees_with_plural(before, is_also_singular_verb=len({sense.phones for sense in verbs}) > 1):
        return plural_verbs[0]
    if others and ((previous in DETERMINERS and previous not in _PRONOUN_LIKE) or previous in _ADVERBS):
        return others[0] if previous in DETERMINERS else _first(others, "ADJ")
    if others and previous in ("le", "la", "l'") and word.endswith("ent") and before[-2] != "qui":
        return others[0] if 20 * sum(sense.frequency for sense in verbs) < others[0].frequency else None
    if plural_verbs and others and _follows_plural_subject(others, before[-4:], after[0]):
        return plural_verbs[0]
    return None if verbs and others else senses[0]


def _is_determiner(previous: str, following: str) -> bool:
    """Whether "tous" begins a noun phrase, as in "tous les jours" and "à tous égards", and is no pronoun."""
    if following in _BEFORE_NOUN_PHRASE or following in ("quatre", "cinq", "ceux-là", "ceux-ci"):
        return True
    opens_phrase = not previous[:1].isalpha() or _usual_pos(previous) in ("PRE", "CON")
    return opens_phrase and following.endswith(("s", "x")) and _usual_pos(following) in ("NOM", "ADJ")


def _usual_pos(word: str) -> str:
    return (lexicon().usual(word) or ("", ""))[1]


def _is_plural_verb(word: str) -> bool:
    return word.endswith("nt") and any(s.pos in _VERBS and "3p" in s.inflection for s in lexicon().senses(word)[:1])


def _is_plural_noun(word: str) -> bool:
    usual = lexicon().senses(word)[:1]
    plural = any(s.pos in ("NOM", "ADJ", "VER") and s.inflection.partition(";")[0].endswith("p") for s in usual)
    return plural or word in _PLURAL_PRONOUNS


def _has_plural_subject(clause: Sequence[str]) -> bool:
    """Whether the clause so far has no verb, and opens with a plural, as "les amis de mon frère" does."""
    start = 1 + max(
        (at for at, word in enumerate(clause) if not word[:1].isalpha() or word in _CLAUSE_OPENERS), default=-1
    )
    words = clause[start:]
    has_verb = any(_usual_pos(word) in _VERBS and not _is_plural_noun(word) for word in words)
    return bool(words) and words[0] in _PLURAL_OPENERS and not has_verb


def _agrees_with_plural(before: Sequence[str], is_also_singular_verb: bool) -> bool:
    """Whether a word in -ent is a verb whose subject is some way off, or is shared with an earlier verb."""
    if before[-1] == "les" and not is_also_singular_verb:
        return True
    clause, follows_clitic = list(before), False
    while len(clause) > 2 and (clause[-1] in _CLITICS or clause[-1] in _VERB_ADVERBS):
        follows_clitic |= clause.pop() in _ONLY_CLITICS
    previous = clause[-1]
    if previous == "qui":
        antecedent = clause[-3] if clause[-2] == "," else clause[-2]
        return _is_plural_noun(antecedent) or not is_also_singular_verb
    if previous in _COORDINATORS:
        verb = next((word for word in reversed(clause) if _usual_pos(word) in _VERBS and word[-1] == "t"), "")
        takes_noun = clause[-2].endswith(("ant", "ent")) and not _is_plural_verb(clause[-2])
        fitting = _is_plural_verb(verb) and verb not in _COPULAS and not takes_noun
        return fitting and (follows_clitic or not _PRONOUN_LIKE.intersection(before[len(clause) :]))
    if follows_clitic:
        return not is_also_singular_verb or previous in _PLURAL_PRONOUNS or _has_plural_subject(clause)
    if previous in _PLURAL_PRONOUNS and len(clause) == len(before):
        return True
    closes_phrase = _usual_pos(previous) in ("NOM", "ADJ", "VER", "") and before[-1] not in DETERMINERS
    # A singular adjective or title cannot qualify a plural or a feminine.
    mismatched = _is_plural_noun(previous) or any(s.inflection[:1] == "f" for s in lexicon().senses(previous)[:1])
    return closes_phrase and (mismatched or is_also_singular_verb) and _has_plural_subject(clause)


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
