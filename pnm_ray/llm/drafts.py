"""Speculative drafts: how much of one to offer, and where to take it up again after the model has left it."""

from dataclasses import dataclass

import numpy as np

_LOOK_BACK, _LOOK_AHEAD, _MATCHED_TOKENS = 8, 16, 6
_LENGTHS = np.arange(257)


def realign(draft: list[int], place: int, output: list[int]) -> int:
    """Where the draft goes on, when the last token of `output` was expected to lead to `place`."""

    def fit(candidate: int) -> tuple[int, int]:
        most = min(_MATCHED_TOKENS, candidate, len(output))
        matched = next((back for back in range(most) if draft[candidate - 1 - back] != output[-1 - back]), most)
        distance = abs(candidate - place)
        # One token in common says little, unless it is right beside.
        return matched if matched > 1 or distance < 2 else 0, -distance

    # The draft's last token ends the answer, and is always left to offer.
    last = len(draft) - 1
    return max(range(min(max(place - _LOOK_BACK, 0), last), min(place + _LOOK_AHEAD, last) + 1), key=fit)


@dataclass
class Acceptance:
    """Of the draft tokens that the model has judged, those that it would have chosen itself."""

    accepted: int = 0
    rejected: int = 0

    @property
    def rate(self) -> float:
        return self.accepted / max(1, self.accepted + self.rejected)

    def best_length(self, overhead: float) -> int:
        """The draft length that gains the most tokens for its cost, when a pass costs `overhead` tokens anyway."""
        rate = (self.accepted + 50) / (self.accepted + self.rejected + 51)
        return int(np.argmax((1 - rate ** (_LENGTHS + 1)) / (overhead + _LENGTHS + 1)))
