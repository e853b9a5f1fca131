"""A training corpus, decoded once into a folder that each worker maps into memory."""

import functools
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.alignment.hmm.features import HOP
from pnm_ray.alignment.hmm.graph import Graph, build_graph
from pnm_ray.alignment.hmm.transcript import check_fit, check_length, to_transcript
from pnm_ray.alignment.inputs.columns import Utterance
from pnm_ray.alignment.languages import ENGLISH, language_code
from pnm_ray.alignment.requests import HMM, engine_for
from pnm_ray.alignment.task import AlignTask
from pnm_ray.audio.reader import AudioReader
from pnm_ray.corpus.read import READ_ERROR, SOURCE_FIELDS, SOURCE_PLACE, read_corpus
from pnm_ray.errors import RowError
from pnm_ray.lang.aloud import Reader
from pnm_ray.lang.registry import DEFAULT, find
from pnm_ray.run.options import RunOptions
from pnm_ray.run.rows import Tally
from pnm_ray.task import SOURCE_FILE, SOURCE_LINE

_AUDIO, _CLIPS = "audio.int16", "clips.jsonl"
_FULL_SCALE = 32767


def _rows(source: str, task: AlignTask, options: RunOptions) -> Iterator[tuple[str, Utterance | RowError]]:
    """Each row of anything that `pnm align` reads, with its place in the input."""
    listed = task.list_input(source, options.encoding)
    wanted = task.column_names()
    for table in read_corpus(source, wanted, options.encoding, options.input_format) if listed is None else [listed]:
        if SOURCE_FILE not in table.column_names:
            table = table.append_column(SOURCE_FILE, pa.repeat(storage.absolute(source), len(table)))
        own = pa.schema([field for field in table.schema if field.name not in pa.schema(SOURCE_FIELDS).names])
        utterances = task.bind(own).bound_columns().utterances(table, task.audio_root)
        notes = (table.column(name).to_pylist() for name in (SOURCE_PLACE, SOURCE_LINE, READ_ERROR))
        for utterance, place, line, problem in zip(utterances, *notes, strict=True):
            yield f"{place} {line}", RowError(problem) if problem else utterance


def prepare(source: str, task: AlignTask, options: RunOptions, folder: Path) -> Tally:
    """Rows that cannot be used are counted and left out."""
    tally, reader, audio = Tally(), Reader(find(DEFAULT), task.lexicon), AudioReader(task.allow_private_urls)
    with (folder / _AUDIO).open("wb") as sound, (folder / _CLIPS).open("w") as clips:
        for place, row in _rows(source, task, options):
            try:
                if isinstance(row, RowError):
                    raise row
                engine_for(language_code((row.language or "").strip() or ENGLISH), HMM)
                samples = storage.outlast_outage(functools.partial(audio.read, row.clip))
                check_length(row.text, len(samples))
                spoken = to_transcript(row.text, reader([row.text])[0]).spoken
                peak, frames = np.abs(samples).max(initial=0), len(samples) // HOP
                check_fit(build_graph(spoken), len(samples), peak > 0)
            except RowError as error:
                tally.add(Tally(1, Counter([str(error).partition(":")[0]]), [f"{error} ({place})"]))
                continue
            tally.rows += 1
            sound.write(np.rint(samples[: frames * HOP] / peak * _FULL_SCALE).astype("<i2").tobytes())
            print(json.dumps([frames, spoken]), file=clips)
    return tally


class Corpus:
    def __init__(self, folder: Path) -> None:
        self._audio = np.memmap(folder / _AUDIO, "<i2", "r")
        self._lines = (folder / _CLIPS).read_bytes().splitlines()
        self.frames = np.array([int(line[1 : line.index(b",")]) for line in self._lines])
        self._ends = np.cumsum(self.frames)

    def graph(self, clip: int) -> Graph:
        return build_graph([tuple(map(tuple, variants)) for variants in json.loads(self._lines[clip])[1]])

    def samples(self, clip: int, start: int = 0, end: int | None = None) -> np.ndarray:
        """Of the clip's frames from `start` to `end`."""
        whole = self._audio[(self._ends[clip] - self.frames[clip]) * HOP : self._ends[clip] * HOP]
        return np.asarray(whole[start * HOP : None if end is None else end * HOP], np.float32) / _FULL_SCALE

    def blocks(self, clip: int) -> Iterator[np.ndarray]:
        return (self.samples(clip, start, start + 3000) for start in range(0, self.frames[clip], 3000))

    def draw(self, rng: np.random.Generator) -> int:
        """A clip, with a chance in proportion to its length."""
        return int(np.searchsorted(self._ends, rng.integers(self._ends[-1]), "right"))

    def any_speech(self, length: int, rng: np.random.Generator) -> np.ndarray:
        start = rng.integers(max(1, len(self._audio) - length))
        return np.resize(self._audio[start : start + length], length).astype(np.float32)
