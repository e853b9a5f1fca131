"""Liaison, and the other ways in which a word's end depends on the next word.

Obligatory liaisons are made, with those optional ones that speakers make at least half the time.
Words are given by their `spelling`; a pronoun that is hyphenated to its verb keeps the hyphen (`-il`).
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pnm_ray.lang.fr.convention import VOWELS
from pnm_ray.lang.fr.phones import FRENCH_GLIDES
from pnm_ray.phones import LIAISON_PHONES, NO_LIAISON
from pnm_ray.text.tables import word_set


class Following(NamedTuple):
    """The token after a word. Punctuation and the end of the text have no phones."""

    word: str = ""
    phones: str = ""
    pos: str = ""
    # The word after that.
    after: str = ""


_ASPIRATED = re.compile(
    r"""h(?: a$|âbl|ach|ack|add?o|ad[ij]|agard|ai[elnkr]|aï|aill|ais$|ait$|al(?:$|[abeélot])|âl|all(?!uc|él)|am(?!eç|ad)
        |an|app|aq|ar(?!mon|pag)|asard|asch|ât|au|av|âv|ay|é$|ea|ein|[eéè]l(?:$|e|a$|é)|enn|enri$|ep|érau|ériss|erni|éron
        |éros$|ers|ertz|être|eurt|ibou|ic$|ide|iérar|i-?fi|ip$|ip-|ipp[iy]|iss|it|obb|oc|old|oll|omard|ome$|ongr|onn[i]
        |ont|oo|op$|oq|orde|orion|ormis|ors|ot|ou|ub|uch|u[eé]|uguenot|uis$|uit|ulo|ulul|um(?:$|e$|e[rnsz]|é|ai[ts]|ant)
        |un|upp|[bcdfgjklmnpqrstvwxz]|ur[el]|uron|ussard|utte)
    |onz|oui$|ouis|ouï-|ouais|ouah|ouf$|ouistiti|uhlan|ulul|euh$|[aeo]h$""",
    re.VERBOSE,
)
_MUTE = re.compile("haleine|halèn|halo[gp]|haltér|hanséat|hiérat")

DETERMINERS = word_set(
    "le la l' les un une des du au aux ce cet cette ces mon ton son ma ta sa mes tes ses notre votre leur nos vos "
    "leurs quel quelle quels quelles aucun aucune chaque quelques plusieurs"
)
NUMERALS = word_set("deux trois six dix vingt vingts cent cents")
_LINKING_DETERMINERS = NUMERALS | word_set(
    "les un des aux ces mon ton son mes tes ses nos vos leurs quels quelles aucun quelques plusieurs certains "
    "certaines divers diverses différents différentes tels telles"
)
_PRONOUNS = word_set("on ils elles nous vous en les")
_PREPOSITIONS = word_set("en dans chez sans sous dès")
_STRESSING_PREPOSITIONS = word_set("avec chez entre parmi contre selon comme vers sur par d'entre")
_ADVERBS = word_set("très plus moins bien trop tout rien")
_ADJECTIVES = word_set(
    "petit grand gros bon premier dernier second ancien certain plein moyen prochain haut long mauvais léger excellent "
    "faux vieux saint divin vain profond parfait éminent ardent doux heureux nombreux joyeux fameux précieux sérieux "
    "petits petites grands grandes grosses bons bonnes premiers premières derniers dernières anciens anciennes "
    "prochains prochaines hauts hautes longs longues mauvaises légers légères excellents excellentes fausses vieilles "
    "beaux belles nouveaux nouvelles jeunes autres mêmes seuls seules meilleurs meilleures principaux principales "
    "nombreuses chers chères vrais vraies futurs futures propres multiples importants importantes jolis jolies rares "
    "graves véritables simples vastes faibles fortes forts larges pauvres braves moindres pires éventuels éventuelles"
)
_EXPRESSIONS = frozenset(
    tuple(pair.split("+"))
    for pair in (
        "tout+à tout+au tout+aux tout+en tout+un tout+une tout+est tout+était quant+à quant+au quant+aux "
        "comment+allez états+unis nations+unies champs+élysées jeux+olympiques beaux+arts avant+hier rien+à "
        "accent+aigu cas+échéant mesdames+et doit+être doivent+être peut+être peuvent+être mais+également "
        "quelles+étaient quels+étaient moyen+orient moyen+âge"
    ).split()
)
# These link only in full: "de temps en temps", but "le temps en France".
_FRAMED_EXPRESSIONS = frozenset(
    tuple(triple.split("+"))
    for triple in (
        "temps+en+temps temps+à+autre plus+en+plus moins+en+moins mieux+en+mieux plus+ou+moins petit+à+petit "
        "pas+à+pas mot+à+mot vis+à+vis nuit+et+jour pot+au+feu bout+en+bout haut+en+bas fond+en+comble "
        "vingt+et+un vingt+et+une vingt+et+unième vingt+et+unièmes"
    ).split()
)
_CONSONANTS = {"s": "z", "x": "z", "z": "z", "t": "t", "d": "t", "n": "n", "r": "r", "p": "p"}
# Every word that can link to something other than a hyphenated pronoun.
LINKING_WORDS = (
    _LINKING_DETERMINERS
    | _PRONOUNS
    | _PREPOSITIONS
    | _ADVERBS
    | _ADJECTIVES
    | word_set("quand dont est sont")
    | {expression[0] for expression in _EXPRESSIONS | _FRAMED_EXPRESSIONS}
)
# These are seldom heard before a vowel without their consonant.
ALWAYS_LINKED = (_LINKING_DETERMINERS | _PRONOUNS | _PREPOSITIONS | word_set("très quand dont est sont")) - NUMERALS
_CONJUNCTIONS = word_set("et ou où")
_OPEN_ONSETS = frozenset(phone[0] for phone in (*VOWELS, *FRENCH_GLIDES))
_VERBS = ("VER", "AUX")
# Forms that a noun rarely has, though a lexicon lists one.
_AUXILIARIES = word_set("a ai as est es ont avait avaient était étaient aura auront aurait avons avez êtes")


def takes_liaison(word: str, phones: str) -> bool:
    """Whether a consonant can be linked to this word: it begins with a vowel, and not with an aspirated h."""
    if phones[:1] not in _OPEN_ONSETS:
        return False
    first = phones.partition(" ")[0]
    word = word.lstrip("-")
    if first not in VOWELS and not (first in FRENCH_GLIDES and (word[0] in "hoi" or word == "yeux")):
        return False
    return not _ASPIRATED.match(word) or bool(_MUTE.match(word))


def liaison(before: str, word: str, following: str, following_pos: str, after: str) -> str:
    """The liaison of `word`, given that `following` takes one. `before` and `after` are the words around the two."""
    consonant = _CONSONANTS.get(word[-1], NO_LIAISON)
    if following.startswith("-"):
        # A verb that ends in a vowel is given a consonant: a-t-il.
        return "t" if following in ("-il", "-ils", "-elle", "-elles", "-on") else "z"
    if (word, following) in _EXPRESSIONS or (word, following, after) in _FRAMED_EXPRESSIONS:
        return consonant
    return (
        consonant if following not in _CONJUNCTIONS and _links(before, word, following, following_pos) else NO_LIAISON
    )


def _links(before: str, word: str, following: str, pos: str) -> bool:
    if word in _PREPOSITIONS or word in ("quand", "dont"):
        return following not in ("à", "au", "aux")
    if word in _PRONOUNS:
        if before in _STRESSING_PREPOSITIONS and word != "les":
            return False
        if pos in _VERBS or following in ("en", "y", "autres"):
            return True
        if word != "les":
            return pos in ("NOM", "ADJ")
    nominal = pos in ("NOM", "ADJ", "ADJ:num", "ADJ:ind", "PRO:ind") and following not in _AUXILIARIES
    if word in _LINKING_DETERMINERS:
        if word in NUMERALS and following in ("un", "une", "unième"):
            return False
        if word in ("son", "ton", "un") and before in DETERMINERS:
            return False
        return nominal or following in ("uns", "unes") or (pos == "VER" and word not in NUMERALS)
    if word in _ADJECTIVES:
        return nominal and (pos == "NOM" or before in DETERMINERS)
    if word in _ADVERBS:
        if word == "bien" and before in DETERMINERS:
            return False
        return nominal or pos in ("ADV", "VER") or following in ("être", "avoir", "eu", "été")
    if word == "est":
        return before not in ("l'", "nord", "sud") and pos not in ("PRO:per", "CON")
    return word == "sont" and pos not in ("PRO:per", "CON")


_BEFORE_LIAISON = {
    "bon": "b ɔ", "premier": "p ʁ ə m j ɛ", "dernier": "d ɛ ʁ n j ɛ", "léger": "l e ʒ ɛ", "ancien": "ɑ̃ s j ɛ",
    "certain": "s ɛ ʁ t ɛ", "plein": "p l ɛ", "moyen": "m w a j ɛ", "prochain": "p ʁ o ʃ ɛ", "vain": "v ɛ",
    "divin": "d i v i",
}  # fmt: skip
_CLIPPED_NUMERALS = ("six", "dix", "huit")
_ENDS_IN_ONE = ("et-un", "vingt-un")
_CHANGING_ENDS = (*NUMERALS, "huit", "neuf", *_ENDS_IN_ONE, "os")
_PLURALS = word_set("les des aux ces mes tes ses nos vos leurs")
_NEGATIONS = word_set("ne n' non sans jamais rien")
# How many words before a word may bear on it.
LOOK_BACK = 6


def can_link(word: str) -> bool:
    """Whether `connect` can change this word when the next one takes a liaison, and is not hyphenated to it."""
    return word in LINKING_WORDS or word.endswith(("neuf", *_ENDS_IN_ONE)) or word.rpartition("-")[2] in NUMERALS


def depends_on_next(word: str) -> bool:
    """Whether `connect` can change this word even when the next one takes no liaison."""
    return word in ("plus", "os") or word.endswith(_CLIPPED_NUMERALS)


def connect(before: Sequence[str], word: str, phones: str, following: Following) -> tuple[str, str]:
    """A word's phones in context, without its liaison consonant, and the kind of its liaison.

    `before` holds the `LOOK_BACK` tokens before it, with "" where there are none.
    """
    numeral = word.rpartition("-")[2]
    if following.phones and takes_liaison(following.word, following.phones):
        if numeral == "neuf" and following.word in ("ans", "heures"):
            return phones.removesuffix("f") + "v", NO_LIAISON
        head = numeral if numeral in NUMERALS or word.endswith(_ENDS_IN_ONE) else word
        kind = liaison(before[-1], head, following.word, following.pos, following.after)
        if kind != NO_LIAISON:
            return _linking_phones(word, phones), kind
    elif numeral in _CLIPPED_NUMERALS and _is_counted(following):
        return phones.removesuffix(" s").removesuffix(" t"), NO_LIAISON
    if word == "os" and before[-1] in _PLURALS:
        return "o", NO_LIAISON
    if word == "plus" and phones == "p l y" and _means_more(before, following):
        return "p l y s", NO_LIAISON
    return phones, NO_LIAISON


# The only words that the rules ask for by name, before a word and after it. Of others, the part of speech is enough.
NAMED_BEFORE = DETERMINERS | _STRESSING_PREPOSITIONS | _PLURALS | word_set("nord sud")
NAMED_AFTER = (
    _CONJUNCTIONS
    | _AUXILIARIES
    | {word for expression in _EXPRESSIONS | _FRAMED_EXPRESSIONS for word in expression[1:]}
    | word_set("à au aux en y autres un une unième uns unes être avoir eu été ans heures cent cents mille")
    | word_set("virgule point pour de d' -il -ils -elle -elles -on")
)


def latent_consonant(word: str) -> str:
    """The phone that the word would give to a liaison, or ""."""
    return LIAISON_PHONES.get(_CONSONANTS.get(word[-1], NO_LIAISON), "")


def joined_forms(pronunciations: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """For pairs of a word and its phones, the other forms that `connect` may give, with their liaison consonants."""
    for word, phones in pronunciations:
        if word not in LINKING_WORDS and not word.endswith(_CHANGING_ENDS):
            continue
        numeral = word.rpartition("-")[2]
        if numeral == "neuf":
            yield word, phones.removesuffix("f") + "v"
        elif can_link(word):
            yield word, f"{_linking_phones(word, phones)} {latent_consonant(word)}"
        if numeral in _CLIPPED_NUMERALS:
            yield word, phones.removesuffix(" s").removesuffix(" t")
        if word in ("plus", "os"):
            yield word, "p l y s" if word == "plus" else "o"


def _linking_phones(word: str, phones: str) -> str:
    return phones.removesuffix(" s") if word.endswith(("six", "dix")) else _BEFORE_LIAISON.get(word, phones)


def _is_counted(following: Following) -> bool:
    if following.pos == "ADJ:num":
        return following.word in ("cent", "cents", "mille")
    counts = following.pos in ("NOM", "ADJ") and following.word not in ("virgule", "point")
    return counts or (following.word, following.after) == ("pour", "cent")


def _means_more(before: Sequence[str], following: Following) -> bool:
    """Whether the s of "plus" is heard: it is neither a negation nor in front of what it compares."""
    for word in reversed(before):
        if word in _NEGATIONS:
            return False
        if not word[:1].isalnum():
            break
    if following.word in ("de", "d'"):
        return before[-1] in ("en", "peu", "beaucoup", "fois", "encore", "toujours", "le")
    if following.pos in ("ADJ", "ADV", "VER", "NOM"):
        return False
    return bool(before[-1]) or not following.phones
