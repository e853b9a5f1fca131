"""Logits in NumPy files. A row names its array as `FILE`, `FILE#KEY` or `FILE#KEY[INDEX]`, and a worker loads it."""

import glob
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.decoding.logits.padding import trial_lengths
from pnm_ray.errors import PnmError, RowError

FILE_COLUMN = "logits_file"
REFERENCE = re.compile(r"(?P<url>.+?\.(?:npy|npz))(?:#(?P<key>.*?)(?:\[(?P<index>\d+)\])?)?", re.IGNORECASE)
_UNREADABLE = (ValueError, EOFError, KeyError, IndexError, zipfile.BadZipFile, zlib.error)


def list_arrays(source: str) -> pa.Table | None:
    """A row for each trial, if `source` is NumPy files or a folder of them. A folder with a table file is not."""
    url = storage.absolute(source)
    single = storage.stat(url)
    entries = [single] if single else storage.list_files(url)
    if not entries and glob.has_magic(url):
        entries = [entry for entry in storage.expand_glob(url) if not isinstance(entry, str)]
    entries = [entry for entry in entries if single or not entry.url.rpartition("/")[2].startswith((".", "_"))]
    arrays = [entry for entry in entries if entry.url.lower().endswith((".npy", ".npz"))]
    if not arrays or any(entry.url.lower().endswith((".jsonl", ".csv", ".tsv", ".parquet")) for entry in entries):
        return None
    # trial_2 comes before trial_10.
    arrays.sort(key=lambda entry: re.sub(r"\d+", lambda digits: digits[0].zfill(20), entry.url))
    trials = storage.map_io(_trials, [entry.url for entry in arrays], url)
    rows = [
        # The version makes a rerun notice a file that has changed.
        {"name": name, FILE_COLUMN: reference, "logits_version": f"{entry.size}-{entry.version}"}
        for entry, found in zip(arrays, trials, strict=True)
        for name, reference in found
    ]
    if not rows:
        raise PnmError(f"{source} holds no array of logits, whose shape is frames x 41 or trials x frames x 41")
    return pa.Table.from_pylist(rows)


def _trials(url: str) -> list[tuple[str, str]]:
    """Each trial's name and reference."""
    stem = url.rpartition("/")[2][:-4]
    try:
        with storage.open_read(url) as file:
            shapes = dict(_shapes(file, url))
    except _UNREADABLE:
        # Loading it then gives the row its error.
        return [(stem, url)]
    trials = []
    for key, shape in shapes.items():
        if len(shape) == 3:
            trials += [(f"{key or stem}[{index}]", f"{url}#{key}[{index}]") for index in range(shape[0])]
        else:
            trials.append((key or stem, f"{url}#{key}" if key else url))
    return trials


def _shapes(file: IO[bytes], url: str) -> Iterator[tuple[str, tuple[int, ...]]]:
    if url.lower().endswith(".npy"):
        yield "", _header(file)[0]
        return
    with zipfile.ZipFile(file) as archive:
        for member in archive.namelist():
            with archive.open(member) as stream:
                shape, _, kind = _header(stream)
            # Lengths, ids and transcripts often lie beside the logits.
            if kind.hasobject or (kind.kind == "f" and len(shape) > 1 and shape[-1] > 1 and "mask" not in member):
                yield member.removesuffix(".npy"), shape


def _header(file: IO[bytes]) -> Any:
    first = np.lib.format.read_magic(file) == (1, 0)
    return (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)


class ArrayFiles:
    """Loads arrays by reference, and keeps the last file and batch at hand."""

    def __init__(self) -> None:
        self._entry: storage.Entry | None = None
        self._file: Any = None
        self._batch: tuple[str, np.ndarray, np.ndarray | None] | None = None

    def load(self, reference: re.Match[str]) -> np.ndarray:
        url, key, index = storage.absolute(reference["url"]), reference["key"] or "", reference["index"]
        entry = storage.stat(url)
        if entry is None:
            raise RowError(f"missing file: {url}")
        try:
            if entry != self._entry:
                self._entry = self._batch = None
                self._file = _open(url)
                self._entry = entry
            if index is None:
                return self._array(key)
            if self._batch is None or self._batch[0] != key:
                batch = self._array(key)
                self._batch = key, batch, trial_lengths(self._small_arrays(), *batch.shape[:2])
            _, batch, lengths = self._batch
            return np.asarray(batch[int(index)][: None if lengths is None else int(lengths[int(index)])])
        except _UNREADABLE as error:
            pickled = "pickle" in str(error) or "object" in str(error).lower()
            cause = "it is not a plain NumPy array, and pickles are never loaded; save trials with np.savez"
            raise RowError(f"unreadable logits: {reference[0]}: {cause if pickled else error}") from None

    def _array(self, key: str) -> np.ndarray:
        if isinstance(self._file, np.ndarray):
            return self._file
        if not key and len(self._file.files) != 1:
            raise ValueError("it holds several arrays; name one as FILE#KEY")
        return np.asarray(self._file[key or self._file.files[0]])

    def _small_arrays(self) -> dict[str, np.ndarray]:
        """The numeric arrays beside a batch."""
        found = {}
        for name in getattr(self._file, "files", ()):
            with self._file.zip.open(f"{name}.npy") as stream:
                shape, _, kind = _header(stream)
            if len(shape) <= 2 and kind.kind in "biuf":
                found[name] = self._file[name]
        return found


def _open(url: str) -> Any:
    if storage.is_remote(url):
        return np.load(io.BytesIO(storage.read_bytes(url)), allow_pickle=False)
    return np.load(url, mmap_mode="r", allow_pickle=False)
