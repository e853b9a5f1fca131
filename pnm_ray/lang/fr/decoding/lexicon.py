"""The words that French phones may stand for: the shipped lexicon's, a language model's and the user's own."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from pnm_ray.errors import PnmError
from pnm_ray.lang.fr import FRENCH_LANGUAGE
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.liaison import joined_forms
from pnm_ray.lang.fr.phones import FRENCH
from pnm_ray.lang.options import LabelOptions
from pnm_ray.ngram.files import load_model
from pnm_ray.ngram.model import MARKERS, NgramModel
from pnm_ray.search.lexicon import LONGEST_WORD, Lexicon

DEFAULT_MODEL = Path(__file__).parent / "data" / "fr_lm.npz"
# Added to `<unk>` for a word that the model lacks: one of the user's, and one that nothing gives a frequency for.
_OWN_RARITY, _UNSEEN_RARITY = 4.0, 18.0


@cache
def default_model() -> NgramModel:
    return load_model(DEFAULT_MODEL)


def guess_pronunciations(lm: NgramModel) -> dict[str, str]:
    """What `pnm label` says for each word of the model, where the shipped lexicon doesn't have it."""
    known = lexicon()
    wanted = {
        word: lm.capitals.get(word, word)
        for word in lm.words[len(MARKERS) :]
        if word not in lm.pronunciations and len(word) <= LONGEST_WORD
    }
    wanted = {
        word: form for word, form in wanted.items() if form.isupper() or not (word in known or word in known.names)
    }
    items = FRENCH_LANGUAGE.labeller(LabelOptions()).pronouncer.items(list(wanted.values()))
    found = {word: item.words[0].phones for word, item in zip(wanted, items, strict=True) if len(item.words) == 1}
    return {word: phones for word, phones in found.items() if phones not in known.pronunciations(word)}


def pronunciations(lm: NgramModel, own: Mapping[str, str], closed: bool) -> list[tuple[str, str]]:
    """Each word with each of its pronunciations before a pause. A `closed` vocabulary has `own` and the model's."""
    known = lexicon()

    def every() -> Iterator[tuple[str, str]]:
        yield from own.items()
        for added in (lm.pronunciations, {} if lm is default_model() else guess_pronunciations(lm)):
            yield from ((word, phones) for word, entry in added.items() for phones in entry.split("|"))
        if lm is not default_model():
            yield from default_model().pronunciations.items()
        yield from ((word, phones) for word in known for phones in known.pronunciations(word))
        yield from ((name.lower(), phones) for name, phones in known.names.items())

    pairs = [pair for pair in dict.fromkeys(every()) if not closed or pair[0] in lm.index or pair[0] in own]
    if not pairs:
        raise PnmError("no word of the language model has a pronunciation; give them with --lexicon")
    return pairs


def search_lexicon(pairs: list[tuple[str, str]], lm: NgramModel, own: Mapping[str, str]) -> Lexicon:
    """The `pronunciations`, with the forms that words take before other words."""
    words, phones = zip(*dict.fromkeys([*pairs, *joined_forms(pairs)]), strict=True)
    rarities = np.full(len(words), _UNSEEN_RARITY)
    if lm is not default_model():
        usual = default_model()
        places = np.array([usual.index.get(word, -1) for word in words])
        rarities = np.append(usual.levels[0].cost, _UNSEEN_RARITY)[places]
    rarities[: len(own)] = _OWN_RARITY
    return Lexicon(FRENCH, words, phones, None, rarities)
