"""Edit distances between sequences of words, phones or characters, and the rates made of them."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from pnm_ray.evaluation.long_rows import Codes, pieces
from pnm_ray.evaluation.words import scored_words

# A string is a sequence of characters.
Units = Sequence[str] | Sequence[bytes] | Sequence[int]

_RESAMPLES = 2000


def _coded(pairs: Iterable[tuple[Units, Units]]) -> Iterator[tuple[Codes, Codes]]:
    # RapidFuzz compares the items of lists by their hashes, which is exact only for integers.
    codes: dict[object, int] = defaultdict(itertools.count().__next__)
    for first, second in pairs:
        if isinstance(first, str | bytes) and isinstance(second, type(first)):
            yield first, second
        else:
            yield [codes[unit] for unit in first], [codes[unit] for unit in second]


def edit_distances(references: Iterable[Units], hypotheses: Iterable[Units]) -> np.ndarray:
    """Substitutions, deletions and insertions, summed for each pair."""
    pairs = _coded(zip(references, hypotheses, strict=True))
    return np.fromiter((sum(itertools.starmap(Levenshtein.distance, pieces(*pair))) for pair in pairs), np.int64)


def error_rate(references: Sequence[Units], hypotheses: Sequence[Units]) -> float:
    """Summed edits over summed reference length."""
    return int(edit_distances(references, hypotheses).sum()) / max(1, sum(map(len, references)))


def word_error_rate(references: Iterable[str], hypotheses: Iterable[str | None]) -> float:
    """The competition's WER. A missing hypothesis has every word deleted."""
    return error_rate([scored_words(text) for text in references], [scored_words(text or "") for text in hypotheses])


def confusions(references: Sequence[Units], hypotheses: Sequence[Units]) -> Counter[tuple[object, object]]:
    """How often each (reference, hypothesis) pair is an edit. None is the missing side of a deletion or insertion."""
    counts: Counter[tuple[object, object]] = Counter()
    pairs = list(zip(references, hypotheses, strict=True))
    for (reference, hypothesis), coded in zip(pairs, _coded(pairs), strict=True):
        start, other_start = 0, 0
        for first, second in pieces(*coded):
            for edit in Levenshtein.editops(first, second):
                wanted = None if edit.tag == "insert" else reference[start + edit.src_pos]
                counts[wanted, None if edit.tag == "delete" else hypothesis[other_start + edit.dest_pos]] += 1
            start, other_start = start + len(first), other_start + len(second)
    return counts


def bootstrap_interval(errors: np.ndarray, totals: np.ndarray, seed: int = 0) -> tuple[float, float]:
    """The 95% interval of `errors.sum() / totals.sum()` when rows are resampled."""
    # Drawing counts of the distinct rows is the same as drawing rows, and its cost hardly grows with the corpus.
    packed, counts = np.unique(errors.astype(np.int64) << 32 | totals.astype(np.int64), return_counts=True)
    kinds = np.stack([packed >> 32, packed & 0xFFFFFFFF], axis=1)
    generator = np.random.default_rng(seed)
    sums = np.array([generator.multinomial(len(errors), counts / len(errors)) @ kinds for _ in range(_RESAMPLES)])
    low, high = np.quantile(sums[:, 0] / np.maximum(sums[:, 1], 1), [0.025, 0.975])
    return float(low), float(high)
