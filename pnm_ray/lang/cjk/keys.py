"""Text as arrays of code points, and integer keys for sequences of them."""

import numpy as np

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def text_of(codes: np.ndarray) -> str:
    return codes.astype(np.uint32, copy=False).tobytes().decode("utf-32-le")


def extended(keys: np.ndarray | int, values: np.ndarray) -> np.ndarray:
    """The 64-bit keys of sequences that are one value longer. Stored models depend on this formula."""
    mixed = values.astype(np.uint64)
    mixed += keys
    mixed *= _MULTIPLIER
    mixed ^= mixed >> np.uint64(29)
    return mixed


class KeyIndex:
    """Finds many keys at once among distinct, sorted, evenly spread unsigned keys."""

    def __init__(self, keys: np.ndarray) -> None:
        # The top bits of a key name a bucket that mostly holds one key or none: four times faster than a binary search.
        bits = len(keys).bit_length() + 1
        self._shift = keys.dtype.type(keys.itemsize * 8 - bits)
        sizes = np.bincount((keys >> self._shift).astype(np.intp), minlength=1 << bits)
        self._first = (np.cumsum(sizes) - sizes).astype(np.int32)
        self._keys = np.append(keys, keys.dtype.type(np.iinfo(keys.dtype).max))

    def find(self, queries: np.ndarray) -> np.ndarray:
        """The index of each query, or the number of keys where it is absent."""
        found = self._first.take((queries >> self._shift).astype(np.intp))
        behind = np.flatnonzero(self._keys.take(found) < queries)
        while behind.size:
            found[behind] += 1
            behind = behind[self._keys.take(found[behind]) < queries[behind]]
        return np.where(self._keys.take(found) == queries, found, len(self._keys) - 1)
