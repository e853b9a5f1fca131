import base64
import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pnm_ray
from pnm_ray import storage
from pnm_ray.errors import PnmError, RowError
from tests.align.speech import (
    EXAMPLE,
    RATE,
    SECONDS,
    SPEECH,
    TEXT,
    encoded,
    read_rows,
    reason,
    save,
    silence,
    times,
    write_rows,
)

LATER = 8.0
TWICE = np.concatenate([SPEECH, silence(LATER - SECONDS), SPEECH])


def assert_like(row, clean, offset=0.0):
    assert row["error"] is None
    np.testing.assert_allclose(times(row), times(clean) + offset, atol=0.03)


def test_nemo_offsets_give_times_from_the_start_of_the_recording(align, tmp_path, clean):
    save(tmp_path / "corpus/wav/a.wav", TWICE)
    row = {"audio_filepath": "wav/a.wav", "text": TEXT, "duration": SECONDS, "mine": [1]}
    first, second = align(write_rows(tmp_path / "corpus/in.json", [row | {"offset": 0}, row | {"offset": LATER}]))
    assert_like(first, clean)
    assert_like(second, clean, LATER)
    assert second["phones"][0]["start"] == second["words"][0]["start"] and row.items() <= second.items()


def test_a_csv_names_segments_by_start_and_end(align, tmp_path, clean):
    save(tmp_path / "a.wav", TWICE)
    save(tmp_path / "cut.wav")
    lines = [f'{name};{LATER};{LATER + SECONDS};"{TEXT}"' for name in ("a.wav", "cut.wav")]
    (tmp_path / "in.csv").write_text("\ufeffPath;Start;End;Sentence\r\n" + "\r\n".join(lines))
    segment, cut = align(tmp_path / "in.csv")
    assert_like(segment, clean, LATER)
    assert "--no-segments" in cut["error"]
    assert_like(align(tmp_path / "in.csv", "--no-segments")[1], clean)


@pytest.mark.parametrize(
    "times_named",
    [
        {"start_time": LATER, "end_time": LATER + SECONDS, "duration": 99},
        {"begin_time": "0:00:08,000", "end_time": f"00:{LATER + SECONDS:.3f}"},
        {"start_ms": 8000, "duration_ms": 1000 * SECONDS},
    ],
)
def test_segments_go_by_their_usual_names(align, tmp_path, clean, times_named):
    row = {"audio": save(tmp_path / "a.wav", TWICE), "text": TEXT}
    assert_like(*align(write_rows(tmp_path / "in.jsonl", [row | times_named])), clean, LATER)


def test_a_channel_is_a_number_a_letter_or_a_side(align, tmp_path, clean):
    padded = np.concatenate([SPEECH, silence(1)])
    row = {"audio": save(tmp_path / "a.wav", np.stack([padded, np.roll(padded, RATE)], 1)), "text": TEXT}
    names = ["A", "B", "left", "Right", "0", "1.0"]
    for number, found in enumerate(align(write_rows(tmp_path / "in.jsonl", [row | {"channel": n} for n in names]))):
        assert_like(found, clean, number % 2)


def test_a_folder_reads_audiobooks_and_films_and_names_what_it_leaves(pnm, tmp_path):
    for name in ("book.m4b", "film.mkv"):
        save(tmp_path / "corpus" / name, text=TEXT)
    for name in ("talk.xyz", "talk.txt"):
        (tmp_path / "corpus" / name).write_text("words")
    result = pnm("align", tmp_path / "corpus", tmp_path / "out.jsonl")
    assert "2 rows, 0 failed" in result.stderr and "talk.txt, talk.xyz" in result.stderr
    (tmp_path / "corpus/talk.xyz").unlink()
    assert "already done" in pnm("align", tmp_path / "corpus", tmp_path / "out.jsonl").stderr


def test_a_folder_gives_a_row_for_each_recording_or_transcript(align, tmp_path, clean):
    corpus = tmp_path / "corpus"
    save(corpus / "anna/_1.wav", text="\ufeff" + TEXT.replace(". ", ".\r\n"))
    save(corpus / "bob/1.flac")
    (corpus / "bob/1.TXT").write_text(TEXT)
    save(corpus / "libri/1-2-3.flac")
    (corpus / "libri/1-2.trans.txt").write_text(f"1-2-3 {TEXT}\n")
    save(corpus / "untold.wav")
    save(corpus / "wide.wav")
    (corpus / "wide.lab").write_text(TEXT, "utf-16-le")
    for name in ("unheard.lab", "README.txt", "._1.wav"):
        (corpus / name).write_text("words")
    rows = align(corpus)
    assert [row["id"] for row in rows] == ["anna/_1", "bob/1", "libri/1-2-3", "unheard", "untold", "wide"]
    assert list(map(reason, rows[3:])) == ["missing audio", "missing transcript", "not UTF-8"]
    for row in (*rows[:3], *align(f"{corpus}/b*/*.flac"), *align(corpus / "wide.wav", "--encoding", "utf-16-le")):
        assert_like(row, clean)


def test_a_kaldi_folder_is_read_but_its_commands_are_never_run(align, tmp_path, clean):
    save(tmp_path / "audio/a.flac", TWICE)
    (data := tmp_path / "data/train").mkdir(parents=True)
    (data / "wav.scp").write_text(f"a audio/a.flac\nb flac -c -d -s audio/a.flac |\nc touch {tmp_path}/ran |\n")
    (data / "segments").write_text(f"u1 a 0 {SECONDS}\nu2 b {LATER} -1\nu3 c 0 1\nu4 d 0 1\nu5 a 0\nu7 a 0 1\n")
    (data / "text").write_text("".join(f"u{number} {TEXT}\n" for number in range(1, 7)))
    (data / "utt2spk").write_text("u1 anna\n")
    rows = align(data)
    assert_like(rows[0], clean)
    assert_like(rows[1], clean, LATER)
    assert rows[0]["speaker"] == "anna" and not (tmp_path / "ran").exists()
    reasons = ["audio command", "missing audio", "bad segment", "missing audio", "missing transcript"]
    assert list(map(reason, rows[2:])) == reasons and "text, line 3" in rows[2]["error"]


def test_lhotse_manifests_as_lhotse_writes_them(align, tmp_path, clean):
    import lhotse

    path = save(tmp_path / "call.wav", np.stack([TWICE[::-1], TWICE], 1))
    recordings = lhotse.RecordingSet([lhotse.Recording.from_file(path)])
    said = lhotse.SupervisionSegment("u", "call", LATER, SECONDS - 0.001, 1, TEXT, "English", custom={"take": 2})
    (folder := tmp_path / "manifests").mkdir()
    recordings.to_file(folder / "my_recordings_dev.jsonl.gz")
    lhotse.SupervisionSet([said]).to_file(folder / "my_supervisions_dev.jsonl.gz")
    cuts = lhotse.CutSet.from_manifests(recordings, lhotse.SupervisionSet([said])).trim_to_supervisions().to_eager()
    cuts.to_file(tmp_path / "cuts.jsonl.gz")
    cuts.to_file(tmp_path / "cuts.json")
    for source in (folder, *folder.iterdir(), tmp_path / "cuts.jsonl.gz", tmp_path / "cuts.json"):
        (row,) = align(source)
        assert_like(row, clean, LATER)
        assert (row["id"], row["custom"]) == ("u", {"take": 2})
    odd = [cuts[0].perturb_speed(1.1), cuts[0].pad(20), cuts[0].drop_supervisions()]
    rows = align(write_rows(tmp_path / "odd.jsonl", [*(cut.to_dict() for cut in odd), {"type": "MonoCut"}]))
    assert list(map(reason, rows)) == ["transformed recording", "missing audio", "missing value", "not a Lhotse cut"]


def test_a_table_may_hold_its_audio(align, tmp_path, clean):
    data = encoded("flac")
    cells = {
        "bytes": data,
        "dataset": {"bytes": data, "path": "elsewhere.flac"},
        "samples": {"array": SPEECH, "sampling_rate": RATE},
        "base64": base64.b64encode(data).decode(),
    }
    for name, cell in cells.items():
        pq.write_table(pa.table({"audio": [cell, None], "sentence": [TEXT] * 2}), tmp_path / f"{name}.parquet")
        good, bad = align(tmp_path / f"{name}.parquet")
        assert_like(good, clean)
        assert reason(bad) == "missing value"


def test_a_folder_and_a_manifest_on_s3(align, bucket, clean):
    storage.write_bytes(f"{bucket}/clips/a.wav", encoded())
    storage.write_bytes(f"{bucket}/clips/a.lab", TEXT.encode())
    storage.write_bytes(f"{bucket}/lists/in.jsonl", json.dumps({"audio": "../clips/a.wav", "text": TEXT}).encode())
    for source in ("clips", "lists/in.jsonl"):
        assert_like(*align(f"{bucket}/{source}"), clean)


def test_paths_on_standard_input_start_from_the_working_directory(pnm, monkeypatch, clean):
    monkeypatch.chdir(EXAMPLE.parent)
    result = pnm("align", "-", "--input-format", "jsonl", stdin=json.dumps({"audio": EXAMPLE.name, "text": TEXT}))
    assert read_rows(result.stdout) == [clean]


def test_a_rerun_resumes_unless_an_audio_file_changed(pnm, tmp_path):
    manifest = write_rows(tmp_path / "in.jsonl", [{"audio": save(tmp_path / "a.wav"), "text": TEXT}])
    assert pnm("align", manifest, tmp_path / "out").returncode == 0
    assert "already done" in pnm("align", manifest, tmp_path / "out", "--batch-mb", 100).stderr
    save(tmp_path / "a.wav", np.roll(SPEECH, 1000))
    result = pnm("align", manifest, tmp_path / "out")
    assert result.returncode == 2 and "have since changed" in result.stderr


def test_changed_audio_is_noticed_in_any_row_of_a_large_manifest(tmp_path):
    from pnm_ray.alignment.task import AlignTask
    from pnm_ray.run.named_files import named_files_version
    from pnm_ray.run.options import RunOptions
    from pnm_ray.run.plan import plan_job

    rows = [{"audio": str(EXAMPLE), "text": TEXT}] * 4000
    rows[1234] = {"audio": save(tmp_path / "a.wav"), "text": TEXT}
    plan = plan_job(AlignTask(), str(write_rows(tmp_path / "in.jsonl", rows)), RunOptions(shard_mb=3e-4), None)
    before = named_files_version(plan.layout, plan.shards, map)
    save(tmp_path / "a.wav", SPEECH[:RATE])
    assert len(plan.shards) > 1000 and named_files_version(plan.layout, plan.shards, map) != before


def test_a_wrong_audio_folder_is_one_message(pnm, tmp_path):
    manifest = write_rows(tmp_path / "in.jsonl", [{"path": f"{number}.flac", "text": TEXT} for number in range(60)])
    result = pnm("align", manifest, tmp_path / "out")
    assert result.returncode == 2 and "--audio-root" in result.stderr and not (tmp_path / "out").exists()
    (tmp_path / "clips").mkdir()
    shutil.copy(EXAMPLE, tmp_path / "clips/7.flac")
    assert "59 failed" in pnm("align", manifest, tmp_path / "out", "--audio-root", tmp_path / "clips").stderr


def test_python_takes_a_clip_a_list_or_a_table(clean):
    assert [word["word"].rstrip(".") for word in clean["words"]] == TEXT.replace(".", "").split()
    assert pnm_ray.align(str(EXAMPLE), TEXT, language="English") == clean
    clips = [(SPEECH, RATE), EXAMPLE, encoded("mp3"), "nowhere.wav", (np.zeros((2, 2, 2)), RATE)]
    *good, missing, odd = pnm_ray.align(clips, [TEXT] * 5)
    for row in good:
        assert_like(row, clean)
    assert (reason(missing), reason(odd)) == ("missing audio", "unreadable audio") and "item 5" in odd["error"]
    table = pnm_ray.align(pa.table({"audio_filepath": [str(EXAMPLE)], "text": [TEXT]}))
    assert table.drop_columns(["audio_filepath", "text"]).to_pylist() == [clean]
    assert pnm_ray.align([], []) == []


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (["nowhere.wav", TEXT], {}, RowError, "missing audio"),
        ([(SPEECH, RATE)], {}, RowError, "missing transcript"),
        ([SPEECH, TEXT], {}, TypeError, "needs its rate"),
        ([[EXAMPLE] * 2, TEXT], {}, ValueError, "as many texts"),
        ([EXAMPLE, "こんにちは"], {}, RowError, "give --language"),
        ([EXAMPLE], {"language": "Dutch"}, PnmError, "unknown language"),
        ([EXAMPLE], {"stress": True, "engine": "qwen3"}, PnmError, "leave out --stress"),
        ([EXAMPLE], {"model": "typo"}, PnmError, "no such model"),
    ],
)
def test_python_names_each_mistake(arguments, options, error, message):
    with pytest.raises(error, match=message):
        pnm_ray.align(*arguments, **options)
