"""What a fine-tuning run can be asked for: other models, languages, few bits, validation and trackers."""

import contextlib
import json
import re
import struct

import pyarrow as pa
import pytest
import torch
from safetensors.torch import load_file

import pnm_ray
from pnm_ray import storage
from pnm_ray.errors import PnmError
from pnm_ray.llm.converter import Converter
from pnm_ray.llm.loading import load_causal_lm, load_tokenizer
from pnm_ray.training.llm import loop
from tests.sft.tiny import build_tiny, chat_prompt, sentences, train

FRENCH = ["le chat", "un ami", "bonjour", "la lune"]


def metrics(output):
    return [json.loads(line) for line in (output / "metrics.jsonl").read_text().splitlines()]


def run_readme(folder, capsys):
    """The lines that its Python prints."""
    capsys.readouterr()
    blocks = re.findall(r"```python\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)
    with contextlib.chdir(folder):
        exec("\n".join(blocks).replace("hello world", "red fish").replace("=256", "=20"), {})
    return capsys.readouterr().out.splitlines()


def test_the_readmes_code_runs_for_the_merged_model_and_the_adapter(trained, capsys):
    phones = pnm_ray.label("red fish", format="tokens")
    assert run_readme(trained, capsys) == [phones, "red fish", phones]


@pytest.mark.parametrize(
    ("model_type", "config"), [("gemma3_text", {"opens": True, "sliding_window": 8}), ("phi3", {}), ("gpt2", {})]
)
def test_any_causal_model_trains_and_runs(tmp_path, corpus, capsys, model_type, config):
    base = build_tiny(tmp_path / "base", model_type, **config)
    summary = train(corpus, tmp_path / "out", base, max_steps=6, held_out_sentences=2)
    assert summary["loss"] < metrics(tmp_path / "out")[0]["loss"]
    assert run_readme(tmp_path / "out", capsys)

    converter = Converter.load(str(tmp_path / "out"))
    (answer,) = converter.to_phones(converter.chat.encode(["go"]), [b"\17"])
    assert answer.output and set(answer.output) <= {*converter.chat.phone_tokens, converter.chat.silence}
    tokenizer = load_tokenizer(str(tmp_path / "out/merged"))
    asked = chat_prompt(tokenizer, "Convert to ARPABET phonemes:\n<|CVT2P_START|>go")["input_ids"][0].tolist()
    assert asked == answer.prompt[:-1]
    assert (asked[0] == tokenizer.bos_token_id) == (model_type == "gemma3_text")


@pytest.mark.parametrize("switch", ["load_in_4bit", "load_in_8bit"])
def test_few_bits_train_as_the_whole_model_does(tmp_path, corpus, base, switch):
    pytest.importorskip("bitsandbytes")
    for name, settings in (("whole", {}), ("few", {switch: True})):
        train(corpus, tmp_path / name, base, eval_steps=2, held_out_sentences=1, **settings)
    whole, few = ([row["loss"] for row in metrics(tmp_path / name)] for name in ("whole", "few"))
    assert few != whole and few == pytest.approx(whole, rel=0.05)
    assert "quantization_config" not in (tmp_path / "few/merged/config.json").read_text()


def test_a_model_that_is_stored_in_4_bits_trains_and_merges(tmp_path, corpus, base):
    pytest.importorskip("bitsandbytes")
    for part in load_causal_lm(base, "cpu", torch.float32, bits=4):
        part.save_pretrained(tmp_path / "base")
    train(corpus, tmp_path / "out", tmp_path / "base", held_out_sentences=0)
    models = [load_causal_lm(tmp_path / "out" / name, "cpu", torch.float32)[0] for name in ("merged", "adapter")]
    torch.testing.assert_close(*(model(torch.tensor([[5, 6, 7]])).logits for model in models), atol=0.06, rtol=0)


def test_a_model_learns_french_and_keeps_to_it(tmp_path, base):
    (tmp_path / "fr.txt").write_text("\n".join(FRENCH * 4))
    settings = {"max_steps": 60, "optimizer": "muon", "token_learning_rate": 0.03, "eval_share": 0, "test_share": 0}
    train(tmp_path / "fr.txt", model := tmp_path / "out", base, language="French", **settings)
    phones = pnm_ray.label(FRENCH, language="fr")
    assert pnm_ray.label(FRENCH, model=model) == phones
    assert pnm_ray.decode(phones, model=model) == FRENCH
    rows = pnm_ray.label(pa.table({"text": ["la lune", "go"], "language": ["fr", "en"]}), model=model).to_pylist()
    assert rows[0]["phonemes"] == phones[3] and rows[1]["error"].startswith("another language")


def test_given_labels_are_read_in_the_languages_inventory(tmp_path, base):
    (tmp_path / "in.csv").write_text("text,phonemes\nle chat,lə | ʃa\nun an,œ̃ n | ɑ̃\nthe,ð ə\n")
    summary = train(tmp_path / "in.csv", tmp_path / "out", base, language="fr", eval_share=0, test_share=0)
    assert (summary["pairs"]["train"], summary["failures"]) == (2, {"unknown phone": 1})


def test_the_validation_file_is_held_out_and_chooses_the_weights(tmp_path, base, monkeypatch):
    lines = sorted(set(sentences(40)))
    (tmp_path / "in.txt").write_text("\n".join(lines))
    (tmp_path / "validation.txt").write_text("\n".join(line.upper() for line in lines[:5]))
    settings = {
        "eval_steps": 1,
        "test_share": 0,
        "schedule": "constant",
        "validation": str(tmp_path / "validation.txt"),
    }
    two = train(tmp_path / "in.txt", tmp_path / "two", base, max_steps=2, **settings | {"eval_steps": 2})
    assert two["pairs"] == {"train": len(lines) - 5, "eval": 5, "test": 0}
    assert two["eval_per"] > 0 and two["eval_wer"] > 0

    rates, said = iter([0.5, 0.1, 0.3, 0.2]), []
    monkeypatch.setattr(loop, "_evaluate", lambda *_: {"eval_loss": 1.0, "eval_per": next(rates), "eval_wer": 0.0})

    def stop_after_the_best(phase, done, total, detail):
        said.append(detail)
        if (phase, done) == ("validate", 3):
            raise KeyboardInterrupt

    settings |= {"checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "in.txt", tmp_path / "four", base, progress=stop_after_the_best, **settings)
    assert train(tmp_path / "in.txt", tmp_path / "four", base, **settings)["best_step"] == 2
    assert "step 2: T2P PER 10.0%, P2T WER 0.0%, loss 1.000" in said
    adapters = (load_file(tmp_path / name / "adapter/adapter_model.safetensors") for name in ("two", "four"))
    torch.testing.assert_close(*adapters, rtol=0, atol=0)


def test_a_validation_file_without_a_usable_row_is_an_error(tmp_path, corpus, base):
    (tmp_path / "validation.txt").write_text("?\n")
    with pytest.raises(PnmError, match="nothing to validate on"):
        train(corpus, tmp_path / "out", base, validation=str(tmp_path / "validation.txt"))


def tensorboard_scalars(folder):
    from tensorboardX.proto.event_pb2 import Event

    (entry,) = storage.list_files(folder)
    data, found = storage.read_bytes(entry.url), {}
    while data:
        (size,) = struct.unpack("<Q", data[:8])
        event, data = Event.FromString(data[12 : 12 + size]), data[16 + size :]
        found |= {(value.tag, event.step): value.simple_value for value in event.summary.value}
    return found


@pytest.mark.parametrize("remote", [False, True])
def test_tensorboard_has_each_steps_metrics(request, tmp_path, corpus, base, remote):
    output = f"{request.getfixturevalue('bucket') if remote else tmp_path}/out"
    summary = train(corpus, output, base, report_to="tensorboard")
    scalars = tensorboard_scalars(f"{output}/_tensorboard")
    assert scalars["train/loss", 4] == pytest.approx(summary["loss"])
    assert scalars["eval/wer", 4] == pytest.approx(summary["eval_wer"])


def test_weights_and_biases_has_them_offline(tmp_path, corpus, base, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    for name in ("DIR", "CACHE_DIR", "CONFIG_DIR", "DATA_DIR"):
        monkeypatch.setenv(f"WANDB_{name}", str(tmp_path))
    wandb = pytest.importorskip("wandb")
    try:
        summary = train(corpus, tmp_path / "out", base, report_to=["wandb"])
    finally:
        wandb.teardown()
    (record,) = tmp_path.glob("wandb/offline-run-*/*.wandb")
    assert b"eval/per" in record.read_bytes() and repr(summary["loss"]).encode() in record.read_bytes()
