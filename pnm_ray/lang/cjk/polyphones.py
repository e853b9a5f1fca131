"""Chooses the reading of Han characters that have several."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pnm_ray.lang.cjk.classifier import ContextClassifier, Feature
from pnm_ray.lang.cjk.cutting import CODE_LIMIT
from pnm_ray.lang.cjk.word_list import CLAUSE_END, COVERB, PAUSE, VERB, CutText

_NEWLINE = ord("\n")


class Proposal(NamedTuple):
    """What a dictionary says of a text. The arrays have a value for each character."""

    text: CutText
    # The code points that polyphones are known by.
    characters: np.ndarray
    syllables: np.ndarray
    # A number for the kind of evidence behind the syllable, or -1 if it is final.
    trust: np.ndarray


def _features(text: CutText, at: np.ndarray, character: np.ndarray, proposal: np.ndarray) -> list[Feature]:
    """What is weighed for the characters `at`. `proposal` is the dictionary's choice, with how far it is trusted."""
    word = text.word_at[at]
    start, end = text.bounds[word], text.bounds[word + 1]
    place = (at > start) + 2 * (at + 1 < end)
    names = np.where(text.entries < 0, text.folded[text.bounds[:-1]], text.entries + CODE_LIMIT)
    # The text ends with a newline, which also stands before its start. Nothing is read across one.
    before, after = text.folded[at - 1], text.folded[at + 1]
    two_before = np.where(before == _NEWLINE, _NEWLINE, text.folded.take(at - 2, mode="wrap"))
    two_after = np.where(after == _NEWLINE, _NEWLINE, text.folded.take(at + 2, mode="wrap"))
    tag_before, tag_after = text.tags[word - 1], text.tags[word + 1]
    # Neighbouring words say much about a lone character and little about one inside a word, so the two are kept apart.
    lone = character * 2 + (place == 0)
    clause = _clause_shapes(text.tags, word)
    return [
        (character,),
        (proposal,),
        (character, proposal),
        (character * 4 + place, text.tags[word]),
        (character, names[word]),
        (character, before),
        (character, after),
        (lone, two_before),
        (lone, two_after),
        (lone, names[word - 1]),
        (lone, names[word + 1]),
        (lone, tag_before),
        (lone, tag_after),
        (lone, tag_before.astype(np.int32) << 8 | tag_after),
        (lone, clause),
        (lone, clause << 8 | tag_before),
        (lone, clause << 8 | tag_after),
    ]


def _clause_shapes(tags: np.ndarray, words: np.ndarray) -> np.ndarray:
    """A number for whether a coverb precedes each of `words` in its clause, and for how soon a verb follows it."""
    is_end = (tags == CLAUSE_END) | (tags == PAUSE)
    places = np.arange(len(tags), dtype=np.int32)
    behind = np.maximum.accumulate(np.where(is_end | (tags == COVERB), places, -1))[words - 1]
    ahead = np.minimum.accumulate(np.where(is_end | (tags == VERB), places, len(tags))[::-1])[::-1][words + 1]
    distance = np.digitize(ahead - words, (1, 2, 3, 5, 9)) * (tags[ahead] == VERB)
    return distance * 2 + (tags[behind] == COVERB)


class Polyphones:
    """`polyphone_readings` has a row of syllable numbers for each of `polyphones`, filled up with zeros."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.readings = arrays["polyphone_readings"]
        self._rows = np.full(CODE_LIMIT, -1, np.int16)
        self._rows[arrays["polyphones"]] = np.arange(len(self.readings))
        self._classifier = ContextClassifier(arrays)

    def cases(self, proposal: Proposal) -> tuple[np.ndarray, np.ndarray, list[Feature]]:
        """The positions that are open to choice, the syllables to choose from at each, and their features."""
        text, characters, syllables, trust = proposal
        rows = self._rows.take(characters, mode="clip")
        at = np.flatnonzero((rows >= 0) & (trust >= 0))
        readings = self.readings.take(rows[at], axis=0)
        is_proposed = readings == syllables[at, None]
        choices = is_proposed.argmax(axis=1)
        # A reading that the model does not know belongs to one word, and stays.
        known = np.flatnonzero(is_proposed[np.arange(len(at)), choices])
        at, readings, choices = at[known], readings[known], choices[known]
        return at, readings, _features(text, at, characters[at], choices << 8 | trust[at])

    def weigh(self, proposal: Proposal) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The positions that are open to choice, the syllables to choose from at each, and their scores."""
        at, readings, features = self.cases(proposal)
        return at, readings, self._classifier.scores(features, readings > 0)


def settled(proposal: Proposal, at: np.ndarray, readings: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each character's syllable, with the best of `readings` at the positions `at`."""
    syllables = proposal.syllables.copy()
    syllables[at] = readings[np.arange(len(at)), scores.argmax(axis=1)]
    return syllables
