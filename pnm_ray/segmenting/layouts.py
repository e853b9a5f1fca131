"""The ways in which clips are stored: each as its own ecosystem reads it."""

import contextlib
import io
import json
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson
import pyarrow as pa

from pnm_ray.corpus.ownership import OwnedFolder
from pnm_ray.segmenting.records import ClipRecord, clip_fields

MANIFEST = "manifest.jsonl"
# Clips wait in memory until they make a row group, or a batch of files, of this size.
_BATCH_BYTES = 16 << 20

Batch = list[tuple[ClipRecord, bytes]]
Store = Callable[[Batch], None]


@contextlib.contextmanager
def _parquet(folder: OwnedFolder, name: str, in_frames: bool) -> Iterator[Store]:
    import pyarrow.parquet as pq

    audio = pa.field("audio", pa.struct([("bytes", pa.binary()), ("path", pa.string())]))
    # `datasets` then knows the column for audio.
    features = {"huggingface": json.dumps({"info": {"features": {"audio": {"_type": "Audio"}}}})}
    fields = clip_fields(in_frames)
    schema = pa.schema([fields[0], audio, *fields[1:]], features)
    # FLAC does not shrink any further.
    options: dict[str, Any] = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with folder.open(f"clips-{name}.parquet") as file, pq.ParquetWriter(file, schema, **options) as writer:

        def store(batch: Batch) -> None:
            rows = [clip._asdict() | {"audio": {"bytes": data, "path": f"{clip.id}.flac"}} for clip, data in batch]
            writer.write_table(pa.Table.from_pylist(rows, schema))

        yield store


@contextlib.contextmanager
def _tar(folder: OwnedFolder, name: str, in_frames: bool) -> Iterator[Store]:
    with folder.open(f"clips-{name}.tar") as file, tarfile.open(fileobj=file, mode="w") as archive:

        def store(batch: Batch) -> None:
            for clip, audio in batch:
                for ending, data in (
                    ("flac", audio),
                    ("txt", clip.text.encode()),
                    ("json", orjson.dumps(clip._asdict())),
                ):
                    member = tarfile.TarInfo(f"{clip.id}.{ending}")
                    member.size = len(data)
                    archive.addfile(member, io.BytesIO(data))

        yield store


@contextlib.contextmanager
def _files(folder: OwnedFolder, name: str, in_frames: bool) -> Iterator[Store]:
    yield lambda batch: folder.write({_wav_path(clip.id): data for clip, data in batch})


def _wav_path(clip_id: str) -> str:
    return f"wavs/{clip_id}.wav"


def _manifest_line(clip: dict[str, Any]) -> bytes:
    """The path starts from the manifest's folder, so the output can move."""
    return orjson.dumps({"audio_filepath": _wav_path(clip["id"])} | clip, option=orjson.OPT_APPEND_NEWLINE)


def _metadata_line(clip: dict[str, Any]) -> bytes:
    """LJSpeech has no quoting, so a bar in the text becomes a broken one."""
    return "|".join(clip[name].replace("|", "¦") for name in ("id", "text", "spoken")).encode() + b"\n"


@dataclass(frozen=True)
class ClipLayout:
    # As libsndfile names it.
    audio_format: str
    # Given the folder, a name for this run of clips and whether durations are frames.
    open: Callable[[OwnedFolder, str, bool], contextlib.AbstractContextManager[Store]]
    # The files that list every clip, each with what makes a clip's line.
    lists: dict[str, Callable[[dict[str, Any]], bytes]] = field(default_factory=dict)


LAYOUTS = {
    "parquet": ClipLayout("FLAC", _parquet),
    "nemo": ClipLayout("WAV", _files, {MANIFEST: _manifest_line}),
    "ljspeech": ClipLayout("WAV", _files, {"metadata.csv": _metadata_line, MANIFEST: _manifest_line}),
    "webdataset": ClipLayout("FLAC", _tar),
}


class ClipWriter(contextlib.ExitStack):
    """Writes a run of clips in bounded memory. A run without clips leaves no file."""

    def __init__(self, layout: ClipLayout, folder: OwnedFolder, name: str, in_frames: bool) -> None:
        super().__init__()
        self._open = lambda: self.enter_context(layout.open(folder, name, in_frames))
        self._store: Store | None = None
        self._waiting: Batch = []
        self._size = 0

    def add(self, clip: ClipRecord, audio: bytes) -> None:
        self._waiting.append((clip, audio))
        self._size += len(audio)
        if self._size >= _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._waiting:
            self._store = self._store or self._open()
            self._store(self._waiting)
            self._waiting, self._size = [], 0
