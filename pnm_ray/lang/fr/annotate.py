"""What the kit trains on for French: lexicon entries in one convention, and treebank sentences with their phones."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from pnm_ray.errors import RowError
from pnm_ray.kit.records import PUNCTUATION, Sentence, Token
from pnm_ray.lang.fr.convention import conventional, plain, settle_ending, spelling
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.liaison import LOOK_BACK, Following, connect, depends_on_next
from pnm_ray.lang.fr.phones import parse_french
from pnm_ray.lexicon.entry import Entry
from pnm_ray.lexicon.tagged import universal_pos
from pnm_ray.phones import NO_LIAISON
from pnm_ray.text.tables import word_set

_CATEGORIES = {
    "NOUN": "NOM", "PROPN": "NOM", "X": "NOM", "SYM": "NOM", "VERB": "VER", "AUX": "AUX", "ADJ": "ADJ", "ADV": "ADV",
    "PART": "ADV", "ADP": "PRE", "CCONJ": "CON", "SCONJ": "CON", "NUM": "ADJ:num", "INTJ": "ONO", "PUNCT": PUNCTUATION,
    "ADP+DET": "ART:def", "ADP+PRON": "PRO:rel",
}  # fmt: skip
_DETERMINERS = {
    "ART:def": word_set("le la les l'"),
    "ART:ind": word_set("un une des de d' du"),
    "ADJ:dem": word_set("ce cet cette ces"),
    "ADJ:pos": word_set("mon ton son ma ta sa mes tes ses notre votre leur nos vos leurs"),
    "ADJ:int": word_set("quel quelle quels quelles"),
}
_PRONOUNS = {
    "PRO:per": word_set(
        "je j' tu t' il elle on nous vous ils elles me m' te se s' le la les l' lui leur eux moi toi soi y en "
        "lui-même elle-même eux-mêmes elles-mêmes moi-même soi-même"
    ),
    "PRO:dem": word_set(
        "ce c' ç' ça cela ceci celui celle ceux celles celui-ci celle-ci ceux-ci celles-ci celui-là celle-là ceux-là"
    ),
    "PRO:rel": word_set("qui que qu' quoi dont où lequel laquelle lesquels lesquelles"),
}
# Some treebanks give these the gender of their noun or referent, and others none.
_GENDERLESS = word_set(
    "les l' des de d' aux ces mes tes ses notre votre leur nos vos leurs mon ton son chaque quelques plusieurs "
    "je j' tu t' nous vous me m' te se s' moi toi y en qui que qu' dont où quoi"
)
_FEATURES = {
    "m": "Gender=Masc", "f": "Gender=Fem", "s": "Number=Sing", "p": "Number=Plur", "inf": "VerbForm=Inf",
    "par": "VerbForm=Part", "ind": "VerbForm=Fin Mood=Ind", "sub": "VerbForm=Fin Mood=Sub",
    "cnd": "VerbForm=Fin Mood=Cnd", "imp": "VerbForm=Fin Mood=Imp", "pre": "Tense=Pres", "pas": "Tense=Past",
    "fut": "Tense=Fut", "imperfect": "Tense=Imp", "1": "Person=1", "2": "Person=2", "3": "Person=3",
}  # fmt: skip
_CONSONANT = re.compile("[bcçdfgjklmnpqrstvwxz]")
_EUPHONIC_T = re.compile(r"^-?t[-'](?=(ils?|elles?|on)$)", re.IGNORECASE)


def convention(entries: Iterable[Entry]) -> list[Entry]:
    """Any French lexicon's entries in the shipped convention. Words that the shipped lexicon has take its phones."""
    known = lexicon()
    result = []
    for entry in entries:
        word = spelling(entry.word)
        try:
            phones = conventional(word, parse_french("".join(entry.phones)))
        except RowError:
            continue
        senses = [tuple(sense.phones.split()) for sense in known.senses(word)]
        if not senses:
            phones = conventional(word, settle_ending(word, phones))
        elif phones not in senses:
            phones = tuple((known.phones(word, entry.pos) or "").split()) if entry.pos else senses[0]
        if phones and " " not in word and "‿" not in entry.phones and (senses or not entry.word.isupper()):
            result.append(entry._replace(word=word, phones=phones))
    return list(dict.fromkeys(result))


def features(inflection: str) -> tuple[str, ...]:
    nominal, *verbal = inflection.split(";")
    codes = [*nominal]
    for form in verbal:
        mood, _, rest = form.partition(":")
        tense, _, person = rest.partition(":")
        codes += [mood, "imperfect" if tense == "imp" else tense, *person]
    return tuple(dict.fromkeys(feature for code in codes for feature in _FEATURES.get(code, "").split()))


def shipped_entries() -> list[Entry]:
    known = lexicon()
    return [
        Entry(word, tuple(sense.phones.split()), sense.lemma, sense.pos, sense.frequency, features(sense.inflection))
        for word in known
        if not word.startswith("-")
        for sense in known.senses(word)
    ]


def category(word: str, upos: str) -> str:
    """Lexique's category for a word with a Universal Dependencies part of speech."""
    if upos not in ("DET", "PRON"):
        return _CATEGORIES.get(upos, "NOM")
    table, other = (_DETERMINERS, "ADJ:ind") if upos == "DET" else (_PRONOUNS, "PRO:ind")
    return next((name for name, words in table.items() if word.lstrip("-") in words), other)


def _morphology(word: str, token: Token) -> dict[str, str]:
    if token.pos in ("PROPN", "NUM", "X", "SYM"):
        return {}
    closed = token.pos in ("DET", "PRON", "ADP+DET") and word.lstrip("-") in _GENDERLESS
    return {name: value for name, value in token.morph.items() if not (closed and name == "Gender")}


def _annotate_token(token: Token) -> Token:
    form = _EUPHONIC_T.sub("-", plain(token.form))
    word = spelling(form)
    pos = category(word, token.pos)
    known = lexicon()
    phones = known.phones(word if word in known else word.removeprefix("-"), pos) if pos != PUNCTUATION else None
    if token.pos == "PROPN" and form.istitle() and phones:
        phones = known.names.get(form, phones)
    # An initialism or a Roman numeral is not the word that has its letters.
    if form.isupper() and token.pos in ("PROPN", "NUM", "X", "SYM"):
        phones = None
    return token._replace(form=form, pos=pos, phones=tuple((phones or "").split()), morph=_morphology(word, token))


def annotate(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Treebank sentences with Lexique's categories, phones chosen by them, and liaison by rule.

    A token that the lexicon lacks has no phones, and the liaison before it is unknown.
    """
    return [sentence._replace(tokens=_link([*map(_annotate_token, sentence.tokens)])) for sentence in sentences]


@cache
def _usual_pos(form: str) -> str:
    _, category = lexicon().usual(spelling(form).lstrip("-")) or ("", "")
    return universal_pos(category) or "NOUN"


def annotate_any(sentence: Sentence) -> Sentence:
    """A treebank's sentence or raw text's. A guessed part of speech chooses the phones, but is not a tag to learn."""
    guessed = [token if token.pos else token._replace(pos=_usual_pos(token.form)) for token in sentence.tokens]
    tokens = annotate([sentence._replace(tokens=guessed)])[0].tokens
    tokens = [new if old.pos else new._replace(pos="") for old, new in zip(sentence.tokens, tokens, strict=True)]
    return sentence._replace(tokens=tokens)


def _link(tokens: list[Token]) -> list[Token]:
    words = [""] * LOOK_BACK + [spelling(token.form) for token in tokens] + ["", ""]
    linked = []
    for index, (token, neighbour) in enumerate(pairwise([*tokens, Token("", PUNCTUATION)])):
        *before, word, following, after = words[index : index + LOOK_BACK + 3]
        if token.pos == PUNCTUATION:
            linked.append(token._replace(liaison=NO_LIAISON))
        elif token.phones and (neighbour.phones or neighbour.pos == PUNCTUATION or _CONSONANT.match(following)):
            context = Following(following, " ".join(neighbour.phones), neighbour.pos, after)
            phones, kind = connect(before, word, " ".join(token.phones), context)
            linked.append(token._replace(phones=tuple(phones.split()), liaison=kind))
        else:
            linked.append(token._replace(phones=() if depends_on_next(word) else token.phones, liaison=None))
    return linked
