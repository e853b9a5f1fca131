"""Finding the ids of short strings without making a Python object for each."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from pnm_ray.buffers import int_array, int_values, string_array, string_parts

# Below this many strings, Python is quicker than the arrays.
FEW = 200

_SLOT_BITS = 20
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class ShortStringCache:
    """A hash table in which the first string to reach a slot keeps it.

    `learn` gives ids to the strings that take a slot, and sees each once. `find` is asked for the rest each time.
    """

    def __init__(self, learn: Callable[[pa.Array], np.ndarray], find: Callable[[list[str]], np.ndarray]) -> None:
        self._find = find
        self._short, self._long = _KeyTable(16, learn), _KeyTable(32, learn)

    def __call__(self, offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
        """The id of each of the strings that `offsets` marks out in `data`."""
        strings = string_array(offsets, data)
        if len(strings) < FEW:
            return self._find(strings.to_pylist())
        ids = self._short(strings)
        missed = np.flatnonzero(ids < 0)
        # Where a letter takes two bytes, a third of all words are too long for the first table.
        if missed.size > len(strings) // 20:
            ids[missed] = self._long(strings.take(int_array(missed)))
            missed = missed[ids[missed] < 0]
        if missed.size:
            encoded = strings.take(int_array(missed)).dictionary_encode()
            ids[missed] = self._find(encoded.dictionary.to_pylist()).take(int_values(encoded.indices))
        return ids


class _KeyTable:
    """Holds strings of up to `key_bytes` bytes, which is 16 or 32."""

    def __init__(self, key_bytes: int, learn: Callable[[pa.Array], np.ndarray]) -> None:
        self._key_bytes, self._learn = key_bytes, learn
        self._keys = np.zeros((1 << _SLOT_BITS, key_bytes // 8), np.uint64)
        # One more than the id, so that an empty slot is zero and costs no memory until it is used.
        self._ids = np.zeros(1 << _SLOT_BITS, np.int32)
        # By a string's length, what fills its key out. UTF-8 never holds 0xFF, and a string too long is all filling.
        filling = [[0] * length + [0xFF] * (key_bytes - length) for length in (*range(key_bytes + 1), 0)]
        self._filling = np.array(filling, np.uint8).view(np.uint64)

    def __call__(self, strings: pa.Array) -> np.ndarray:
        """The id of each string that has a slot or can take one, and otherwise -1."""
        offsets, data = string_parts(strings)
        lengths = np.diff(offsets)
        keys, slots = self._keys_and_slots(offsets[:-1], lengths, data)
        ids = self._held(keys, slots)
        missed = np.flatnonzero(ids < 0)
        vacant = missed[(self._ids.take(slots[missed]) == 0) & (lengths[missed] <= self._key_bytes)]
        if vacant.size:
            taken, firsts = np.unique(slots[vacant], return_index=True)
            self._ids[taken] = self._learn(strings.take(int_array(vacant[firsts]))) + 1
            self._keys[taken] = keys[vacant[firsts]]
            ids[vacant] = self._held(keys[vacant], slots[vacant])
        return ids

    def _held(self, keys: np.ndarray, slots: np.ndarray) -> np.ndarray:
        differs = (self._keys.take(slots, axis=0) != keys).view(f"u{keys.shape[1]}").ravel()
        return self._ids.take(slots) * (differs == 0) - 1

    def _keys_and_slots(
        self, starts: np.ndarray, lengths: np.ndarray, data: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        padded = np.concatenate([data, np.zeros(self._key_bytes, np.uint8)])
        windows = np.ndarray((len(data) + 1,), f"V{self._key_bytes}", padded, strides=(1,))
        keys = windows[starts].view(np.uint64).reshape(len(starts), -1)
        keys |= self._filling.take(lengths, axis=0, mode="clip")
        slots = keys[:, 0] * _MIXERS[0]
        for part in keys.T[1:]:
            slots ^= slots >> np.uint64(29)
            slots += part
            slots *= _MIXERS[1]
        slots >>= np.uint64(64 - _SLOT_BITS)
        return keys, slots.view(np.int64)
