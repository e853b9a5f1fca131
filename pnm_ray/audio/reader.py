"""A clip as blocks of 16 kHz mono float32, in constant memory."""

import collections
import contextlib
import io
import os
import shutil
import stat
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np
import soxr

from pnm_ray import storage
from pnm_ray.audio import fetch
from pnm_ray.audio.clip import MAX_SECONDS, SAMPLE_RATE, Clip, Samples, is_web, mix_channels
from pnm_ray.audio.decoders import ArrayDecoder, Decoder, Truncated, Unreadable, open_decoder
from pnm_ray.errors import RowError
from pnm_ray.faults import MachineFault, is_machine_fault

_RATES = range(1_000, 768_001)
# Manifests round their times, and Kaldi lets a segment run this far past the end.
_OVERSHOOT_SECONDS = 0.5
# Lossy formats pad their stated length to whole frames.
_MISSING_SECONDS = 0.15
_DOWNLOADS_AHEAD = 8
_DOWNLOAD_IN_MEMORY = 16 << 20
_S3_BLOCK = 1 << 20

Result = TypeVar("Result")


class AudioInfo(NamedTuple):
    rate: int
    channels: int
    frames: int


class TooLong(RowError):
    pass


class _RangedFile(io.RawIOBase):
    """An S3 file. The decoders' C code swallows exceptions, and an outage must not pass for a short file."""

    def __init__(self, url: str) -> None:
        self._file = storage.filesystem(url).open(url, "rb", block_size=_S3_BLOCK, cache_type="blockcache")
        self.failure: Exception | None = None

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._file.readinto(buffer))
        except Exception as error:
            self.failure = error
            return 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with contextlib.suppress(ValueError):
            self._file.seek(offset, whence)
        return int(self._file.tell())

    def seekable(self) -> bool:
        return True


class _Download:
    """A remote file's copy, kept while any row that waits for it holds this."""

    def __init__(self, clip: Clip, allow_private: bool) -> None:
        self.file: Any = tempfile.SpooledTemporaryFile(_DOWNLOAD_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        assert isinstance(clip.source, str)
        if is_web(clip.source):
            fetch.download(clip.source, clip.name, self.file, allow_private)
            return
        with storage.open_read(clip.source) as remote:
            if remote.size > fetch.MAX_DOWNLOAD_BYTES:  # type: ignore[attr-defined]
                raise RowError(f"audio too large: {clip.name} is over {fetch.MAX_DOWNLOAD_BYTES >> 30} GB")
            shutil.copyfileobj(remote, self.file, 8 << 20)


def _is_downloaded(clip: Clip) -> bool:
    """A segment of an S3 file is read in ranges instead."""
    whole = not clip.offset and clip.duration is None
    return isinstance(clip.source, str) and (is_web(clip.source) or (storage.is_remote(clip.source) and whole))


class AudioReader:
    """Whatever is wrong with a clip is a `RowError`. An S3 outage is raised as it is, since a retry may cure it."""

    def __init__(self, allow_private_urls: bool = False) -> None:
        self._allow_private = allow_private_urls
        self._latest: tuple[object, Future[_Download]] | None = None

    def map(self, use: Callable[[int], Result], clips: Sequence[Clip]) -> list[Result | RowError]:
        """What `use` gives or raises for each clip's index. It reads the clip itself."""
        results: dict[int, Result | RowError] = {}
        for index in self.ahead(clips):
            try:
                results[index] = use(index)
            except RowError as error:
                if is_machine_fault(error):
                    raise MachineFault.of(error) from None
                # Without the traceback, whose frames hold the clip's samples.
                results[index] = RowError(str(error))
        return [results[index] for index in range(len(clips))]

    def ahead(self, clips: Sequence[Clip]) -> Iterator[int]:
        """The clips' indices, those of one file together. Later files download while the caller reads this one."""
        groups: dict[object, list[int]] = {}
        for index, clip in enumerate(clips):
            groups.setdefault(clip.source if _is_downloaded(clip) else index, []).append(index)
        waiting: collections.deque[tuple[object, Future[_Download] | None]] = collections.deque()
        sources = iter(groups)
        with ThreadPoolExecutor(_DOWNLOADS_AHEAD) as pool:
            for _ in groups:
                while len(waiting) < _DOWNLOADS_AHEAD and (source := next(sources, None)) is not None:
                    download = self._kept(source)
                    if download is None and isinstance(source, str):
                        download = pool.submit(_Download, clips[groups[source][0]], self._allow_private)
                    waiting.append((source, download))
                source, download = waiting.popleft()
                self._latest = (source, download) if download else None
                yield from groups[source]

    def _kept(self, source: object) -> "Future[_Download] | None":
        """A long recording's segments may go on from one batch to the next."""
        latest = self._latest
        return latest[1] if latest and latest[0] == source and not latest[1].exception() else None

    def blocks(self, clip: Clip, max_seconds: float = MAX_SECONDS) -> Iterator[np.ndarray]:
        with self.stream(clip, SAMPLE_RATE, max_seconds) as (_, blocks):
            yield from blocks

    @contextlib.contextmanager
    def stream(
        self, clip: Clip, rate: int | None, max_seconds: float = MAX_SECONDS
    ) -> Iterator[tuple[int, Iterator[np.ndarray]]]:
        """The rate, which is the file's own unless given, and the clip's blocks at that rate."""
        with self._decoder(clip) as decoder:
            blocks = _blaming(clip, _mono_blocks(decoder, clip, max_seconds))
            yield rate or decoder.rate, filter(len, _resampled(blocks, decoder.rate, rate or decoder.rate))

    def read(self, clip: Clip, max_seconds: float = MAX_SECONDS) -> np.ndarray:
        return np.concatenate([np.zeros(0, np.float32), *self.blocks(clip, max_seconds)])

    def info(self, clip: Clip) -> AudioInfo:
        """Of the clip's whole recording."""
        with self._decoder(clip) as decoder:
            frames = decoder.frames or sum(map(len, _blaming(clip, decoder.blocks(0, None))))
            return AudioInfo(decoder.rate, decoder.channels, frames)

    @contextlib.contextmanager
    def _decoder(self, clip: Clip) -> Iterator[Decoder]:
        """What the caller's own block raises, such as a full disk, is not the audio's fault."""
        with contextlib.ExitStack() as stack:
            with _as_row_error(clip):
                if isinstance(clip.source, Samples):
                    decoder: Decoder = ArrayDecoder(clip.source)
                else:
                    decoder = stack.enter_context(open_decoder(stack.enter_context(self._open(clip))))
                if decoder.rate not in _RATES or decoder.channels < 1:
                    raise Unreadable(f"has {decoder.channels} channels at {decoder.rate} Hz")
            yield decoder

    @contextlib.contextmanager
    def _open(self, clip: Clip) -> Iterator[IO[bytes]]:
        source = clip.source
        if not isinstance(source, str):
            yield io.BytesIO(source)  # type: ignore[arg-type]
        elif _is_downloaded(clip):
            ready = self._latest[1] if self._latest and self._latest[0] == source else None
            download = ready.result() if ready else _Download(clip, self._allow_private)
            yield download.file
        elif storage.is_remote(source):
            ranged = _RangedFile(source)
            try:
                yield ranged  # type: ignore[misc]
            finally:
                if ranged.failure:
                    with _as_row_error(clip):
                        raise ranged.failure
        # Opening a named pipe would wait for ever.
        elif not stat.S_ISREG(os.stat(source).st_mode):
            raise Unreadable("is not a file")
        else:
            with open(source, "rb") as file:
                yield file


@contextlib.contextmanager
def _as_row_error(clip: Clip) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        reason = "truncated audio" if isinstance(error, Truncated) else "unreadable audio"
        raise RowError(f"{reason}: {clip.name} {error}") from None
    except (FileNotFoundError, NotADirectoryError):
        raise RowError(f"missing audio: no such file: {clip.name}") from None
    except OSError as error:
        if storage.is_outage(error):
            raise
        raise RowError(f"unreadable audio: {clip.name}: {error.strerror or error}") from None


def _blaming(clip: Clip, blocks: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    with _as_row_error(clip):
        yield from blocks


def _resampled(blocks: Iterator[np.ndarray], rate: int, wanted: int) -> Iterator[np.ndarray]:
    if rate == wanted:
        yield from blocks
        return
    resampler = soxr.ResampleStream(rate, wanted, 1, "float32")
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)


def _mono_blocks(decoder: Decoder, clip: Clip, max_seconds: float) -> Iterator[np.ndarray]:
    rate, stated = decoder.rate, decoder.frames
    start = round(clip.offset * rate)
    count = None if clip.duration is None else round(clip.duration * rate)
    channel = 0 if decoder.channels == 1 else clip.channel
    if channel is not None and channel >= decoder.channels:
        raise RowError(f"no such channel: {clip.name} has {decoder.channels}, counted from 0, and not {channel}")
    too_long = TooLong(f"audio too long: {clip.name} is over {max_seconds:,.0f} s")
    if stated is not None and min(stated - start, stated if count is None else count) > max_seconds * rate:
        raise too_long
    done = 0
    for frames in decoder.blocks(start, count):
        frames = frames if count is None else frames[: count - done]
        done += len(frames)
        if done > max_seconds * rate:
            raise too_long
        block = mix_channels(frames) if channel is None else np.ascontiguousarray(frames[:, channel])
        if not np.isfinite(block).all():
            raise Unreadable("holds samples that are not finite numbers")
        yield block
        if done == count:
            return
    if stated is not None and stated - start - done > _MISSING_SECONDS * rate:
        raise Truncated(f"should last {stated / rate:,.2f} s, but ends " + _where(start, done, rate))
    is_short = count is not None and not clip.may_end_early and count - done > _OVERSHOOT_SECONDS * rate
    if (start and not done) or is_short:
        end = "" if clip.duration is None else f" to {clip.offset + clip.duration:,.2f} s"
        raise RowError(
            f"segment outside the audio: from {clip.offset:,.2f} s{end}, but {clip.name} ends "
            + _where(start, done, rate)
            + "; if the files are already cut, give --no-segments"
        )
    if not done:
        raise Unreadable("holds no samples")


def _where(start: int, done: int, rate: int) -> str:
    return f"at {(start + done) / rate:,.2f} s" if done else "earlier"
