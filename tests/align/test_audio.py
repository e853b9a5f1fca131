import base64
import os

import numpy as np
import pytest

from pnm_ray import storage
from pnm_ray.audio.clip import Clip, to_samples, to_source
from pnm_ray.audio.reader import AudioReader
from pnm_ray.errors import RowError
from tests.align.speech import RATE, SECONDS, SPEECH, encoded, silence, video

FORMATS = [
    ("wav", 8_000, "ULAW"),
    ("wav", 11_025, "PCM_U8"),
    ("wav", 22_050, "PCM_16"),
    ("wav", 48_000, "FLOAT"),
    ("flac", 96_000, "PCM_24"),
    ("sph", 16_000, "PCM_16"),
    ("ogg", 44_100, None),
    ("mp3", 44_100, None),
    ("mp3", 16_000, None),
    ("opus", 48_000, None),
    ("m4a", 44_100, None),
    ("webm", 48_000, None),
]
read = AudioReader().read


def lag_and_likeness(samples, original):
    size = 1 << (len(samples) + len(original)).bit_length()
    products = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(original, size).conj())
    lag = int(products.argmax())
    return min(lag, size - lag) / RATE, products.max() / np.linalg.norm(samples) / np.linalg.norm(original)


@pytest.mark.parametrize(("ending", "rate", "subtype"), FORMATS)
def test_each_format_keeps_its_time_whole_and_in_segments(ending, rate, subtype):
    data = encoded(ending, SPEECH, rate, subtype)
    whole, part = read(Clip(data)), read(Clip(data, 2.5, 1.5))
    assert len(whole) / RATE == pytest.approx(SECONDS, abs=0.03) and abs(len(part) - 1.5 * RATE) <= 1
    for samples, original in ((whole, SPEECH), (part, SPEECH[int(2.5 * RATE) : 4 * RATE])):
        lag, likeness = lag_and_likeness(samples, original)
        assert lag <= 0.001 and likeness > 0.85
    info = AudioReader().info(Clip(data))
    assert (info.rate, info.channels) == (rate, 1) and info.frames / rate == pytest.approx(SECONDS, abs=0.03)


@pytest.mark.parametrize("ending", ["wav", "flac", "sph", "ogg", "mp3", "opus", "m4a"])
def test_half_a_file_is_an_error(ending):
    data = encoded(ending)
    with pytest.raises(RowError, match=r"^(truncated|unreadable) audio"):
        read(Clip(data[: len(data) * 3 // 5]))


def test_tags_in_an_old_encoding_do_not_matter():
    data = encoded("m4a").replace(b"Lavf", b"L\xe9vf").replace(b"SoundHandler", b"S\xf6undHandler")
    assert len(read(Clip(data))) / RATE == pytest.approx(SECONDS, abs=0.03)


def test_channels_are_mixed_or_chosen():
    data = encoded("wav", np.stack([SPEECH, 0 * SPEECH, SPEECH / 2], 1), subtype="FLOAT")
    np.testing.assert_allclose(read(Clip(data)), SPEECH / 2, atol=1e-6)
    np.testing.assert_array_equal(read(Clip(data, channel=2)), SPEECH / 2)
    with pytest.raises(RowError, match="no such channel"):
        read(Clip(data, channel=3))


@pytest.mark.parametrize("level", [1.0, 0.9])
def test_channels_that_cancel_are_not_silence(level):
    stereo = np.stack([SPEECH, -level * SPEECH], 1)
    for source in (encoded("wav", stereo, subtype="FLOAT"), to_samples(stereo, RATE)):
        np.testing.assert_allclose(read(Clip(source)), SPEECH * (1 + level) / 2, atol=1e-6)


@pytest.mark.parametrize(
    ("container", "codec", "parts"),
    [
        ("mp4", "aac", [(2, SPEECH)]),
        ("matroska", "aac", [(2, SPEECH)]),
        ("matroska", "pcm_s16le", [(0.5, SPEECH[:RATE]), (3, SPEECH[RATE:])]),
    ],
)
def test_a_videos_sound_keeps_its_place_beside_the_picture(container, codec, parts):
    data, expected = video(container, codec, parts), silence(2 + SECONDS)
    for start, samples in parts:
        expected[round(start * RATE) :][: len(samples)] = samples
    for offset in (0, 1.25, 2.5, 4):
        lag, likeness = lag_and_likeness(read(Clip(data, offset)), expected[round(offset * RATE) :])
        assert lag <= 0.002 and likeness > 0.9
    assert AudioReader().info(Clip(data)).frames / RATE == pytest.approx(2 + SECONDS, abs=0.1)


def test_arrays_of_any_depth_and_layout_are_the_same_audio():
    whole = np.round(SPEECH * 32768).astype(np.int16)
    for array in (whole, whole.tolist(), whole.astype(np.int32) << 16, np.stack([SPEECH] * 2), SPEECH[:, None]):
        np.testing.assert_allclose(read(Clip(to_samples(array, RATE))), SPEECH, atol=1e-4)
    with pytest.raises(RowError, match="not finite"):
        read(Clip(to_samples(np.full(RATE, np.nan), RATE)))


def test_a_cell_may_be_a_path_or_base64():
    data = encoded("flac")
    text = base64.b64encode(data).decode()
    for cell in (text, text.rstrip("="), f"data:audio/flac;base64,{text}", base64.encodebytes(data).decode()):
        assert to_source(cell, "/corpus") == data
    assert to_source(" ./a b.wav ", "/corpus") == to_source("file:///corpus/a%20b.wav", "/") == "/corpus/a b.wav"
    assert to_source("../a.wav", "s3://bucket/lists") == "s3://bucket/a.wav"


def test_what_is_not_audio_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe.wav")
    (tmp_path / "real.wav").write_bytes(encoded())
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile real.wav\n")
    (tmp_path / "empty.wav").touch()
    for name, message in (("pipe", "is not a file"), ("list", "known audio format"), ("empty", "is empty")):
        with pytest.raises(RowError, match=message):
            read(Clip(f"{tmp_path}/{name}.wav"))
    with pytest.raises(RowError, match="segment outside the audio"):
        read(Clip(f"{tmp_path}/real.wav", SECONDS - 1, 2))
    with pytest.raises(RowError, match="audio too long"):
        read(Clip(encoded("opus")), max_seconds=2)


def test_s3_audio_is_read_whole_or_in_ranges(bucket):
    storage.write_bytes(f"{bucket}/a.flac", data := encoded("flac"))
    for segment in ((), (1.0, 2.0)):
        np.testing.assert_array_equal(read(Clip(f"{bucket}/a.flac", *segment)), read(Clip(data, *segment)))
        with pytest.raises(RowError, match="missing audio"):
            read(Clip(f"{bucket}/b.flac", *segment))


def test_published_files_of_each_format_align(data_dir, align):
    rows = {row["id"]: row for row in align(data_dir / "speech/formats")}
    assert "wrong language" in rows.pop("common_voice_ja_24511055")["error"]
    spanish = rows.pop("13697_11991_000000")
    assert len(rows) == 6 and all(len(row["words"]) >= len(row["text"].split()) for row in rows.values())
    assert min(row["score"] for row in rows.values()) > (spanish["score"] or 0)
