"""From INPUT (a file, folder, glob or S3 URL) to the table files that it names."""

import codecs
import glob
import json
import os
import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from pnm_ray import storage, stores
from pnm_ray.corpus import clutter
from pnm_ray.errors import PnmError
from pnm_ray.folders import UNFINISHED_MARKER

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
    "tar": "tar",
}
COMPRESSIONS = {"gz": "gzip", "gzip": "gzip", "zst": "zstd", "zstd": "zstd", "bz2": "bz2", "xz": "xz"}
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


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
    # Columns that the file's place gives all its rows: Hive partitions, or a Hugging Face split.
    constants: tuple[tuple[str, str | int | None], ...] = ()
    # Whether a CSV or TSV file starts with its columns' names.
    header: bool = True
    # Whether the user named the format, so that the content is not asked.
    format_given: bool = False


@dataclass(frozen=True)
class Listing:
    files: list[InputFile]
    # Names of the files that were left out and that somebody might miss.
    ignored: list[str]
    # Whether files were left out because they lie at or under `exclude`.
    holds_excluded: bool


def discover(
    source: str,
    input_format: str | None = None,
    encoding: str = "utf-8",
    exclude: str | None = None,
    header: bool = True,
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
    if exclude and storage.lies_in(url, exclude) and storage.lies_in(exclude, url):
        raise PnmError("OUTPUT is the same as INPUT; choose another place")
    if not entries:
        hint = "; a private repository needs HF_TOKEN" if url.startswith(stores.HUB) else ""
        raise PnmError(f"no such file, or nothing in it: {source}{hint}")
    splits = {} if single else _hugging_face_files(entries)
    excluded = set() if single or not exclude else _files_in(exclude, entries)
    files, ignored, holds_excluded = [], [], False
    for entry in [entry for entry in entries if entry.url in splits] or entries:
        name = entry.url[len(root) + 1 :]
        file_format, compression = _format_of(name)
        file_format = FORMATS[input_format] if input_format else file_format
        if not single and clutter.is_bookkeeping(name):
            continue
        if entry.url in excluded:
            holds_excluded = True
        elif file_format is None or (not single and clutter.is_document(name)):
            ignored.append(name)
        else:
            split = splits.get(entry.url)
            constants = (("split", split),) if split else _partitions(name)
            details = (file_format, compression, encoding, constants, header, bool(input_format))
            files.append(InputFile(entry.url, name, entry.size, entry.version, *details))
    if not single:
        files, left_out = _without_outputs(files, root, entries)
        files, archives = _shards_or_tables(files)
        files, ignored = _with_splits(_with_whole_numbers(files)), sorted(ignored + left_out + archives)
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


def _list(url: str) -> tuple[str, list[storage.StoredFile]]:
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
    # The records of single-file outputs tell which of the matches pnm wrote.
    records = storage.expand_glob(f"{pattern.rpartition('/')[0]}/_*.pnm/_job.json") if entries else []
    entries.extend(record for record in records if not isinstance(record, str))
    return root, sorted(set(entries))


def _files_in(place: str, entries: list[storage.StoredFile]) -> set[str]:
    """The entries that are at or below `place`, by whatever link."""
    if storage.is_remote(place) or not os.path.exists(place):
        return {entry.url for entry in entries if storage.lies_in(entry.url, place)}
    inside = {(entry.size, entry.version) for entry in [storage.stat(place), *storage.list_files(place)] if entry}
    alike = (entry.url for entry in entries if (entry.size, entry.version) in inside)
    return {url for url in alike if storage.lies_in(url, place)}


def _without_outputs(
    files: list[InputFile], root: str, entries: list[storage.StoredFile]
) -> tuple[list[InputFile], list[str]]:
    """The files that are the corpus, and the others' names. Earlier outputs are it only where nothing else is."""
    outputs = clutter.earlier_outputs(entries)
    if root in outputs:
        kept = [file for file in files if re.fullmatch(r"part-\d+\.parquet", file.name)]
    else:
        kept = [file for file in files if not clutter.lies_in_any(file.url, outputs)]
    urls = {file.url for file in kept or files}
    return kept or files, [file.name for file in files if file.url not in urls]


def _shards_or_tables(files: list[InputFile]) -> tuple[list[InputFile], list[str]]:
    """Numbered tars are a WebDataset, and tables beside them describe it. Another tar beside tables is an archive."""
    is_sharded = any(file.format == "tar" and re.search(r"(?<![.\d])\d{2,}\.tar(\.\w+)?$", file.name) for file in files)
    kept = [file for file in files if (file.format == "tar") == is_sharded] or files
    return kept, [file.name for file in files if (file.format == "tar") != (kept[0].format == "tar")]


def _partitions(name: str) -> tuple[tuple[str, str | None], ...]:
    """Hive's folders: `lang=en/speaker=1/a.parquet`."""
    if "=" not in name:
        return ()
    pairs = dict(folder.split("=", 1) for folder in name.split("/")[:-1] if re.match(r"\w[^=]*=", folder))
    return tuple((unquote(key), None if value == _HIVE_NULL else unquote(value)) for key, value in pairs.items())


def _with_whole_numbers(files: list[InputFile]) -> list[InputFile]:
    """A partition column is a number if all its values are, so `007` stays text."""
    pairs = {pair for file in files for pair in file.constants}
    texts = {
        name for name, value in pairs if value is not None and not re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(value))
    }
    typed = {(name, value): (name, value if name in texts or value is None else int(value)) for name, value in pairs}
    return (
        [replace(file, constants=tuple(map(typed.__getitem__, file.constants))) for file in files] if pairs else files
    )


def _with_splits(files: list[InputFile]) -> list[InputFile]:
    """Several splits in files named as on the Hugging Face hub: `train-00000-of-00002.parquet`."""
    splits = []
    for file in files:
        match = re.search(r"([^/]+)-\d{5}-of-\d{5}[^/]*\.parquet$", file.name)
        if not match:
            return files
        splits.append(match[1])
    if len(set(splits)) < 2:
        return files
    return [
        replace(file, constants=(*file.constants, ("split", split))) for file, split in zip(files, splits, strict=True)
    ]


def _format_of(name: str) -> tuple[str | None, str | None]:
    endings = name.lower().rpartition("/")[2].split(".")[1:]
    compression = COMPRESSIONS[endings.pop()] if endings and endings[-1] in COMPRESSIONS else None
    return FORMATS.get(endings[-1]) if endings else None, compression


def _hugging_face_files(entries: list[storage.StoredFile]) -> dict[str, str | None]:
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
