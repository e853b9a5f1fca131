import gzip
import json

import numpy as np
import pytest

import pnm_ray
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.decoding.tuning.calibration import area_under_curve, calibration_error, right_words
from pnm_ray.decoding.tuning.job import tune
from pnm_ray.evaluation.edits import word_error_rate
from pnm_ray.lang.en import ENGLISH
from pnm_ray.run.options import RunOptions
from tests.decode.logits import TEXTS

SENTENCES = [
    f"{who} {does} the {what}"
    for who in ("we", "they")
    for does in ("see", "sell", "miss")
    for what in ("sun", "seat", "house", "boss")
]


def test_a_profile_learns_a_decoders_own_errors(tmp_path):
    lisped = [phones.replace("S ", "K ").replace(" S", " K") for phones in pnm_ray.label(SENTENCES)]
    rows = [json.dumps({"id": at, "phonemes": phones}) for at, phones in enumerate(lisped)]
    (tmp_path / "rows.jsonl").write_text("\n".join(rows))
    (tmp_path / "refs.csv").write_text(
        "id,text\n" + "\n".join(f"{at},{text}" for at, text in [*enumerate(SENTENCES)][::-1])
    )
    profile = str(tmp_path / "own.json")
    report = tune(DecodeTask(), str(tmp_path / "rows.jsonl"), profile, RunOptions(), str(tmp_path / "refs.csv"))
    assert report["wer_after"] < report["wer_before"] / 2
    assert pnm_ray.decode("AY | K EY | K OW", profile=profile) == "i say so" != pnm_ray.decode("AY | K EY | K OW")
    with pytest.raises(pnm_ray.PnmError, match="tuned on phones, and the input is logits"):
        pnm_ray.decode(np.eye(41), profile=profile)


def test_the_measures_of_confidence():
    chances, right = np.array([0.95, 0.95, 0.25, 0.55]), np.array([True, False, False, True])
    assert calibration_error(chances, right) == pytest.approx((0.9 + 0.25 + 0.45) / 4)
    assert area_under_curve(chances, right) == 2.5 / 4
    assert right_words(["a", "big", "bat"], ["a", "cat"], ENGLISH.decoding()).tolist() == [True, False, False]


def test_words_have_their_frames(trials):
    frames = 20 * np.eye(41)[[0, 0, 16, 6, 6, 40, 0, 10, 11, 28, 0]]
    words = pnm_ray.decode(frames, words=True, frame_seconds=0.08)["decoded_words"]
    assert [(word["word"], word["start"], word["end"]) for word in words] == [("hi", 0.16, 0.4), ("there", 0.56, 0.8)]
    assert [word["word"] for word in pnm_ray.decode(trials[0], words=True)["decoded_words"]] == TEXTS[0].split()


def test_decoders_mend_each_others_errors(trials):
    first, second = "AY | L AH V | M AY | D AA K | B IH S", "AY | L IH F | M AY | B AO G | B EH S T"
    assert pnm_ray.decode({"one": first, "two": second}) == "i love my dog best" != pnm_ray.decode(first)
    assert pnm_ray.decode({"logits": trials, "phones": ["HH AW | AA R | Y UW | D UW", ""]}) == TEXTS


def test_real_trials_together_and_their_confidences(data_dir):
    lines = gzip.decompress((data_dir / "brain_to_text/decoder_outputs.jsonl.gz").read_bytes()).splitlines()
    rows = [json.loads(line) for line in lines[::2]]
    texts, columns = (
        [row["text"] for row in rows],
        {name: [row[name] for row in rows] for name in ("transformer", "gru")},
    )
    alone = pnm_ray.decode(columns["transformer"], words=True)
    assert word_error_rate(texts, pnm_ray.decode(columns)) < 0.95 * word_error_rate(
        texts, [row["decoded"] for row in alone]
    )
    chances = np.array([word["confidence"] for row in alone for word in row["decoded_words"]])
    pairs = zip(alone, texts, strict=True)
    right = np.concatenate(
        [right_words(row["decoded"].split(), text.split(), ENGLISH.decoding()) for row, text in pairs]
    )
    assert calibration_error(chances, right) < 0.05
    assert area_under_curve(chances, right) > 0.85
