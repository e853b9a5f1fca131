"""WebDataset tars: a row for each run of files that share a key, as `a.flac`, `a.txt` and `a.json` do."""

import contextlib
import io
import itertools
import tarfile
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.audio.clip import has_audio_ending
from pnm_ray.corpus import streams
from pnm_ray.corpus.discover import InputFile
from pnm_ray.corpus.jsonl import parse_jsonl
from pnm_ray.corpus.lines import NOT_UTF8, Rows
from pnm_ray.errors import PnmError

_AUDIO = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
# Best first. The first that a sample has is its `text`.
_TEXT_ENDINGS = ("txt", "text", "lab", "normalized.txt", "transcript", "wrd")
# Any piece takes one request, so none is smaller than either of these.
_MIN_PIECE_SAMPLES, _MIN_PIECE_BYTES = 32, 4 << 20


class _TarSample(NamedTuple):
    key: str
    # Offsets in the tar.
    start: int
    end: int
    # By ending. None for a file that was not read.
    files: dict[str, bytes | None]


class SampleRun(NamedTuple):
    """Whole samples, between two offsets in the tar."""

    start: int
    end: int
    samples: int
    schema: pa.Schema


def survey(file: InputFile, piece_bytes: int) -> Iterator[SampleRun]:
    """One pass from start to end. Where the file can seek, the audio is skipped."""
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(storage.open_read(file.url))
        try:
            source = streams.decompressed(stream, file.compression) if file.compression else stream
            archive = stack.enter_context(tarfile.open(fileobj=source, mode="r|" if file.compression else "r:"))
            held: list[_TarSample] = []
            for sample in _samples(archive, whole=False):
                held.append(sample)
                size = sample.end - held[0].start
                if size >= piece_bytes and (len(held) >= _MIN_PIECE_SAMPLES or size >= _MIN_PIECE_BYTES):
                    yield SampleRun(held[0].start, sample.end, len(held), _rows(held).schema)
                    held = []
            # tarfile takes a damaged header, or the file's end, for the archive's end.
            if not file.compression and not _is_end_mark(file, archive.offset):
                raise tarfile.ReadError("it stops before its end mark")
        except (tarfile.TarError, EOFError) as error:
            raise PnmError(f"{file.name} is not a whole tar file: {error}") from None
    if held:
        yield SampleRun(held[0].start, held[-1].end, len(held), _rows(held).schema)


def _is_end_mark(file: InputFile, offset: int) -> bool:
    end = offset + tarfile.BLOCKSIZE
    return end <= file.size and not any(storage.read_bytes(file.url, offset, end))


def parse(block: bytes) -> Rows:
    """The rows of a `SampleRun`'s bytes."""
    with tarfile.open(fileobj=io.BytesIO(block), mode="r:") as archive:
        return _rows(list(_samples(archive, whole=True)))


def _is_text(ending: str) -> bool:
    return ending in _TEXT_ENDINGS or ending.rpartition(".")[2] in ("txt", "cls")


def _samples(archive: tarfile.TarFile, whole: bool) -> Iterator[_TarSample]:
    def members() -> Iterator[tuple[str, int, int, str, bytes | None]]:
        while member := archive.next():
            # tarfile would keep every header.
            archive.members.clear()  # type: ignore[attr-defined]
            name = member.name.rpartition("/")[2]
            ending = name.partition(".")[2].lower()
            if member.isfile() and ending and not name.startswith("."):
                is_read = whole or _is_text(ending) or ending == "json"
                data = archive.extractfile(member).read() if is_read else None  # type: ignore[union-attr]
                key = member.name[: -len(ending) - 1].removeprefix("./").encode(errors="backslashreplace").decode()
                yield key, member.offset, archive.offset, ending, data

    for key, group in itertools.groupby(members(), lambda member: member[0]):
        own = list(group)
        yield _TarSample(key, own[0][1], own[-1][2], {ending: data for *_, ending, data in own})


def _rows(samples: list[_TarSample]) -> Rows:
    """`id`, `audio`, `text`, the fields of the JSON file, and any other file under its ending."""
    records, binaries, errors = [], [], {}
    for row, sample in enumerate(samples):
        record: dict[str, Any] = {"id": sample.key}
        binary: dict[str, Any] = {}
        main_text = next((ending for ending in _TEXT_ENDINGS if ending in sample.files), None)
        for ending, data in sample.files.items():
            try:
                if ending == "json":
                    record |= _fields(data or b"", skip="text" if main_text else "")
                elif _is_text(ending):
                    record["text" if ending == main_text else ending] = (data or b"").decode("utf-8-sig").strip()
                elif has_audio_ending(f".{ending}") and "audio" not in binary:
                    binary["audio"] = {"bytes": data, "path": f"{sample.key}.{ending}"}
                else:
                    binary[ending] = data
            except UnicodeError:
                errors[row] = NOT_UTF8.partition(":")[0] + f": {sample.key}.{ending}"
            except orjson.JSONDecodeError:
                errors[row] = f"not JSON: {sample.key}.{ending}"
        records.append(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        binaries.append(binary)
    rows = parse_jsonl(b"".join(records))
    for name in dict.fromkeys(itertools.chain.from_iterable(binaries)):
        rows.columns[name] = pa.array([row.get(name) for row in binaries], _AUDIO if name == "audio" else pa.binary())
    rows.errors |= errors
    return rows


def _fields(data: bytes, skip: str) -> dict[str, Any]:
    """A field that names the audio or the text from before packing must not pass for the sample's own."""
    found = orjson.loads(data.removeprefix(b"\xef\xbb\xbf"))
    if not isinstance(found, dict):
        return {"json": found}
    clashes = ("audio", "audio_filepath", "offset", skip)
    return {f"json.{name}" if name in clashes else name: value for name, value in found.items()}
