"""The phones of words that no dictionary has."""

from pnm_ray.lang.en.dictionary import current_dictionary
from pnm_ray.lang.en.precomputed import look_up
from pnm_ray.lang.readings import MODEL
from pnm_ray.lexicon.shipped import first

SHIPPED_TAGGER = "en-g2p"
# The model was trained on words no longer than this, so a longer one is guessed in parts.
_MAX_LETTERS = 20


def letter_phones(word: str) -> str:
    """The names of a word's letters."""
    return " ".join([first(current_dictionary().get(letter + ".", "")) for letter in word])


def run_model(words: list[str], tagger: str) -> list[str]:
    from pnm_ray.kit.tagger import Tagger

    parts = []
    for word in words:
        size = -(-len(word) // -(-len(word) // _MAX_LETTERS))
        parts.append([word[start : start + size] for start in range(0, len(word), size)])
    guesses = iter(Tagger.load(tagger).words([part for word in parts for part in word]))
    return [" ".join([" ".join(next(guesses)) or letter_phones(part) for part in word]).strip() for word in parts]


def guess(words: list[str], tagger: str) -> list[str]:
    found = look_up(words) if tagger == SHIPPED_TAGGER else [None] * len(words)
    known = [word.phones if word and word.source == MODEL else "" for word in found]
    rest = [word for word, phones in zip(words, known, strict=True) if not phones]
    guesses = iter(run_model(rest, tagger) if rest else ())
    return [phones or next(guesses) for phones in known]
