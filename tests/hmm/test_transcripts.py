"""Transcripts as people write them, and output that a trainer can use."""

import gzip
import json
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

import pnm_ray
from benchmarks.align_hmm_measures import read_rows, samples_of
from pnm_ray.alignment.hmm.articulation import describe, sound_of
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.errors import RowError
from pnm_ray.lang import registry
from pnm_ray.phones import ARPABET_TO_IPA

RATE = 16_000
FIRST, SECOND = "The old bridge cost $43,000 to repair.", "Please don't drive heavy trucks across it."
MARKED_UP = [
    f"[door slams] {FIRST} <cough> {SECOND} {{NS}}",
    f"INTERVIEWER 2: {FIRST}\nMrs. Lee: {SECOND}",
    f"Q: {FIRST} A: {SECOND}",
    f"[00:12] {FIRST} (she pauses and looks away) *sighs* {SECOND}",
    f"WEBVTT\n\n7\n00:01.000 --> 00:04.000 align:start\n<v Ann><b>{FIRST}</b>\n\n00:04.000 --> 00:07.000\n♪ {SECOND}",
    f"<s> {FIRST.replace('old', 'old(2)')} <PERIOD> {SECOND.replace(chr(39), ' ' + chr(39))} </s>",
    f"Please: {FIRST} ({SECOND})",
    f"{FIRST} Please: [don't drive] heavy trucks across it.",
]


def spans(words):
    return np.array([word[1:3] for word in words], float)


def cut(speech, first, last):
    return speech[round(first.start * RATE) : round(last.end * RATE)]


@pytest.mark.parametrize("marked", MARKED_UP)
def test_markup_takes_no_time_and_what_only_looks_like_it_keeps_its_own(aligner, alone, speech, marked):
    found = aligner.align(marked, [speech])
    assert [marked[word.text_start : word.text_end] for word in found.words] == [word.word for word in found.words]
    np.testing.assert_allclose(spans(found.words), spans(alone.words), atol=0.011)
    assert found.score == pytest.approx(alone.score, abs=0.05)


def test_reported_transcripts(aligner, alone, speech, data_dir):
    for row in map(json.loads, (data_dir / "reports/marked_up_transcripts.jsonl").read_text().splitlines()):
        found = aligner.align(row["text"], [speech])
        words = [word for word in found.words if word.spoken]
        np.testing.assert_allclose(spans(words[:3] + words[-8:]), spans(alone.words[:3] + alone.words[-8:]), atol=0.03)
        assert found.score == pytest.approx(alone.score, abs=0.1), row["id"]


@pytest.mark.parametrize("tag", ["<unk>", "[inaudible 00:02]", "四万三千"])
def test_a_tag_or_an_unread_word_covers_the_speech_in_its_place(aligner, alone, speech, text, tag):
    found = aligner.align(text.replace("$43,000", tag), [speech])
    assert (found.words[4].word, found.words[4].spoken) == (tag, "") and 4 not in {p.word for p in found.phones}
    np.testing.assert_allclose(spans(found.words), spans(alone.words), atol=0.12)
    assert {gap.kind for gap in found.gaps} == {"pause"}


def test_the_audio_chooses_how_a_sum_was_read(aligner, alone, speech):
    amount = [phone for phone in alone.phones if phone.word == 4]
    names = [phone.phone for phone in amount]
    forty_three = cut(speech, amount[0], amount[names.index("AW") - 2])
    dollars = cut(speech, amount[len(names) - names[::-1].index("D") - 1], amount[-1])
    start, pause = speech[: round(amount[0].start * RATE)], np.zeros(RATE // 4, np.float32)
    for parts, spoken in (
        ([forty_three, pause, forty_three], "forty three forty three"),
        ([forty_three, dollars, pause, forty_three], "forty three dollars forty three"),
    ):
        assert aligner.align("The old bridge cost $43.43", [start, *parts, pause]).words[-1].spoken == spoken


def test_a_word_that_was_not_said_gets_no_time(aligner, alone, speech, text):
    words = text.split()
    for place in range(len(words) + 1):
        found = aligner.align(" ".join([*words[:place], "very", *words[place:]]), [speech])
        assert [word.word for word in found.words if word.start is None] == ["very"]


def test_words_and_gaps_tile_the_recording(aligner, alone, speech, text):
    middle, hiss = round(alone.words[7].start * RATE) - 1600, np.random.default_rng(0).normal(0, 0.1, RATE)
    audio = [speech[:middle], hiss.astype(np.float32), speech[middle:]]
    found = aligner.align(text.replace("heavy trucks ", ""), audio)
    tiles = sorted([word[1:3] for word in found.words] + [gap[:2] for gap in found.gaps])
    assert tiles[0][0] == 0 and all(left[1] == right[0] for left, right in pairwise(tiles))
    assert tiles[-1][1] == pytest.approx(len(speech) / RATE + 1, abs=0.001)
    noise, talk = (gap for gap in found.gaps if gap.kind != "pause")
    assert noise == (pytest.approx(middle / RATE, abs=0.1), pytest.approx(middle / RATE + 1, abs=0.1), "noise")
    expected = (pytest.approx(time + 1, abs=0.12) for time in (alone.words[10].start, alone.words[11].end))
    assert talk == (*expected, "speech")


def test_stress_changes_only_the_phones_names(alone, speech, text):
    found = HmmAligner(stress=True).align(text, [speech])
    assert [phone._replace(phone=phone.phone.rstrip("012")) for phone in found.phones] == alone.phones
    assert [phone.phone for phone in found.phones if phone.word == 2] == ["B", "R", "IH1", "JH"]
    assert found.words[4].spoken == "forty three thousand dollars"


@pytest.mark.parametrize("form", ["arpabet", "small letters", "ipa", "list", "unbroken"])
def test_given_phones_come_back_one_for_one(alone, speech, form):
    name = {"ipa": ARPABET_TO_IPA.get, "small letters": str.lower}.get(form, str)
    words = [[name(phone.phone) for phone in alone.phones if phone.word == index] for index in range(len(alone.words))]
    given = (" " if form == "unbroken" else " | ").join(map(" ".join, words))
    columns = {
        "audio": [{"array": speech, "sampling_rate": RATE}],
        "phonemes": [given.split() if form == "list" else given],
    }
    if form != "unbroken":
        columns["text"] = [f"{FIRST} {SECOND}"]
    (row,) = pnm_ray.align(
        pa.table(columns), phonemes_column="phonemes", language="ace" if form == "ipa" else "en"
    ).to_pylist()
    assert [phone["phone"] for phone in row["phones"]] == given.replace("|", "").split()
    assert np.abs([[phone["start"], phone["end"]] for phone in row["phones"]] - spans(alone.phones)).mean() < 0.01
    assert form == "unbroken" or [word["word"] for word in row["words"]] == [word.word for word in alone.words]


@pytest.mark.parametrize(
    ("phonemes", "reason"), [("DH AH XX", "unknown phone"), ("a 木", "unknown phone"), ("|", "no words")]
)
def test_phones_that_cannot_be_read_say_why(aligner, speech, phonemes, reason):
    with pytest.raises(RowError, match=reason):
        aligner.align("", [speech], phonemes)


def test_every_phone_of_every_language_has_features():
    for language in registry.languages():
        assert all(describe(sound_of(language.inventory.to_ipa(phone))) for phone in language.inventory.phones)
    assert sound_of("ˈt͡ʃʰ˥˩") == sound_of("ʧʰ") and "affricate" in describe("tʃʰ")[0]
    assert "open" in describe("aɪ")[0] and "close" in describe("aɪ")[2]


def test_a_chapter_is_found_in_its_book(aligner, data_dir):
    rows = read_rows(data_dir / "speech/librispeech_test.jsonl")[:20]
    with gzip.open(data_dir / "english/dolly.txt.gz", "rt") as lines:
        others = [word for word in lines.read(200_000).split() if word.isalpha()]
    chapter, audio = " ".join(row["text"] for row in rows), [*map(samples_of, rows)]
    expected = aligner.align(chapter, audio)
    found = aligner.align(" ".join([*others[:12_000], chapter, *others[12_000:]]), audio)
    timed = [word for word in found.words if word.start is not None]
    assert [word[:3] for word in timed] == [word[:3] for word in expected.words if word.start is not None]
    assert found.score == pytest.approx(expected.score, abs=0.02)


def test_a_hesitation_lasts_as_long_as_its_sound(aligner, alone, speech, text):
    vowel = next(phone for phone in alone.phones if phone.word == 11 and phone.phone == "AH")
    grain, drone = cut(speech, vowel, vowel)[80:560] * np.hanning(480), np.zeros(RATE, np.float32)
    for start in range(RATE // 5, RATE * 4 // 5, 160):
        drone[start : start + len(grain)] += grain
    uh = aligner.align(f"uh {text}", [drone, speech]).words[0]
    assert uh[1:3] == pytest.approx((0.2, 0.83), abs=0.06)
