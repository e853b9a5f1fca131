"""Model files: the package's compact `.npz`, and ARPA."""

import io
import zipfile
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.errors import PnmError
from pnm_ray.ngram import arpa
from pnm_ray.ngram.model import Level, NgramModel

VERSION = 1
ENDINGS = (".npz", ".arpa", ".arpa.gz")
# Costs are stored in steps of 1/32 nat, which changes a probability by 1.6% at most.
_STEPS = 32
_DETAILS = ("words", "pronunciations", "capitals", "language")


def check_name(path: str | Path) -> None:
    if not str(path).endswith(ENDINGS):
        raise PnmError(f"a language model's file name must end in {', '.join(ENDINGS)}: {path}")


def model_bytes(model: NgramModel, name: str | Path) -> bytes:
    """In the format that the name's ending gives."""
    check_name(name)
    data = _to_npz(model) if str(name).endswith(".npz") else arpa.write(model)
    return bytes(pa.compress(data, "gzip", asbytes=True)) if str(name).endswith(".gz") else data


def save_model(model: NgramModel, path: str | Path) -> None:
    """For scripts, which replace the package's own data."""
    storage.write_bytes(storage.absolute(str(path)), model_bytes(model, path))


def load_model(path: str | Path, language: str = "") -> NgramModel:
    """A model that was built for another `language` is refused."""
    model = _read(path)
    if language and model.language not in ("", language):
        raise PnmError(f"{path} is a model for --language {model.language}, not {language}")
    return model


def _read(path: str | Path) -> NgramModel:
    url = storage.absolute(str(path))
    if not storage.stat(url):
        raise PnmError(f"no such language model: {path}")
    data = storage.read_bytes(url)
    try:
        if url.endswith(".npz"):
            return _from_npz(data)
        with pa.input_stream(pa.py_buffer(data), "gzip" if url.endswith(".gz") else None) as stream:
            return arpa.read(stream.read_buffer())
    except (ValueError, KeyError, OSError, EOFError, zipfile.BadZipFile) as error:
        raise PnmError(f"{path} is neither an ARPA file nor a model from `pnm lm build`: {error}") from None


def _to_npz(model: NgramModel) -> bytes:
    details = {name: getattr(model, name) for name in _DETAILS} | {"sizes": [len(lv.word) for lv in model.levels]}
    arrays = {"details": _compress(orjson.dumps(details))}
    histories = 1
    for order, level in enumerate(model.levels, 1):
        arrays[f"children{order}"] = _pack(np.bincount(level.history, minlength=histories), np.int32)
        arrays[f"word{order}"] = _pack(level.word, np.int32)
        arrays[f"cost{order}"] = _pack(_in_steps(level.cost), np.int16)
        arrays[f"backoff{order}"] = _pack(_in_steps(level.backoff), np.int16)
        histories = len(level.word)
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, version=VERSION, **arrays)
    return file.getvalue()


def _from_npz(data: bytes) -> NgramModel:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        if arrays["version"] != VERSION:
            raise ValueError(f"its format has version {arrays['version']}, not {VERSION}; build it again")
        details = orjson.loads(_expand(arrays["details"]).data)
        levels, histories, vocabulary = [], 1, len(details["words"])
        for order, size in enumerate(details["sizes"], 1):
            history = np.repeat(np.arange(histories, dtype=np.int32), _unpack(arrays[f"children{order}"], np.int32))
            word = _unpack(arrays[f"word{order}"], np.int32)
            cost, backoff = (
                _unpack(arrays[f"{name}{order}"], np.int16) * np.float32(1 / _STEPS) for name in ("cost", "backoff")
            )
            # Compiled code trusts these arrays.
            sizes = {len(history), len(word), len(cost), len(backoff), vocabulary if order == 1 else size}
            if sizes != {size} or word.view(np.uint32).max(initial=0) >= vocabulary:
                raise ValueError("its tables do not fit together")
            levels.append(Level(history, word, cost, backoff))
            histories = size
    return NgramModel(levels=levels, **{name: details[name] for name in _DETAILS})


def _in_steps(costs: np.ndarray) -> np.ndarray:
    return np.round(np.clip(costs, -1000, 1000) * _STEPS)


def _pack(values: np.ndarray, kind: type[np.integer]) -> np.ndarray:
    # All first bytes, then all second bytes and so on compress far better than whole numbers.
    return _compress(values.astype(kind).view(np.uint8).reshape(-1, np.dtype(kind).itemsize).T.tobytes())


def _unpack(packed: np.ndarray, kind: type[np.integer]) -> np.ndarray:
    planes = _expand(packed).reshape(np.dtype(kind).itemsize, -1)
    return np.stack(list(planes), axis=1).view(kind).ravel()


def _compress(data: bytes) -> np.ndarray:
    # Zstandard expands several times faster than the zip format's own compression.
    return np.frombuffer(len(data).to_bytes(8, "little") + pa.Codec("zstd", 12).compress(data, asbytes=True), np.uint8)


def _expand(packed: np.ndarray) -> np.ndarray:
    size = int.from_bytes(packed[:8].tobytes(), "little")
    return np.frombuffer(pa.decompress(pa.py_buffer(packed[8:]), size, "zstd"), np.uint8)
