"""What each class of a decoder's logits stands for."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pnm_ray import storage
from pnm_ray.errors import PnmError, RowError
from pnm_ray.lang.phone_reader import PhoneReader
from pnm_ray.search.sounds import SoundModel

USUAL_ORDER = "sil-last"
_BLANK = re.compile(r"[<\[](unk|/?s|[seb]os)[>\]]|[<\[]?(blank|blk|pad|eps|epsilon|_|-|ε|)[>\]]?", re.IGNORECASE)
_BOUNDARY = re.compile(r"[<\[]?(\||sil|sp|space|pau|h#|▁)[>\]]?", re.IGNORECASE)
# How much more like words, in nats, another order must make the phones than the usual one: in all, and for each.
_PLAIN_MARGIN, _PLAIN_MARGIN_EACH = 20.0, 0.75
# A decoder that writes this many phones and no boundary has none.
_PHONES_WITHOUT_BOUNDARY = 100


class ClassList:
    def __init__(self, ids: Sequence[int], boundary: int) -> None:
        """`ids` has each class's id. Several classes may share one, as a vowel's stresses do."""
        self.ids, self.size = np.array(ids), boundary + 1
        self.marks_words = boundary in ids
        self._order = np.argsort(self.ids, kind="stable")
        self._present, self._starts = np.unique(self.ids[self._order], return_index=True)

    def logits(self, frames: np.ndarray) -> np.ndarray:
        """Logits, log-probabilities or probabilities, as logits with a column for each id."""
        frames = frames.astype(np.float32)
        lowest = frames.min(axis=1)
        is_padding = lowest == frames.max(axis=1)
        if (lowest >= 0).any():
            are_chances = (lowest >= 0) & (abs(frames.sum(axis=1) - 1) < 0.05)
            with np.errstate(divide="ignore"):
                frames[are_chances] = np.log(frames[are_chances])
        logits = np.full((len(frames), self.size), -np.inf, np.float32)
        if len(self._present) == len(self.ids):
            logits[:, self.ids] = frames
        else:
            with np.errstate(invalid="ignore"):
                logits[:, self._present] = np.logaddexp.reduceat(frames[:, self._order], self._starts, axis=1)
        logits[is_padding] = 0
        return logits


def _orders(phones: int, width: int) -> dict[str, list[int]]:
    """Each named order's ids, for logits with this many classes."""
    own, boundary = list(range(1, phones + 1)), phones + 1
    if width == phones + 1:
        blank_first, blank_last = [0, *own], [*own, 0]
        return dict.fromkeys((USUAL_ORDER, "sil-first", "no-sil"), blank_first) | {
            "blank-last": blank_last,
            "no-blank": [*own, boundary],
        }
    if width != phones + 2:
        return {}
    return {
        USUAL_ORDER: [0, *own, boundary],
        "sil-first": [0, boundary, *own],
        "blank-last": [*own, boundary, 0],
        "sil-first-blank-last": [boundary, *own, 0],
        "no-sil": [0, *own, 0],
    }


@lru_cache(maxsize=64)
def named_classes(order: str, phones: int, width: int) -> ClassList:
    if order not in _orders(phones, width):
        raise RowError(f"wrong shape: {width} classes cannot be in the order {order}; list them with --classes")
    return ClassList(_orders(phones, width)[order], phones + 1)


def likeliest_order(trials: Sequence[np.ndarray], sounds: SoundModel) -> str:
    """The order under which the trials' phones sound most like words: the usual one, unless another plainly does."""
    width, edge = trials[0].shape[1], bytes([sounds.boundary])
    orders = {name: np.array(ids, np.uint8) for name, ids in _orders(sounds.boundary - 1, width).items()}
    runs = [best[np.diff(best, prepend=-1) != 0] for best in (t.argmax(axis=1) for t in trials if t.shape[1] == width)]
    heard = {name: [ids[run].tobytes().replace(b"\0", b"") for run in runs] for name, ids in orders.items()}
    costs = {
        name: sum(sounds.cost((edge * 2).join(filter(None, row.split(edge)))) for row in rows)
        for name, rows in heard.items()
    }
    likeliest, count = min(costs, key=costs.__getitem__), sum(map(len, heard[USUAL_ORDER]))
    if costs[USUAL_ORDER] - costs[likeliest] > max(_PLAIN_MARGIN, _PLAIN_MARGIN_EACH * count):
        return likeliest
    return "no-sil" if count > _PHONES_WITHOUT_BOUNDARY and edge not in b"".join(heard[USUAL_ORDER]) else USUAL_ORDER


def own_classes(listed: str, reader: PhoneReader) -> ClassList:
    """From `--classes`."""
    ids = []
    for symbol in _symbols(listed):
        if _BLANK.fullmatch(symbol.strip()) and symbol != " ":
            ids.append(0)
        elif symbol == " " or _BOUNDARY.fullmatch(symbol.strip()):
            ids.append(reader.boundary)
        else:
            try:
                (number,) = reader.read(symbol.strip()) or b"\0"
            except (RowError, ValueError):
                raise PnmError(f"--classes lists {symbol!r}, which is not one phone, BLANK or SIL") from None
            ids.append(number)
    return ClassList(ids, reader.boundary)


def _symbols(listed: str) -> list[str]:
    if "," in listed and not storage.stat(storage.absolute(listed[:200])):
        return listed.split(",")
    if not storage.stat(storage.absolute(listed)):
        raise PnmError(f"no such file of classes: {listed}")
    try:
        text = storage.read_bytes(storage.absolute(listed)).decode("utf-8-sig")
        lines = [line for line in text.splitlines() if line.strip()]
        if listed.lower().endswith(".json"):
            found = json.loads(text)
        elif all(re.fullmatch(r"\S+\s+\d+\s*", line) for line in lines):
            # Kaldi's tokens.txt has each symbol's number beside it.
            found = {line.split()[0]: int(line.split()[1]) for line in lines}
        else:
            found = lines if len(lines) > 1 else re.split(r"\s*,\s*|\s+", text.strip())
        if isinstance(found, dict) and sorted(found.values()) != list(range(len(found))):
            raise ValueError("its numbers do not run from 0 without a gap")
        return sorted(found, key=found.get) if isinstance(found, dict) else list(map(str, found))  # type: ignore[arg-type]
    except (ValueError, TypeError) as error:
        raise PnmError(f"{listed} is not a list of classes: {error}") from None
