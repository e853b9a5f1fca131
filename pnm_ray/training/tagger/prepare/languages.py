"""Reading lexicons and text as their language would, and giving sentences their phones."""

from collections.abc import Callable, Iterable, Sequence

from pnm_ray.errors import PnmError
from pnm_ray.kit.records import PUNCTUATION, Sentence, Token, fold
from pnm_ray.lang.base import Language
from pnm_ray.lang.registry import for_training
from pnm_ray.lexicon.entry import Entry
from pnm_ray.lexicon.formats import read_lexicon

SHIPPED = "shipped"
Annotator = Callable[[Sentence], Sentence]


def read_entries(urls: Iterable[str], name: str | None, encoding: str) -> list[Entry]:
    language, entries = for_training(name), []
    for url in urls:
        found = language.entries() if url == SHIPPED else language.conform(read_lexicon(url, encoding))
        if not found:
            raise PnmError(f"the lexicon `{url}` has no entries in {language.name}; see --language")
        entries += found
    return entries


def tokenise(text: str, language: Language) -> list[Token]:
    """Raw text's tokens. Only punctuation has a part of speech."""
    return [Token(form, "" if form[-1].isalnum() or len(form) > 1 else PUNCTUATION) for form in language.tokens(text)]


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
