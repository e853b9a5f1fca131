"""Loading one trial's array by its reference: `FILE`, `FILE#KEY`, `FILE#KEY[INDEX]` or `FILE#KEY[:,INDEX]`."""

import contextlib
import re
from typing import Any

import numpy as np

from pnm_ray import storage
from pnm_ray.corpus.trials.containers import ENDINGS, Stored, open_tree, unreadable_as_value_error
from pnm_ray.corpus.trials.padding import trial_lengths
from pnm_ray.errors import RowError

_PATH = rf"(?P<path>.+?(?:{'|'.join(map(re.escape, ENDINGS))}))"
REFERENCE = re.compile(_PATH + r"(?:#(?P<key>.*?)(?:\[(?P<time_major>:, ?)?(?P<index>\d+)\])?)?", re.IGNORECASE)


def file_of(reference: re.Match[str], manifest: str) -> str:
    """A relative path starts at its manifest's folder or, if it is not there, at the working directory."""
    path = reference["path"]
    if not storage.is_remote(path) and not path.startswith(("/", "~")) and "/" in manifest:
        beside = storage.absolute(f"{manifest.rpartition('/')[0]}/{path}")
        if storage.stat(beside) or not storage.stat(storage.absolute(path)):
            return beside
    return storage.absolute(path)


def possible_lengths(group: Any, url: str) -> dict[str, np.ndarray]:
    """The small numeric arrays beside a batch. Those of a nameless batch are files beside its own."""
    if not isinstance(group, dict):
        return {}
    if list(group) == [""]:
        stem, _, ending = url.rpartition(".")
        for name in (f"{stem}_lengths", f"{stem}_lens", f"{stem.rpartition('/')[0]}/lengths"):
            if storage.stat(f"{name}.{ending}"):
                with open_tree(f"{name}.{ending}") as tree:
                    return possible_lengths({"lengths": tree[""]}, url)
    lists = {name: item for name, item in group.items() if isinstance(item, list) and item}
    found = {name: np.array(item) for name, item in lists.items() if all(isinstance(one, int) for one in item)}
    stored = {name: item for name, item in group.items() if isinstance(item, Stored) and item.kind in "biuf"}
    small = [name for name, item in stored.items() if sum(size > 1 for size in item.shape) <= 1 + ("mask" in name)]
    return found | {name: stored[name].read() for name in small}


class ArrayFiles:
    """Keeps the last few files, and the last batch of each, at hand."""

    _KEPT = 8

    def __init__(self) -> None:
        self._open: dict[storage.StoredFile, tuple[contextlib.ExitStack, dict[str, Any]]] = {}
        self._batches: dict[tuple[storage.StoredFile, str, bool], tuple[np.ndarray, np.ndarray | None]] = {}

    def close(self) -> None:
        for stack, _ in self._open.values():
            stack.close()
        self._open, self._batches = {}, {}

    def load(self, reference: re.Match[str], manifest: str) -> np.ndarray:
        url = file_of(reference, manifest)
        entry = storage.stat(url)
        if entry is None:
            raise RowError(f"missing file: {url}")
        if max(len(self._open), len(self._batches)) > self._KEPT:
            self.close()
        try:
            with unreadable_as_value_error():
                return self._load(entry, reference["key"] or "", reference["index"], bool(reference["time_major"]))
        except ValueError as error:
            raise RowError(f"unreadable logits: {reference[0]}: {error}") from None

    def _load(self, entry: storage.StoredFile, key: str, index: str | None, time_major: bool) -> np.ndarray:
        if entry not in self._open:
            stack = contextlib.ExitStack()
            self._open[entry] = stack, stack.enter_context(open_tree(entry.url))
        group, item = _find(self._open[entry][1], key)
        if index is not None and isinstance(item, list):
            item, index = item[int(index)], None
        if not isinstance(item, Stored):
            raise ValueError(f"{key!r} is not an array")
        if index is None:
            return np.asarray(item.read())
        if (entry, key, time_major) not in self._batches:
            batch = item.read().swapaxes(0, 1) if time_major else item.read()
            self._batches[entry, key, time_major] = (
                batch,
                trial_lengths(possible_lengths(group, entry.url), *batch.shape[:2]),
            )
        batch, lengths = self._batches[entry, key, time_major]
        return np.asarray(batch[int(index)][: None if lengths is None else lengths[int(index)]])


def _find(tree: dict[str, Any], key: str) -> tuple[Any, Any]:
    """What holds the key, and what the key names."""
    if not key and len(tree) != 1:
        raise ValueError("it holds several arrays; name one as FILE#KEY")
    if not key or key in tree:
        return tree, tree[key or next(iter(tree))]
    group: Any = tree
    item: Any = tree
    for name in key.split("/"):
        if not isinstance(item, list) and name not in item:
            raise ValueError(f"it has no array {key!r}")
        group, item = item, item[int(name)] if isinstance(item, list) else item[name]
    return group, item
