"""The Python functions. Their keyword arguments are the commands' options, which each job declares."""

import os
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from pnm_ray.alignment.options import AlignOptions
from pnm_ray.decoding.options import DecodeOptions
from pnm_ray.evaluation.options import Scoring
from pnm_ray.labelling.options import LabelJobOptions
from pnm_ray.options import Option, from_values, takes, takes_after_two
from pnm_ray.reporting.options import ReportOptions
from pnm_ray.run.options import RunOptions
from pnm_ray.segmenting.options import SegmentOptions
from pnm_ray.tuned.options import TunedOptions, decode_task, label_task

if TYPE_CHECKING:
    from pnm_ray.decoding.stream import TextSoFar
    from pnm_ray.task import Task


@dataclass(frozen=True, kw_only=True)
class _TableKeywords:
    prefix: Annotated[str, Option("For a table or dataset, put this before the names of the added columns.")] = ""


@dataclass(frozen=True, kw_only=True)
class _LabelKeywords(_TableKeywords, TunedOptions, LabelJobOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class _DecodeKeywords(_TableKeywords, TunedOptions, DecodeOptions):
    lengths: Annotated[Any, Option("For a padded batch, each trial's number of real frames.")] = None


@dataclass(frozen=True, kw_only=True)
class _AlignKeywords(_TableKeywords, AlignOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class _SegmentKeywords(SegmentOptions):
    overwrite: Annotated[bool, Option("Replace an earlier output.")] = False


@takes(_LabelKeywords)
def label(data: Any, *, prefix: str = "", **options: Any) -> Any:
    """Turn text into phones.

    A string gives its phones, a list a list of them, and an Arrow table or a `ray.data.Dataset` the same with the
    job's columns added. With `words=True`, a string's answer is a dict of those columns.
    """
    import pyarrow as pa

    from pnm_ray.run.api import apply_to_values, text_array

    task = label_task(from_values(LabelJobOptions, options), from_values(TunedOptions, options))
    if _is_tabular(data):
        return _apply_to_tabular(task, data, prefix)
    single = isinstance(data, str)
    texts = text_array([data] if single else data)
    return apply_to_values(task, pa.table({options.get("text_column") or "text": texts}), single)


@takes(_DecodeKeywords)
def decode(data: Any, *, prefix: str = "", lengths: Any = None, **options: Any) -> Any:
    """Turn phones or CTC logits into text.

    One row (a string, a list of ids, or an array of frames x classes) gives its text, a list of rows a list of texts,
    and an Arrow table or a `ray.data.Dataset` the same with the job's columns added. With `nbest` or `words`, a row's
    answer is a dict of those columns. A dict of rows, or of lists, holds several decoders' output for the same trials.
    """
    from pnm_ray.decoding.values import decode_values, judged

    if isinstance(data, dict):
        options.setdefault("phonemes_column", tuple(data))
    task = decode_task(from_values(DecodeOptions, options), from_values(TunedOptions, options))
    if not _is_tabular(data):
        return decode_values(task, data, lengths)
    return _apply_to_tabular(task if _is_dataset(data) else judged(task, data), data, prefix)


class Stream:
    """Decode CTC logits as they come. Its keywords are those of `decode`. After `finish`, it takes the next trial."""

    @takes(DecodeOptions)
    def __init__(self, **options: Any) -> None:
        from pnm_ray.decoding.stream import LiveSearch
        from pnm_ray.decoding.task import DecodeTask

        self._search = LiveSearch(DecodeTask(**options))

    def feed(self, frames: Any) -> "TextSoFar":
        """Take a frame, or frames x classes. Gives the `text`, its `settled` beginning and the `unfinished` phones."""
        return self._search.feed(frames)

    def finish(self) -> Any:
        """What `decode` gives for all the frames since the last `finish`."""
        return self._search.finish()


@takes_after_two(_AlignKeywords)
def align(audio: Any, text: Any = None, *, prefix: str = "", **options: Any) -> Any:
    """Give word and phone times.

    `audio` is a path, a URL, base64, a file's bytes or `(array, rate)`; without `text`, a path's transcript is the
    `.lab` or `.txt` beside it. The answer is a dict of the job's columns. A list of clips, with a list of texts and
    one language or a list of them, gives a list. An Arrow table or a `ray.data.Dataset` gives the same with those
    columns added.
    """
    from pnm_ray.alignment.inputs.values import align_values
    from pnm_ray.alignment.task import AlignTask

    if not _is_tabular(audio):
        return align_values(audio, text, options.pop("language", None), options)
    if text is not None:
        raise TypeError("a table holds its own transcripts: name their column with text_column")
    if _is_dataset(audio):
        # A worker's own working directory means nothing to the caller.
        options |= {"audio_root": options.get("audio_root") or ".", "lazy_input": True}
    return _apply_to_tabular(AlignTask(**options), audio, prefix)


@takes_after_two(Scoring)
def evaluate(hypotheses: Any, references: Any, **options: Any) -> dict[str, Any]:
    """Score a string, or a list or Arrow column of rows, against its references.

    The result is what `pnm evaluate --json` prints: `result["scores"]["wer"]["rate"]`, and so on.
    """
    from pnm_ray.evaluation.api import evaluate_values

    return evaluate_values(hypotheses, references, Scoring(**options))


@takes_after_two(_SegmentKeywords)
def segment(aligned: Any, output: Any, **options: Any) -> dict[str, Any]:
    """Cut the recordings of what `pnm align` wrote into clips, in the folder `output`. Returns the summary."""
    from pnm_ray.cluster.executor import RayExecutor
    from pnm_ray.segmenting.job import segment

    chosen, run = from_values(SegmentOptions, options), from_values(RunOptions, options)
    return segment(os.fspath(aligned), os.fspath(output), chosen, run, cluster=RayExecutor())


@takes_after_two(ReportOptions)
def report(output: Any, page: Any = None, **options: Any) -> str:
    """Write one HTML page about a job's output, by default beside it. Returns the page's path."""
    from pnm_ray.reporting.report import write_report

    return write_report(os.fspath(output), page and os.fspath(page), ReportOptions(**options))


def languages() -> list[dict[str, Any]]:
    """The languages that can be labelled and aligned, each as a dict.

    It has `tag`, `name`, `phones` (ARPABET or IPA), `inventory`, label's `formats` and `rules`, the `extra` that the
    language needs or None, and whether a `language_model` ships for it; if not, `decode` needs `lm`.
    """
    from pnm_ray.lang import registry

    return [language.describe() for language in registry.languages()]


def _is_dataset(data: object) -> bool:
    ray_data = sys.modules.get("ray.data")
    return ray_data is not None and isinstance(data, ray_data.Dataset)


def _is_tabular(data: object) -> bool:
    import pyarrow as pa

    return isinstance(data, pa.Table) or _is_dataset(data)


def _apply_to_tabular(task: "Task", data: Any, prefix: str) -> Any:
    if _is_dataset(data):
        from pnm_ray.cluster.dataset import apply_to_dataset

        return apply_to_dataset(task, data, prefix)
    from pnm_ray.run.api import apply_to_table

    return apply_to_table(task, data, prefix)
