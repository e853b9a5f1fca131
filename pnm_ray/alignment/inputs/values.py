"""Clips and transcripts that a Python caller holds."""

import numbers
import os
from typing import Any

import pyarrow as pa

from pnm_ray.alignment.inputs.cues import Cue, text_of
from pnm_ray.alignment.inputs.folder import recording_rows
from pnm_ray.alignment.inputs.transcripts import named_transcript, transcripts_beside
from pnm_ray.alignment.task import AlignTask
from pnm_ray.audio.clip import Samples, has_audio_ending, to_samples, to_source
from pnm_ray.corpus.read import READ_ERROR
from pnm_ray.errors import RowError
from pnm_ray.run.api import apply_to_values
from pnm_ray.task import ERROR

_AUDIO = pa.struct(
    [
        ("path", pa.large_string()),
        ("bytes", pa.large_binary()),
        ("array", pa.large_list(pa.float32())),
        ("sampling_rate", pa.int64()),
    ]
)


def align_values(audio: Any, text: Any, language: Any, options: dict[str, Any]) -> Any:
    single = isinstance(audio, str | bytes | dict | os.PathLike) or _is_array_and_rate(audio)
    if _is_numbers(audio):
        raise TypeError("an array of samples needs its rate: give (array, rate)")
    clips = [audio] if single else list(audio)
    per_clip = language is not None and not isinstance(language, str)
    task = AlignTask(**options, **({"language": language} if language and not per_clip else {}))
    if task.transcript and (text is not None or not single):
        raise TypeError("transcript names the text of one recording: give it with one clip and no text")
    texts = _for_each(text, len(clips), "texts")
    cells: list[dict[str, Any] | None] = [None] * len(clips)
    errors = {}
    for index, clip in enumerate(clips):
        try:
            source = _source(clip, task.audio_root or os.getcwd())
            texts[index] = _transcript(source, task.transcript) if text is None else texts[index]
            cells[index] = _cell(source)
        except RowError as error:
            if single:
                raise
            errors[index] = f"{error} (item {index + 1})"
    columns = {"audio": pa.array(cells, _AUDIO), "text": pa.array(texts, pa.large_string())}
    if per_clip:
        columns["language"] = pa.array(_for_each(language, len(clips), "languages"), pa.string())
    answers = apply_to_values(task, pa.table(columns), single)
    for index, message in errors.items():
        answers[index][ERROR] = message
    return answers


def _is_array_and_rate(value: Any) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[1], numbers.Real)


def _is_numbers(value: Any) -> bool:
    """A bare NumPy array or tensor, as opposed to an array of paths."""
    return any(kind in str(getattr(value, "dtype", "")) for kind in ("float", "int"))


def _for_each(value: Any, count: int, name: str) -> list[Any]:
    values = [value] * count if value is None else [value] if isinstance(value, str) else list(value)
    if len(values) == 1 and name == "languages":
        values *= count
    if len(values) != count:
        raise ValueError(f"{count} clips need as many {name}, not {len(values)}")
    return values


def _source(clip: Any, folder: str) -> str | bytes | Samples:
    if _is_array_and_rate(clip):
        return to_samples(*clip)
    return to_source(os.fspath(clip) if isinstance(clip, os.PathLike) else clip, folder)


def _cell(source: str | bytes | Samples) -> dict[str, Any]:
    if isinstance(source, Samples):
        return {"array": source.array, "sampling_rate": source.rate}
    return {"path" if isinstance(source, str) else "bytes": source}


def _transcript(source: str | bytes | Samples, file: str | None) -> str:
    """The text of `file`, or else of the transcript beside the audio."""
    if file:
        audio, entries = "audio", [named_transcript(file)]
    elif isinstance(source, str) and has_audio_ending(source) and not source.startswith("http"):
        audio, entries = source, transcripts_beside(source)
    else:
        raise RowError("missing transcript: give the text; for a manifest or a folder, run `pnm align`")
    row = recording_rows(audio.rpartition("/")[0], audio, entries, "utf-8")[0]
    if row[READ_ERROR]:
        raise RowError(row[READ_ERROR])
    return text_of([Cue(**cue) for cue in row["cues"]]) if "cues" in row else str(row["text"])
