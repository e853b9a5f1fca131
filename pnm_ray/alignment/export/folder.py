"""The folder of an output's exports. It never holds files of an earlier run beside those of this one."""

import hashlib
import json
from collections.abc import Iterable

from pnm_ray import storage
from pnm_ray.alignment.results import Results
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.ownership import OwnedFolder, Reads, refusal

# Version 1 kept no receipts, so nothing tells which of its files were corrected.
FORMAT_VERSION = 2
FILES_OF_A_RECORDING = {"textgrid": "textgrid/{}.TextGrid", "srt": "srt/{}.srt", "vtt": "vtt/{}.vtt"}
FILES_OF_THE_CORPUS = {
    "ctm": ("ctm/words.ctm", "ctm/phones.ctm"),
    "lhotse": ("lhotse/recordings.jsonl.gz", "lhotse/supervisions.jsonl.gz"),
}
# The audio's own ending follows.
EMBEDDED_AUDIO = "lhotse/audio/{}."
_RECORD, _NAMES = "_export.json", "_names.tsv"


class ExportFolder(OwnedFolder):
    def __init__(self, destination: str, reads: Reads = ()) -> None:
        output = Output.at(destination)
        super().__init__(output.url + (".export" if output.is_file else "/_export"), reads)
        self._written: set[str] = set()

    def _record(self) -> dict[str, object]:
        url = f"{self.url}/{_RECORD}"
        return dict(json.loads(storage.read_bytes(url) or b"{}")) if storage.stat(url) else {}

    def refuse_changed(self) -> None:
        if self._record().get("format_version") == 1:
            raise refusal(self.url, changed=False)
        super().refuse_changed()

    def remove_if_stale(self, results: Results) -> bool:
        """Remove the exports of another run, or raise if one of them was corrected."""
        if self._record().get("run") in (None, _run_of(results)):
            return False
        self.clear()
        return True

    def claim(self, results: Results) -> None:
        if not self._record():
            self.write({_RECORD: json.dumps({"format_version": FORMAT_VERSION, "run": _run_of(results)}).encode()})
        present = self._present()
        ours = present if self._record()["format_version"] == 1 else self.names()
        self._written = {name for name in ours if present[name].size or name.endswith(".ctm")}

    def write_names(self, names: Iterable[tuple[int, str]]) -> None:
        if not self.has(_NAMES):
            with self.open(_NAMES) as file:
                file.write(b"row\tname\n")
                file.writelines(f"{number}\t{name}\n".encode() for number, name in names)

    def has(self, file: str) -> bool:
        """Whether an earlier try wrote it. Such a file is left alone: someone may have corrected it since."""
        return file in self._written


def _run_of(results: Results) -> str:
    """A summary holds its run's timings, so it differs after --overwrite even for the same job."""
    return hashlib.sha256(json.dumps([results.options, results.summary], sort_keys=True).encode()).hexdigest()[:16]
