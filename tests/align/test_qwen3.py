import itertools
import json
import shutil
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from benchmarks.align_qwen3_model import reference_align
from pnm_ray.alignment.qwen3 import engine, timestamps
from pnm_ray.alignment.qwen3.loading import load_checkpoint
from pnm_ray.alignment.qwen3.mels import log_mels
from pnm_ray.alignment.qwen3.network import Qwen3Network
from pnm_ray.alignment.qwen3.words import _korean_stems, split_words
from pnm_ray.errors import PnmError
from pnm_ray.folders import copy_folder
from tests.align.speech import EXAMPLE, RATE, SPEECH, TEXT, reason, silence, times, write_rows

# Under the shortest input, a whole chunk, between chunks, and several attention windows.
LENGTHS = (0.3, 1, 2.537, 8, 20.013)
CLIPS = [np.resize(SPEECH[RATE // 2 :], round(seconds * RATE)) for seconds in LENGTHS]
TEXTS = [" ".join((TEXT.split() * 4)[: int(1 + 2 * seconds)]) for seconds in LENGTHS]


@pytest.fixture(scope="module")
def native(checkpoint):
    return load_checkpoint(checkpoint)


@pytest.fixture
def qwen3(checkpoint):
    def run(clips=CLIPS, texts=TEXTS, **options):
        return pnm_ray.align([(clip, RATE) for clip in clips], texts, engine="qwen3", model=checkpoint, **options)

    return run


def all_times(rows):
    return [times(row).tolist() for row in rows]


def test_spectrograms_are_those_of_transformers(native):
    for clip in CLIPS:
        theirs = native[1].feature_extractor(clip, sampling_rate=RATE, padding=True, return_attention_mask=True)
        frames = int(theirs["attention_mask"].sum())
        np.testing.assert_allclose(log_mels(clip), theirs["input_features"][0, :, :frames].T, atol=2e-4)


def test_a_padded_batch_scores_as_transformers_does_each_clip_alone(native, checkpoint):
    pairs = list(zip(CLIPS, TEXTS, strict=True))
    ids = [native[1].prepare_forced_aligner_inputs(clip, text)[0]["input_ids"][0].numpy() for clip, text in pairs]
    theirs = torch.cat([reference_align(*native, [clip], [text])[1] for clip, text in pairs]).log_softmax(1)
    ours = Qwen3Network(load_checkpoint(checkpoint)[0])([log_mels(clip) for clip in CLIPS], ids)
    assert theirs.std() > 0.5
    np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_the_reference_option_gives_transformers_own_times(native, qwen3):
    for row, clip, text in zip(qwen3(timestamps="reference"), CLIPS, TEXTS, strict=True):
        (theirs,), _ = reference_align(*native, [clip], [text])
        assert times(row).tolist() == [[word["start_time"], word["end_time"]] for word in theirs]


def test_by_default_words_have_length_and_stay_inside_the_clip(qwen3):
    for row, seconds, text in zip(qwen3(), LENGTHS, TEXTS, strict=True):
        spans = times(row)
        assert [word["word"] for word in row["words"]] == [word.rstrip(".") for word in text.split()]
        assert (spans[:, 1] - spans[:, 0] > 0.039).all() and (np.diff(spans.ravel()) >= 0).all()
        assert spans.min() >= 0 and spans.max() <= seconds
        assert row["phones"] == [] and 0 <= row["score"] <= 1


def test_a_model_on_s3_gives_the_same_times(qwen3, checkpoint, bucket):
    copy_folder(checkpoint, f"{bucket}/model")
    assert (
        pnm_ray.align((CLIPS[2], RATE), TEXTS[2], engine="qwen3", model=f"{bucket}/model")
        == qwen3(CLIPS[2:3], TEXTS[2:3])[0]
    )


def test_batches_halve_until_they_fit_and_a_clip_too_large_alone_stops_the_job(qwen3, monkeypatch):
    monkeypatch.setitem(engine._MOST_PADDING, "cpu", 10_000)
    expected, real, sizes = qwen3(), Qwen3Network.__call__, []

    def small_device(self, mels, ids):
        sizes.append(len(ids))
        if sum(map(len, ids)) > 200:
            raise torch.OutOfMemoryError
        return real(self, mels, ids)

    monkeypatch.setattr(Qwen3Network, "__call__", small_device)
    assert all_times(qwen3(CLIPS[:-1], TEXTS[:-1], batch_mb=1000)) == all_times(expected[:-1])
    assert sizes[0] == len(CLIPS) - 1 and 1 < max(sizes[1:]) < sizes[0]
    with pytest.raises(PnmError, match="memory ran out"):
        qwen3()
    sizes.clear()
    assert all_times(qwen3(CLIPS[:3], TEXTS[:3], batch_mb=0.001)) == all_times(expected[:3]) and sizes == [1, 1, 1]


@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 1000))
def test_the_best_path_beats_every_other(words, spare, seed):
    scores = np.random.default_rng(seed).normal(size=(2 * words, words + spare)).astype(np.float32)
    paths = itertools.combinations_with_replacement(range(words + spare), 2 * words)
    allowed = [path for path in paths if all(start < end for start, end in zip(path[::2], path[1::2], strict=True))]
    assert tuple(timestamps.best_path(scores)) == max(allowed, key=lambda path: scores[range(2 * words), path].sum())


@given(st.lists(st.integers(0, 25), min_size=1, max_size=40))
def test_the_repair_is_that_of_transformers(classes):
    from transformers.models.qwen3_asr.processing_qwen3_asr import _fix_timestamps

    milliseconds = np.array(classes) * 80.0
    assert timestamps.reference_repair(milliseconds).tolist() == _fix_timestamps(milliseconds)


def test_a_word_scores_the_probability_near_its_times():
    probabilities = np.array([[0.5, 0.4, 0.0, 0.1], [0.6, 0.0, 0.3, 0.1]])
    assert timestamps.word_scores(np.log(probabilities + 1e-30), np.array([0, 3])) == pytest.approx([0.6])


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("zh", "Chinese", "我们用Qwen3模型，对齐 2024 年的𠀀语音。"),
        ("yue", "Cantonese", "佢哋去咗邊度呀？"),
        ("ja", "Japanese", "真っ昼間なのに、キャンプの外れの電柱にＬＥＤがともっていた。"),
        ("fr", "French", "« Peut-être » qu'il coûte 3,50 € — n'est-ce pas ?"),
        ("ru", "Russian", "Кто-то сказал: «Привет, мир!» <timestamp> a_b x²"),
    ],
)
def test_words_are_split_as_transformers_splits_them(native, language, name, text):
    assert [word.for_model for word in split_words(text, language)] == native[1].split_words_for_alignment(text, name)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
def test_korean_is_split_by_qwens_dictionary():
    from soynlp.tokenizer import LTokenizer

    text = "오늘은 학교에서 친구들과 한국어를 공부했습니다 뷁뷁뷁뷁 네"
    words = [word.for_model for word in split_words(unicodedata.normalize("NFD", text + "."), "ko")]
    assert words == LTokenizer(dict.fromkeys(_korean_stems(), 1.0)).tokenize(text)
    assert words[:4] == ["오늘", "은", "학교", "에서"]


def test_words_keep_their_spelling_and_the_model_reads_a_curly_apostrophe():
    words = split_words("“Don’t” pay $43,000 ' ... well-known cafe\u0301!", "en")
    assert [word.written for word in words] == ["Don’t", "pay", "$43,000", "well-known", "café"]
    assert [word.for_model for word in words] == ["Don't", "pay", "43000", "wellknown", "café"]


def test_each_row_is_split_in_its_own_language(align, tmp_path, checkpoint):
    languages = {
        "en-US": TEXT,
        "Spanish": "¿Dónde está?",
        "zh": "你好",
        "KOREAN": "학교에서",
        "tlh": "Qapla",
        None: TEXT,
    }
    rows = [{"audio": str(EXAMPLE), "text": text, "lang": language} for language, text in languages.items()]
    rows = align(write_rows(tmp_path / "in.jsonl", rows), "--model", checkpoint)
    assert rows[0]["words"] == rows[5]["words"] and not rows[0]["phones"]
    spelt = [[word["word"] for word in row["words"]] for row in rows[1:4]]
    assert spelt == [["Dónde", "está"], ["你", "好"], ["학교", "에서"]]
    assert reason(rows[4]) == "unsupported language"
    options = {"model": checkpoint, "language": ["es", "Chinese"]}
    assert [row["words"] for row in pnm_ray.align([EXAMPLE] * 2, ["¿Dónde está?", "你好"], **options)] == [
        row["words"] for row in rows[1:3]
    ]


def test_long_audio_is_cut_at_pauses(checkpoint, clean):
    period, count = SPEECH.size / RATE + 40, len(clean["words"])
    audio, text = np.tile(np.r_[SPEECH, silence(40)], 8), " ".join([TEXT] * 8)
    words = pnm_ray.align((audio, RATE), text, engine="qwen3", model=checkpoint)["words"]
    assert [text[word["text_start"] : word["text_end"]] for word in words] == [w["word"] for w in clean["words"]] * 8
    # The weights are random, so only the pieces tell where a word may be.
    spans = times({"words": words})
    assert (np.diff(spans.ravel()) >= 0).all() and spans[4 * count, 0] >= 4 * period - 1 > spans[4 * count - 1, 1]


def test_a_model_that_cannot_load_stops_the_job(pnm, tmp_path):
    result = pnm("align", EXAMPLE, tmp_path / "out", "--engine", "qwen3", "--model", "no-one/no-model")
    assert result.returncode == 2 and "cannot load no-one/no-model" in result.stderr


def test_checkpoints_that_would_give_random_times_are_refused(checkpoint, tmp_path):
    config = json.loads((shutil.copytree(checkpoint, tmp_path / "copy") / "config.json").read_text())
    for change, message in (
        ({"architectures": ["Qwen3ASRForConditionalGeneration"]}, "not a Qwen3 aligner"),
        ({"token_classification_bias": True}, "lacks weights, such as score.bias"),
    ):
        (tmp_path / "copy/config.json").write_text(json.dumps(config | change))
        with pytest.raises(PnmError, match=message):
            load_checkpoint(str(tmp_path / "copy"))
    with pytest.raises(PnmError, match="give --engine qwen3"):
        pnm_ray.align(EXAMPLE, engine="hmm", model=checkpoint)


def test_the_feeder_and_the_default_engine_load_no_torch():
    code = (
        "import sys, pnm_ray, pnm_ray.alignment.qwen3.feeder; pnm_ray.align(sys.argv[1]); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, EXAMPLE], text=True).strip() == "False"
