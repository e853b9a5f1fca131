"""Files that a task's options name, such as a lexicon or a checkpoint."""

import dataclasses
import hashlib
import os
from pathlib import Path
from typing import Any, TypeVar

from pnm_ray import storage
from pnm_ray.task import Task

SomeTask = TypeVar("SomeTask", bound=Task)


def local_files(task: Task) -> dict[str, Path]:
    """By option name. A value that is no local path, such as a hub model's name, is left out."""
    values = {name: getattr(task, name) for name in task.file_fields}
    return {name: Path(value) for name, value in values.items() if value and os.path.exists(value)}


def named_paths(task: Task) -> list[str]:
    """Every file, folder or model that the options name."""
    return [path for name in task.file_fields if (path := getattr(task, name))]


def with_absolute_paths(task: SomeTask) -> SomeTask:
    paths: dict[str, Any] = {name: str(path.absolute()) for name, path in local_files(task).items()}
    return dataclasses.replace(task, **paths) if paths else task


def members(path: Path) -> list[Path]:
    """The files of a file or folder, without hidden ones and a training run's own records."""
    if path.is_file():
        return [path]
    files = (file for file in sorted(path.rglob("*")) if file.is_file())
    return [file for file in files if not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)]


def content_digest(path: Path) -> str:
    digest = hashlib.sha256()
    for file in members(path):
        with file.open("rb") as stream:
            digest.update(bytes(file.relative_to(path)) + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]


def default_options(task: Task) -> dict[str, Any]:
    return {field.name: field.default for field in dataclasses.fields(task) if field.default is not dataclasses.MISSING}


def describe_options(task: Task) -> dict[str, Any]:
    """The options that decide a job's result, with each file standing as its content."""
    options = {name: value for name, value in dataclasses.asdict(task).items() if name not in task.neutral_fields}
    for name in task.file_fields:
        if (url := options[name]) and storage.is_remote(url):
            single = storage.stat(url)
            versions = "".join(entry.version for entry in ([single] if single else storage.list_files(url)))
            options[name] = f"{url} ({hashlib.sha256(versions.encode()).hexdigest()[:16]})"
    return options | {name: f"{path.name} ({content_digest(path)})" for name, path in local_files(task).items()}
