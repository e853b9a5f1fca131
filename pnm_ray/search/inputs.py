"""A row as the search takes it: one decoder's output, or several decoders' together."""

import functools
from collections.abc import Sequence

import numpy as np

from pnm_ray.search.channel import NO_SURCHARGES, Channel
from pnm_ray.search.ensemble import Evidence, joined
from pnm_ray.search.frames import Heard

# Decoders disagree, so even under `--correct never` one of them must be able to be wrong.
_RELUCTANCE = 8.0


class SearchInput:
    def __init__(self, heard: Heard, channel: Channel) -> None:
        self.heard, self._channel = heard, channel
        # The likeliest id of each slot.
        self.ids = heard.ids.tobytes()
        # A lone string may be clean, and is then read as it stands.
        self.is_string = not heard.from_logits

    def costs(
        self, start: int, end: int, correct: str, surcharges: np.ndarray = NO_SURCHARGES
    ) -> tuple[np.ndarray, np.ndarray]:
        return self._channel.costs(self.heard, start, end, correct, surcharges)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a word's slots begin and end, without boundaries: in frames, or for a string in phones."""
        ids, boundary = self.heard.ids, self.heard.ids[-1]
        own = [at for at in range(start, end) if ids[at] != boundary] or [min(start, len(ids) - 1)]
        if self.heard.from_logits:
            return int(self.heard.slots[own[0]]["start"]), int(self.heard.slots[own[-1]]["end"])
        return int(self._phones_before[own[0]]), int(self._phones_before[own[-1] + 1])

    @functools.cached_property
    def _phones_before(self) -> np.ndarray:
        return np.append(0, np.cumsum(self.heard.ids != self.heard.ids[-1]))


class JointInput(SearchInput):
    """Spans are those of the first decoder."""

    def __init__(self, outputs: Sequence[tuple[Heard, Channel]], correct: str) -> None:
        super().__init__(*outputs[0])
        self._evidence = functools.reduce(joined, [_evidence(*output, correct) for output in outputs])
        emit = self._evidence.emit
        ids = emit.argmin(axis=1).astype(np.uint8)
        ids[-1] = emit.shape[1] - 1
        self.ids, self.is_string = ids.tobytes(), False

    def costs(
        self, start: int, end: int, correct: str, surcharges: np.ndarray = NO_SURCHARGES
    ) -> tuple[np.ndarray, np.ndarray]:
        return self._evidence.emit[start:end], self._evidence.drop[start : end + 1]

    def span(self, start: int, end: int) -> tuple[int, int]:
        places = self._evidence.places
        return super().span(places[start], places[end] if end < len(places) else len(self.heard.ids))


def _evidence(heard: Heard, channel: Channel, correct: str) -> Evidence:
    surcharges = np.full(1, _RELUCTANCE * (correct == "never"), np.float32)
    emit, drop = channel.costs(heard, 0, len(heard.ids), "auto" if correct == "never" else correct, surcharges)
    weight = np.float32(channel.weight)
    return Evidence(emit * weight, drop * weight, np.arange(len(emit)))


def search_input(outputs: Sequence[tuple[Heard, Channel]], correct: str) -> SearchInput:
    """A decoder that wrote nothing for a trial has no say in it."""
    outputs = [output for output in outputs if len(output[0].ids)] or outputs[:1]
    return JointInput(outputs, correct) if len(outputs) > 1 else SearchInput(*outputs[0])
