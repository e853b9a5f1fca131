"""The layout of a padded batch: which axis is time, and the real lengths among the arrays beside it."""

import re
from collections.abc import Mapping

import numpy as np

from pnm_ray.columns import column_key

_LENGTH = re.compile(r"len|frames|steps|size|mask|^[tn]$")
# The lengths of something other than the logits.
_OF_LABELS = re.compile(r"target|label|true|text|phon|transcri|word|char|ref|^y|^seq_?len$")
_NO_LENGTH = re.compile(r"(^|_)ids?$|idx|index|num|block|trial|session|day|subject|speaker|fold|split|cond|err")
_FEWEST_FRAMES, _PLAINLY_MORE = 5, 0.03


def trial_lengths(arrays: Mapping[str, np.ndarray], trials: int, frames: int) -> np.ndarray | None:
    """Each trial's number of real frames, if some array gives it. Raises `ValueError` where that is ambiguous."""
    found = {name: _as_lengths(name, array, trials, frames) for name, array in arrays.items()}
    if "lengths" in found and found["lengths"] is None:
        raise ValueError(f"its `lengths` are not {trials} whole numbers of at most {frames} frames")
    fitting = {column_key(name): lengths for name, lengths in found.items() if lengths is not None}
    if "lengths" in fitting:
        return fitting["lengths"]
    named = {name: lengths for name, lengths in fitting.items() if _LENGTH.search(name)}
    own = {name: lengths for name, lengths in named.items() if not _OF_LABELS.search(name)}
    # Under a name that says nothing, lengths still fill a good part of the batch.
    unnamed = {
        name: lengths
        for name, lengths in fitting.items()
        if name not in named and not _NO_LENGTH.search(name) and 2 * lengths.max() > frames
    }
    candidates = own or unnamed or {name: lengths for name, lengths in named.items() if lengths.max() == frames}
    if len({lengths.tobytes() for lengths in candidates.values()}) > 1:
        raise ValueError(f"{' and '.join(candidates)} could each be the trials' lengths; name the right one `lengths`")
    misfits = [name for name, lengths in found.items() if lengths is None and _counts_frames(name, arrays[name])]
    if misfits and not candidates:
        raise ValueError(f"{misfits[0]} does not fit {trials} trials of {frames} frames; save the real `lengths`")
    return next(iter(candidates.values()), None)


def _counts_frames(name: str, array: np.ndarray) -> bool:
    return array.size > 1 and "len" in name.lower() and not _OF_LABELS.search(name.lower())


def _as_lengths(name: str, array: np.ndarray, trials: int, frames: int) -> np.ndarray | None:
    if array.dtype.kind not in "biuf":
        return None
    if array.shape == (trials, frames) and "mask" in name.lower():
        # The first frame is real, whether the mask marks real frames or padding.
        return np.asarray((array == array[:, :1]).sum(axis=1), np.int64)
    whole = array.size == trials and array.dtype.kind != "b" and (array == np.clip(array, 0, frames).round()).all()
    return array.ravel().astype(np.int64) if whole else None


def is_time_major(batch: np.ndarray) -> bool:
    """Whether a batch is frames x trials x classes. All trials begin or end alike, while one trial's frames differ."""
    if min(batch.shape[:2]) < _FEWEST_FRAMES:
        return batch.shape[1] < _FEWEST_FRAMES <= batch.shape[0]

    def agreement(*edges: np.ndarray) -> float:
        return float(max(np.bincount(edge.argmax(axis=1)).max() / len(edge) for edge in edges))

    return agreement(batch[0], batch[-1]) > agreement(batch[:, 0], batch[:, -1]) + _PLAINLY_MORE
