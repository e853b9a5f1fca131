"""From CTC frames to slots, each with the chances of every phone.

A run of frames with the same likeliest class becomes one slot, so repeats collapse before blanks go. A run of blanks
becomes a slot only if a phone may be hidden in it. The search then takes a step per phone rather than per frame.
"""

from collections.abc import Iterable

import numpy as np

from pnm_ray.decoding.logits.cells import CLASSES
from pnm_ray.errors import RowError
from pnm_ray.kernels import compiled
from pnm_ray.phones import SILENCE_ID
from pnm_ray.search.channel import Heard
from pnm_ray.search.lexicon import Lexicon

# The id that each class stands for.
_IDS = {
    "sil-last": np.arange(CLASSES),
    "sil-first": np.array([0, SILENCE_ID, *range(1, SILENCE_ID)]),
    "blank-last": np.array([*range(1, CLASSES), 0]),
}
# How much more like words, in nats, another order must make the phones than the usual one: in all, and for each.
_PLAIN_MARGIN, _PLAIN_MARGIN_EACH = 20.0, 0.75
# A phone less likely than this in a blank frame is left to the error model.
_FAINT = 0.03


def read_logits(logits: np.ndarray, order: str) -> Heard:
    """`logits` may also be log-probabilities or probabilities."""
    if logits.ndim == 3 and len(logits) == 1:
        logits = logits[0]
    if logits.ndim != 2 or logits.shape[1] != CLASSES or logits.dtype.kind not in "fiu":
        found = f"{' x '.join(map(str, logits.shape)) or 'one value'} of {logits.dtype}"
        raise RowError(f"wrong shape: logits must be numbers, frames x {CLASSES}, not {found}")
    if not len(logits):
        return Heard(b"")
    chances = _softmax(np.array(logits, np.float32, order="C"))
    chances = chances.take(np.argsort(_IDS[order]), axis=1)
    slots, ids = np.zeros((len(chances) + 1, CLASSES), np.float32), np.zeros(len(chances) + 1, np.uint8)
    count = _gather(chances, chances.argmax(axis=1), slots, ids)
    return Heard(ids[:count].tobytes(), slots[:count])


def _softmax(frames: np.ndarray) -> np.ndarray:
    highest, lowest = frames.max(axis=1, keepdims=True), frames.min(axis=1, keepdims=True)
    # A frame whose classes are all alike is padding.
    real = (highest != lowest)[:, 0]
    frames, highest = frames[real], highest[real]
    if not np.isfinite(highest).all():
        raise RowError("unreadable logits: they hold NaN or infinity")
    if not (frames.min(initial=0) >= 0 and np.allclose(frames.sum(axis=1), 1, atol=0.05)):
        frames = np.exp(frames - highest)
    return np.asarray(frames / frames.sum(axis=1, keepdims=True))


def likeliest_order(trials: Iterable[np.ndarray], lexicon: Lexicon) -> str:
    """The order of classes under which the trials' phones sound most like words: the usual one, unless it is plain."""
    costs, phones = dict.fromkeys(_IDS, 0.0), 0
    for logits in trials:
        if logits.ndim < 2 or logits.shape[-1] != CLASSES or logits.dtype.kind not in "fiu":
            continue
        best = logits.argmax(axis=-1).ravel()
        classes = best[np.diff(best, prepend=-1) != 0]
        phones += np.count_nonzero(classes)
        for name, ids in _IDS.items():
            words = ids[classes].astype(np.uint8).tobytes().replace(b"\0", b"").split(bytes([SILENCE_ID]))
            costs[name] += lexicon.sound_cost(bytes([SILENCE_ID] * 2).join(filter(None, words)))
    likeliest = min(costs, key=costs.__getitem__)
    plain = costs["sil-last"] - costs[likeliest] > max(_PLAIN_MARGIN, _PLAIN_MARGIN_EACH * phones)
    return likeliest if plain else "sil-last"


@compiled(_nrt=False)
def _gather(frames: np.ndarray, best: np.ndarray, slots: np.ndarray, ids: np.ndarray) -> int:
    """Fill `slots` and `ids`, with one boundary after each word, and give their number."""
    count, start, last = 0, 0, SILENCE_ID
    while start < len(frames):
        symbol, end = best[start], start + 1
        while end < len(frames) and best[end] == symbol:
            end += 1
        slot = slots[count]
        for phone in range(CLASSES):
            slot[phone] = 0
        slot[0] = 1
        for at in range(start, end):
            nothing = frames[at, 0]
            for phone in range(1, CLASSES):
                chance = frames[at, phone]
                # Beside a run, that run's phone only lengthens it, and so does a silence after a silence.
                lengthens = (at and phone == best[at - 1]) or (at + 1 < len(frames) and phone == best[at + 1])
                if phone != symbol and (lengthens or phone == last == SILENCE_ID):
                    nothing += chance
                elif symbol:
                    slot[phone] += chance / (end - start)
                else:
                    slot[phone] = max(slot[phone], chance)
            slot[0] = min(slot[0], nothing)
        total, loudest = slot[0], 0.0
        for phone in range(1, CLASSES):
            total, loudest = total + slot[phone], max(loudest, slot[phone])
        if (symbol or loudest > _FAINT) and not symbol == last == SILENCE_ID:
            for phone in range(CLASSES):
                slot[phone] /= total
            ids[count] = symbol
            count, last = count + 1, symbol or last
        start = end
    if last == SILENCE_ID:
        while count and not ids[count - 1]:
            count -= 1
        return count
    for phone in range(CLASSES):
        slots[count, phone] = phone == SILENCE_ID
    ids[count] = SILENCE_ID
    return count + 1
