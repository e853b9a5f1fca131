"""Cantonese text to words and Jyutping: ToJyutping's reading, corrected from the context."""

import gc
from collections.abc import Mapping, Sequence
from functools import cache
from types import ModuleType

import numpy as np

from pnm_ray.lang.cjk.keys import text_of
from pnm_ray.lang.cjk.polyphones import Polyphones, Proposal, settled
from pnm_ray.lang.cjk.word_list import CutText, WordList
from pnm_ray.text.pieces import Numbering


@cache
def _library() -> ModuleType:
    """Its import builds 300,000 lasting objects. Searching them for garbage would take longer than building them."""
    enabled = gc.isenabled()
    gc.disable()
    import ToJyutping

    gc.freeze()
    if enabled:
        gc.enable()
    return ToJyutping


class JyutpingReader:
    def __init__(self, arrays: Mapping[str, np.ndarray], own_words: Sequence[str] = ()) -> None:
        # Number 0 is for a character that has no reading. A few characters, such as 卅, have two syllables.
        self.syllables = Numbering(None, *arrays["syllables"].tolist()[1:])
        self.words = WordList(arrays, own_words)
        self.polyphones = Polyphones(arrays)

    def propose(self, codes: np.ndarray) -> Proposal:
        text = self.words.cut(codes)
        syllables = self.syllables.ids([syllable for _, syllable in _library().get_jyutping_list(text_of(codes))])
        return Proposal(text, codes, syllables, (text.entries >= 0)[text.word_at].astype(np.int8))

    def read(self, codes: np.ndarray) -> tuple[CutText, np.ndarray, np.ndarray]:
        """The words of a text that ends with a newline, each character's syllable, and whether context chose it."""
        proposal = self.propose(codes)
        syllables = settled(proposal, *self.polyphones.weigh(proposal))
        return proposal.text, syllables, syllables != proposal.syllables
