"""Simulated CTC logits, for tests that must run without the data folder."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from pnm_ray.phones import ID_SYMBOLS, parse_ids

CLASSES = len(ID_SYMBOLS)
TEXTS = ["how are you doing today", "we went to the store"]


def simulate(heard, generator, said=None):
    """Frames whose greedy reading is `heard`. Where it differs from `said`, the right class is often close behind."""
    heard = parse_ids(heard)
    rivals, dropped = {}, {}
    for kind, at, to in Levenshtein.editops(parse_ids(said), heard).as_list() if said else ():
        if kind == "delete":
            dropped[to] = parse_ids(said)[at]
        else:
            rivals[to] = parse_ids(said)[at] if kind == "replace" else 0
    runs = []
    for at, number in enumerate(heard):
        runs += [(0, dropped.get(at), generator.integers(1, 4)), (number, rivals.get(at), generator.integers(1, 3))]
    frames = []
    for best, rival, length in [*runs, (0, None, 3)]:
        run = generator.normal(0, 1.5, (length, CLASSES))
        # A decoder has doubts about right answers too.
        doubted, lead = (generator.integers(CLASSES), 2 + generator.exponential(4)) if rival is None else (rival, 0.1)
        top = max(run.max(), 9) + 1
        run[length // 2, doubted] = top - lead - generator.exponential(3)
        run[:, best] = top
        frames.append(run)
    return np.concatenate(frames).astype(np.float32)
