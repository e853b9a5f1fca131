"""From INPUT (a file, folder, glob or S3 URL) to the table files that it names."""

import codecs
import glob
import json
import os
from dataclasses import dataclass

from pnm_ray.corpus import storage
from pnm_ray.errors import PnmError

FORMATS = {
    "txt": "text",
    "text": "text",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "csv": "csv",
    "tsv": "tsv",
    "parquet": "parquet",
    "pq": "parquet",
    "arrow": "arrow",
}
COMPRESSIONS = {"gz": "gzip", "gzip": "gzip", "zst": "zstd", "zstd": "zstd", "bz2": "bz2"}
UNFINISHED_MARKER = "_UNFINISHED"


@dataclass(frozen=True, slots=True)
class InputFile:
    url: str
    # Relative to INPUT, so that messages and fingerprints don't depend on where the corpus is mounted.
    name: str
    size: int
    version: str
    format: str
    compression: str | None = None
    encoding: str = "utf-8"
    # The Hugging Face split that the file belongs to, when INPUT holds several.
    split: str | None = None


@dataclass(frozen=True)
class Listing:
    files: list[InputFile]
    ignored: list[str]
    # Whether files were left out because they lie at or under `exclude`.
    holds_excluded: bool


def discover(
    source: str, input_format: str | None = None, encoding: str = "utf-8", exclude: str | None = None
) -> Listing:
    """List the files of `source` in input order, leaving out `exclude` (the job's own output)."""
    if input_format is not None and input_format not in FORMATS:
        raise PnmError(f"unknown input format {input_format!r}; choose from {', '.join(FORMATS)}")
    encoding = normal_encoding(encoding)
    url = storage.absolute(source)
    single = storage.stat(url)
    if single:
        root, entries = url.rpartition("/")[0], [single]
    else:
        root, entries = _list(url)
    if exclude == url:
        raise PnmError("OUTPUT is the same as INPUT; choose another place")
    if not entries:
        raise PnmError(f"no such file, or nothing in it: {source}")
    splits = {} if single else _hugging_face_files(entries)
    files, ignored, holds_excluded = [], [], False
    for entry in [entry for entry in entries if entry.url in splits] or entries:
        name = entry.url[len(root) + 1 :]
        if not single and _is_hidden(name):
            continue
        if not single and exclude and (entry.url + "/").startswith(exclude + "/"):
            holds_excluded = True
            continue
        file_format, compression = _format_of(name)
        file_format = FORMATS[input_format] if input_format else file_format
        if file_format is None:
            ignored.append(name)
        else:
            split = splits.get(entry.url)
            files.append(InputFile(entry.url, name, *entry[1:], file_format, compression, encoding, split))
    if not files:
        endings = ", ".join(f".{ending}" for ending in FORMATS)
        raise PnmError(f"{source}: no file name ends in {endings}; name the format with --input-format")
    for folder in {file.url.rpartition("/")[0] for file in files if "/part-" in file.url}:
        if storage.stat(f"{folder}/{UNFINISHED_MARKER}"):
            raise PnmError(f"{folder} is an unfinished output; rerun the job that writes it")
    return Listing(files, ignored, holds_excluded)


def normal_encoding(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except LookupError:
        raise PnmError(f"unknown encoding {encoding!r}") from None


def _list(url: str) -> tuple[str, list[storage.Entry]]:
    """The folder that names are relative to, and the files of a folder or glob."""
    entries = storage.list_files(url)
    if entries or not glob.has_magic(url):
        return url, entries
    root = url
    while glob.has_magic(root) and not os.path.isdir(root):
        root = root.rpartition("/")[0]
    pattern = url if storage.is_remote(url) else glob.escape(root) + url[len(root) :]
    for match in storage.expand_glob(pattern):
        entries.extend(storage.list_files(match) if isinstance(match, str) else [match])
    return root, sorted(set(entries))


def _is_hidden(name: str) -> bool:
    return name.startswith(("_", ".")) or "/_" in name or "/." in name


def _format_of(name: str) -> tuple[str | None, str | None]:
    endings = name.lower().rpartition("/")[2].split(".")[1:]
    compression = COMPRESSIONS[endings.pop()] if endings and endings[-1] in COMPRESSIONS else None
    return FORMATS.get(endings[-1]) if endings else None, compression


def _hugging_face_files(entries: list[storage.Entry]) -> dict[str, str | None]:
    """The data files of `save_to_disk` folders, each with its split. Their other Arrow files are caches."""
    urls = {entry.url for entry in entries}
    files: dict[str, str | None] = {}
    for url in urls:
        folder, _, name = url.rpartition("/")
        if name == "state.json" and f"{folder}/dataset_info.json" in urls:
            parent, _, split = folder.rpartition("/")
            for item in json.loads(storage.read_bytes(url)).get("_data_files", []):
                data_file = f"{folder}/{item['filename']}"
                if data_file not in urls:
                    raise PnmError(f"the dataset lacks its file {data_file}")
                files[data_file] = split if f"{parent}/dataset_dict.json" in urls else None
    return files
