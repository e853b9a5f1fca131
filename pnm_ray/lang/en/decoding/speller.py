"""Spelling a word that no lexicon has, with an n-gram model whose words are letters joined to their phones."""

import threading
from functools import cache, lru_cache
from pathlib import Path

from pnm_ray.ngram.files import load_model
from pnm_ray.ngram.model import MARKERS
from pnm_ray.phones import ARPABET, ARPABET_TO_IPA, SILENCE_ID
from pnm_ray.search.channel import Channel
from pnm_ray.search.decoder import WordSearch
from pnm_ray.search.errors import ErrorModel
from pnm_ray.search.frames import Heard
from pnm_ray.search.inputs import SearchInput
from pnm_ray.search.lexicon import Lexicon
from pnm_ray.search.settings import Settings
from pnm_ray.search.vocabulary import SearchVocabulary

DATA = Path(__file__).parent / "data"
# Its words look like `ph:F` and `x:K_S`.
MODEL = DATA / "en_speller.npz"

_SETTINGS = Settings(
    lm_weight=1.0, word_cost=0.0, rarity_refund=0.0, beam=20.0, node_beam=12.0, max_nodes=12, correct="never"
)
# Streams in several threads share the one search.
_LOCK = threading.Lock()


@cache
def _search() -> tuple[WordSearch, Channel]:
    model = load_model(MODEL)
    units = model.words[len(MARKERS) :]
    lexicon = Lexicon(ARPABET, units, [unit.partition(":")[2].replace("_", " ") for unit in units])
    channel = Channel(ErrorModel.generic(list(ARPABET_TO_IPA.values())))
    return WordSearch(SearchVocabulary(lexicon, model, _SETTINGS)), channel


@lru_cache(maxsize=1 << 16)
def spell(phones: bytes) -> str:
    with _LOCK:
        search, channel = _search()
        heard = Heard.of_phones(phones, SILENCE_ID)._replace(marks_words=False)
        (stretch,) = search.stretches(SearchInput(heard, channel))
    return "".join([unit.spelling.partition(":")[0] for unit in stretch.path])
