"""Each layout through its own ecosystem's reader, and the job as a whole."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from pnm_ray import storage
from pnm_ray.segmenting.layouts import ClipWriter
from tests.align.speech import RATE as MODEL_RATE
from tests.align.speech import SECONDS, SPEECH, TEXT, read_rows, save, silence, write_rows
from tests.segment.made import RATE, aligned_row, write_aligned

SCRIPT = '_0.5 "One| two three four." _0.4 Five six seven eight? _0.4 Nine ten eleven twelve. _0.5'
TEXTS = ['"One| two three four."', "Nine ten eleven twelve."]


@pytest.fixture
def book(tmp_path):
    return write_aligned(tmp_path / "in", [aligned_row(SCRIPT, speaker=7)])


def assert_is_the_sources(clip, audio, samples):
    first, last = (round(clip[name] * RATE) for name in ("source_start", "source_end"))
    np.testing.assert_array_equal(soundfile.read(io.BytesIO(audio), dtype="int16")[0], samples[first:last])
    assert clip["duration"] == pytest.approx((last - first) / RATE) and clip["source"].endswith("in/book.wav")


def clip_files(url):
    entries = {entry.url[len(str(url)) + 1 :]: entry.url for entry in storage.list_files(str(url))}
    return {name: storage.read_bytes(url) for name, url in entries.items() if not name.startswith("_")}


def test_datasets_reads_parquet_as_audio(pnm, book, tmp_path):
    import datasets

    result = pnm("segment", book[0], tmp_path / "out", "--hop-length", 256)
    assert "in 2 clips" in result.stderr and "(0:00:02), wrong word" in result.stderr
    clips = datasets.Dataset.from_parquet(str(tmp_path / "out/*.parquet"), cache_dir=tmp_path / "cache")
    assert isinstance(clips.features["audio"], datasets.Audio) and list(clips["text"]) == TEXTS
    for clip in clips.cast_column("audio", datasets.Audio(decode=False)):
        assert_is_the_sources(clip, clip["audio"]["bytes"], book[1])
        assert sum(clip["durations"]) * 256 == soundfile.info(io.BytesIO(clip["audio"]["bytes"])).frames
        assert len(clip["durations"]) == len(clip["phonemes"].split()) and clip["speaker"] == "7"


def test_webdataset_reads_the_tars(pnm, book, tmp_path):
    import webdataset

    pnm("segment", book[0], tmp_path / "out", "--layout", "webdataset")
    samples = list(webdataset.WebDataset(list(map(str, (tmp_path / "out").glob("*.tar"))), shardshuffle=False))
    assert [sample["txt"].decode() for sample in samples] == TEXTS
    for sample in samples:
        assert_is_the_sources(json.loads(sample["json"]), sample["flac"], book[1])


def test_lhotse_reads_ljspeech_and_nemos_manifest_finds_its_audio(pnm, book, tmp_path):
    from lhotse.recipes import prepare_ljspeech

    pnm("segment", book[0], tmp_path / "lj", "--layout", "ljspeech", "--sample-rate", 16_000)
    found = prepare_ljspeech(tmp_path / "lj")["all"]
    assert [item.text.replace("¦", "|") for item in found["supervisions"]] == TEXTS
    assert [(item.sampling_rate, round(item.duration, 2)) for item in found["recordings"]] == [(16_000, 2.3)] * 2
    pnm("segment", book[0], tmp_path / "nemo", "--layout", "nemo")
    for clip in read_rows(tmp_path / "nemo/manifest.jsonl"):
        assert_is_the_sources(clip, (tmp_path / "nemo" / clip["audio_filepath"]).read_bytes(), book[1])


def test_a_rerun_resumes_and_no_run_costs_an_edit(pnm, tmp_path, monkeypatch):
    rows = [aligned_row(SCRIPT), aligned_row(SCRIPT, audio_filepath="gone.wav"), aligned_row(SCRIPT, 20)]
    source, _ = write_aligned(tmp_path / "in", [*rows, {"audio_filepath": "x", "error": "no words: at all"}])
    command = ("segment", source, tmp_path / "out", "--layout", "ljspeech", "--shard-mb", 1e-3)
    pnm(*command[:2], tmp_path / "whole", *command[3:])
    real = ClipWriter.add

    def add(self, clip, audio):
        if clip.source_start > 25:
            raise OSError("No space left on device")
        real(self, clip, audio)

    with monkeypatch.context() as patch:
        patch.setattr(ClipWriter, "add", add)
        assert pnm(*command).returncode == 2 and not (tmp_path / "out/metadata.csv").exists()
    result = pnm(*command)
    assert "2 of 3 shards were already done" in result.stderr and "4 rows, 2 failed" in result.stderr
    assert clip_files(tmp_path / "out") == clip_files(tmp_path / "whole") and len(clip_files(tmp_path / "out")) == 6

    assert "other options" in pnm(*command, "--max-seconds", 9).stderr
    metadata, mine = tmp_path / "out/metadata.csv", tmp_path / "out/wavs/mine.wav"
    for path in (metadata, mine):
        path.write_text("mine")
    assert "was changed" in pnm(*command, "--overwrite").stderr and metadata.read_text() == "mine"
    metadata.unlink()
    pnm(*command[:3], "--overwrite")
    assert sorted(name[:5] for name in clip_files(tmp_path / "out")) == ["clips", "wavs/"] and mine.exists()
    before = clip_files(tmp_path / "out")
    source.with_name("book.wav").rename(tmp_path / "book.wav")
    assert "--audio-root" in pnm(*command, "--overwrite").stderr and clip_files(tmp_path / "out") == before
    (tmp_path / "book.wav").rename(source.with_name("book.wav"))
    assert "cannot write to" in pnm("segment", source, tmp_path / "in", "--overwrite").stderr


@pytest.mark.parametrize("output", ["aligned", "aligned.csv"])
def test_real_speech_from_manifests_in_several_folders(pnm, tmp_path, output):
    for name, lead in (("x", 0), ("y", 3)):
        save(tmp_path / f"corpus/{name}/a.flac", np.concatenate([silence(lead), SPEECH]))
        write_rows(tmp_path / f"corpus/{name}/in.jsonl", [{"audio": "a.flac", "text": TEXT}])
    pnm("align", tmp_path / "corpus", tmp_path / output)
    pnm("segment", tmp_path / output, tmp_path / "out", "--layout", "nemo", "--min-seconds", 5)
    first, second = read_rows(tmp_path / "out/manifest.jsonl")
    assert first["text"] == second["text"] == TEXT and Path(second["source"]).parent.name == "y"
    assert second["source_end"] - first["source_end"] == pytest.approx(3, abs=0.05) and first["duration"] <= SECONDS
    assert first["sample_rate"] == MODEL_RATE and "OW1 L D" in first["phonemes"] and " . sil " in first["phonemes"]


# Last, since every job joins the cluster while it runs.
@pytest.mark.usefixtures("ray_cluster")
def test_ray_and_s3_give_the_same_bytes(pnm, tmp_path, bucket):
    source, _ = write_aligned(tmp_path / "in", [aligned_row(SCRIPT, start) for start in (0, 20)])
    for output, runner in ((tmp_path / "out", "local"), (f"{bucket}/out", "ray")):
        assert pnm("segment", source, output, "--runner", runner, "--shard-mb", 1e-3).returncode == 0
    assert clip_files(f"{bucket}/out") == clip_files(tmp_path / "out") and len(clip_files(tmp_path / "out")) == 2
