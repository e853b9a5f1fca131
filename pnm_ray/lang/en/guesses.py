"""The phones of words that no dictionary has."""

from bisect import bisect_left
from functools import cache

from pnm_ray.lang.en.dictionary import DATA, current_dictionary
from pnm_ray.lexicon.shipped import first, load_arrays, unpack_lines

SHIPPED_TAGGER = "en-g2p"
PRECOMPUTED = DATA / "guesses.npz"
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


@cache
def _precomputed() -> list[str]:
    """Sorted lines of a word, a space and the shipped model's guess. A dict would be slower to make than to use."""
    return unpack_lines(load_arrays(PRECOMPUTED)["lines"])


def _look_up(word: str) -> str:
    lines = _precomputed()
    listed, _, phones = lines[bisect_left(lines, word) % len(lines)].partition(" ")
    return phones if listed == word else ""


def guess(words: list[str], tagger: str) -> list[str]:
    """The shipped model's guesses at the commonest unknown words were made in advance."""
    found = list(map(_look_up, words)) if tagger == SHIPPED_TAGGER else [""] * len(words)
    rest = [word for word, phones in zip(words, found, strict=True) if not phones]
    guesses = iter(run_model(rest, tagger) if rest else ())
    return [phones or next(guesses) for phones in found]
