"""The errors of real neural decoders, as scripts/fit_error_model.py measures them. Imports only NumPy."""

from functools import cache
from pathlib import Path

import numpy as np

from pnm_ray.errors import PnmError
from pnm_ray.search.channel import ErrorModel

DATA = Path(__file__).parent / "data"
_FILE = DATA / "en_errors.npz"
_VERSION = 1
_TABLES = ("confusion", "placed", "dropped", "inserted")


@cache
def error_model() -> ErrorModel:
    """By the ids of `phones`."""
    with np.load(_FILE, allow_pickle=False) as arrays:
        if arrays["version"] != _VERSION:
            raise PnmError(f"{_FILE} belongs to another version of pnm_ray; reinstall the package")
        confusion, *in_context = (np.exp(-arrays[name].astype(np.float64)) for name in _TABLES)
    return ErrorModel(confusion / confusion.sum(axis=1, keepdims=True), *in_context)


def save_error_model(model: ErrorModel) -> None:
    costs = {name: (-np.log(getattr(model, name))).astype(np.float16) for name in _TABLES}
    np.savez_compressed(_FILE, allow_pickle=False, version=_VERSION, **costs)
