"""How well the audio bears out each word, and the transcript as a whole, from 0 to 1."""

import numpy as np

from pnm_ray.alignment.hmm.search import Visits, is_speech
from pnm_ray.alignment.hmm.states import FILLER, NAT, PHONE_OF, STATES_PER_PHONE

# A word whose phones cost this many nats a frame is as likely to be wrong as right.
_EVEN_COST, _SPREAD = 3.0, 0.6
_FRAMES_PER_WORD = 30
_LOWEST = 0.02


def phone_costs(costs: np.ndarray, visits: Visits) -> np.ndarray:
    """For each phone of the path, in nats a frame. Which of its states a frame is in does not count."""
    lengths, spoken = np.diff(visits.frames), PHONE_OF[visits.classes] >= 0
    frames = np.flatnonzero(np.repeat(spoken, lengths))
    durations = lengths[spoken].reshape(-1, STATES_PER_PHONE).sum(axis=1)
    first_states = np.repeat(visits.classes[spoken][::STATES_PER_PHONE], durations)
    paid = np.min([costs[frames, first_states + part] for part in range(STATES_PER_PHONE)], axis=0)
    return np.bincount(np.repeat(np.arange(len(durations)), durations), paid) / (durations * NAT)


def word_scores(phones: np.ndarray, words: np.ndarray, count: int) -> np.ndarray:
    """From the phones' costs and the words that they are in. A word that was skipped scores 0."""
    lengths = np.bincount(words, minlength=count)
    mean = np.bincount(words, phones, count) / np.maximum(lengths, 1)
    return (lengths > 0) / (1 + np.exp((mean - _EVEN_COST) / _SPREAD))


def overall_score(scores: np.ndarray, costs: np.ndarray, visits: Visits) -> float:
    """The words' geometric mean. Speech that the transcript lacks counts as so many wrong words."""
    unexplained = is_speech(costs)[np.repeat(visits.classes == FILLER, np.diff(visits.frames))].sum() / _FRAMES_PER_WORD
    logs = np.log(np.maximum(scores, _LOWEST)).sum() + unexplained * np.log(_LOWEST)
    return float(max(0, np.exp(logs / (len(scores) + unexplained)) - _LOWEST) / (1 - _LOWEST))
