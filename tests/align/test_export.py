import shutil
from datetime import timedelta
from pathlib import Path

import lhotse
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import srt
import webvtt
from hypothesis import given
from hypothesis import strategies as st
from praatio.textgrid import openTextgrid

from pnm_ray import storage
from pnm_ray.alignment.export import subtitles
from pnm_ray.alignment.export.folder import ExportFolder
from pnm_ray.alignment.export.recordings import ExportedRecording, Segment, safe_name
from pnm_ray.alignment.export.textgrid import textgrid
from pnm_ray.alignment.records import AlignedWord, Alignment
from tests.align.speech import EXAMPLE, RATE, SECONDS, SPEECH, TEXT, encoded, read_rows, save, times, write_rows
from tests.segment.made import aligned_row, write_aligned

ALL = ("--export", "textgrid,ctm,srt,vtt,lhotse")
RECORDS = ("_export.json", "_written/")
SENTENCES = [TEXT[: TEXT.index(". ") + 1], TEXT[TEXT.index(". ") + 2 :]]


def tiers(path):
    grid = openTextgrid(path, False, reportingMode="error")
    assert grid.validate("error")
    return {tier.name: [(entry.label, entry.start, entry.end) for entry in tier.entries] for tier in grid.tiers}


def intervals(items):
    return [tuple(item.values())[:3] for item in items]


def manifests(folder):
    pair = [lhotse.load_manifest(folder / f"lhotse/{name}.jsonl.gz") for name in ("recordings", "supervisions")]
    lhotse.validate_recordings_and_supervisions(*pair, read_data=True)
    return pair


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def recording(text, words):
    alignment = Alignment([AlignedWord(*word, 1.0) for word in words], [], 1.0)
    return ExportedRecording("name", None, None, [Segment("id", {}, text, 0.0, None, None, alignment)])


@pytest.fixture
def corpus(tmp_path):
    """A clip, a call whose rows are out of order and overlap, and a row that fails."""
    save(tmp_path / "corpus/clip.wav", rate=22_050)
    save(tmp_path / "corpus/call.flac", np.tile(SPEECH, 2))
    call = {"audio_filepath": "call.flac", "text": TEXT, "duration": SECONDS}
    rows = [
        call | {"offset": SECONDS, "speaker": "anna"},
        {"audio_filepath": "clip.wav", "text": TEXT},
        {"audio_filepath": "gone.wav", "text": TEXT},
        *(call | {"offset": 0, "speaker": speaker} for speaker in ("anna", "bob", "bob")),
    ]
    return write_rows(tmp_path / "corpus/in.jsonl", rows)


def test_each_ecosystem_reads_its_format_back(align, corpus, tmp_path):
    later, clip, _, earlier, *_ = align(corpus, *ALL)
    folder = tmp_path / "aligned.jsonl.export"
    grid = folder / "textgrid/clip.TextGrid"
    assert tiers(grid) == {"words": intervals(clip["words"]), "phones": intervals(clip["phones"])}
    assert openTextgrid(grid, False).maxTimestamp == pytest.approx(SECONDS, abs=1e-3)
    call = tiers(folder / "textgrid/call.TextGrid")
    assert [name for name in call if "words" in name] == ["anna - words", "bob - words", "bob - words 2"]
    assert call["anna - words"] == intervals(earlier["words"] + later["words"])

    cues = list(srt.parse((folder / "srt/clip.srt").read_text()))
    captions = webvtt.read(folder / "vtt/clip.vtt")
    assert (
        [cue.content.replace("\n", " ") for cue in cues]
        == [item.text.replace("\n", " ") for item in captions]
        == SENTENCES
    )
    assert (cues[0].start.total_seconds(), cues[-1].end.total_seconds()) == tuple(times(clip).ravel()[[0, -1]])
    assert captions[-1].end == srt.timedelta_to_srt_timestamp(cues[-1].end).replace(",", ".")

    recordings, supervisions = manifests(folder)
    assert sorted(recordings.ids) == ["call", "clip"] and len(supervisions) == 5
    assert (recordings["clip"].sampling_rate, supervisions["call-1"].start) == (22_050, SECONDS)
    for kind, name in (("word", "words"), ("phone", "phones")):
        from_ctm = supervisions.with_alignment_from_ctm(folder / f"ctm/{name}.ctm", kind)["clip"]
        for segment, row in ((supervisions["call-1"], later), (from_ctm, clip)):
            assert [
                (item.symbol, round(item.start, 6), round(item.end, 6)) for item in segment.alignment[kind]
            ] == intervals(row[name])
    assert (folder / "_names.tsv").read_text().split("\n")[:3] == ["row\tname", "1\tcall", "2\tclip"]
    shutil.copytree(folder / "lhotse", tmp_path / "again")
    assert align(tmp_path / "again")[-1]["words"] == clip["words"]


def test_a_calls_two_channels_share_a_textgrid_and_give_a_supervision_for_each_sentence(align, tmp_path):
    sides = np.stack([np.concatenate([SPEECH, 0 * SPEECH]), np.concatenate([0 * SPEECH, SPEECH])], 1)
    row = {"audio": save(tmp_path / "call.wav", sides), "text": TEXT}
    rows = align(write_rows(tmp_path / "in.jsonl", [row | {"id": f"c-{side}", "channel": side} for side in "AB"]), *ALL)
    folder = tmp_path / "aligned.jsonl.export"
    assert list(files(folder / "textgrid")) == ["call.TextGrid"]
    assert tiers(folder / "textgrid/call.TextGrid")["channel 1 - words"] == intervals(rows[1]["words"])
    assert [(item.channel, item.text) for item in manifests(folder)[1]] == [(n, s) for n in (0, 1) for s in SENTENCES]
    assert [caption.voice for caption in webvtt.read(folder / "vtt/call.vtt")] == ["channel 0"] * 2 + ["channel 1"] * 2


def test_cues_that_are_seconds_off_still_find_their_speakers_words(pnm, align, tmp_path, clean):
    """The same words are said three times, and the transcript names only the last two."""
    save(tmp_path / "talk.wav", np.concatenate([SPEECH, np.zeros(20 * RATE, np.float32), SPEECH, SPEECH]))
    start, cues = SECONDS + 20, []
    for number, (speaker, text) in enumerate(zip(("ANNA", "BOB", "BOB", "ANNA"), SENTENCES * 2, strict=True)):
        edges = (timedelta(seconds=start + 3 + (number + side) * SECONDS / 2) for side in (0, 1))
        cues.append(srt.Subtitle(number + 1, *edges, f"{speaker}: {text}"))
    (tmp_path / "talk.srt").write_text(srt.compose(cues))
    anna, bob = align(tmp_path / "talk.wav", *ALL)
    first, expected = len(SENTENCES[0].split()), times(clean) + start
    np.testing.assert_allclose(
        times(anna)[:, 0], np.vstack([expected[:first], expected[first:] + SECONDS])[:, 0], atol=0.08
    )
    np.testing.assert_allclose(
        times(bob)[:, 0], np.vstack([expected[first:], expected[:first] + SECONDS])[:, 0], atol=0.08
    )
    assert all(bob["text"][word["text_start"] : word["text_end"]] == word["word"] for word in bob["words"])
    folder = tmp_path / "aligned.jsonl.export"
    assert list(tiers(folder / "textgrid/talk.TextGrid"))[::2] == ["ANNA - words", "BOB - words"]
    assert [f"{item.speaker}: {item.text}" for item in manifests(folder)[1]] == [cue.content for cue in cues]
    pnm("segment", tmp_path / "aligned.jsonl", tmp_path / "clips", "--layout", "nemo", "--min-seconds", 1)
    clips = [f"{clip['speaker']}: {clip['text']}" for clip in read_rows(tmp_path / "clips/manifest.jsonl")]
    assert len(clips) >= 2 and set(clips) <= {cue.content for cue in cues}


def test_subtitles_say_how_many_words_they_leave_out(pnm, tmp_path):
    unread = "Quizzical zebras juggled sixty purple jellyfish beneath Mozambique's shimmering volcanoes."
    manifest = write_rows(tmp_path / "in.jsonl", [{"audio": str(EXAMPLE), "text": f"{TEXT} {unread}"}])
    assert "subtitles leave out 10 words" in pnm("align", manifest, tmp_path / "out", "--export", "srt").stderr


def test_every_kind_of_output_exports_the_same_files(pnm, corpus, tmp_path, bucket):
    exports = []
    for output, folder in (("a.csv", "a.csv.export"), ("a.parquet", "a.parquet.export"), ("a", "a/_export")):
        pnm("align", corpus, tmp_path / output, *ALL, "--shard-mb", 2e-4, "--prefix", "new_")
        exports.append(files(tmp_path / folder))
    pnm("align", corpus, f"{bucket}/a", *ALL)
    remote = storage.list_files(f"{bucket}/a/_export")
    exports.append({entry.url.partition("_export/")[2]: storage.read_bytes(entry.url) for entry in remote})
    exports = [{name: data for name, data in export.items() if not name.startswith(RECORDS)} for export in exports]
    assert len(exports[0]) == 11 and all(export == exports[0] for export in exports)


def test_a_rerun_finishes_an_export_and_keeps_corrections(pnm, corpus, tmp_path, monkeypatch):
    real, folder = ExportFolder.write, tmp_path / "out/_export"

    def write(self, batch):
        if "srt/clip.srt" in batch:
            real(self, {"srt/call.srt": batch["srt/call.srt"]})
            raise OSError("No space left on device")
        real(self, batch)

    with monkeypatch.context() as patch:
        patch.setattr(ExportFolder, "write", write)
        assert pnm("align", corpus, tmp_path / "out", *ALL).returncode == 2
    assert not (folder / "ctm/words.ctm").exists()
    (folder / "srt/call.srt").write_text("corrected")
    assert "already done" in pnm("align", corpus, tmp_path / "out", *ALL).stderr
    exported = [name for name in files(folder) if not name.startswith(RECORDS)]
    assert len(exported) == 11 and (folder / "srt/call.srt").read_text() == "corrected"


@pytest.mark.parametrize("rerun", ["overwrite", "removed"])
def test_a_new_run_never_costs_a_correction_or_a_users_file(pnm, tmp_path, rerun):
    output, folder = tmp_path / "out.jsonl", tmp_path / "out.jsonl.export"
    pnm("align", EXAMPLE, output, *ALL)
    grid = folder / "textgrid/speech.TextGrid"
    grid.write_text(grid.read_text().replace("old", "odd"))
    (folder / "srt/mine.srt").write_text("mine")
    if rerun == "removed":
        output.unlink()
    before, flags = files(tmp_path), ["--overwrite"] * (rerun == "overwrite")
    refused = pnm("align", EXAMPLE, output, *ALL, *flags)
    assert refused.returncode == 2 and "speech.TextGrid was changed" in refused.stderr and files(tmp_path) == before
    grid.unlink()
    assert "exports were removed" in pnm("align", EXAMPLE, output, *flags).stderr
    assert files(folder) == {"srt/mine.srt": b"mine"}
    (folder / "srt/mine.srt").rename(folder / "srt/speech.srt")
    assert "no record of writing it" in pnm("align", EXAMPLE, output, *ALL).stderr
    assert (folder / "srt/speech.srt").read_text() == "mine"


def test_draw_replaces_only_its_own_picture(pnm, tmp_path):
    pnm("align", EXAMPLE, tmp_path / "out")
    (tmp_path / "mine.png").write_text("mine")
    codes = [
        pnm("draw", tmp_path / "out", tmp_path / name, "--end", 1).returncode for name in ("a.png", "a.png", "mine.png")
    ]
    assert codes == [0, 0, 2] and (tmp_path / "mine.png").read_text() == "mine"


def test_names_never_collide_or_leave_the_folder(align, tmp_path):
    ids = [
        "../../up",
        f"{tmp_path}/up",
        "a",
        "A",
        "a",
        "a-4",
        "a b",
        "a_b",
        "a.srt/b",
        "..",
        "C:\\nul",
        "é" * 300,
        "\0\n",
    ]
    audio = save(tmp_path / "a.wav", SPEECH[:RATE])
    align(write_rows(tmp_path / "in.jsonl", [{"id": name, "audio": audio, "text": "The old"} for name in ids]), *ALL)
    folder = tmp_path / "aligned.jsonl.export"
    assert len({name.lower() for name in files(folder / "srt")}) == len(list(tmp_path.rglob("?*.srt"))) == len(ids)
    assert len({line.split()[0] for line in (folder / "ctm/words.ctm").read_text().splitlines()}) == len(ids)
    assert [len(manifest) for manifest in manifests(folder)] == [len(ids)] * 2


@given(st.text(st.sampled_from("./\\ -a:\0é+@"), max_size=12))
def test_a_safe_name_stays_below_its_folder(wanted):
    name = safe_name(wanted)
    assert not name or all(part and not part.startswith((".", " ")) for part in name.split("/"))
    assert not set(name) & set("\\:\0")


def test_manifests_in_several_folders_each_find_their_own_audio(align, tmp_path):
    for name, rate in (("x", 8_000), ("y", 16_000)):
        save(tmp_path / f"corpus/{name}/a.wav", rate=rate)
        write_rows(tmp_path / f"corpus/{name}/in.jsonl", [{"audio": "a.wav", "text": TEXT}])
    align(tmp_path / "corpus", *ALL)
    assert [item.sampling_rate for item in manifests(tmp_path / "aligned.jsonl.export")[0]] == [8_000, 16_000]


@pytest.mark.parametrize("cell", [{"bytes": encoded("flac"), "path": None}, {"array": SPEECH, "sampling_rate": RATE}])
def test_audio_inside_a_table_is_written_out_for_lhotse(align, tmp_path, cell):
    pq.write_table(pa.table({"audio": [cell], "text": [TEXT]}), tmp_path / "in.parquet")
    align(tmp_path / "in.parquet", *ALL)
    np.testing.assert_allclose(
        manifests(tmp_path / "aligned.jsonl.export")[0]["row-1"].load_audio()[0], SPEECH, atol=1e-4
    )


def test_markup_in_a_transcript_stays_text(tmp_path):
    text = '<b>AT&T</b> --> say "hi"\n\n{\\an8}now'
    item = recording(text, [("AT&T", 0, 0.5), ('"hi"', 0.5, 1), ("now", 1, 1.5)])
    (cue,) = srt.parse(subtitles.srt(item))
    assert cue.content.replace("\u2060", "") == " ".join(text.split())
    assert not any(markup in cue.content for markup in ("<b", "</", "{\\", "-->"))
    (caption,) = webvtt.from_string(subtitles.vtt(item))
    assert caption.raw_text == '&lt;b&gt;AT&amp;T&lt;/b&gt; --&gt; say "hi" {\\an8}now'
    (tmp_path / "a.TextGrid").write_text(textgrid(item, 0))
    assert [label for label, _, _ in tiers(tmp_path / "a.TextGrid")["words"]] == ["AT&T", '"hi"', "now"]


def test_cues_follow_sentences_and_pauses_and_fit_the_screen():
    def cues(text, words, starts):
        item = recording(
            text, [(word, start, start and start + 0.1) for word, start in zip(words, starts, strict=True)]
        )
        return [cue.content for cue in srt.parse(subtitles.srt(item))]

    assert cues("你好。「世界」！", "你好世界", [1, 1.1, 1.2, 1.3]) == ["你好。", "「世界」！"]
    words = "Dr Lee left Then lost came rain".split()
    assert cues("Dr. Lee left. “Then lost came, rain”", words, [1, 1.1, 1.2, 1.3, None, 1.4, 3601]) == [
        "Dr. Lee left.",
        "“Then lost came,",
        "rain”",
    ]
    long = cues("several " * 60, ["several"] * 60, np.arange(1, 61) / 10)
    assert " ".join(long).split() == ["several"] * 60
    assert all(cue.count("\n") <= 1 and max(map(len, cue.split("\n"))) <= 42 for cue in long)


def test_words_of_no_length_are_kept_in_a_textgrid(tmp_path):
    words = [("a", 0, 0), ("b", 0, 1e-5), ("c", 1, 1), ("lost", None, None), ("d", 1, 3)]
    (tmp_path / "a.TextGrid").write_text(textgrid(recording("", words), 2))
    assert tiers(tmp_path / "a.TextGrid") == {"words": [("a b c", 0, 1e-5), ("d", 1, 3)]}


def test_a_wrong_export_is_refused_before_any_work(pnm, tmp_path):
    assert "cannot export 'eaf'" in pnm("align", EXAMPLE, tmp_path / "out", "--export", "TextGrid,eaf").stderr
    assert "name one" in pnm("align", EXAMPLE, "--export", "srt").stderr and not (tmp_path / "out").exists()


def test_draw_shows_a_rows_words_and_phones(pnm, align, corpus, tmp_path):
    import matplotlib

    rows, output = align(corpus), tmp_path / "aligned.jsonl"
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert pnm("draw", output, tmp_path / "a.svg", "--row", 2).returncode == 0
    picture = (tmp_path / "a.svg").read_text()
    assert "<image" in picture
    assert all(f">{label}<" in picture for label, _, _ in intervals(rows[1]["words"] + rows[1]["phones"]))
    made, _ = write_aligned(tmp_path / "made", [aligned_row("One -very two ~1 three.")])
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        pnm("draw", made, tmp_path / "made.svg", "--end", 3)
    assert all(
        f">{label}<" in (tmp_path / "made.svg").read_text() for label in ("not spoken: very", "untranscribed speech")
    )
    moved = write_rows(tmp_path / "moved.jsonl", read_rows(output))
    assert "missing audio" in pnm("draw", moved, tmp_path / "a.png").stderr
    assert (
        pnm("draw", moved, tmp_path / "a.png", "--audio-root", corpus.parent, "--start", 9, "--end", 10).returncode == 0
    )
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    for arguments, message in (
        (("--row", 3), "no alignment"),
        (("--id", "x"), "none of the 6"),
        (("--end", 999), "up to"),
    ):
        assert message in pnm("draw", output, tmp_path / "b.png", *arguments).stderr
    assert "no output of" in pnm("draw", corpus, tmp_path / "b.png").stderr
