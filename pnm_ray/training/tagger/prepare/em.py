"""Learning which symbols stand for which, by expectation-maximisation over monotone alignments."""

import random
from collections.abc import Sequence

import numpy as np

from pnm_ray.kernels import compiled
from pnm_ray.kit.alignment import Aligner
from pnm_ray.kit.records import Symbols

_ITERATIONS = 8
_MOST_PAIRS = 200_000
_MOST_CELLS = 20_000_000
# From this many words on, a label that only one of them needs is taken for a slip or an abbreviation.
_LARGE_LEXICON = 20_000


def learn_aligner(pairs: Sequence[tuple[Symbols, Symbols]], longest_label: int) -> Aligner:
    """Fit P(label | symbol) to (input, output) pairs; a label has from 0 to `longest_label` output symbols."""
    if len(pairs) > _MOST_PAIRS:
        pairs = random.Random(0).sample(pairs, _MOST_PAIRS)
    symbols: dict[str, int] = {}
    runs: dict[Symbols, int] = {}
    sources = np.array([symbols.setdefault(symbol, len(symbols)) for source, _ in pairs for symbol in source])
    sizes = range(longest_label + 1)
    run_at = np.fromiter(
        (
            runs.setdefault(target[start : start + size], len(runs)) if start + size <= len(target) else -1
            for _, target in pairs
            for start in range(len(target) + 1)
            for size in sizes
        ),
        np.int32,
    ).reshape(-1, len(sizes))
    # Only the commonest runs can be labels, which bounds the table.
    kept = np.argsort(-np.bincount(run_at[run_at >= 0]), kind="stable")[: _MOST_CELLS // len(symbols)]
    renumbered = np.full(len(runs) + 1, -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    run_at = renumbered[run_at]
    every_run = list(runs)
    labels = [every_run[index] for index in kept]

    lengths = np.array([(len(source), len(target)) for source, target in pairs])
    # Without a standing cost for long labels, rare symbols would swallow their neighbours' output.
    prior = np.array([0.3 ** abs(len(label) - 1) for label in labels], np.float32)[:, None]
    probabilities = np.ones((len(labels), len(symbols)), np.float32)
    for _ in range(_ITERATIONS):
        counts = _expected_counts(sources, run_at, lengths, probabilities * prior)
        probabilities = (counts / np.maximum(counts.sum(0), 1e-9)).astype(np.float32)

    least = 1.5 if len(pairs) >= _LARGE_LEXICON else 0.3
    names = list(symbols)
    table: dict[str, dict[Symbols, float]] = {}
    for label, symbol in zip(*np.nonzero((counts >= least) | (probabilities > 0.2)), strict=True):
        score = np.log(probabilities[label, symbol] * prior[label, 0])
        table.setdefault(names[symbol], {})[labels[label]] = round(float(score), 2)
    return Aligner(table)


@compiled()
def _expected_counts(sources: np.ndarray, run_at: np.ndarray, lengths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Forward-backward. `run_at[position, size]` is the label that starts at a target position, or -1."""
    counts = np.zeros(weights.shape)
    source_start = target_start = 0
    for pair in range(len(lengths)):
        rows, columns = lengths[pair, 0], lengths[pair, 1]
        forward = np.zeros((rows + 1, columns + 1))
        backward = np.zeros((rows + 1, columns + 1))
        forward[0, 0] = 1.0
        for i in range(rows):
            symbol = sources[source_start + i]
            for j in range(columns + 1):
                if forward[i, j] > 0:
                    for size in range(run_at.shape[1]):
                        label = run_at[target_start + j, size]
                        if label >= 0:
                            forward[i + 1, j + size] += forward[i, j] * weights[label, symbol]
        if forward[rows, columns] > 1e-300:
            backward[rows, columns] = 1.0 / forward[rows, columns]
            for i in range(rows - 1, -1, -1):
                symbol = sources[source_start + i]
                for j in range(columns + 1):
                    if forward[i, j] > 0:
                        for size in range(run_at.shape[1]):
                            label = run_at[target_start + j, size]
                            if label >= 0 and backward[i + 1, j + size] > 0:
                                onward = weights[label, symbol] * backward[i + 1, j + size]
                                backward[i, j] += onward
                                counts[label, symbol] += forward[i, j] * onward
        source_start += rows
        target_start += columns + 1
    return counts
