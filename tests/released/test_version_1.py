"""What the first release stored still opens. scripts/make_released_fixtures.py wrote the archive with that release."""

import csv
import json
import shlex
import shutil
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import pnm_ray
from pnm_ray.kit.tagger import Tagger
from tests.loopback import ROOT


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("version-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    shutil.copy(ROOT / "examples/speech.flac", tmp_path / "speech/a.flac")
    monkeypatch.chdir(tmp_path)


def command(kind, output):
    return next(words for words in map(shlex.split, read("commands.json")[kind]) if output in words[2:4])


def read(path):
    return json.loads(Path(path).read_text())


def contents(output):
    paths = [Path(output), *Path(output).rglob("*")]
    return {path: path.read_bytes() for path in paths if path.is_file() and path.name != "_lock"}


def succeeds(pnm, *arguments, stdin=""):
    done = pnm(*arguments, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("output", ["labelled", "labelled.csv", "tuned", "kit-data", "kit-model"])
def test_a_finished_output_is_left_as_it_is(pnm, output):
    before = contents(output)
    succeeds(pnm, *command("finished", output))
    assert contents(output) == before


def test_an_output_folder_is_the_input_of_a_later_job(pnm):
    with open("labelled.csv", newline="") as file:
        phonemes = [row["phonemes"] for row in csv.DictReader(file)]
    assert pq.read_table("labelled")["phonemes"].to_pylist() == phonemes
    assert succeeds(pnm, "decode", "labelled").splitlines() == pnm_ray.decode(phonemes)
    assert "WER" in succeeds(pnm, "evaluate", "decoded")


def test_a_language_model_chooses_its_own_words():
    assert pnm_ray.decode("W IY | S IY | S AH N", lm="lm.npz") == "we see sun"


def test_a_fine_tuned_model_and_its_adapter_are_one_model():
    import torch

    from pnm_ray.llm.converter import Converter
    from pnm_ray.llm.loading import load_causal_lm

    config = Path("tuned/adapter/adapter_config.json")
    config.write_text(json.dumps(read(config) | {"base_model_name_or_path": "base"}))
    models = [load_causal_lm(folder, "cpu", torch.float32)[0] for folder in ("tuned", "tuned/adapter")]
    torch.testing.assert_close(*(model(torch.tensor([[5, 6, 7]])).logits for model in models), atol=0.03, rtol=0)
    converter = Converter.load("tuned")
    assert converter.to_phones(converter.chat.encode(["go"]), [b"\17\31"])[0].output


def test_an_aligner_loads_and_times_every_word(pnm):
    pnm("align", "speech", "out.jsonl", "--model", "aligner")
    assert len(read("out.jsonl")["words"]) == len(Path("speech/a.lab").read_text().split())


@pytest.mark.parametrize("model", ["kit-model", "kit-exported"])
def test_a_kit_model_reads_its_words_and_is_scored_on_its_data(pnm, model):
    assert Tagger.load(model).words(["chaxou"]) == [("ʃ", "a", "k", "s", "u")]
    assert succeeds(pnm, "label", "-", "--language", model, stdin="chaxou pi\n") == "ʃ a k s u | p i\n"
    scores = json.loads(succeeds(pnm, "kit", "evaluate", "kit-data", model, "--json"))
    assert scores["held-out words"]["word accuracy"] == 1


def test_kit_data_trains_and_a_kit_model_exports(pnm):
    succeeds(pnm, "kit", "train", "kit-data", "new", "--set", "lexicon.epochs=1", "--gpus", 0)
    succeeds(pnm, "kit", "export", "kit-model", "again")
    assert Tagger.load("again").words(["pitou"]) == Tagger.load("kit-exported").words(["pitou"])


def losses(output):
    if Path(output, "metrics.jsonl").exists():
        return [json.loads(line)["loss"] for line in Path(output, "metrics.jsonl").read_text().splitlines()]
    return [row["loss"] for row in read(f"{output}/_summary.json")["history"]]


@pytest.mark.parametrize(("output", "whole"), [("tuned", "tuned"), ("kit", "kit-model"), ("aligner", "aligner")])
def test_a_checkpoint_is_resumed(pnm, output, whole):
    (first,) = read(f"{output}-stopped/_checkpoints/latest.json")["history"]
    succeeds(pnm, *command("stopped", f"{output}-stopped"))
    found, unbroken = losses(f"{output}-stopped"), losses(whole)
    assert found[0] == first["loss"] and len(found) > 1
    # An aligner goes on as a network of a newer kind, taught by the checkpoint's alignments.
    assert output == "aligner" or found[-1] == pytest.approx(unbroken[-1], rel=0.3)
