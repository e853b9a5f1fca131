"""Where clips are cut, and what they leave out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from pnm_ray.alignment.records import AlignedWord
from pnm_ray.alignment.wording import as_written, plain_text
from pnm_ray.lang import registry
from pnm_ray.segmenting.durations import frames_of
from pnm_ray.segmenting.stress import StressMarker
from tests.align.speech import read_rows
from tests.segment.made import aligned_row, write_aligned

GOOD, LAST = "One two three four.", "Nine ten eleven twelve."


@pytest.fixture
def cut(tmp_path):
    def run(*rows, **options):
        source, _ = write_aligned(tmp_path, [aligned_row(row) if isinstance(row, str) else row for row in rows])
        summary = pnm_ray.segment(source, tmp_path / "clips", layout="nemo", overwrite=True, **options)
        dropped = {reason: round(hours * 3600, 1) for reason, hours in summary["hours_dropped"].items()}
        return read_rows(tmp_path / "clips/manifest.jsonl"), dropped

    return run


def texts(clips):
    return [clip["text"] for clip in clips]


def test_sentence_ends_come_before_longer_pauses_and_margins_never_overlap(cut):
    clips, dropped = cut("_1 “One two, _0.9 three four five!” _0.1 Six seven _0.5 eight nine _0.4 ten. _1")
    assert texts(clips) == ["“One two, three four five!”", "Six seven eight nine ten."]
    edges = [clip[name] for clip in clips for name in ("source_start", "source_end")]
    assert edges == pytest.approx([0.85, 4.45, 4.45, 8.05], abs=1e-4) and dropped == {"pauses": 1.7}
    assert clips[0]["phonemes"] == "sil N OW1 N OW1 , sil N OW1 N OW1 N OW1 ! sil"
    assert clips[0]["durations"][:7] == pytest.approx([0.15, 0.004, 0.496, 0.004, 0.496, 0, 0.9], abs=1e-4)
    assert sum(clips[0]["durations"]) == pytest.approx(clips[0]["duration"])


def test_a_long_sentence_is_cut_at_its_comma_and_never_without_a_pause(cut):
    clips, _ = cut("a b c d _0.2 e f, _0.2 g h _0.2 i j k l.", max_seconds=5)
    assert texts(clips) == ["a b c d e f,", "g h i j k l."]
    clips, dropped = cut("a b c d e f. g h i j k l. _3 Oh. _3", max_seconds=5)
    assert not clips and dropped == {"too long without a pause": 6, "too short": 0.5, "pauses": 6}


@pytest.mark.parametrize(
    ("middle", "reason", "seconds"),
    [
        ("Five sticks? seven eight.", "wrong word", 2),
        ("Five -very six seven eight.", "unspoken word", 2),
        ("-Very five six seven eight.", "unspoken word", 2),
        ("Five ~0.5 seven eight nine.", "untranscribed speech", 2.5),
        ("Five six seven eight. It _0.5 is so as well.", "wrong word", 4.5),
        ("~4", "untranscribed speech", 4),
    ],
)
def test_what_text_and_audio_disagree_on_is_left_out(cut, middle, reason, seconds):
    clips, dropped = cut(f"{GOOD} _0.4 {middle} _0.4 {LAST}")
    assert texts(clips) == [GOOD, LAST] and dropped.keys() == {reason, "pauses"} and dropped[reason] == seconds


def test_a_passage_that_was_not_read_and_markup_are_in_no_clip(cut):
    clips, _ = cut("-The -rest -of -it. [JOHN:] One two. _0.2 -Not -read -at -all. Three [(laughs)] four five six.")
    assert texts(clips) == ["Three four five six."]


def test_text_keeps_letters_that_join_two_words():
    text = "ANNA: « Va-t-il [rires] venir ? »"
    words = [AlignedWord(word, 0, 1, 1) for word in ("Va", "il", "venir")]
    assert plain_text(as_written(words, text), range(3)) == "« Va-t-il venir ? »"


def test_crosstalk_is_found_between_rows_of_one_channel(cut):
    anna = aligned_row(f"{GOOD} _0.4 Five six seven eight. _0.4 {LAST}", offset=0, speaker="anna", channel=0)
    for channel, kept in ((0, 2), (1, 3)):
        bob = aligned_row("Yes.", 3, offset=3, speaker="bob", channel=channel)
        clips, dropped = cut(anna, bob)
        assert len(clips) == kept and dropped.get("crosstalk", 0) == 2.5 * (channel == 0)
        assert {(clip["speaker"], clip["channel"], clip["language"]) for clip in clips} == {("anna", 0, "en")}


def test_an_overlap_of_cues_is_crosstalk_even_if_the_other_voice_was_not_aligned(cut):
    row = aligned_row(f"{GOOD} _0.4 Five six seven eight. _0.4 {LAST}", speaker="anna")
    cues = [
        {"start": 5, "end": 12, "text": row["text"], "speaker": "anna"},
        {"start": 8, "end": 9, "text": "Yes", "speaker": "bob"},
    ]
    clips, dropped = cut(row | {"cues": cues})
    assert texts(clips) == [GOOD, LAST] and dropped["crosstalk"] == 2


@given(st.lists(st.sampled_from([0, 0.004, 0.03, 0.2]), min_size=1, max_size=30), st.integers(1, 60))
def test_frames_sum_to_the_clips_and_every_sound_gets_one_if_it_can(lengths, frames):
    lengths = np.array([0.01, *lengths])
    found = np.array(frames_of(np.cumsum(lengths).tolist(), 0, lengths.sum() / frames, frames))
    assert found.sum() == frames and (found >= 0).all() and not found[lengths == 0].any()
    assert frames < (lengths > 0).sum() or found[lengths > 0].all()


def test_stress_follows_the_sentence_and_the_phones_that_were_said():
    said = {"They": "DH EY", "insult": "IH N S AH L T", "the": "DH IY", "1200": "T W EH L V HH AH N D R AH D"}
    text, spoken = " ".join(said), {"1200": "twelve hundred"}
    words = [
        AlignedWord(word, 0, 1, 1, spoken.get(word, word), text.index(word), text.index(word) + len(word))
        for word in said
    ]
    clip = [(word, tuple(said[word.word].split())) for word in words]
    (marked,) = StressMarker(registry.find("en"))(text, [clip])
    assert " ".join(marked) == "DH EY1 IH0 N S AH1 L T DH IY0 T W EH1 L V HH AH1 N D R AH0 D"
