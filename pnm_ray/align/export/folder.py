"""The folder of an output's exports. It never holds files of an earlier run beside those of this one."""

import hashlib
import json
import os
from collections.abc import Iterable

from pnm_ray.align.results import Results
from pnm_ray.corpus import storage
from pnm_ray.corpus.output import Output
from pnm_ray.errors import PnmError

FORMAT_VERSION = 1
FILES_OF_A_RECORDING = {"textgrid": "textgrid/{}.TextGrid", "srt": "srt/{}.srt", "vtt": "vtt/{}.vtt"}
FILES_OF_THE_CORPUS = {
    "ctm": ("ctm/words.ctm", "ctm/phones.ctm"),
    "lhotse": ("lhotse/recordings.jsonl.gz", "lhotse/supervisions.jsonl.gz"),
}
# The audio's own ending follows.
EMBEDDED_AUDIO = "lhotse/audio/{}."
_RECORD, _NAMES = "_export.json", "_names.tsv"


class ExportFolder:
    def __init__(self, results: Results) -> None:
        self.url = results.url + (".export" if Output.at(results.url).is_file else "/_export")
        # A summary holds its run's timings, so it differs after --overwrite even for the same job.
        run = hashlib.sha256(json.dumps([results.options, results.summary], sort_keys=True).encode()).hexdigest()
        self._record = json.dumps({"format_version": FORMAT_VERSION, "run": run[:16]}).encode()
        self._present: set[str] = set()

    def remove_if_stale(self) -> bool:
        """Only the files that an export wrote go."""
        record = f"{self.url}/{_RECORD}"
        if not storage.stat(record) or storage.read_bytes(record) == self._record:
            return False
        listed = storage.read_bytes(f"{self.url}/{_NAMES}").decode() if storage.stat(f"{self.url}/{_NAMES}") else ""
        names = {line.partition("\t")[2] for line in listed.splitlines()[1:]}
        ours = {file for files in FILES_OF_THE_CORPUS.values() for file in files}

        def is_ours(file: str) -> bool:
            if file.startswith(EMBEDDED_AUDIO.partition("{")[0]):
                return True
            kind, _, rest = file.partition("/")
            name = rest.rpartition(".")[0]
            return file in ours or (name in names and file == FILES_OF_A_RECORDING.get(kind, "").format(name))

        storage.map_io(storage.remove, [f"{self.url}/{file}" for file in self._list() if is_ours(file)], self.url)
        storage.remove(f"{self.url}/{_NAMES}")
        storage.remove(record)
        return True

    def claim(self, formats: Iterable[str]) -> None:
        self._present = {file for file, size in self._list().items() if size or file.endswith(".ctm")}
        if _RECORD not in self._present:
            folders = tuple(f"{name}/" for name in formats)
            if others := sorted(file for file in self._present if file.startswith(folders)):
                raise PnmError(f"{self.url} holds files that pnm did not write, such as {others[0]}; move them")
            storage.write_bytes(f"{self.url}/{_RECORD}", self._record)

    def _list(self) -> dict[str, int]:
        return {entry.url[len(self.url) + 1 :]: entry.size for entry in storage.list_files(self.url)}

    def write_names(self, names: Iterable[tuple[int, str]]) -> None:
        with storage.open_atomic(f"{self.url}/{_NAMES}") as file:
            file.write(b"row\tname\n")
            for number, name in names:
                file.write(f"{number}\t{name}\n".encode())

    def has(self, file: str) -> bool:
        """Whether an earlier try wrote it. Such a file is left alone: someone may have corrected it since."""
        return file in self._present

    def write(self, file: str, data: bytes) -> None:
        url = f"{self.url}/{file}"
        if storage.is_remote(url):
            storage.outlast_outage(lambda: storage.filesystem(url).pipe_file(url, data))
            return
        # Waiting for the disk would take most of the time. A file that a power cut empties is written again.
        os.makedirs(os.path.dirname(url), exist_ok=True)
        scratch = f"{self.url}/{storage.TEMPORARY_PREFIX}{os.getpid()}"
        with open(scratch, "wb") as stream:
            stream.write(data)
        os.replace(scratch, url)
