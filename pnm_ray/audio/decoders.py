"""Audio files as frames at their own rate. libsndfile is quicker for PCM, FLAC and Vorbis; FFmpeg reads the rest."""

import contextlib
import io
import os
import re
from collections.abc import Iterator
from typing import IO, Any, Protocol

import numpy as np
import soundfile

from pnm_ray.audio.clip import MAX_SECONDS, Samples

_BLOCK_VALUES = 1 << 19
_SNDFILE_MAGIC = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"NIST")
# Playlists are left out: they would make FFmpeg open whatever files and URLs they list.
_FFMPEG_OPTIONS = {
    "format_whitelist": (
        "mp3,mov,ogg,matroska,aac,nistsphere,wav,flac,aiff,caf,au,asf,amr,wv,shn,w64,ac3,avi,flv,mpeg,mpegts"
    ),
    "protocol_whitelist": "none",
}
# A program that writes to a pipe cannot go back to fill in the length, and leaves about this or more.
_UNKNOWN_WAV_BYTES = 0x7FFF0000
# Lossy decoders need some audio before a frame to rebuild their state.
_RUN_UP_SECONDS = 0.5
_MAX_DAMAGED_SECONDS = 0.5
# Packets' times are rounded, and a live recorder's jitter. A jump beyond this is a stretch without sound.
_JUMP_SECONDS = 0.1
_MAX_OGG_PAGE = 65_307


class Unreadable(Exception):
    """Worded to follow the file's name."""


class Truncated(Unreadable):
    pass


class Decoder(Protocol):
    rate: int
    channels: int
    # The length that the file states, if it does.
    frames: int | None

    def blocks(self, start: int, count: int | None) -> Iterator[np.ndarray]:
        """float32 arrays of (frames, channels), from frame `start`. They may go on past `count` frames."""


class ArrayDecoder:
    def __init__(self, samples: Samples) -> None:
        self._array, self.rate, self.channels = samples.array, samples.rate, 1
        self.frames: int | None = len(samples.array)

    def blocks(self, start: int, count: int | None) -> Iterator[np.ndarray]:
        for at in range(start, len(self._array), _BLOCK_VALUES):
            yield self._array[at : at + _BLOCK_VALUES, None]


class _SndfileDecoder:
    def __init__(self, sound: soundfile.SoundFile, head: bytes) -> None:
        self._sound, self.rate, self.channels = sound, sound.samplerate, sound.channels
        self.frames: int | None = sound.frames
        # libsndfile shortens the stated length to what the file holds, and only notes that in its log.
        sizes = re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", sound.extra_info)
        if sizes and int(sizes[2]) < int(sizes[1]) < _UNKNOWN_WAV_BYTES:
            self.frames = sound.frames * int(sizes[1]) // max(1, int(sizes[2]))
        elif sound.format == "NIST" and (stated := re.search(rb"sample_count -i (\d+)", head)):
            # Some corpora count the samples of all channels.
            self.frames = sound.frames if int(stated[1]) == sound.frames * sound.channels else int(stated[1])

    def blocks(self, start: int, count: int | None) -> Iterator[np.ndarray]:
        sound = self._sound
        end = sound.frames if count is None else min(sound.frames, start + count)
        step = _BLOCK_VALUES // self.channels
        try:
            if 0 < start < end:
                sound.seek(start)
            for at in range(start, end, step):
                yield sound.read(min(step, end - at), "float32", always_2d=True)
        except soundfile.LibsndfileError:
            raise Truncated("is cut short or damaged") from None


class _FfmpegDecoder:
    def __init__(self, container: Any) -> None:
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            raise Unreadable("has no audio track")
        self._container, self._stream = container, container.streams.audio[0]
        stream, name = self._stream, container.format.name
        stream.codec_context.thread_count = 1
        self.rate, self.channels = stream.codec_context.rate, stream.codec_context.channels
        # An MP3 states its length in the same header as its start; other lengths are guessed from the bit rate.
        stated = name.startswith(("mov", "flac", "nistsphere")) or (name == "mp3" and stream.start_time)
        # Time counts from the start of the first track, as in a player: a video's sound may begin later.
        start = stream.start_time or 0
        starts = [round(time / stream.time_base) for time in _picture_starts(container)]
        self._origin = min([start, *starts])
        self.frames = self._to_frames(start - self._origin + stream.duration) if stated and stream.duration else None

    def _to_frames(self, ticks: int) -> int:
        base = self._stream.time_base
        return round(int(ticks * base.numerator * self.rate) / int(base.denominator))

    def blocks(self, start: int, count: int | None) -> Iterator[np.ndarray]:
        import av

        if start > 2 * _RUN_UP_SECONDS * self.rate:
            with contextlib.suppress(av.FFmpegError):
                ticks = int((start / self.rate - _RUN_UP_SECONDS) / self._stream.time_base)
                self._container.seek(self._origin + ticks, stream=self._stream)
        step = min(_BLOCK_VALUES // self.channels, (count or _BLOCK_VALUES) + self.rate)
        given = start
        try:
            for position, block in self._runs(step):
                # Silence stands for what the file leaves out, so that later times stay right.
                for at in range(given, position, step):
                    yield np.zeros((min(step, position - at), self.channels), np.float32)
                yield block[max(0, given - position) :]
                given = max(given, position + len(block))
        except av.FFmpegError:
            raise Truncated("is cut short or damaged") from None
        except ValueError:
            raise Unreadable("changes its rate or channels part of the way through") from None

    def _runs(self, step: int) -> Iterator[tuple[int, np.ndarray]]:
        """Unbroken stretches of about `step` frames, each with its position in the recording."""
        import av

        queue, interleave = av.AudioFifo(), av.AudioResampler(format="flt")
        position = 0

        def drain() -> Iterator[tuple[int, np.ndarray]]:
            nonlocal position
            for frame in interleave.resample(queue.read()) if queue.samples else ():
                yield position, frame.to_ndarray().reshape(-1, self.channels)
                position += frame.samples

        for number, (lost, frame) in enumerate(self._frames()):
            expected = position + queue.samples + lost
            stated = expected if frame.pts is None else self._to_frames(frame.pts - self._origin)
            jumped = number == 0 or stated - expected > _JUMP_SECONDS * self.rate
            if jumped and stated - expected > MAX_SECONDS * self.rate and number:
                raise Unreadable("is damaged")
            if jumped or lost or queue.samples >= step:
                yield from drain()
                position = max(stated, expected) if jumped else expected
            frame.pts = None
            queue.write(frame)
        yield from drain()

    def _frames(self) -> Iterator[tuple[int, Any]]:
        """Each frame, after the length of the bad packets before it. At either end those are tags, not audio."""
        import av

        started, gap, lost = False, 0, 0
        for packet in self._container.demux(self._stream):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                gap += started * self._to_frames(packet.duration or 0)
                continue
            for frame in frames:
                lost += gap
                if lost > _MAX_DAMAGED_SECONDS * self.rate:
                    raise Unreadable("is damaged")
                yield gap, frame
                started, gap = True, 0


def _picture_starts(container: Any) -> list[Any]:
    """In seconds. An album's cover is a video track too, but has no time."""
    tracks = [track for track in container.streams.video if not track.disposition & track.disposition.attached_pic]
    return [track.start_time * track.time_base for track in tracks if track.start_time is not None]


def _ends_inside_ogg_page(file: IO[bytes]) -> bool:
    """Ogg states no length, and some recorders never mark the last page."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _MAX_OGG_PAGE))
    tail = file.read()
    page = tail[tail.rfind(b"OggS") :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])


@contextlib.contextmanager
def open_decoder(file: IO[bytes]) -> Iterator[Decoder]:
    """The format comes from the file's content, never from its name."""
    file.seek(0)
    head = file.read(1024)
    if not head:
        raise Unreadable("is empty")
    if head.startswith(b"OggS") and _ends_inside_ogg_page(file):
        raise Truncated("is cut short")
    if head.startswith(_SNDFILE_MAGIC) or (head.startswith(b"OggS") and b"\x01vorbis" in head):
        file.seek(0)
        try:
            # By name, libsndfile reads without calling back into Python, which saves a quarter of the time.
            sound = soundfile.SoundFile(os.fsencode(file.name) if isinstance(file, io.BufferedReader) else file)
        except soundfile.LibsndfileError:
            pass
        else:
            with sound:
                # Otherwise the length was never filled in, and FFmpeg reads to the end.
                if 0 < sound.frames < 1 << 60:
                    yield _SndfileDecoder(sound, head)
                    return
    import av

    file.seek(0)
    try:
        container = av.open(file, "r", container_options=dict(_FFMPEG_OPTIONS))
    except (av.FFmpegError, OSError):
        raise Unreadable("is not a whole file of a known audio format") from None
    with container:
        yield _FfmpegDecoder(container)
