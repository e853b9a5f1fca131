"""The tiny networks that score words and sharpen boundaries: one hidden layer, and one number out."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

DATA = Path(__file__).parent / "data"


class Perceptron(NamedTuple):
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    @staticmethod
    @cache
    def shipped(name: str) -> "Perceptron":
        with np.load(DATA / name) as stored:
            return Perceptron(**stored)

    def __call__(self, evidence: np.ndarray) -> np.ndarray:
        hidden = np.maximum(evidence.reshape(-1, evidence.shape[-1]) @ self.hidden + self.hidden_bias, 0)
        return np.asarray(hidden @ self.output + self.output_bias).reshape(evidence.shape[:-1])
