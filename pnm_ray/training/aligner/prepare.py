"""From anything that `pnm align` reads to the folder of a `TrainingCorpus`."""

import functools
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from pnm_ray import storage
from pnm_ray.alignment.hmm.features import HOP
from pnm_ray.alignment.hmm.limits import check_fit, check_length
from pnm_ray.alignment.hmm.reader import TranscriptReader, sounds_of
from pnm_ray.alignment.inputs.columns import SpeechColumns
from pnm_ray.alignment.requests import Request, read_requests
from pnm_ray.alignment.task import AlignTask
from pnm_ray.audio.clip import SAMPLE_RATE, Clip, has_audio_ending
from pnm_ray.audio.reader import AudioReader
from pnm_ray.corpus.read import READ_ERROR, SOURCE_FIELDS, SOURCE_PLACE, read_corpus
from pnm_ray.errors import PnmError, RowError
from pnm_ray.run.options import RunOptions
from pnm_ray.run.rows import Tally
from pnm_ray.task import SOURCE_FILE, SOURCE_LINE
from pnm_ray.training.aligner.corpus import AUDIO, CLIPS, FULL_SCALE, INVENTORIES

# Every worker holds all the noises and rooms, so each is cut to this many seconds, and only so many are taken.
_BACKGROUND_SECONDS, _MAX_BACKGROUNDS = 30, 300


def _own_schema(table: pa.Table) -> pa.Schema:
    return pa.schema([field for field in table.schema if field.name not in pa.schema(SOURCE_FIELDS).names])


def _rows(source: str, task: AlignTask, options: RunOptions) -> Iterator[tuple[str, Request | RowError]]:
    """Each row with its place in the input."""
    source = task.locate_input(source)
    listed = task.list_input(source, options.encoding)
    reading = source, task.column_names(), options.encoding, options.input_format
    for table in read_corpus(*reading, header=options.header) if listed is None else [listed]:
        if SOURCE_FILE not in table.column_names:
            table = table.append_column(SOURCE_FILE, pa.repeat(storage.absolute(source), len(table)))
        requests = read_requests(task.bind(_own_schema(table)), table)
        notes = (table.column(name).to_pylist() for name in (SOURCE_PLACE, SOURCE_LINE, READ_ERROR))
        for request, place, line, problem in zip(requests, *notes, strict=True):
            yield f"{place} {line}", RowError(problem) if problem else request


def prepare_speech(source: str, task: AlignTask, options: RunOptions, folder: Path) -> Tally:
    """Rows that cannot be used are counted and left out."""
    tally, audio = Tally(), AudioReader(task.allow_private_urls)
    reader = TranscriptReader(task.default_language(), task.lexicon)
    inventories: dict[str, Counter[str]] = defaultdict(Counter)
    with (folder / AUDIO).open("wb") as sound, (folder / CLIPS).open("w") as clips:
        for place, row in _rows(source, task, options):
            try:
                if isinstance(row, RowError):
                    raise row
                samples = storage.outlast_outage(functools.partial(audio.read, row.clip))
                check_length(row.characters, len(samples))
                transcript = reader(row.text, row.language, row.phonemes)
                peak, frames, sounds = np.abs(samples).max(initial=0), len(samples) // HOP, sounds_of(transcript)
                check_fit(transcript, len(samples), peak > 0)
            except RowError as error:
                tally.add(Tally(1, Counter([str(error).partition(":")[0]]), [f"{error} ({place})"]))
                continue
            tally.rows += 1
            words = [[[sounds[phone] for phone in one] for one in said.word.variants] for said in transcript.spoken]
            inventories[row.code].update(dict.fromkeys(sounds.values(), 0))
            inventories[row.code].update(phone for variants in words for phone in variants[0])
            sound.write(np.rint(samples[: frames * HOP] / peak * FULL_SCALE).astype("<i2").tobytes())
            print(json.dumps([frames, row.code, row.speaker]), json.dumps(words), sep="\t", file=clips)
    (folder / INVENTORIES).write_text(json.dumps(inventories))
    return tally


def _listed_clips(source: str) -> Iterator[Clip]:
    url = storage.absolute(source)
    if not storage.stat(url) or has_audio_ending(url):
        files = [url] if storage.stat(url) else [entry.url for entry in storage.list_files(url)]
        yield from map(Clip, filter(has_audio_ending, files))
        return
    for table in read_corpus(url, AlignTask().column_names()):
        for utterance in SpeechColumns.find(_own_schema(table), needs_text=False).utterances(table):
            if isinstance(utterance, RowError):
                raise utterance
            yield utterance.clip


def prepare_backgrounds(source: str | None, file: Path) -> None:
    """Noises or rooms: an audio file, a folder of them, or a manifest."""
    reader, sounds = AudioReader(), []
    try:
        for clip, _ in zip(_listed_clips(source) if source else (), range(_MAX_BACKGROUNDS), strict=False):
            sounds.append(reader.read(clip)[: _BACKGROUND_SECONDS * SAMPLE_RATE].copy())
    except RowError as error:
        raise PnmError(f"{source}: {error}") from None
    sounds = [sound for sound in sounds if sound.any()]
    if source and not sounds:
        raise PnmError(f"{source} has no audio")
    np.savez(file, *sounds)
