"""The shipped model on real and spoilt input."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soxr

import pnm_ray
from benchmarks.align_hmm_languages import german, unseen
from benchmarks.align_hmm_measures import TEST, babble, errors, read_rows, samples_of, split_of
from pnm_ray.alignment.hmm import encoder, model
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.alignment.hmm.features import mel_amplitudes
from pnm_ray.errors import PnmError, RowError
from pnm_ray.training.aligner.backgrounds import music
from tests.hmm.conftest import EXAMPLE

RATE = 16_000
OTHER_TEXT = "Seven yellow lizards were quietly eating mushrooms under the kitchen window when my uncle came home."


def times(words):
    return np.array([word[1:3] for word in words], float)


def assert_same_times(words, expected, later=0.0):
    misses = np.abs(times(words) - times(expected) - later)
    assert misses.max() < 0.12 and misses.mean() < 0.02


def assert_well_formed(found, seconds):
    for items in (found.phones, [word for word in found.words if word.start is not None]):
        edges = times(items).reshape(-1, 2)
        assert (np.diff(edges) > 0).all() and (np.diff(np.r_[0, edges.ravel(), seconds]) >= 0).all()
    assert all(0 <= score <= 1 for score in [found.score, *(word.score for word in found.words)])


def test_each_written_word_spans_its_phones(alone, speech, text):
    assert [word.word for word in alone.words] == [word.rstrip(".") for word in text.split()]
    assert_well_formed(alone, len(speech) / RATE)
    amount = alone.words[4]
    inside = [phone.phone for phone in alone.phones if amount.start <= phone.start < amount.end]
    # The dictionary has "thousand" with and without its D.
    assert " ".join(inside).replace("D D", "D") == "F AO R T IY TH R IY TH AW Z AH N D AA L ER Z"
    assert alone.score > 0.7


def test_times_follow_the_audio_and_not_its_gain_or_blocks(aligner, alone, speech, text):
    assert aligner.align(text, np.array_split(speech, 997)) == alone
    assert times(aligner.align(text, [speech / 1000]).words) == pytest.approx(times(alone.words), abs=0.003)
    assert_same_times(aligner.align(text, [np.zeros(20_080, np.float32), speech]).words, alone.words, 1.255)


def test_scoring_in_pieces_changes_only_the_rounding(speech, monkeypatch):
    shipped, amplitudes = model.AcousticModel.load(model.SHIPPED), mel_amplitudes([speech, speech[:-160]])[0]
    sounds = shipped.sound_set("en", [])
    whole = shipped.costs(amplitudes, sounds)
    monkeypatch.setattr(encoder, "_NORMALISED_AT_ONCE", 300)
    monkeypatch.setattr(encoder, "_ENCODED_AT_ONCE", 100)
    assert np.abs(shipped.costs(amplitudes, sounds).astype(int) - whole).mean(axis=1).max() <= 5


@pytest.mark.parametrize(
    ("words", "seconds", "gain", "reason"),
    [
        ("...", 1, 1, "no words"),
        ("", 1, 1, "no words"),
        ("the", 0.01, 1, "audio too short"),
        ("the", 0, 1, "audio too short"),
        ("bridge " * 100, 1, 1, "text too long for the audio"),
        pytest.param("bridge " * 150_000, 7, 1, "text too long for the audio", id="a megabyte"),
        ("the old bridge", 3, 0, "silent audio"),
    ],
)
def test_a_row_that_cannot_be_aligned_says_why(aligner, speech, words, seconds, gain, reason):
    with pytest.raises(RowError, match=f"^{reason}: "):
        aligner.align(words, [speech[: int(seconds * RATE)] * gain])


def test_written_forms(aligner, alone, speech, text):
    found = aligner.align(text.replace("'", "’").replace("old bridge", "old-bridge").replace("to ", "to 橋 "), [speech])
    assert [phone[:3] for phone in found.phones] == [phone[:3] for phone in alone.phones]
    by_word = {word.word: word for word in found.words}
    assert by_word["old-bridge"][1:3] == (alone.words[1].start, alone.words[2].end)
    assert by_word["don’t"][1:3] == alone.words[8][1:3]
    assert by_word["橋"].start is None


def test_a_lexicon_comes_first(tmp_path, alone, speech, text):
    (tmp_path / "words.dict").write_text("xq B R IH1 JH\n")
    found = HmmAligner(lexicon=str(tmp_path / "words.dict")).align(text.replace("bridge", "xq"), [speech])
    assert found.phones == alone.phones


def test_a_clip_cut_mid_word_at_22_khz(aligner, alone, speech):
    cut = (alone.words[11].start + alone.words[11].end) / 2
    clip = soxr.resample(soxr.resample(speech, RATE, 22_050)[: int(cut * 22_050)], 22_050, RATE)
    found = aligner.align(" ".join(word.word for word in alone.words[:12]), [clip])
    assert_well_formed(found, len(clip) / RATE)
    assert_same_times(found.words[:11], alone.words[:11])
    assert found.words[11].start == pytest.approx(alone.words[11].start, abs=0.05)


@pytest.mark.parametrize("first", [1, 2, 5])
def test_a_transcript_that_lacks_its_first_words(aligner, alone, speech, text, first):
    assert_same_times(aligner.align(" ".join(text.split()[first:]), [speech]).words, alone.words[first:])


def test_one_sentence_in_minutes_of_other_audio(aligner, alone, speech, text):
    before = np.r_[music(40 * RATE, np.random.default_rng(0)) * 0.05, np.tile(speech[::-1], 10)].astype(np.float32)
    found = aligner.align(text, [before, speech, before])
    assert_same_times(found.words, alone.words, len(before) / RATE)


def test_one_sentence_is_not_scattered_over_minutes_of_other_speech(aligner, alone, speech, text, data_dir):
    voices = [*map(samples_of, read_rows(data_dir / "speech/librispeech_train.jsonl")[:24])]
    found = aligner.align(text, [*voices[:12], speech, *voices[12:]])
    starts = np.array([word.start for word in found.words]) - sum(map(len, voices[:12])) / RATE
    np.testing.assert_allclose(starts, [word.start for word in alone.words], atol=0.15)


def test_a_long_recording_steps_over_what_is_not_said_or_not_written(aligner, alone, speech, text):
    aside = np.r_[np.tile(speech[::-1], 4), music(20 * RATE, np.random.default_rng(1)) * 0.05].astype(np.float32)
    unsaid = len(OTHER_TEXT.split()) * 10
    found = aligner.align(" ".join([text] * 8 + [OTHER_TEXT] * 10 + [text] * 8), [speech] * 12 + [aside] + [speech] * 4)
    count = len(alone.words)
    assert all(word.start is None and word.score == 0 for word in found.words[8 * count :][:unsaid])
    spoken = found.words[: 8 * count] + found.words[8 * count + unsaid :]
    # The copies are alike, but only this placing needs no word of theirs skipped.
    for copy in range(16):
        later = (copy * len(speech) + (copy >= 12) * len(aside)) / RATE
        assert_same_times(spoken[copy * count :][:count], alone.words, later)


def test_the_score_falls_with_the_share_of_wrong_words(aligner, alone, speech, text):
    one = aligner.align(text.replace("heavy", "small"), [speech])
    several = aligner.align(
        text.replace("heavy", "small").replace("old bridge", "new tunnel").replace("repair", "build"), [speech]
    )
    swapped = aligner.align(OTHER_TEXT, [speech])
    assert alone.score > one.score > several.score > swapped.score and swapped.score < 0.1
    assert min(one.words, key=lambda word: word.score).word == "small"
    assert aligner.align(text.partition(".")[0], [speech]).score < 0.6 * alone.score


@pytest.mark.parametrize("seed", range(20))
def test_any_audio_gives_ordered_times(aligner, speech, seed):
    rng = np.random.default_rng(seed)
    length = int(rng.integers(RATE // 2, 3 * RATE))
    sounds = speech[rng.integers(RATE) :][:length], rng.normal(0, 1e4, length), np.ones(length), np.eye(1, length)[0]
    words = " ".join(rng.choice(["a", "the", "old", "cost", "oh"], rng.integers(1, 6)))
    assert_well_formed(aligner.align(words, [sounds[seed % 4].astype(np.float32)]), length / RATE)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("aligner.onnx", None, "has no aligner.onnx"),
        ("aligner.onnx", "nonsense", "is damaged"),
        ("aligner.json", "[]", "is damaged"),
        ("aligner.json", json.dumps({"version": 99}), "version 99"),
        ("_UNFINISHED", "", "has not finished"),
    ],
)
def test_a_bad_model_folder_is_explained(tmp_path, name, content, message):
    folder = shutil.copytree(model.SHIPPED, tmp_path / "model")
    (folder / name).unlink() if content is None else (folder / name).write_text(content)
    with pytest.raises(PnmError, match=message):
        HmmAligner(str(folder))


def test_aligning_imports_no_torch():
    code = "from pnm_ray.alignment.hmm.engine import *; HmmAligner().align('a', [np.ones(8000, 'f')]); import sys; "
    subprocess.run([sys.executable, "-c", code + "assert not {'torch', 'onnx', 'ray'} & set(sys.modules)"], check=True)


def test_accuracy_on_timit(aligner, data_dir):
    rows, rng = read_rows(data_dir / "speech/timit.jsonl"), np.random.default_rng(0)
    voices = [*map(samples_of, read_rows(data_dir / "speech/librispeech_test.jsonl")[::5])]
    words, phones = errors(rows, [aligner.align(row["text"], [samples_of(row)]) for row in rows])
    noisy, _ = errors(rows, [aligner.align(row["text"], [babble(voices, samples_of(row), 10, rng)]) for row in rows])
    assert len(words) == len(noisy) == sum(len(row["gold_words"]) for row in rows)
    assert np.abs(words).mean() < 17 and np.abs(phones).mean() < 12 and np.abs(noisy).mean() < 23


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("de", "Der alte Mann ging 25 Kilometer nach Hause."),
        ("es", "El viejo puente costó mucho dinero."),
        ("fr", "Les enfants ont 3 petits amis."),
        ("it", "Il vecchio ponte costa molto."),
        ("pt", "A ponte velha custou muito dinheiro."),
        ("ru", "Старый мост стоит очень дорого."),
        ("ko", "오래된 다리를 고치는 데 돈이 많이 들었습니다."),
    ],
)
def test_every_word_of_synthetic_speech_is_timed_in_its_language(tmp_path, language, sentence):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed")
    subprocess.run(["espeak-ng", "-v", language, "-s", "150", "-w", tmp_path / "a.wav", sentence], check=True)
    right, wrong = pnm_ray.align([tmp_path / "a.wav", EXAMPLE], [sentence] * 2, language=language)
    assert [word["word"] for word in right["words"] if word["start"] is not None] == sentence.rstrip(".").split()
    assert right["score"] > wrong["score"] and wrong["score"] < 0.1


def test_unseen_speakers_of_other_languages(data_dir):
    rows = read_rows(data_dir / "speech/common_voice.jsonl")
    rows = [row for row in rows if split_of(row) == TEST and row["language"] not in ("en", "nl", "pl")]
    paths, texts, languages = ([row[name] for row in rows] for name in ("path", "text", "language"))
    found = pnm_ray.align(paths, texts, language=languages)
    assert np.mean([word["start"] is None for row in found for word in row["words"]]) < 0.005
    assert np.mean([row["score"] >= 0.5 for row in found]) > 0.85
    assert all(len(word["word"]) < 30 for row in found for word in row["words"])


def test_boundaries_in_german_and_in_unseen_languages(data_dir):
    assert float(german(None)[1].split()[0]) < 22 and float(unseen(None)[1].split()[0]) < 28
