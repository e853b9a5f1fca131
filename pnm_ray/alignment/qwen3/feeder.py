"""The CPU's part of the qwen3 engine: audio to spectrograms and text to words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from pnm_ray.alignment.qwen3.mels import BANDS, log_mels
from pnm_ray.alignment.qwen3.words import TimedToken, split_words
from pnm_ray.alignment.requests import Request, read_requests
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.audio.reader import AudioReader, TooLong
from pnm_ray.errors import RowError
from pnm_ray.task import Stage

if TYPE_CHECKING:
    from pnm_ray.alignment.task import AlignTask

# The model was trained on no more. Longer audio is cut first.
MAX_SECONDS = 180
TOO_LONG = f"audio too long: the qwen3 model takes {MAX_SECONDS} s at once"
# Far more than anyone says in that time.
_MAX_CHARACTERS = 20_000
FED = "__qwen3"
_FED_TYPE = pa.struct(
    [
        ("words", pa.list_(pa.struct([(name, pa.string()) for name in TimedToken._fields]))),
        ("mels", pa.large_list(pa.float32())),
        ("seconds", pa.float64()),
        ("error", pa.string()),
    ]
)


class Prepared(NamedTuple):
    words: list[TimedToken]
    mels: np.ndarray
    seconds: float


def prepare(requests: Sequence[Request], reader: AudioReader) -> list[Prepared | RowError]:
    return reader.map(lambda index: _prepare(requests[index], reader), [request.clip for request in requests])


def _prepare(request: Request, reader: AudioReader) -> Prepared:
    try:
        samples = reader.read(request.clip, MAX_SECONDS)
    except TooLong:
        raise RowError(TOO_LONG) from None
    if len(request.text) > _MAX_CHARACTERS:
        raise RowError(f"transcript too long: qwen3 takes at most {_MAX_CHARACTERS:,} characters")
    words = split_words(request.text, request.code)
    if not words:
        raise RowError("no words: the transcript has no letters or digits")
    if not len(samples) or samples.min() == samples.max():
        raise RowError("silent audio: all its samples are the same")
    return Prepared(words, log_mels(samples), len(samples) / SAMPLE_RATE)


class Feeder(Stage):
    """Returns the column `FED`, null for the rows that cannot be read."""

    def __init__(self, task: "AlignTask") -> None:
        self._task, self._reader = task, AudioReader(task.allow_private_urls)

    def __call__(self, table: pa.Table) -> pa.Table:
        requests = {
            row: request for row, request in enumerate(read_requests(self._task, table)) if isinstance(request, Request)
        }
        cells = dict(zip(requests, map(_pack, prepare(list(requests.values()), self._reader)), strict=True))
        return pa.table({FED: pa.array([cells.get(row) for row in range(len(table))], _FED_TYPE)})


def _pack(item: Prepared | RowError) -> dict[str, Any]:
    return {"error": str(item)} if isinstance(item, RowError) else item._asdict() | {"mels": item.mels.ravel()}


def unpack(cell: pa.StructScalar) -> Prepared | RowError:
    if cell["error"].is_valid:
        return RowError(cell["error"].as_py())
    words = [TimedToken(**word) for word in cell["words"].as_py()]
    return Prepared(words, cell["mels"].values.to_numpy().reshape(-1, BANDS), cell["seconds"].as_py())
