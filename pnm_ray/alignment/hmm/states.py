"""The network's classes, and the matrix of costs that the search reads: a row per frame, a byte per class."""

import numpy as np

from pnm_ray.phones import ARPABET, UNSTRESSED

STATES_PER_PHONE = 3
PAUSE = 0
CLASSES = 1 + STATES_PER_PHONE * len(ARPABET)
# A column beyond the network's: any sound that the transcript does not account for.
FILLER = CLASSES
# A cost is a negative log-probability, in this many steps to the nat.
NAT = 16
# Right text costs well under this much a frame, and wrong text more.
_FILLER_COST = 3.0

FIRST_STATE = {written: 1 + STATES_PER_PHONE * ARPABET.index(phone) for written, phone in UNSTRESSED.items()}
# Each class's index in ARPABET; -1 for a pause or filler.
PHONE_OF = np.array([-1, *np.repeat(range(len(ARPABET)), STATES_PER_PHONE), -1], np.int8)


def to_costs(log_probabilities: np.ndarray) -> np.ndarray:
    costs = np.empty((len(log_probabilities), CLASSES + 1), np.uint8)
    costs[:, :CLASSES] = np.minimum(log_probabilities * np.float32(-NAT) + np.float32(0.5), np.float32(255))
    costs[:, FILLER] = np.minimum(costs[:, PAUSE], round(_FILLER_COST * NAT))
    return costs
