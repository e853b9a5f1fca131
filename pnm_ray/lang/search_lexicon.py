"""The words that a search may write: the user's own, a language model's, and the language's dictionary."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.errors import PnmError
from pnm_ray.lang.decoding import Decoding
from pnm_ray.ngram.model import MARKERS, NgramModel
from pnm_ray.search.lexicon import Lexicon

# Added to `<unk>` for a word that the model lacks: one of the user's, and one that nothing gives a frequency for.
_OWN_RARITY, _UNSEEN_RARITY = 4.0, 18.0


def build_lexicon(decoding: Decoding, lm: NgramModel, own: Mapping[str, str], closed: bool = False) -> Lexicon:
    """`own` is the user's lexicon. A `closed` vocabulary has only its words and the model's."""
    usual, dictionary = decoding.shipped_model(), decoding.dictionary
    # An ARPA file has no pronunciations.
    guessed = {} if lm.language else decoding.guess_pronunciations(lm)
    borrowed = usual.pronunciations if usual and lm is not usual else {}
    sources = (own, lm.pronunciations, guessed, borrowed, decoding.usual_readings(usual or lm), dictionary)
    words = pa.array([word for source in sources for word in source], pa.string())
    entries = decoding.language.inventory.unmarked(
        "\n".join(["\n".join(source.values()) for source in sources if source])
    )
    variants = pc.split_pattern(pc.split_pattern(pa.array([entries], pa.string()), "\n").values[: len(words)], "|")
    entry = pc.list_parent_indices(variants).to_numpy()
    later = np.arange(len(entry)) > variants.offsets.to_numpy()[entry]
    costs = decoding.variant_cost * (later & (entry >= len(words) - len(dictionary)))

    rarities = np.full(len(words), _UNSEEN_RARITY)
    if usual and lm is not usual:
        rarities = np.append(usual.levels[0].cost, _UNSEEN_RARITY)[_places(words, usual.words)]
    rarities[: len(own)] = _OWN_RARITY
    usable = pc.not_equal(variants.values, "").to_numpy(zero_copy_only=False)
    if closed:
        usable &= ((_places(words, lm.words[len(MARKERS) :]) >= 0) | (np.arange(len(words)) < len(own)))[entry]
    if not usable.any():
        raise PnmError("no word of the language model has a pronunciation; give them with --lexicon")
    entry, phones, costs = entry[usable], variants.values.filter(usable), costs[usable]
    plain = len(entry)
    if others := list(decoding.other_forms(words.take(entry), phones)):
        items = np.concatenate([np.arange(plain), [item for item, _ in others]])
        entry, costs = entry[items], costs[items]
        phones = pa.concat_arrays([phones, pa.array([form for _, form in others], pa.string())])
    return Lexicon(decoding.phones, words.take(entry), phones, costs, rarities[entry], plain)


def _places(words: pa.Array, among: Sequence[str]) -> np.ndarray:
    return np.asarray(pc.index_in(words, pa.array(among, pa.string())).fill_null(-1))
