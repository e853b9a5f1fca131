"""g2p_en's encoder-decoder for unknown words, run on many words at once."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from pnm_ray.lang.en.dictionary import DATA
from pnm_ray.lexicon.shipped import load_arrays
from pnm_ray.phones import UNSTRESSED, VOWELS

_UNKNOWN_LETTER, _WORD_END = 1, 2
_START, _END = 2, 3
_MAX_PHONES = 20
_LETTERS = bytes(code - ord("a") + 3 if ord("a") <= code <= ord("z") else _UNKNOWN_LETTER for code in range(256))
_PHONES = ["", "", "", "", *sorted(phone for phone in UNSTRESSED if phone not in VOWELS or phone == "UW")]
# Words are batched so that late steps still have many, and a step is done in blocks that stay in the processor's cache.
_BATCH = 2048
_BLOCK = 256
# A matrix product rounds differently with its batch size. A choice closer than this is made again on the word alone,
# as g2p_en makes it, so that the batch never changes a result.
_CLOSE_CALL = 1e-3


class _Cell:
    def __init__(self, weights: dict[str, np.ndarray], side: str) -> None:
        # Row by row, to round as g2p_en does.
        rows = [row[None] @ weights[f"{side}_w_ih"].T for row in weights[f"{side}_emb"]]
        self._inputs = np.concatenate(rows) + weights[f"{side}_b_ih"]
        self._weight = weights[f"{side}_w_hh"].T
        self._bias = weights[f"{side}_b_hh"]
        self.size = len(self._weight)

    def step(self, symbols: np.ndarray, states: np.ndarray) -> np.ndarray:
        """Advance `states` in place."""
        size = -(-len(states) // -(-len(states) // _BLOCK))
        for start in range(0, len(states), size):
            self._advance(symbols[start : start + size], states[start : start + size])
        return states

    def _advance(self, symbols: np.ndarray, state: np.ndarray) -> None:
        size = self.size
        inputs = self._inputs.take(symbols, axis=0)
        hidden = state @ self._weight
        hidden += self._bias
        gates = inputs[:, : 2 * size] + hidden[:, : 2 * size]
        np.exp(np.negative(gates, out=gates), out=gates)
        gates += 1
        np.divide(1, gates, out=gates)
        reset, update = gates[:, :size], gates[:, size:]
        new = reset * hidden[:, 2 * size :]
        new += inputs[:, 2 * size :]
        np.tanh(new, out=new)
        new *= 1 - update
        state *= update
        state += new


class Gru:
    def __init__(self) -> None:
        weights = load_arrays(DATA / "g2p_en_gru.npz")
        self._encoder, self._decoder = _Cell(weights, "enc"), _Cell(weights, "dec")
        self._output, self._output_bias = weights["fc_w"].T, weights["fc_b"]

    def __call__(self, words: Sequence[str]) -> list[list[str]]:
        """The phones, with stress, of each lower-case word."""
        # In alphabetical order, the words of a batch share beginnings, which are encoded once.
        ordered = sorted(set(words))
        found = {}
        with np.errstate(over="ignore"):
            for start in range(0, len(ordered), _BATCH):
                batch = ordered[start : start + _BATCH]
                outputs, margins = self._decode(self._encode(batch))
                for word, output, margin in zip(batch, outputs, margins, strict=True):
                    symbols = self._decode(self._encode([word]))[0][0] if margin < _CLOSE_CALL else output
                    found[word] = [_PHONES[symbol] for symbol in symbols if symbol > _END]
        return [found[word] for word in words]

    def _encode(self, words: list[str]) -> np.ndarray:
        spelt = [word.encode("ascii", "replace").translate(_LETTERS) + bytes([_WORD_END]) for word in words]
        letters = np.array(spelt).view(np.uint8).reshape(len(words), -1)
        final = np.empty((len(words), self._encoder.size), np.float32)
        states = np.zeros((1, self._encoder.size), np.float32)
        active, parents = np.arange(len(words)), np.zeros(len(words), np.int64)
        for column in letters.T:
            symbols = column[active]
            branches, parents = np.unique(parents << 8 | symbols, return_inverse=True)
            states = self._encoder.step(branches & 0xFF, states[branches >> 8])
            ended = symbols == _WORD_END
            final[active[ended]] = states[parents[ended]]
            active, parents = active[~ended], parents[~ended]
        return final

    def _decode(self, states: np.ndarray) -> tuple[list[list[int]], list[float]]:
        """Each word's symbols, and the smallest lead that a chosen symbol had over the next best."""
        outputs = np.zeros((len(states), _MAX_PHONES), np.int64)
        margins = np.full(len(states), np.inf)
        active, symbols = np.arange(len(states)), np.full(len(states), _START)
        for step in range(_MAX_PHONES):
            states = self._decoder.step(symbols, states)
            logits = states @ self._output + self._output_bias
            symbols = logits.argmax(axis=1)
            chosen = np.arange(len(active)), symbols
            best = logits[chosen]
            logits[chosen] = -np.inf
            margins[active] = np.minimum(margins[active], best - logits.max(axis=1))
            outputs[active, step] = symbols
            going = symbols != _END
            active, symbols, states = active[going], symbols[going], states[going]
            if not active.size:
                break
        return outputs.tolist(), margins.tolist()


@cache
def gru() -> Gru:
    return Gru()
