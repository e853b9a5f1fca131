"""Any array file as a tree of dicts and lists. Arrays are read only when asked for, and no pickled code is run."""

import contextlib
import functools
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pnm_ray import storage
from pnm_ray.errors import require_extra

ENDINGS = (".npy", ".npz", ".h5", ".hdf5", ".hdf", ".mat", ".pt", ".pth", ".safetensors")
_NEURAL = re.compile(r"feat|neural|^tx\d*$|spike|sbp|pow|ecog|^inputs?$|^x$|^audio|wave")
LOGITS = re.compile(r"logit|prob|emission|posterior")
_PICKLED = "it is not a plain NumPy array, and pickles are never loaded; save trials with np.savez"


@dataclass(frozen=True)
class Stored:
    """An array in a file. `kind` is NumPy's letter for its type."""

    shape: tuple[int, ...]
    kind: str
    read: Callable[[], np.ndarray]

    @classmethod
    def of(cls, array: np.ndarray) -> "Stored":
        return cls(array.shape, array.dtype.kind, lambda: array)


def is_neural(name: str) -> bool:
    """Whether an array of this name is a decoder's input."""
    name = name.lower()
    return bool(_NEURAL.search(name)) and not LOGITS.search(name) and "len" not in name


def as_numpy(value: Any) -> np.ndarray:
    """Also a tensor that is in bfloat16, on a GPU or part of a graph."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        return np.asarray((value.float() if value.is_floating_point() else value).numpy())
    array = np.asarray(value)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


@contextlib.contextmanager
def open_tree(url: str) -> Iterator[dict[str, Any]]:
    """A file with one nameless array has it under the key "". Whatever is wrong with a file is a `ValueError`."""
    readers = {"npy": _npy, "npz": _npz, "mat": _matlab, "pt": _torch, "pth": _torch, "safetensors": _safetensors}
    with contextlib.ExitStack() as stack:
        source = stack.enter_context(storage.open_read(url)) if storage.is_remote(url) else url
        with unreadable_as_value_error():
            tree = readers.get(url.rpartition(".")[2].lower(), _hdf5)(source, stack)
        yield tree if isinstance(tree, dict) else {"": tree}


@contextlib.contextmanager
def unreadable_as_value_error() -> Iterator[None]:
    """Each library has its own exceptions for a damaged file."""
    from pnm_ray.errors import PnmError

    try:
        yield
    except Exception as error:
        if isinstance(error, PnmError | MemoryError | PermissionError) or storage.is_store_error(error):
            raise
        raise ValueError(" ".join(str(error).split())[:200] or type(error).__name__) from None


def _refuse_pickle() -> np.ndarray:
    raise ValueError(_PICKLED)


def _numpy_header(file: Any, read: Callable[[], np.ndarray]) -> Stored:
    first = np.lib.format.read_magic(file) == (1, 0)
    shape, _, kind = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(file)
    return Stored(shape, kind.kind, _refuse_pickle if kind.hasobject else read)


def _npy(source: Any, stack: contextlib.ExitStack) -> Stored:
    if not isinstance(source, str):
        data = source.read()
        return _numpy_header(io.BytesIO(data), lambda: np.load(io.BytesIO(data)))
    with open(source, "rb") as file:
        return _numpy_header(file, lambda: np.load(source, mmap_mode="r"))


def _npz(source: Any, stack: contextlib.ExitStack) -> dict[str, Stored]:
    archive = stack.enter_context(zipfile.ZipFile(source))

    def read(member: str) -> np.ndarray:
        with archive.open(member) as stream:
            return np.lib.format.read_array(stream)

    tree = {}
    for member in archive.namelist():
        with archive.open(member) as stream:
            tree[member.removesuffix(".npy")] = _numpy_header(stream, functools.partial(read, member))
    return tree


def _hdf5(source: Any, stack: contextlib.ExitStack) -> dict[str, Any]:
    import h5py

    def convert(item: Any) -> Any:
        if isinstance(item, h5py.Dataset):
            if h5py.check_string_dtype(item.dtype):
                return Stored(item.shape, "S", lambda: np.asarray(item[()], bytes))
            return Stored(item.shape or (), item.dtype.kind, lambda: np.asarray(item[()]))
        attributes = {name: _plain(value) for name, value in item.attrs.items()}
        # A link to another file is not followed.
        own = [name for name in item if not isinstance(item.get(name, getlink=True), h5py.ExternalLink)]
        return attributes | {name: convert(item[name]) for name in own if not _is_features(name, item)}

    def _is_features(name: str, group: Any) -> bool:
        return is_neural(name) and group.get(name, getclass=True) is h5py.Dataset

    return dict(convert(stack.enter_context(h5py.File(source, "r"))))


def _matlab(source: Any, stack: contextlib.ExitStack) -> dict[str, Any]:
    import scipy.io

    if scipy.io.matlab.matfile_version(source)[0] < 2:
        names = [name for name, _, _ in scipy.io.whosmat(source) if not is_neural(name)]
        found = scipy.io.loadmat(source, variable_names=names, simplify_cells=True) if names else {}
        return {name: _plain(found[name]) for name in names}
    import h5py

    # Version 7.3 is HDF5 with its axes reversed, and with cells as references.
    file = stack.enter_context(h5py.File(source, "r"))

    def convert(item: Any) -> Any:
        if isinstance(item, h5py.Group):
            return {name: convert(item[name]) for name in item if not is_neural(name) and name[0] != "#"}
        if h5py.check_ref_dtype(item.dtype):
            return [convert(file[reference]) for reference in item[()].ravel()]
        if item.attrs.get("MATLAB_class") == b"char":
            lines = ["".join(map(chr, codes)).rstrip("\0 ") for codes in np.atleast_2d(item[()].T)]
            return lines if len(lines) > 1 else lines[0]
        shape = tuple(size for size in item.shape[::-1] if size != 1)
        return Stored(shape, item.dtype.kind, lambda: item[()].T.reshape(shape))

    return dict(convert(file))


def _torch(source: Any, stack: contextlib.ExitStack) -> Any:
    require_extra("torch", "torch")
    import pickle

    import torch

    mapped = isinstance(source, str) and zipfile.is_zipfile(source)
    try:
        return _plain(torch.load(source, map_location="cpu", weights_only=True, mmap=mapped))
    except pickle.UnpicklingError:
        raise ValueError("it holds more than tensors, and pickles are never loaded; save tensors alone") from None


def _safetensors(source: Any, stack: contextlib.ExitStack) -> dict[str, Any]:
    # It gives NumPy the type bfloat16.
    import ml_dtypes  # noqa: F401
    import safetensors.numpy

    if not isinstance(source, str):
        return dict(_plain(safetensors.numpy.load(source.read())))
    file = stack.enter_context(safetensors.safe_open(source, "numpy"))
    tree = {}
    for name in sorted(file.keys(), key=natural_order):
        part = file.get_slice(name)
        kind = "f" if "F" in part.get_dtype() else "i"
        tree[name] = Stored(tuple(part.get_shape()), kind, lambda name=name: as_numpy(file.get_tensor(name)))  # type: ignore[misc]
    return tree


def _plain(value: Any) -> Any:
    """Values that a library has loaded, as a tree."""
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype.hasobject):
        return [_plain(item) for item in value]
    if hasattr(value, "detach"):
        return Stored(tuple(value.shape), "f" if value.is_floating_point() else "i", lambda: as_numpy(value))
    return Stored.of(as_numpy(value)) if isinstance(value, np.ndarray | np.generic) else value


def natural_order(name: str) -> str:
    """A key under which trial_2 comes before trial_10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
