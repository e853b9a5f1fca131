"""Which kind of speech corpus INPUT is."""

import glob
import itertools
from collections.abc import Iterator

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.alignment.inputs import lhotse
from pnm_ray.alignment.inputs.folder import FolderListing, list_folder, recording_rows
from pnm_ray.alignment.inputs.kaldi import kaldi_rows
from pnm_ray.alignment.inputs.listing import PathFinder, Row, to_table
from pnm_ray.alignment.inputs.published import TABLE_LAYOUTS, is_published_list
from pnm_ray.alignment.inputs.transcripts import named_transcript, stem_of, transcripts_beside
from pnm_ray.audio.clip import has_audio_ending
from pnm_ray.corpus.discover import InputFile, discover
from pnm_ray.corpus.read import READ_ERROR, SOURCE_PLACE
from pnm_ray.errors import PnmError

_KALDI_FILES = ("wav.scp", "text", "segments")
_TABLE_ENDINGS = (".json", ".ndjson", ".csv", ".tsv", ".parquet", ".arrow")


def locate_input(source: str) -> str:
    """The tables to read for the folder of a corpus such as Common Voice, or for a folder of its languages."""
    url = storage.absolute(source)
    for layout in () if glob.has_magic(url) or storage.stat(url) else TABLE_LAYOUTS:
        for pattern in (f"{url}/{layout.table}", f"{url}/*/{layout.table}"):
            found = next((match for match in storage.expand_glob(pattern) if not isinstance(match, str)), None)
            header = storage.read_bytes(found.url, 0, min(found.size, 1 << 10)) if found else b""
            if all(column.encode() in header for column in layout.columns):
                return pattern
    return source


def list_input(url: str, encoding: str, audio_root: str | None, transcript: str | None = None) -> pa.Table | None:
    """The rows of a folder of audio, a Kaldi folder or Lhotse manifests. None for a table, which the runner reads."""
    parent, _, name = url.rpartition("/")
    single = storage.stat(url)
    if transcript:
        return to_table(_rows_of_pair(url, transcript, encoding))
    kaldi_folder = parent if single and name in _KALDI_FILES else url
    if storage.stat(f"{kaldi_folder}/wav.scp"):
        return to_table(kaldi_rows(kaldi_folder, encoding, audio_root))
    if single and has_audio_ending(name):
        return to_table(recording_rows(parent, url, transcripts_beside(url), encoding))
    if single and is_published_list(url, encoding):
        audio = [entry for entry in _entries(parent)[1] if has_audio_ending(entry.url)]
        if (listing := list_folder(parent, [single, *audio], encoding)).is_published:
            return to_table(listing.rows)
    if not single:
        root, entries = _entries(url)
        if any(has_audio_ending(entry.url) for entry in entries):
            listing = list_folder(root, entries, encoding)
            if listing.is_published or _is_audio_folder(entries, listing):
                return to_table(listing.rows, listing.unused)
    if not any(".json" in entry.url.rpartition("/")[2].lower() for entry in ([single] if single else entries)):
        return None
    files = [file for file in discover(url, None, encoding).files if file.format in ("json", "jsonl")]
    if not files or not lhotse.manifest_kind(files[0]):
        return None
    return to_table(_lhotse_rows(files, encoding, audio_root))


def _entries(url: str) -> tuple[str, list[storage.StoredFile]]:
    """The folder that names start from, and the files of a folder or glob, less hidden ones and pnm's exports."""
    root, entries = url, storage.list_files(url)
    if not entries and glob.has_magic(url):
        root = "/".join(itertools.takewhile(lambda part: not glob.has_magic(part), url.split("/")))
        matches = storage.expand_glob(url)
        audio = [match.url for match in matches if not isinstance(match, str) and has_audio_ending(match.url)]
        found = [storage.list_files(match) if isinstance(match, str) else [match] for match in matches]
        entries = sorted(set(itertools.chain(*found, *storage.map_io(transcripts_beside, audio, url))))
    hidden = ("/.", "/_export/", ".export/")
    return root, [entry for entry in entries if not any(mark in entry.url[len(root) :] for mark in hidden)]


def _is_table(url: str) -> bool:
    return any(ending in url.rpartition("/")[2].lower() for ending in _TABLE_ENDINGS) and not has_audio_ending(url)


def _rows_of_pair(audio: str, transcript: str, encoding: str) -> list[Row]:
    if not storage.stat(audio) or _is_table(audio):
        raise PnmError(f"--transcript names the text of one recording, and {audio} is no audio file")
    return recording_rows(audio.rpartition("/")[0], audio, [named_transcript(transcript)], encoding)


def _is_audio_folder(entries: list[storage.StoredFile], listing: FolderListing) -> bool:
    """Whether the audio has plain transcripts beside it, or the folder has no manifest that could name them."""
    names = [entry.url.lower() for entry in entries]
    stems = {stem_of(name) for name in names if has_audio_ending(name)}
    if any(name.endswith((".lab", ".txt")) and stem_of(name) in stems for name in names):
        return True
    # Beside call.wav, call.json may be Whisper's or a manifest.
    unread = [row[SOURCE_PLACE] for row in listing.rows if row[READ_ERROR]]
    has_manifest = any(map(_is_table, listing.unused))
    has_only_bad_json = len(unread) == len(listing.rows) and any(".json," in place for place in unread)
    return not has_manifest and not has_only_bad_json


def _lhotse_rows(files: list[InputFile], encoding: str, audio_root: str | None) -> Iterator[Row]:
    """Cuts repeat the supervisions that they were made from, so a folder of both gives the cuts."""
    kinds = {file: lhotse.manifest_kind(file) for file in files}
    chosen = next(kind for kind in (lhotse.CUTS, lhotse.SUPERVISIONS, lhotse.RECORDINGS) if kind in kinds.values())
    for file in (file for file in files if kinds[file] == chosen):
        find = PathFinder(file.url.rpartition("/")[0], audio_root)
        if chosen == lhotse.CUTS:
            yield from lhotse.cut_rows(file, find)
        elif chosen == lhotse.RECORDINGS:
            yield from lhotse.supervision_rows(_twin(file, chosen, lhotse.SUPERVISIONS, encoding, [])[0], [file], find)
        else:
            others = [other for other in files if kinds[other] == lhotse.RECORDINGS]
            yield from lhotse.supervision_rows(file, _twin(file, chosen, lhotse.RECORDINGS, encoding, others), find)


def _twin(file: InputFile, kind: str, wanted: str, encoding: str, otherwise: list[InputFile]) -> list[InputFile]:
    """The file whose name has `wanted` in the place of `kind`, as Lhotse's recipes write them."""
    folder, _, name = file.url.rpartition("/")
    twin = f"{folder}/{name.replace(kind, wanted)}"
    if kind in name and storage.stat(twin):
        return discover(twin, None, encoding).files
    if not otherwise:
        raise PnmError(
            f"{name} holds Lhotse {kind}, but their {wanted} are not beside it under a like name;"
            " give a folder that holds both, or a manifest of cuts"
        )
    return otherwise
