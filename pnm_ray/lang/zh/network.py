"""g2pM's bidirectional LSTM, run on a few characters either side of each polyphone, for many at once."""

from collections.abc import Mapping

import numpy as np

from pnm_ray.lang.cjk.cutting import CODE_LIMIT

_NEWLINE = ord("\n")
# Rows of the embedding: for a character that the network lacks, and for the start and the end of a line.
UNKNOWN, LINE_START, LINE_END = range(3)
# Characters read on each side. More changed nothing measurable.
_WINDOW = 10
_BATCH = 512
# The network is never trusted to rule a reading out.
_LEAST_CHANCE = 1e-3


class PolyphoneNetwork:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rows = np.full(CODE_LIMIT, UNKNOWN, np.int16)
        self._rows[arrays["network_characters"]] = LINE_END + 1 + np.arange(len(arrays["network_characters"]))
        embedding = arrays["network_embedding"] * arrays["network_embedding_step"]
        # For each direction, what each character adds to the gates: input, forget, output and candidate.
        self._inputs = embedding @ arrays["network_input"] + arrays["network_gate_bias"][:, None]
        self._recurrent = arrays["network_recurrent"]
        self._hidden, self._hidden_bias = arrays["network_hidden"], arrays["network_hidden_bias"]
        # A row for each syllable, with its bias last.
        self._output = arrays["network_output"].astype(np.float32)

    def log_chances(self, codes: np.ndarray, at: np.ndarray, readings: np.ndarray) -> np.ndarray:
        """For each position `at`, the log probability of each syllable in its row of `readings`."""
        logits = np.empty(readings.shape, np.float32)
        for start in range(0, len(at), _BATCH):
            batch = slice(start, start + _BATCH)
            states = np.hstack([self._state(codes, at[batch], direction) for direction in range(2)])
            hidden = np.maximum(states @ self._hidden + self._hidden_bias, 0)
            output = self._output[readings[batch]]
            logits[batch] = (output[..., :-1] @ hidden[..., None])[..., 0] + output[..., -1]
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.log(chances / chances.sum(axis=1, keepdims=True) + _LEAST_CHANCE)

    def _state(self, codes: np.ndarray, at: np.ndarray, backwards: int) -> np.ndarray:
        steps = np.arange(_WINDOW, -1, -1)[:, None]
        window = codes.take(at + steps if backwards else at - steps, mode="wrap")
        at_edge = window == _NEWLINE
        rows = np.where(at_edge, LINE_END if backwards else LINE_START, self._rows.take(window, mode="clip"))
        state, cell = np.zeros((2, len(at), len(self._recurrent[0])), np.float32)
        for step in range(len(window)):
            state[at_edge[step]] = cell[at_edge[step]] = 0
            gates = self._inputs[backwards].take(rows[step], axis=0)
            gates += state @ self._recurrent[backwards]
            # The three sigmoid gates' weights are stored halved: sigmoid(x) = (1 + tanh(x / 2)) / 2.
            let_in, kept, let_out, candidate = np.split(np.tanh(gates, out=gates), 4, axis=1)
            cell = ((1 + kept) * cell + (1 + let_in) * candidate) / 2
            state = (1 + let_out) * np.tanh(cell) / 2
        return state
