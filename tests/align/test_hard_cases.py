"""Input that has broken other aligners, all in one job."""

import numpy as np
import pytest

from pnm_ray.alignment.task import AlignTask
from pnm_ray.run.job import run_job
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

OTHER_SECONDS = 75


@pytest.fixture(scope="module")
def cases(tmp_path_factory, clean):
    folder, spans = tmp_path_factory.mktemp("cases"), times(clean)
    (folder / "truncated.wav").write_bytes(encoded()[:50_000])
    # Speech played backwards is like speech in all but its words.
    other = np.resize(SPEECH[::-1], OTHER_SECONDS * RATE)
    named = {
        "first": (EXAMPLE, TEXT),
        "dots": (EXAMPLE, "..."),
        "10 ms": (save(folder / "blip.wav", SPEECH[RATE : RATE + 160]), "bridge"),
        "crowded": (save(folder / "second.wav", SPEECH[:RATE]), "bridge " * 100),
        "silence": (save(folder / "silence.wav", silence(3)), "the old bridge"),
        "truncated": (folder / "truncated.wav", TEXT),
        "missing": (folder / "missing.wav", TEXT),
        "mid-word": (save(folder / "cut.wav", SPEECH[: int(spans[-2].mean() * RATE)], 22_050), TEXT.rpartition(" ")[0]),
        "no first word": (EXAMPLE, TEXT.partition(" ")[2]),
        "needle": (save(folder / "needle.wav", np.concatenate([other, SPEECH, other])), TEXT),
        "1 s": (save(folder / "short.wav", SPEECH[: int(spans[2, 1] * RATE)]), "The old bridge"),
        "20 s": (save(folder / "long.wav", np.tile(SPEECH, 3)), " ".join([TEXT] * 3)),
        "curly": (EXAMPLE, TEXT.replace("'", "’")),
        "last": (EXAMPLE, TEXT),
    }
    return [{"id": name, "audio_filepath": str(audio), "text": text} for name, (audio, text) in named.items()]


@pytest.fixture(scope="module", params=["hmm", "qwen3"])
def run(request, tmp_path_factory):
    task = AlignTask(
        engine=request.param, model=request.getfixturevalue("checkpoint") if request.param == "qwen3" else None
    )

    def run(cases):
        folder = tmp_path_factory.mktemp("job")
        run_job(task, str(write_rows(folder / "in.jsonl", cases)), str(folder / "out.jsonl"))
        return {row["id"]: row for row in read_rows(folder / "out.jsonl")}

    return run


@pytest.fixture(scope="module")
def rows(run, cases):
    return run(cases)


only_hmm = pytest.mark.parametrize("run", ["hmm"], indirect=True)


def test_rows_that_cannot_be_aligned_say_why_and_cost_no_other(rows, cases):
    assert list(rows) == [case["id"] for case in cases]
    assert {name: reason(row) for name, row in rows.items() if row["error"]} == {
        "dots": "no words",
        "10 ms": "audio too short",
        "crowded": "text too long for the audio",
        "silence": "silent audio",
        "truncated": "truncated audio",
        "missing": "missing audio",
    }
    assert rows["missing"]["error"].endswith("(in.jsonl, line 7)") and rows["first"]["words"] == rows["last"]["words"]


def test_a_short_and_a_long_clip_align_together_as_they_do_alone(run, rows, cases):
    for case in cases[-4:-2]:
        assert run([case]) == {case["id"]: rows[case["id"]]}


def test_a_curly_apostrophe_is_an_apostrophe(rows):
    assert (times(rows["curly"]) == times(rows["first"])).all()
    assert "don’t" in [word["word"] for word in rows["curly"]["words"]]


def test_a_word_that_the_clip_cuts_ends_inside_it(rows, clean):
    assert np.nanmax(times(rows["mid-word"])) <= times(clean)[-2].mean() + 1e-3


@only_hmm
def test_the_words_before_a_cut_stay_in_place(rows, clean):
    np.testing.assert_allclose(times(rows["mid-word"])[:-2], times(clean)[:-3], atol=0.04)


@only_hmm
def test_a_missing_first_word_moves_no_later_one(rows, clean):
    np.testing.assert_allclose(times(rows["no first word"])[1:], times(clean)[2:], atol=0.03)


@only_hmm
def test_a_sentence_is_found_in_minutes_of_other_audio(rows, clean):
    np.testing.assert_allclose(times(rows["needle"]), times(clean) + OTHER_SECONDS, atol=0.1)


@only_hmm
def test_a_repeated_sentence_does_not_drift(rows, clean):
    np.testing.assert_allclose(times(rows["20 s"])[-len(clean["words"]) :], times(clean) + 2 * SECONDS, atol=0.06)


def test_the_summary_counts_low_scores_and_untimed_words(tmp_path):
    noise = save(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 7 * RATE))
    rows = [{"audio_filepath": str(audio), "text": TEXT} for audio in (EXAMPLE, noise)]
    summary = run_job(AlignTask(), str(write_rows(tmp_path / "in.jsonl", rows)), str(tmp_path / "out.jsonl"))
    untimed = sum(word["start"] is None for row in read_rows(tmp_path / "out.jsonl") for word in row["words"])
    assert summary["counts"]["rows scoring under 0.5"] == {"total": 1, "commonest": {"noise.wav": 1}}
    assert summary["counts"]["untimed words"]["total"] == untimed > 5
