"""Reading the binary trigram format of CMU Sphinx, which its Python package cannot list."""

from pathlib import Path

import numpy as np

from pnm_ray.ngram.arpa import assemble
from pnm_ray.ngram.model import MARKERS

MAGIC = b"Trie Language Model"
# Its logarithms have the base 1.0001.
NATS = -np.log(1.0001)
UNIGRAM = np.dtype([("log", "f4"), ("backoff", "f4"), ("next", "u4")])


def bit_fields(data, start, rows, widths):
    """Columns of numbers packed with no gaps, and where their block ends."""
    size = (rows * sum(widths) + 7) // 8 + 8
    words = np.ndarray(size - 7, "<u8", data, start, strides=(1,))
    columns, at = [], np.arange(rows, dtype=np.uint64) * np.uint64(sum(widths))
    for width in widths:
        columns.append((words[at >> 3] >> (at & 7) & (1 << width) - 1).astype(np.int64))
        at += np.uint64(width)
    return columns, start + size


def read_sphinx_lm(path, rename):
    """The model, with each word as `rename` gives it. N-grams of a word that it gives as None are left out."""
    data = Path(path).read_bytes()
    assert data.startswith(MAGIC + b"\3")
    ones, twos, threes, _ = np.frombuffer(data, "u4", 4, len(MAGIC) + 1).tolist()
    at = len(MAGIC) + 17
    bigram_logs, bigram_backoffs, trigram_logs = np.frombuffer(data, "f4", 3 << 16, at).reshape(3, -1)
    at += 12 << 16
    unigrams = np.frombuffer(data, UNIGRAM, ones + 1, at)
    widths = (ones.bit_length(), 16, 16, threes.bit_length())
    (before, backoff, log, onward), at = bit_fields(data, at + unigrams.nbytes, twos + 1, widths)
    (earliest, trigram_log), at = bit_fields(data, at, threes + 1, (ones.bit_length(), 16))
    names = [rename(name) for name in data[at + 4 :].decode().split("\0")[:ones]]

    # The trie runs from a word back through its history.
    last = np.repeat(np.arange(ones), np.diff(unigrams["next"]))
    bigrams = np.column_stack([before[: len(last)], last])
    owner = np.repeat(np.arange(len(last)), np.diff(onward[: len(last) + 1]))
    ngrams = [np.arange(ones)[:, None], bigrams, np.column_stack([earliest[: len(owner)], bigrams[owner]])]
    numbers = [
        np.array([unigrams["log"], unigrams["backoff"]])[:, :ones],
        np.array([bigram_logs[log], bigram_backoffs[backoff]])[:, : len(last)],
        np.array([trigram_logs[trigram_log], np.zeros(threes + 1)])[:, : len(owner)],
    ]
    words = list(dict.fromkeys([*MARKERS, *filter(None, names)]))
    index = {word: number for number, word in enumerate(words)}
    ids = np.array([index.get(name, -1) for name in names], np.int32)
    kept = [(ids[rows] >= 0).all(axis=1) for rows in ngrams]
    return assemble(
        words,
        [ids[rows[mask]] for rows, mask in zip(ngrams, kept, strict=True)],
        [NATS * values[:, mask] for values, mask in zip(numbers, kept, strict=True)],
    )
