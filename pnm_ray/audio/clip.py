"""A stretch of audio, and the ways in which a row may name it."""

import base64
import binascii
import os
import re
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import numpy as np

from pnm_ray import storage
from pnm_ray.errors import RowError

SAMPLE_RATE = 16_000
MAX_SECONDS = 6 * 3600
AUDIO_ENDINGS = frozenset(
    "wav wave w64 rf64 flac mp3 mp2 ogg oga opus spx m4a m4b aac ac3 sph nist aif aiff aifc au caf amr wma wv shn mka"
    " mp4 m4v mov mkv webm ogv avi wmv flv 3gp mpg mpeg mts m2ts".split()
)

_SCHEME = re.compile(r"([a-zA-Z][\w+]+)://")
# Paths this long have a dot or some other character that base64 lacks.
_BASE64 = re.compile(r"[A-Za-z0-9+/=\r\n]{256}")
_MAX_PATH = 4096
# Channels whose correlation is below this hold one sound with opposite signs.
_OPPOSED = -0.5


class Samples(NamedTuple):
    """Mono float32 audio at its own rate."""

    array: np.ndarray
    rate: int


@dataclass(frozen=True, eq=False)
class Clip:
    # A local path, an s3://, hf:// or http(s):// URL, an audio file's bytes, or samples.
    source: str | bytes | Samples
    offset: float = 0.0
    # None: to the end.
    duration: float | None = None
    # Counted from 0. None: the mean of all channels.
    channel: int | None = None
    # Whether `duration` is only an upper bound.
    may_end_early: bool = False

    @property
    def name(self) -> str:
        """For messages. A URL's query and user may be credentials."""
        if not isinstance(self.source, str):
            return "the row's audio"
        if is_web(self.source):
            return re.sub(r"(?<=://)[^/]*@", "", re.split("[?#]", self.source)[0])
        return self.source


def is_web(source: str) -> bool:
    return source[:8].lower().startswith(("http://", "https://"))


def has_audio_ending(name: str) -> bool:
    return name.rpartition(".")[2].lower() in AUDIO_ENDINGS


def mix_channels(frames: np.ndarray) -> np.ndarray:
    """The mean of (frames, channels). A channel that was wired the wrong way round, and would cancel, is turned."""
    products = frames.T @ frames
    levels = np.sqrt(products.diagonal())
    loudest = levels.argmax()
    signs = np.where(products[loudest] < _OPPOSED * levels[loudest] * levels, -1, 1)
    return np.asarray(frames @ (signs * signs[0] / len(signs)).astype(np.float32))


def to_samples(array: Any, rate: Any) -> Samples:
    """Integers are scaled to ±1, and of two axes the shorter is the channels."""
    samples = np.asarray(array)
    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise RowError("unreadable audio: an array must hold numbers, on one axis or two")
    if not isinstance(rate, int | float | np.number) or not rate >= 1:
        raise RowError(f"unreadable audio: {rate!r} is no sample rate")
    if samples.dtype.kind != "f":
        # Python's integers arrive as int64, whatever their depth was.
        half = 2.0 ** (8 * samples.itemsize - 1 if samples.itemsize < 8 else 15)
        samples = samples.astype(np.float32) / half - (samples.dtype.kind == "u")
    if samples.ndim == 2:
        frames = samples.T if samples.shape[0] <= samples.shape[1] else samples
        samples = mix_channels(frames.astype(np.float32, copy=False)) if samples.size else samples.ravel()
    return Samples(np.asarray(samples, np.float32), round(float(rate)))


def to_source(value: Any, folder: str) -> str | bytes | Samples:
    """What a cell names. A relative path is taken from `folder`, which may be remote."""
    if isinstance(value, dict):
        if value.get("array") is not None:
            return to_samples(value["array"], value.get("sampling_rate"))
        value = value.get("bytes") or value.get("path")
    if isinstance(value, bytes) and value:
        return value
    if not isinstance(value, str) or not (value := value.strip()):
        raise RowError("missing audio: the row holds no path, URL, bytes or samples")
    if value.endswith("|"):
        raise RowError("audio command: pnm never runs one; write its output to a file and name that")
    if value.startswith("data:") or _is_base64(value, folder):
        try:
            return base64.b64decode(value.rpartition(",")[2] + "==")
        except (binascii.Error, ValueError):
            raise RowError("unreadable audio: its base64 is damaged") from None
    if scheme := _SCHEME.match(value):
        if scheme[1] == "file":
            return unquote(urlsplit(value).path)
        if not storage.is_remote(value) and not is_web(value):
            raise RowError(f"unsupported URL: {scheme[1]}:// is none of s3://, hf://, https:// and http://")
        if scheme[1] == "s3" and re.match("s3://[^/]*[@:]", value):
            raise RowError("unsupported URL: s3:// takes no credentials or port; use the AWS_* variables")
        return value
    if len(value) > _MAX_PATH or "\0" in value:
        raise RowError("unreadable audio: the value is neither a path nor base64")
    return join_path(folder, value)


def _is_base64(value: str, folder: str) -> bool:
    return bool(_BASE64.match(value)) and "." not in value and not os.path.exists(join_path(folder, value))


def join_path(folder: str, path: str) -> str:
    path = os.path.expanduser(path)
    if storage.is_remote(folder) and not os.path.isabs(path):
        scheme, _, rest = folder.partition("://")
        return f"{scheme}://" + os.path.normpath(f"{rest}/{path}")
    return os.path.join(folder, path.removeprefix("./"))
