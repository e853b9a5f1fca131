"""Mandarin text to words and pinyin, with the dictionary's tones."""

from collections.abc import Mapping, Sequence

import numpy as np

from pnm_ray.lang.cjk.classifier import SCORE_STEP
from pnm_ray.lang.cjk.keys import code_points
from pnm_ray.lang.cjk.polyphones import Polyphones, Proposal, settled
from pnm_ray.lang.cjk.word_list import CutText, WordList, by_character
from pnm_ray.lang.zh.network import PolyphoneNetwork

# Which dictionaries read a word.
LONE, UNREAD, AGREED, CEDICT, PYPINYIN, DISPUTED = range(6)
# What that adds to the network's log probability for the dictionary's reading.
_DICTIONARY_WEIGHTS = np.array([0, 0, 7, 5, 4, 1.5], np.float32)
# The network is fifty times slower than the linear model, so it is asked only when that one's logits are this close.
_CLOSE_CALL = 3.5
_LINEAR_SHARE = 0.3
_BEFORE_AUTHORED, _AFTER_AUTHORED = code_points("所编合专巨名论原译新遗显卓土"), code_points("有《")


class PinyinReader:
    def __init__(self, arrays: Mapping[str, np.ndarray], own_words: Sequence[str] = ()) -> None:
        # Number 0 is for a character that has no reading.
        self.syllables: list[str] = arrays["syllables"].tolist()
        # The syllable of 儿 in 这儿.
        self.suffix = self.syllables.index("r5")
        self.words = WordList(arrays, own_words)
        self.polyphones = Polyphones(arrays)
        self._network = PolyphoneNetwork(arrays)
        # Polyphones whose reading is a matter of grammar, which the network gets wrong.
        self._grammatical = arrays["grammatical_polyphones"]
        self._usual = by_character(arrays, "character_syllables")
        self._sure = by_character(arrays, "character_is_sure")
        # For each place in the list's spellings: its syllable, or 0 for the usual one, and whether its tone is lost.
        self._in_words = np.append(arrays["word_syllables"], np.uint16(0))
        self._light = np.append(arrays["word_is_light"], False)
        self._sources = np.pad(arrays["word_sources"], (0, len(own_words) + 1)).astype(np.int8)

    def read(self, codes: np.ndarray) -> tuple[CutText, np.ndarray, np.ndarray]:
        """The words of a text that ends with a newline, each character's syllable, and whether context chose it."""
        proposal = self.propose(codes)
        at, readings, steps = self.polyphones.weigh(proposal)
        scores = steps * np.float32(SCORE_STEP)
        close = np.flatnonzero((scores > scores.max(axis=1, keepdims=True) - _CLOSE_CALL).sum(axis=1) > 1)
        close = close[~np.isin(proposal.characters[at[close]], self._grammatical)]
        scores[close] = _LINEAR_SHARE * scores[close] + self.advice(proposal, at[close], readings[close])
        is_chosen = np.zeros(len(codes), bool)
        is_chosen[at] = proposal.trust[at] <= UNREAD
        return proposal.text, settled(proposal, at, readings, scores), is_chosen

    def advice(self, proposal: Proposal, at: np.ndarray, readings: np.ndarray) -> np.ndarray:
        """The logits that the network and the dictionaries together give to `readings`."""
        backing = _DICTIONARY_WEIGHTS[proposal.trust[at], None] * (readings == proposal.syllables[at, None])
        return self._network.log_chances(proposal.text.folded, at, readings) + backing

    def propose(self, codes: np.ndarray) -> Proposal:
        """What the dictionaries say of a text."""
        text = self.words.cut(codes)
        in_word = self._in_words.take(self._places(text), mode="clip")
        # 髮 and 發 are both 发, but each has one reading.
        sure = self._sure.take(codes, mode="clip")
        usual = self._usual.take(np.where(sure, codes, text.folded), mode="clip")
        trust = np.where(sure | (in_word == self.suffix), -1, self._sources[text.entries][text.word_at])
        proposal = Proposal(text, text.folded, np.where(sure | (in_word == 0), usual, in_word), trust)
        self._fold_by_context(proposal)
        return proposal

    def _fold_by_context(self, proposal: Proposal) -> None:
        """著 and 乾 are simplified characters in a few words, and elsewhere the traditional forms of 着 and 干."""
        text, characters, syllables, trust = proposal
        at = np.flatnonzero((characters == ord("著")) & (trust <= UNREAD))
        at = at[text.word_at[at] != text.word_at[at + 1]]
        at = at[~np.isin(characters[at - 1], _BEFORE_AUTHORED) & ~np.isin(characters[at + 1], _AFTER_AUTHORED)]
        characters[at], syllables[at] = ord("着"), self._usual[ord("着")]
        syllables[(characters == ord("乾")) & (trust == LONE)] = self.syllables.index("gan1")

    def light(self, text: CutText) -> np.ndarray:
        """Whether each character's word says it with the neutral tone, as 朋友 does its second."""
        return self._light.take(self._places(text), mode="clip")

    def _places(self, text: CutText) -> np.ndarray:
        """Where each character is in the list's spellings. A lone one is past their end."""
        shifts = np.where(text.entries < 0, len(self._in_words), self.words.starts[text.entries] - text.bounds[:-1])
        return shifts[text.word_at] + np.arange(len(text.word_at))
