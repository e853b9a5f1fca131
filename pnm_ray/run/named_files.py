"""The files that a corpus's rows name, such as its audio: whether any has changed since an earlier run."""

import functools
import hashlib

from pnm_ray import storage
from pnm_ray.corpus.plan import OrderedMap, Shard
from pnm_ray.corpus.read import ShardReader
from pnm_ray.run.layout import Layout

_SHARDS_AT_ONCE = 16


def named_files_version(layout: Layout, shards: list[Shard], ordered_map: OrderedMap) -> str | None:
    """A digest of every named file's size and modification time, or ETag. On Ray the workers share the looking."""
    if not layout.task.names_files():
        return None
    groups = [shards[start : start + _SHARDS_AT_ONCE] for start in range(0, len(shards), _SHARDS_AT_ONCE)]
    digests = ordered_map(functools.partial(_digest_patiently, layout), groups)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def _digest_patiently(layout: Layout, shards: list[Shard]) -> bytes:
    return storage.outlast_outage(lambda: _digest(layout, shards))


def _digest(layout: Layout, shards: list[Shard]) -> bytes:
    reader = ShardReader(layout.input_schema, layout.task.required_columns())
    digest = hashlib.sha256()
    for shard in shards:
        entries = find_files(layout.task.named_files(layout.stage_input(reader.read(shard.pieces))))
        digest.update(repr([entry and (entry.size, entry.version) for entry in entries]).encode())
    return digest.digest()


def find_files(urls: list[str]) -> list[storage.StoredFile | None]:
    """None for a file that is missing or out of reach: that is its row's fault, not the job's."""
    return storage.map_io(_find, urls, next(filter(storage.is_remote, urls), ""))


def _find(url: str) -> storage.StoredFile | None:
    try:
        return storage.stat(url)
    except (OSError, ValueError) as error:
        if storage.is_outage(error):
            raise
        return None
