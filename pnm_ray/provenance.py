"""Versions of what makes a job's rows, so that one output never mixes two."""

import functools
import os
import zlib
from pathlib import Path

_SAMPLED_BYTES = 1 << 16


@functools.cache
def own_version() -> str:
    """A digest of pnm's code and shipped models.

    A large file counts by its size and both ends: archives end in checksums, and retraining changes every weight.
    """
    root, digest = Path(__file__).parent, 0
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(name for name in names if not name.startswith(".")):
            with open(f"{folder}/{name}", "rb") as file:
                head = file.read(_SAMPLED_BYTES)
                size = file.seek(0, os.SEEK_END)
                file.seek(max(len(head), size - _SAMPLED_BYTES))
                digest = zlib.crc32(os.fsencode(f"{name}:{size}") + head + file.read(), digest)
    return f"{digest:08x}"


def package_version(name: str) -> str | None:
    """The version of an installed distribution, or None if it is not installed here."""
    from importlib import metadata

    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def hub_revision(model: str) -> str | None:
    """The commit that a Hugging Face model's name stands for. None for a path, or if the hub cannot say."""
    if os.path.exists(model) or "://" in model:
        return None
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, "config.json")).parent.name
    except (OSError, ValueError):
        return None
