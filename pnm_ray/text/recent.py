"""Finding the ids of short strings without making a Python object for each."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from pnm_ray.buffers import int_array, int_values, string_array

# Below this many strings, Python is quicker than the arrays.
FEW = 200

_KEY_BYTES = 16
_SLOT_BITS = 20
# By a string's length, what fills its key out. UTF-8 never holds 0xFF, and a string too long for a key is all filling.
_FILLING = np.array(
    [[0] * length + [0xFF] * (_KEY_BYTES - length) for length in (*range(_KEY_BYTES + 1), 0)], np.uint8
).view(np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class ShortStringCache:
    """A hash table in which the first string to reach a slot keeps it.

    `learn` gives ids to the strings that take a slot, and sees each once. `find` is asked for the rest each time.
    """

    def __init__(self, learn: Callable[[pa.Array], np.ndarray], find: Callable[[list[str]], np.ndarray]) -> None:
        self._learn, self._find = learn, find
        self._keys = np.zeros((1 << _SLOT_BITS, 2), np.uint64)
        # One more than the id, so that an empty slot is zero and costs no memory until it is used.
        self._ids = np.zeros(1 << _SLOT_BITS, np.int32)

    def __call__(self, offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
        """The id of each of the strings that `offsets` marks out in `data`."""
        strings = string_array(offsets, data)
        if len(strings) < FEW:
            return self._find(strings.to_pylist())
        lengths = np.diff(offsets)
        keys, slots = _keys_and_slots(offsets[:-1], lengths, data)
        ids = self._held(keys, slots)
        missed = np.flatnonzero(ids < 0)
        vacant = missed[(self._ids.take(slots[missed]) == 0) & (lengths[missed] <= _KEY_BYTES)]
        if vacant.size:
            taken, firsts = np.unique(slots[vacant], return_index=True)
            self._ids[taken] = self._learn(strings.take(int_array(vacant[firsts]))) + 1
            self._keys[taken] = keys[vacant[firsts]]
            ids[vacant] = self._held(keys[vacant], slots[vacant])
            missed = missed[ids[missed] < 0]
        if missed.size:
            encoded = strings.take(int_array(missed)).dictionary_encode()
            ids[missed] = self._find(encoded.dictionary.to_pylist()).take(int_values(encoded.indices))
        return ids

    def _held(self, keys: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """The id of each key that is in its slot, and otherwise -1."""
        differs = (self._keys.take(slots, axis=0) != keys).view(np.uint16).ravel()
        return self._ids.take(slots) * (differs == 0) - 1


def _keys_and_slots(starts: np.ndarray, lengths: np.ndarray, data: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = np.concatenate([data, np.zeros(_KEY_BYTES, np.uint8)])
    windows = np.ndarray((len(data),), f"V{_KEY_BYTES}", padded, strides=(1,))
    keys = windows[starts].view(np.uint64).reshape(-1, 2)
    keys |= _FILLING.take(lengths, axis=0, mode="clip")
    slots = keys[:, 0] * _MIXERS[0]
    slots ^= slots >> np.uint64(29)
    slots += keys[:, 1]
    slots *= _MIXERS[1]
    slots >>= np.uint64(64 - _SLOT_BITS)
    return keys, slots.view(np.int64)
