"""Corpora as they are published, and transcripts that have times."""

import io
import json
import tarfile

import pytest

import pnm_ray
from pnm_ray import storage
from pnm_ray.alignment.inputs.detect import list_input
from pnm_ray.corpus.read import READ_ERROR
from tests import stand_ins
from tests.align.speech import SPEECH, TEXT, encoded, reason, save


def build(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def listed(source, *names):
    rows = list_input(str(source), "utf-8", None).to_pylist()
    return [(*(row.get(name) for name in names), reason({"error": row[READ_ERROR]})) for row in rows]


def test_ljspeech_gives_the_words_as_read_and_a_row_for_whatever_is_missing(tmp_path):
    lines = 'LJ1|"In 1455, he|"In fourteen fifty-five, he\r\nLJ2|Plain.\r\nLJ3|Gone.|Gone.\r\n'
    build(tmp_path, {"metadata.csv": "\ufeff" + lines, "README": "", **{f"wavs/LJ{n}.wav": "" for n in (1, 2, 4)}})
    for source in (tmp_path, tmp_path / "metadata.csv"):
        assert sorted(listed(source, "id", "text", "original_text")) == [
            ("LJ1", '"In fourteen fifty-five, he', '"In 1455, he', None),
            ("LJ2", "Plain.", None, None),
            ("LJ3", "Gone.", "Gone.", "missing audio"),
            ("LJ4", None, None, "missing transcript"),
        ]


@pytest.mark.parametrize(
    ("files", "audio", "expected"),
    [
        (
            {"dev/84/121/84_121_01.normalized.txt": "Go, do!\n", "dev/84/121/84_121_01.original.txt": "GO"},
            "dev/84/121/84_121_01.wav",
            ("84_121_01", "Go, do!", "84", None),
        ),
        (
            {"txt/p225/p225_001.txt": "Please call.\n", "wav48_silence_trimmed/p225/p225_001_mic2.flac": ""},
            "wav48_silence_trimmed/p225/p225_001_mic1.flac",
            ("p225_001", "Please call.", "p225", None),
        ),
        ({"txt/p225/p225_001.txt": "Ask."}, "wav48/p225/p225_001.wav", ("p225_001", "Ask.", "p225", None)),
        (
            {"mls_german_opus/test/transcripts.txt": "10_20_000\tdenken sie\n", "mls_german_opus/metainfo.txt": ""},
            "mls_german_opus/test/audio/10/20/10_20_000.opus",
            ("10_20_000", "denken sie", "10", "german"),
        ),
        ({"1/2/1-2.trans.txt": "1-2-3 HE HOPED\n"}, "1/2/1-2-3.flac", ("1/2/1-2-3", "HE HOPED", "1", None)),
    ],
)
def test_each_layout_pairs_its_audio_and_text(tmp_path, files, audio, expected):
    build(tmp_path, files | {audio: ""})
    rows = listed(tmp_path, "audio_filepath", "id", "text", "speaker", "language")
    assert rows == [(f"{tmp_path}/{audio}", *expected, None)]


def test_common_voice_is_read_from_its_table_or_its_folder(align, tmp_path, clean):
    save(tmp_path / "cv/en/clips/a.mp3")
    table = f'client_id\tpath\tsentence\tup_votes\tlocale\nabc\ta.mp3\t"{TEXT}\t2\ten\nabc\ta.mp3\t"Old" x\t2\ten\n'
    build(
        tmp_path / "cv/en", {"validated.tsv": table, "train.tsv": table, "clip_durations.tsv": "clip\tms\na.mp3\t1\n"}
    )
    for source in ("cv", "cv/en", "cv/en/train.tsv"):
        row, quoted = align(tmp_path / source, "--export", "textgrid")
        assert row["error"] is None and len(row["words"]) == len(clean["words"]) and row["path"] == "a.mp3"
        assert quoted["sentence"] == '"Old" x'


def tar_of(files, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def test_webdataset_tars_are_read_without_a_request_for_each_clip(pnm, align, tmp_path, bucket, clean, monkeypatch):
    audio, short = encoded("flac"), encoded("flac", SPEECH[:8000])
    first = {"a/0.flac": audio, "a/0.txt": TEXT.encode(), "a/0.json": b'{"speaker": 7, "audio_filepath": "gone.wav"}'}
    for number in range(1, 70):
        first |= {f"{number}.json": b'{"text": "The"}', f"{number}.flac": short}
    second = {"x.wav": encoded(), "x.txt": TEXT.encode(), "y.txt": b"unheard", "z.wav": short, "z.json": b"{"}
    files = {"shard-000.tar": tar_of(first), "shard-001.tar.gz": tar_of(second, "w:gz"), "sizes.json": b'{"a": 1}'}
    rows = align(build(tmp_path / "tars", files), "--shard-mb", 0.1)
    assert [row["id"] for row in rows] == ["a/0", *map(str, range(1, 70)), "x", "y", "z"]
    assert rows[0]["speaker"] == 7 and rows[0]["words"] == rows[70]["words"] and rows[0]["score"] > 0.5
    assert [reason(row) for row in rows[-2:]] == ["missing value", "not JSON"]

    storage.write_bytes(f"{bucket}/shard-000.tar", files["shard-000.tar"])
    store, requests = storage.filesystem(bucket), []
    call = store._call_s3
    monkeypatch.setattr(store, "_call_s3", lambda method, *a, **k: requests.append(method) or call(method, *a, **k))
    assert len(align(f"{bucket}/shard-000.tar")) == 70 and 0 < requests.count("get_object") < 10

    build(tmp_path, {"cut.tar": files["shard-000.tar"][:-20_480]})
    assert "not a whole tar" in pnm("align", tmp_path / "cut.tar", tmp_path / "out").stderr


def test_corpora_on_the_hub_are_aligned_and_cut(pnm, align, tmp_path, monkeypatch):
    audio = encoded("flac")
    segment = {"audio_filepath": "../lj/wavs/a.wav", "text": TEXT, "offset": 0.01}
    files = {"lj/metadata.csv": f"a|{TEXT}|{TEXT}\n", "lj/wavs/a.wav": encoded(), "lists/a.jsonl": json.dumps(segment)}
    files |= {"tars/00.tar": tar_of({"a.flac": audio, "a.txt": TEXT.encode()})}
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    with stand_ins.hub(build(tmp_path / "set", files), "hf_test") as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        for name in ("lj", "lists/a.jsonl", "tars"):
            (row,) = align(f"hf://datasets/org/set/{name}")
            assert row["error"] is None and row["score"] > 0.5
            result = pnm("segment", tmp_path / "aligned.jsonl", tmp_path / "clips", "--overwrite", "--min-seconds", 5)
            assert "in 1 clips" in result.stderr


def grid(form, path):
    from praatio import textgrid

    made = textgrid.Textgrid()
    for name, entries in (("Zoë", [(0.5, 2, 'Say "hi".'), (4, 5, "Bye.")]), ("Bob - words", [(2, 3, "Yes")])):
        made.addTier(textgrid.IntervalTier(name, entries, 0, 6))
    made.addTier(textgrid.IntervalTier("Bob - phones", [(2, 3, "Y")], 0, 6))
    made.save(str(path), form, True)
    return path.read_text()


WHISPER = [(0.5, 2, ' Say "hi".', "Zoë"), (2, 3, " Yes", "Bob"), (4, 5, " Bye.", "Zoë")]
TIMED = {
    "long.TextGrid": lambda path: grid("long_textgrid", path).encode(),
    "short.TextGrid": lambda path: grid("short_textgrid", path).rstrip().encode(),
    "wide.TextGrid": lambda path: ("\ufeff" + grid("long_textgrid", path).replace("\n", "\r\n")).encode("utf-16-be"),
    "a.srt": lambda _: (
        '\ufeff1\r\n00:00:00,500 --> 00:00:02,000\r\nZoë: <i>Say\r\n"hi".</i>\r\n\r\n'
        "2\r\n00:00:02,000 --> 00:00:03,000\r\n{\\an8}[Bob]: Yes\r\n\r\n3\r\n00:00:04,000 --> 00:00:05,000\r\nZoë: Bye."
    ),
    "a.vtt": lambda _: (
        'WEBVTT\n\nNOTE x\n\n00:00.500 --> 00:02.000 align:start\n<v Zoë>Say &quot;hi".</v>\n\n'
        "00:02.000 --> 00:03.000\n<v.loud Bob>Yes\n\n00:04.000 --> 00:05.000\n<v Zoë>Bye.\n"
    ),
    "a.json": lambda _: json.dumps(
        {"segments": [dict(zip(("start", "end", "text", "speaker"), cue, strict=True)) for cue in WHISPER]}, indent=1
    ),
}


@pytest.mark.parametrize("name", TIMED)
def test_a_timed_transcript_gives_a_row_for_each_speaker(tmp_path, name):
    audio = tmp_path / "corpus" / (name.partition(".")[0] + ".wav")
    build(audio.parent, {name: TIMED[name](tmp_path / "scratch"), audio.name: ""})
    cues = [{"start": start, "end": end, "text": text.strip(), "speaker": who} for start, end, text, who in WHISPER]
    for source in (audio, audio.parent):
        assert listed(source, "speaker", "text", "cues") == [
            ("Zoë", 'Say "hi". Bye.', cues, None),
            ("Bob", "Yes", cues, None),
        ]


def test_downloaded_captions_name_their_language_and_say_each_line_once(tmp_path):
    rolling = (
        "WEBVTT\nKind: captions\n\n00:00:00.000 --> 00:00:02.000\n \nthe<00:00:01.000><c> old</c>\n\n"
        "00:00:02.000 --> 00:00:02.010\nthe old\n \n\n"
        "00:00:02.010 --> 00:00:04.000\nthe old\nman<00:00:03.000><c> left</c>\n"
    )
    build(tmp_path, {"talk [1].webm": "", "talk [1].en.vtt": rolling, "bad.wav": "", "bad.srt": "just words"})
    assert listed(tmp_path, "text", "language") == [
        (None, None, "unreadable transcript"),
        ("the old man left", "en", None),
    ]
    build(tmp_path, {"talk [1].fr.vtt": rolling})
    assert listed(tmp_path / "talk [1].webm") == [("several transcripts",)]


def test_a_manifest_that_shares_its_recordings_name_is_still_a_manifest(tmp_path):
    build(tmp_path, {"call.wav": "", "call.json": '{"audio_filepath": "call.wav", "text": "a"}\n'})
    assert list_input(str(tmp_path), "utf-8", None) is None


def test_metadata_with_a_header_is_a_table(tmp_path):
    build(tmp_path, {"wavs/a.wav": "", "metadata.csv": "audio_file|text|speaker\nwavs/a.wav|Hello.|anna\n"})
    assert list_input(str(tmp_path), "utf-8", None) is None


def test_a_lone_recordings_transcript_may_have_any_name(pnm, align, tmp_path, clean):
    build(tmp_path, {"book.md": TEXT})
    (row,) = align(save(tmp_path / "a.wav"), "--transcript", tmp_path / "book.md")
    assert len(row["words"]) == len(clean["words"])
    assert pnm_ray.align(tmp_path / "a.wav", transcript=tmp_path / "book.md")["words"] == row["words"]
    assert "no such transcript" in pnm("align", tmp_path / "a.wav", "--transcript", "typo.txt").stderr
