"""Phones with the errors of a neural decoder, drawn from the confusions that `pnm decode` corrects."""

import numpy as np

from pnm_ray.lang.en.decoding.errors import error_model
from pnm_ray.llm.prompts import tidy_phones
from pnm_ray.phones import SILENCE_ID

# Real errors come in bursts. Each word scales its error rates by a gamma variable of this shape and a mean of 1.
_BURST_SHAPE = 1.0
_MOST_WRONG = 0.9


def corrupt(phones: bytes, generator: np.random.Generator) -> bytes:
    """Substitute, drop and insert phones and silences."""
    confusion = error_model().confusion
    said = np.frombuffer(phones, np.uint8)
    word = np.cumsum(said == SILENCE_ID)
    severity = generator.gamma(_BURST_SHAPE, 1 / _BURST_SHAPE, word[-1] + 1)[word]
    # A gap, whose id is 0, stands before each phone: an insertion is a gap that is heard as something.
    slots = np.stack([np.zeros_like(said), said], axis=1).ravel()
    wrong = confusion[slots]
    wrong[np.arange(len(slots)), slots] = 0
    sums = wrong.cumsum(axis=1)
    chance = np.minimum(sums[:, -1] * severity.repeat(2), _MOST_WRONG)
    errs, which = generator.random((2, len(slots)))
    heard = np.where(errs < chance, (sums <= which[:, None] * sums[:, -1:]).sum(axis=1), slots)
    return tidy_phones(heard[heard > 0].tolist()) or phones
