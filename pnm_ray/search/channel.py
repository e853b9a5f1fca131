"""What one decoder's output says about the phones that were meant, as the search's costs."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pnm_ray.kernels import compiled
from pnm_ray.search.errors import ErrorModel
from pnm_ray.search.frames import Heard, usual_temperature

# However likely a missing phone is, the search must not be paid for adding it.
_LEAST_DROP = 0.5
# Logits that have shown no doubt at all so far are taken for clean: errors then cost this much more.
_CALM_SURCHARGE, _CALM_DOUBT = 1.5, 0.01
_OPENING_SLOTS = 3.0
NO_SURCHARGES = np.zeros(0, np.float32)


@dataclass(frozen=True)
class Channel:
    """How far to believe one decoder. `pnm tune` fits all of it. Costs are in nats."""

    errors: ErrorModel
    # What an error costs beyond the model's figure: any error, one with a word boundary, and one at the row's start.
    surcharge: float = 0.0
    boundary_surcharge: float = 0.0
    opening_surcharge: float = 0.0
    # For each phone fewer that is read.
    blank_penalty: float = 0.0
    # Logits are divided by this, and by a temperature that follows from their spread.
    temperature: float = 1.0
    # Beside other decoders.
    weight: float = 1.0

    def costs(
        self, heard: Heard, start: int, end: int, correct: str, surcharges: np.ndarray = NO_SURCHARGES
    ) -> tuple[np.ndarray, np.ndarray]:
        """`emit` and `drop` of the search's `Costs`, for these slots. `surcharges` add to errors in each of them."""
        is_exact = correct == "never"
        weights = _Weights(
            math.inf if is_exact else float(self.surcharge),
            float(self.boundary_surcharge),
            float(self.opening_surcharge),
            _CALM_SURCHARGE if correct == "auto" else 0.0,
            0.0 if is_exact and not heard.from_logits else float(self.blank_penalty),
            float(self.temperature),
        )
        emit, drop = np.empty((2, end - start + 1, self.errors.placed.shape[1]), np.float32)
        _weigh(*heard[:4], *self.errors.tables, weights, surcharges, start, emit[:-1], drop)
        if not heard.marks_words:
            drop[:, -1] = 0
        return emit[:-1], drop


class _Weights(NamedTuple):
    surcharge: float
    boundary: float
    opening: float
    calm: float
    blank: float
    temperature: float


@compiled(inline="always")
def _cost(chance: float) -> float:
    return -math.log(chance) if chance > 0 else math.inf


@compiled(nogil=True, _nrt=False)
def _weigh(
    ids: np.ndarray, rivals: np.ndarray, hidden: np.ndarray, slots: np.ndarray, placed: np.ndarray, dropped: np.ndarray,
    inserted: np.ndarray, weights: _Weights, surcharges: np.ndarray, start: int, emit: np.ndarray, drop: np.ndarray,
) -> None:  # fmt: skip
    boundary, from_logits = drop.shape[1] - 1, len(hidden) > 0
    edge_rate = math.exp(-weights.boundary)
    for row in range(len(drop)):
        slot = start + row
        before = ids[slot - 1] if slot else boundary
        written = ids[slot] if slot < len(ids) else boundary
        after = ids[slot + 1] if slot + 1 < len(ids) else boundary
        surcharge, sharpness = weights.surcharge + weights.opening * math.exp(-slot / _OPENING_SLOTS), 1.0
        if len(surcharges):
            surcharge += surcharges[min(row, len(surcharges) - 1)]
        if from_logits and len(slots):
            record = slots[min(slot, len(slots) - 1)]
            surcharge += weights.calm * math.exp(-record.doubt / _CALM_DOUBT)
            sharpness = 1 / (weights.temperature * usual_temperature(record.spread))
        rate = math.exp(-surcharge)
        drop[row, 0] = math.inf
        for said in range(1, boundary + 1):
            chance = dropped[before, written, said] * rate * (edge_rate if said == boundary else 1)
            if from_logits:
                chance += math.exp(-hidden[slot, said] * sharpness)
            drop[row, said] = max(_cost(chance) - weights.blank * (said != boundary), _LEAST_DROP)
        if row == len(emit):
            break
        confusions = placed[(before == boundary) + 2 * (after == boundary), written]
        for said in range(boundary + 1):
            if said == written:
                chance = 1 - (1 - confusions[said]) * min(rate, 1)
            else:
                chance = (confusions[said] if said else inserted[before, after, written]) * rate
                chance *= edge_rate if said == boundary or written == boundary else 1
                if from_logits:
                    chance += math.exp(-rivals[slot, said] * sharpness)
            phones_lost = int(written != boundary) - int(0 < said < boundary)
            emit[row, said] = _cost(chance) + weights.blank * phones_lost
