"""`pnm aligner train`, on a corpus of a few seconds."""

import json

import numpy as np
import pytest
import soundfile
import torch

from pnm_ray import storage
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.alignment.hmm.features import HOP, mel_amplitudes, normalise
from pnm_ray.alignment.hmm.graph import build_graph
from pnm_ray.alignment.hmm.model import NETWORK_FILE, SHIPPED, Scorer
from pnm_ray.alignment.hmm.states import CLASSES, NAT, PAUSE
from pnm_ray.alignment.hmm.transcript import to_transcript
from pnm_ray.alignment.hmm.viterbi import Penalties
from pnm_ray.alignment.task import AlignTask
from pnm_ray.lang.aloud import Reader
from pnm_ray.lang.registry import DEFAULT, find
from pnm_ray.run.options import RunOptions
from pnm_ray.training.aligner.augment import Augmenter
from pnm_ray.training.aligner.corpus import Corpus
from pnm_ray.training.aligner.job import train_aligner
from pnm_ray.training.aligner.labels import IGNORED, Labels, label_clip
from pnm_ray.training.aligner.network import Network, from_onnx, to_onnx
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


def test_onnx_gives_torch_s_result_and_keeps_the_weights(speech):
    network, amplitudes = Network(12).eval(), mel_amplitudes([speech])[0]
    with torch.no_grad():
        expected = -network(torch.from_numpy(normalise(amplitudes))[None])[0].log_softmax(1).numpy()
    costs = Scorer(to_onnx(network)).costs(amplitudes)[:, :CLASSES] / NAT
    assert costs == pytest.approx(np.minimum(expected, 255 / NAT), abs=0.6 / NAT)
    assert to_onnx(from_onnx(to_onnx(network))) == to_onnx(network)


def test_labels_stay_on_their_sound_through_a_change_of_speed(tmp_path):
    tone = np.sin(np.arange(150 * HOP) * 0.4) * 20_000 * np.repeat([0, 1, 0], 50 * HOP)
    tone.astype("<i2").tofile(tmp_path / "audio.int16")
    (tmp_path / "clips.jsonl").write_text("[150, []]\n")
    shares = Augmentation(**dict.fromkeys(Augmentation.model_fields, 0) | {"speed": 1})
    augmenter, lengths = Augmenter(Corpus(tmp_path), shares, np.random.default_rng(0)), set()
    for _ in range(20):
        features, classes = augmenter.example(0, Labels(np.array([PAUSE, 5, PAUSE]), np.array([50, 100, 150])))
        loudness = np.exp(features.max(axis=1))
        if loudness.max() > 1:
            assert ((loudness > 1) != (classes == 5)).sum() <= 3
            lengths.add(len(classes))
    assert len(lengths) > 5


def test_what_the_transcript_gets_wrong_is_not_learnt(alone, speech, text):
    wrong, amplitudes = text.replace("repair", "sing").replace("heavy trucks ", ""), mel_amplitudes([speech])[0]
    graph = build_graph(to_transcript(wrong, Reader(find(DEFAULT))([wrong])[0]).spoken)
    labels = label_clip(normalise(amplitudes), Scorer.load(SHIPPED).costs(amplitudes), graph, Penalties())
    ignored = {word.word: labels.at(50 * (word.start + word.end)) == IGNORED for word in alone.words}
    assert ignored["repair"] and ignored["trucks"] and not ignored["bridge"] and not ignored["Please"]


def test_adapting_fits_the_corpus_better(pnm, corpus, tmp_path, alone, speech, text):
    assert pnm("aligner", "train", corpus, tmp_path / "model", "--max-steps", 30, *SMALL).returncode == 0
    assert HmmAligner(str(tmp_path / "model")).align(text, [speech]).score > alone.score
    assert (tmp_path / "model/aligner.json").read_text() == (SHIPPED / "aligner.json").read_text()
    refused = pnm("aligner", "train", corpus, tmp_path / "model", "--max-steps", 31, *SMALL)
    assert refused.returncode == 2 and "steps" in refused.stderr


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
    assert trained != (SHIPPED / NETWORK_FILE).read_bytes() and to_onnx(from_onnx(trained)) == trained


def test_two_workers_on_ray_train(pnm, corpus, tmp_path, speech, text, ray_cluster):
    arguments = corpus, tmp_path / "model", "--max-steps", 4, "--set", "round_steps=2", "--workers", 2
    assert pnm("aligner", "train", *arguments, *SMALL).returncode == 0
    assert (tmp_path / "model" / NETWORK_FILE).read_bytes() != (SHIPPED / NETWORK_FILE).read_bytes()
    assert HmmAligner(str(tmp_path / "model")).align(text, [speech]).score > 0.5
