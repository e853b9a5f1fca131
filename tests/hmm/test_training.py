"""`pnm aligner train`, on a corpus of a few seconds."""

import json

import numpy as np
import pytest
import soundfile
import torch

from pnm_ray import storage
from pnm_ray.alignment.hmm.encoder import FrameEncoder
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.alignment.hmm.features import features_of
from pnm_ray.alignment.hmm.model import NETWORK_FILE, SHIPPED, read_phones
from pnm_ray.alignment.hmm.states import PAUSE
from pnm_ray.alignment.task import AlignTask
from pnm_ray.run.options import RunOptions
from pnm_ray.training.aligner.augment import Augmenter
from pnm_ray.training.aligner.batches import ModelTeacher
from pnm_ray.training.aligner.corpus import NOISES, ROOMS, TrainingCorpus
from pnm_ray.training.aligner.exchange import from_onnx, to_onnx
from pnm_ray.training.aligner.job import train_aligner
from pnm_ray.training.aligner.labels import IGNORED, Labels
from pnm_ray.training.aligner.network import AcousticNetwork
from pnm_ray.training.aligner.prepare import prepare_backgrounds, prepare_speech
from pnm_ray.training.aligner.recipe import AlignerRecipe, Augmentation
from pnm_ray.training.recipes import load_recipe

SMALL = ("--set", "batch_seconds=5", "--gpus", "0")


@pytest.fixture
def corpus(tmp_path, speech, text):
    folder = tmp_path / "corpus"
    folder.mkdir()
    soundfile.write(folder / "a.wav", speech, 16_000)
    (folder / "a.lab").write_text(text)
    return folder


def prepared(folder, samples, text, room=None):
    soundfile.write(folder / "a.wav", samples, 16_000)
    (folder / "a.lab").write_text(text)
    prepare_speech(str(folder / "a.wav"), AlignTask(), RunOptions(), folder)
    prepare_backgrounds(None, folder / NOISES)
    prepare_backgrounds(room, folder / ROOMS)
    return TrainingCorpus(folder)


def test_onnx_gives_torch_s_result_and_keeps_the_weights(speech):
    torch.manual_seed(0)
    network, features = AcousticNetwork(12).eval(), features_of(speech)[:400]
    with torch.no_grad():
        expected, reloaded = (
            one(torch.from_numpy(features)[None])[0] for one in (network, from_onnx(to_onnx(network)).eval())
        )
    assert np.std(FrameEncoder(to_onnx(network))._run(features) - expected.numpy()) < 0.05 * expected.std()
    assert (reloaded - expected).std() < 0.05 * expected.std()


def test_labels_stay_on_their_sound_through_changes_of_speed_tempo_and_room(tmp_path):
    soundfile.write(tmp_path / "late.wav", np.eye(1, 4000, 3000)[0] / 2, 16_000)
    tone = np.sin(np.arange(24_000) * 0.4) * np.repeat([0, 0.5, 0], 8000)
    corpus = prepared(tmp_path, tone, "a", str(tmp_path / "late.wav"))
    shares = Augmentation(**dict.fromkeys(Augmentation.model_fields, 0) | {"speed": 1, "tempo": 1, "reverberation": 1})
    augmenter, lengths = Augmenter(corpus, shares, np.random.default_rng(0)), set()
    labels = Labels(np.array([PAUSE, 5, PAUSE]), np.array([50, 100, 150]))
    for _ in range(20):
        features, classes = augmenter.example(0, labels, 300, np.zeros(6, bool))
        assert abs(np.argmax(features.max(axis=1) > -1) - np.argmax(classes == 5)) <= 2
        lengths.add((classes == 5).sum())
    assert len(lengths) > 5


def test_what_the_transcript_gets_wrong_is_not_learnt(tmp_path, alone, speech, text):
    corpus = prepared(tmp_path, speech, text.replace("repair", "sing").replace("heavy trucks ", ""))
    teacher = ModelTeacher((SHIPPED / NETWORK_FILE).read_bytes(), read_phones(SHIPPED))
    labels = teacher.label(corpus, 0, sorted({*teacher.phones.rivals("en"), *corpus.inventories["en"]}))
    ignored = {word.word: labels.at(50 * (word.start + word.end)) == IGNORED for word in alone.words}
    assert ignored["repair"] and ignored["trucks"] and not ignored["bridge"] and not ignored["Please"]


def test_adapting_fits_the_corpus_better(pnm, corpus, tmp_path, alone, speech, text):
    assert pnm("aligner", "train", corpus, tmp_path / "model", "--max-steps", 30, *SMALL).returncode == 0
    history = json.loads((tmp_path / "model/_summary.json").read_text())["history"]
    assert history[-1]["loss"] < history[0]["loss"]
    assert HmmAligner(str(tmp_path / "model")).align(text, [speech]).score > 0.8
    adapted, shipped = read_phones(tmp_path / "model"), read_phones(SHIPPED)
    assert (adapted.offsets == shipped.offsets).all() and adapted.inventories["de"] == shipped.inventories["de"]
    refused = pnm("aligner", "train", corpus, tmp_path / "model", "--max-steps", 31, *SMALL)
    assert refused.returncode == 2 and "steps" in refused.stderr


def test_a_language_that_the_model_never_heard_joins_its_inventories(corpus, tmp_path):
    row = {"audio": "a.wav", "language": "Acehnese", "phonemes": "ð ə | o l d | ɓ ɹ ɪ dʒ"}
    (corpus / "rows.jsonl").write_text(json.dumps(row))
    task, recipe = AlignTask(phonemes_column="phonemes"), AlignerRecipe(steps=2, batch_seconds=4, data_workers=0)
    train_aligner(str(corpus / "rows.jsonl"), str(tmp_path / "model"), recipe, task, RunOptions(gpus=0))
    phones = read_phones(tmp_path / "model")
    assert phones.inventories["ace"]["ɓ"] == 1 and "implosive" in phones.features


def test_from_scratch_learns_and_resumes_to_the_same_model(corpus, tmp_path):
    recipe = load_recipe(
        AlignerRecipe, "aligner-scratch", ["width=24", "steps=60", "round_steps=25", "batch_seconds=5"]
    )
    seen = []

    def run(name, on_report):
        return train_aligner(str(corpus), str(tmp_path / name), recipe, AlignTask(), RunOptions(gpus=0), on_report)

    def interrupt(_):
        raise KeyboardInterrupt

    history = run("whole", lambda _: None)["history"]
    assert history[-1]["loss"] < 0.8 * history[0]["loss"]
    with pytest.raises(KeyboardInterrupt):
        run("resumed", interrupt)
    run("resumed", seen.append)
    assert [report["step"] for report in seen] == [50, 60]
    assert (tmp_path / "resumed" / NETWORK_FILE).read_bytes() == (tmp_path / "whole" / NETWORK_FILE).read_bytes()


def test_bad_rows_are_counted_and_left_out(pnm, corpus, tmp_path, text):
    rows = [("a.wav", text), ("gone.wav", text), ("a.wav", "...")]
    lines = [json.dumps({"audio_filepath": path, "text": words}) for path, words in rows]
    (corpus / "rows.jsonl").write_text("\n".join([*lines, "{broken"]))
    done = pnm("aligner", "train", corpus / "rows.jsonl", tmp_path / "model", "--max-steps", 1, *SMALL)
    summary = json.loads((tmp_path / "model/_summary.json").read_text())
    assert done.returncode == 1 and (summary["rows"], summary["failed"]) == (4, 3)
    assert "gone.wav (rows.jsonl, line 2)" in done.stderr
    (corpus / "rows.jsonl").write_text(lines[1])
    assert "no row to train on" in pnm("aligner", "train", corpus / "rows.jsonl", tmp_path / "other").stderr


def test_corpus_model_and_output_on_s3(pnm, corpus, bucket):
    for folder, name in ((corpus, "corpus"), (SHIPPED, "start")):
        for file in folder.iterdir():
            storage.write_bytes(f"{bucket}/{name}/{file.name}", file.read_bytes())
    arguments = f"{bucket}/corpus", f"{bucket}/model", "--model", f"{bucket}/start", "--max-steps", 2
    assert pnm("aligner", "train", *arguments, *SMALL).returncode == 0
    trained = storage.read_bytes(f"{bucket}/model/{NETWORK_FILE}")
    assert trained != (SHIPPED / NETWORK_FILE).read_bytes() and from_onnx(trained)


def test_two_workers_on_ray_train(pnm, corpus, tmp_path, speech, text, ray_cluster):
    arguments = corpus, tmp_path / "model", "--max-steps", 4, "--set", "round_steps=2", "--workers", 2
    assert pnm("aligner", "train", *arguments, *SMALL).returncode == 0
    assert (tmp_path / "model" / NETWORK_FILE).read_bytes() != (SHIPPED / NETWORK_FILE).read_bytes()
    assert HmmAligner(str(tmp_path / "model")).align(text, [speech]).score > 0.5
