"""One pass gathers an output's rows by recording, and a second writes every format."""

import contextlib
import gzip
import io
import itertools
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

import soundfile

from pnm_ray import storage
from pnm_ray.alignment.export import manifests
from pnm_ray.alignment.export.folder import EMBEDDED_AUDIO, FILES_OF_A_RECORDING, FILES_OF_THE_CORPUS, ExportFolder
from pnm_ray.alignment.export.recordings import ExportedRecording, Recordings
from pnm_ray.alignment.export.subtitles import srt, vtt, words_left_out
from pnm_ray.alignment.export.textgrid import textgrid
from pnm_ray.alignment.results import Results
from pnm_ray.audio.clip import Clip, Samples, is_web
from pnm_ray.audio.reader import AudioInfo, AudioReader
from pnm_ray.errors import RowError

_RECORDINGS_AT_ONCE = 64


class ExportWriter:
    def __init__(self, results: Results, folder: ExportFolder, formats: Sequence[str]) -> None:
        self._results, self._folder = results, folder
        self._separate = [name for name in formats if name in FILES_OF_A_RECORDING]
        self._joined = [name for name in formats if not all(map(folder.has, FILES_OF_THE_CORPUS.get(name, ())))]
        self._reader = AudioReader(results.options["allow_private_urls"])
        self._left_out: list[str] = []
        # By recording.
        self._unshown_words: Counter[str] = Counter()

    def write(self, progress: Callable[[int, int], None]) -> list[str]:
        """Returns warnings."""
        rows = self._results.summary["rows"]
        with contextlib.ExitStack() as stack:
            scratch = stack.enter_context(tempfile.TemporaryDirectory())
            recordings = stack.enter_context(contextlib.closing(Recordings(f"{scratch}/rows.sqlite")))
            for row in self._results.rows():
                if row.alignment:
                    recordings.add(row, self._keep_embedded)
                progress(row.number, 2 * rows)
            self._folder.write_names(recordings.names())
            sinks = {name: [self._open(file, stack) for file in FILES_OF_THE_CORPUS[name]] for name in self._joined}
            done, waiting = rows, iter(recordings)
            while batch := list(itertools.islice(waiting, _RECORDINGS_AT_ONCE)):
                self._write_batch(batch, sinks)
                done += sum(len(recording.segments) for recording in batch)
                progress(done, 2 * rows)
        return list(self._warnings())

    def _warnings(self) -> Iterator[str]:
        if failed := self._results.summary["failed"]:
            yield f"the exports lack the {failed:,} rows that failed"
        if unshown := self._unshown_words:
            name, most = unshown.most_common(1)[0]
            yield f"the subtitles leave out {unshown.total():,} words that the audio lacks, {most:,} of them in {name}"
        if self._left_out:
            yield (
                f"lhotse lacks {len(self._left_out):,} recordings ({self._left_out[0]});"
                " once they can be read, delete its folder and rerun"
            )

    def _open(self, file: str, stack: contextlib.ExitStack) -> IO[bytes]:
        # One of a format's two files may be there, and corrected.
        sink: Any = stack.enter_context(open(os.devnull, "wb") if self._folder.has(file) else self._folder.open(file))  # noqa: SIM115
        if file.endswith(".gz"):
            sink = stack.enter_context(gzip.GzipFile("", "wb", 1, sink, mtime=0))
        return sink

    def _write_batch(self, batch: list[ExportedRecording], sinks: dict[str, list[IO[bytes]]]) -> None:
        remote = any("://" in (recording.source or "") for recording in batch)
        infos = storage.map_io(self._info, batch, "s3://" if remote else "")
        self._folder.write(dict(itertools.chain.from_iterable(map(self._separate_files, batch, infos))))
        for recording, info in zip(batch, infos, strict=True):
            if {"srt", "vtt"} & set(self._separate) and (count := words_left_out(recording)):
                self._unshown_words[recording.name] = count
            if "ctm" in sinks:
                sinks["ctm"][0].write(manifests.word_ctm(recording))
                sinks["ctm"][1].write(manifests.phone_ctm(recording))
            if "lhotse" in sinks and isinstance(info, AudioInfo):
                sinks["lhotse"][0].write(manifests.lhotse_recording(recording, info))
                sinks["lhotse"][1].write(manifests.lhotse_supervisions(recording, info))
            elif "lhotse" in sinks:
                self._left_out.append(str(info))

    def _is_due(self, name: str, recording: ExportedRecording) -> bool:
        return name in self._separate and not self._folder.has(FILES_OF_A_RECORDING[name].format(recording.name))

    def _separate_files(self, recording: ExportedRecording, info: AudioInfo | str) -> Iterator[tuple[str, bytes]]:
        seconds = info.frames / info.rate if isinstance(info, AudioInfo) else 0.0
        for name, render in (("textgrid", lambda recording: textgrid(recording, seconds)), ("srt", srt), ("vtt", vtt)):
            if self._is_due(name, recording):
                yield FILES_OF_A_RECORDING[name].format(recording.name), render(recording).encode()

    def _info(self, recording: ExportedRecording) -> AudioInfo | str:
        """Or why there is none. A TextGrid's end is not worth a second download."""
        source = recording.source
        if recording.info:
            return AudioInfo(*recording.info)
        if not source or ("lhotse" not in self._joined and (is_web(source) or not self._is_due("textgrid", recording))):
            return f"{recording.name} has no audio"
        try:
            # With a duration, a file on S3 is read in ranges.
            return storage.outlast_outage(lambda: self._reader.info(Clip(source, duration=1)))
        except RowError as error:
            return str(error)

    def _keep_embedded(self, name: str, clip: Clip) -> tuple[str | None, AudioInfo | None]:
        """Lhotse's manifests can only name audio, so what the table holds is written to a file."""
        if "lhotse" not in self._joined:
            return None, self._reader.info(clip) if "textgrid" in self._separate else None
        data, file = clip.source, EMBEDDED_AUDIO.format(name)
        if isinstance(data, Samples):
            soundfile.write(buffer := io.BytesIO(), data.array, data.rate, "FLOAT", format="WAV")
            data = buffer.getvalue()
        assert isinstance(data, bytes)
        file += _ending(data)
        if not self._folder.has(file):
            self._folder.write({file: data})
        return f"{self._folder.url}/{file}", self._reader.info(clip)


def _ending(audio: bytes) -> str:
    known = {b"RIFF": "wav", b"RF64": "wav", b"fLaC": "flac", b"OggS": "ogg", b"NIST": "sph", b"FORM": "aiff"}
    return known.get(audio[:4]) or ("m4a" if audio[4:8] == b"ftyp" else "webm" if audio[0] == 0x1A else "mp3")
