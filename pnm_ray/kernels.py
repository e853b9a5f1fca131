"""The one way in which a numba kernel is compiled and cached."""

import os
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit(cache=True, **options)`, which also works where the install and HOME are read-only."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:
            # numba found no folder that it may write.
            folder = _private_temporary_folder()
        if folder is None:
            return numba.njit(**options)(function)
        numba.config.CACHE_DIR = str(folder)
        return numba.njit(cache=True, **options)(function)

    return compile_lazily


def _private_temporary_folder() -> Path | None:
    """A cache holds code, so a folder that another user could write is no use."""
    try:
        folder = Path(tempfile.gettempdir()) / f"pnm-kernels-{os.getuid()}"
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError:
        return None
    private = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077
    return folder if private and os.access(folder, os.W_OK) else None
