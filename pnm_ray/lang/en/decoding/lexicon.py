"""The English lexicon: CMUdict, the words that a language model adds to it, and the user's own."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.api import label
from pnm_ray.errors import PnmError
from pnm_ray.lang.en.decoding.errors import DATA
from pnm_ray.lang.en.dictionary import cmudict
from pnm_ray.ngram.files import load_model
from pnm_ray.ngram.model import MARKERS, NgramModel
from pnm_ray.phones import ARPABET
from pnm_ray.search.lexicon import LONGEST_WORD, Lexicon

DEFAULT_MODEL = DATA / "en_lm.npz"
# Labels seldom use a dictionary's later pronunciations.
VARIANT_COST = 4.0
# Added to `<unk>` for a word that the model lacks: one of the user's, and one that nothing gives a frequency for.
_OWN_RARITY, _UNSEEN_RARITY = 4.0, 18.0
_SPEAKABLE = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*'?")


@cache
def default_model() -> NgramModel:
    return load_model(DEFAULT_MODEL)


@cache
def default_lexicon() -> Lexicon:
    return build_lexicon(default_model(), {})


def guess_pronunciations(words: Sequence[str]) -> dict[str, str]:
    """For the words that CMUdict lacks, what `pnm label` says under each of its rules."""
    known = cmudict()
    wanted = [w for w in words if w.lower() not in known and len(w) <= LONGEST_WORD and _SPEAKABLE.fullmatch(w)]
    if not wanted:
        return {}
    readings = (label(wanted, rules=rules, silence=False) for rules in ("spoken", "g2p_en"))
    entries = ("|".join(dict.fromkeys(filter(None, found))) for found in zip(*readings, strict=True))
    return {word: entry for word, entry in zip(wanted, entries, strict=True) if entry}


def build_lexicon(lm: NgramModel, own: Mapping[str, str], closed: bool = False) -> Lexicon:
    """`own` is the user's lexicon. A `closed` vocabulary has only its words and the model's."""
    dictionary = cmudict()
    if lm.language:
        added = lm.pronunciations
    else:
        # An ARPA file has no pronunciations, and may have capitals.
        cased = {word: dictionary.get(word.lower(), "") for word in lm.words if word != word.lower()}
        added = cased | guess_pronunciations([word for word in lm.words if word not in own])
    usual = default_model()
    sources = (own, added, {} if lm is usual else usual.pronunciations, dictionary)
    words = pa.array([word for source in sources for word in source], pa.string())
    entries = pa.array([entry for source in sources for entry in source.values()], pa.string())
    variants = pc.split_pattern(_without_stress(entries), "|")
    entry = pc.list_parent_indices(variants).to_numpy()
    later = np.arange(len(entry)) > variants.offsets.to_numpy()[entry]
    costs = VARIANT_COST * (later & (entry >= len(words) - len(dictionary)))

    usable = pc.not_equal(variants.values, "").to_numpy(zero_copy_only=False)
    if lm is usual:
        rarities = np.full(len(words), _UNSEEN_RARITY)
    else:
        rarities = np.append(usual.levels[0].cost, _UNSEEN_RARITY)[_places(words, usual.words)]
    if closed:
        usable &= ((_places(words, lm.words[len(MARKERS) :]) >= 0) | (np.arange(len(words)) < len(own)))[entry]
        if not usable.any():
            raise PnmError("no word of the language model has a pronunciation; give them with --lexicon")
    rarities[: len(own)] = _OWN_RARITY
    entry = entry[usable]
    return Lexicon(ARPABET, words.take(entry), variants.values.filter(usable), costs[usable], rarities[entry])


def _without_stress(entries: pa.Array) -> pa.Array:
    # As one string this is many times faster than a replacement in each.
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(entries)], entries), "\n")[0].as_buffer().to_pybytes()
    return pc.split_pattern(pa.array([joined.translate(None, b"012")], pa.string()), "\n").values


def _places(words: pa.Array, among: Sequence[str]) -> np.ndarray:
    return np.asarray(pc.index_in(words, pa.array(among, pa.string())).fill_null(-1))
