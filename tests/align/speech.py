"""The example recording, and ways to save and align it."""

import io
import json
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

EXAMPLE = Path(__file__).parents[2] / "examples" / "speech.flac"
TEXT = EXAMPLE.with_suffix(".lab").read_text().strip()
RATE = 16_000
_samples, _rate = soundfile.read(EXAMPLE, dtype="float32")
SPEECH = soxr.resample(_samples, _rate, RATE)
SECONDS = len(SPEECH) / RATE
_CODECS = {
    "opus": ("ogg", "libopus"),
    "m4a": ("ipod", "aac"),
    "m4b": ("ipod", "aac"),
    "mkv": ("matroska", "aac"),
    "webm": ("webm", "libopus"),
}


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def encoded(ending="wav", samples=SPEECH, rate=RATE, subtype=None):
    """16 kHz `samples` as a file at `rate`."""
    samples, buffer = samples if rate == RATE else soxr.resample(samples, RATE, rate), io.BytesIO()
    if ending not in _CODECS:
        soundfile.write(buffer, samples, rate, subtype, format={"sph": "NIST"}.get(ending, ending.upper()))
        return buffer.getvalue()
    with av.open(buffer, "w", _CODECS[ending][0]) as container:
        stream = container.add_stream(_CODECS[ending][1], rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()


def video(container_format, codec, parts):
    """A film whose sound is `parts`: pairs of a time and the 16 kHz samples that start then."""
    with av.open(buffer := io.BytesIO(), "w", container_format) as container:
        picture = container.add_stream("mpeg4", 1, width=16, height=16)
        sound = container.add_stream(codec, RATE, layout="mono")
        container.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")) + picture.encode(None))
        for start, samples in parts:
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate, frame.pts = RATE, round(start * RATE)
            container.mux(sound.encode(frame))
        container.mux(sound.encode(None))
    return buffer.getvalue()


def save(path, samples=SPEECH, rate=RATE, text=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(path.suffix[1:], samples, rate))
    if text is not None:
        path.with_suffix(".lab").write_text(text)
    return str(path)


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_rows(text_or_path):
    text = text_or_path if isinstance(text_or_path, str) else text_or_path.read_text()
    return [json.loads(line) for line in text.split("\n") if line]


def times(row):
    return np.array([(word["start"], word["end"]) for word in row["words"]], float)


def reason(row):
    return row["error"] and row["error"].partition(":")[0]
