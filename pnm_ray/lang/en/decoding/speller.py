"""Spelling a word that no lexicon has, with an n-gram model whose words are letters joined to their phones."""

from collections.abc import Sequence
from functools import cache, lru_cache

from pnm_ray.lang.en.decoding.errors import DATA, error_model
from pnm_ray.ngram.files import load_model
from pnm_ray.ngram.model import MARKERS
from pnm_ray.phones import ARPABET, PHONE_IDS
from pnm_ray.search.channel import Heard
from pnm_ray.search.lattice import Lattice
from pnm_ray.search.lexicon import Lexicon
from pnm_ray.search.settings import Settings
from pnm_ray.search.vocabulary import Vocabulary

# Its words look like `ph:F` and `x:K_S`.
MODEL = DATA / "en_speller.npz"

_SETTINGS = Settings(lm_weight=1.0, word_cost=0.0, rarity_refund=0.0, beam=20.0, max_tokens=16, node_beam=12.0)


@cache
def _vocabulary() -> Vocabulary:
    model = load_model(MODEL)
    units = model.words[len(MARKERS) :]
    lexicon = Lexicon(ARPABET, units, [unit.partition(":")[2].replace("_", " ") for unit in units])
    return Vocabulary(lexicon, model, _SETTINGS)


@lru_cache(maxsize=1 << 16)
def _spell(ids: bytes) -> str:
    vocabulary = _vocabulary()
    emit, drop = error_model().exact_costs(Heard(ids))
    drop[:, -1] = 0
    last = vocabulary.search((emit, drop), [], vocabulary.lm.start_state, True, False)
    path = Lattice(vocabulary.workspace).best_path(last)
    return "".join([vocabulary.spellings[unit].partition(":")[0] for unit, _ in path])


def spell(phones: Sequence[str]) -> str:
    return _spell(bytes([PHONE_IDS[phone] for phone in phones]))
