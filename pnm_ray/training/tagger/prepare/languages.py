"""What is particular to a language: its shipped lexicon, its convention, and how its sentences get their phones."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from pnm_ray.errors import PnmError
from pnm_ray.kit.records import PUNCTUATION, Entry, Sentence, Token, fold
from pnm_ray.lexicon.formats import cmudict_lemma, read_lexicon, universal_pos

SHIPPED = "shipped"
Annotator = Callable[[Sentence], Sentence]

_TOKEN = re.compile(r"\w+(?:['’-]\w+)*|\S")
_FRENCH_PRONOUNS = r"-(?:t-)?(?:je|tu|ils?|elles?|on|nous|vous|ce|moi|toi|lui|les?|la|en|y)(?!\w)"
_FRENCH_TOKEN = re.compile(
    rf"(?:[cdjlmnst]|\w*qu)['’](?=\w)|{_FRENCH_PRONOUNS}|\w+(?:(?!{_FRENCH_PRONOUNS})['’-]\w+)*|\S", re.IGNORECASE
)


def read_entries(urls: Iterable[str], language: str | None, encoding: str) -> list[Entry]:
    entries = []
    for url in urls:
        if url == SHIPPED:
            entries += _shipped(language)
        elif language == "fr":
            from pnm_ray.lang.fr.annotate import convention

            entries += convention(read_lexicon(url, encoding))
        else:
            entries += [e._replace(word=fold(e.word), lemma=fold(e.lemma)) for e in read_lexicon(url, encoding)]
    return entries


def _shipped(language: str | None) -> list[Entry]:
    if language == "fr":
        from pnm_ray.lang.fr.annotate import shipped_entries

        return shipped_entries()
    if language != "en":
        raise PnmError(f"the lexicon `{SHIPPED}` needs --language en or --language fr")
    from pnm_ray.lang.en.dictionary import cmudict

    variants = ((word, phones) for word, entry in cmudict().items() for phones in entry.split("|"))
    return [Entry(word, tuple(phones.split()), cmudict_lemma(word)) for word, phones in variants]


def tokenise(text: str, language: str | None) -> list[Token]:
    """Raw text's tokens. Only punctuation has a part of speech."""
    forms = (_FRENCH_TOKEN if language == "fr" else _TOKEN).findall(text)
    return [Token(form, "" if form[-1].isalnum() or len(form) > 1 else PUNCTUATION) for form in forms]


def french_annotator() -> Annotator:
    from pnm_ray.lang.fr.annotate import annotate
    from pnm_ray.lang.fr.convention import spelling
    from pnm_ray.lang.fr.lexicon import lexicon

    @cache
    def usual_pos(form: str) -> str:
        _, category = lexicon().usual(spelling(form).rpartition("-t-")[2].lstrip("-")) or ("", "")
        return universal_pos(category) or "NOUN"

    def run(sentence: Sentence) -> Sentence:
        guessed = [token if token.pos else token._replace(pos=usual_pos(token.form)) for token in sentence.tokens]
        tokens = annotate([sentence._replace(tokens=guessed)])[0].tokens
        # A guess chooses the phones, but is not a tag to learn.
        tokens = [new if old.pos else new._replace(pos="") for old, new in zip(sentence.tokens, tokens, strict=True)]
        return sentence._replace(tokens=tokens)

    return run


def lexicon_annotator(entries: Sequence[Entry]) -> Annotator:
    """For any language: a token takes the commonest phones of its part of speech, or else the commonest of all."""
    phones: dict[tuple[str, str], tuple[str, ...]] = {}
    for entry in sorted(entries, key=lambda entry: -entry.frequency):
        phones.setdefault((entry.word, entry.pos), entry.phones)
        phones.setdefault((entry.word, ""), entry.phones)

    def read(token: Token) -> Token:
        word = fold(token.form)
        found = phones.get((word, token.pos)) or phones.get((word, ""), ())
        return token if token.pos == PUNCTUATION else token._replace(phones=found)

    return lambda sentence: sentence._replace(tokens=[*map(read, sentence.tokens)])
