"""`pnm train` from corpus to exported model."""

import json
import os

import pytest
import torch
from peft import AutoPeftModelForCausalLM
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

import pnm_ray
from pnm_ray import storage
from pnm_ray.errors import PnmError
from pnm_ray.folders import copy_folder
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.run.options import RunOptions
from tests.sft.tiny import build_tiny_qwen3, chat_prompt, train


def metrics(output, name):
    rows = map(json.loads, storage.read_bytes(f"{output}/metrics.jsonl").splitlines())
    return [row[name] for row in rows if name in row]


def test_a_tiny_model_learns_both_tasks(trained):
    scores = json.loads((trained / "_summary.json").read_text())["scores"]
    assert scores["sentences"] == 30
    assert min(scores["before"].values()) > 0.7
    assert max(scores["after"].values()) < 0.1
    card = (trained / "README.md").read_text()
    assert f"| T2P PER | {scores['before']['T2P PER']:.1%} | {scores['after']['T2P PER']:.1%} |" in card
    assert "optimizer: muon" in card
    assert str(trained.parents[1]) not in card
    assert (trained / "loss.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("name", "loader"), [("merged", AutoModelForCausalLM), ("adapter", AutoPeftModelForCausalLM)])
def test_plain_transformers_and_peft_answer_the_cards_prompts(trained, name, loader):
    model, tokenizer = loader.from_pretrained(trained / name), AutoTokenizer.from_pretrained(trained / name)
    phones = pnm_ray.label("red fish", format="tokens")
    for message, answer in (
        ("Convert to ARPABET phonemes:\n<|CVT2P_START|>red fish", phones),
        (f"Convert ARPABET phonemes to text:\n<|CVP2T_START|>{phones}", "red fish"),
    ):
        prompt = chat_prompt(tokenizer, message)
        output = model.generate(**prompt, max_new_tokens=30)[0, prompt["input_ids"].shape[1] :]
        assert tokenizer.decode(output) == f"{answer}<|im_end|>"


@pytest.mark.parametrize(("tied", "spare_rows"), [(True, 0), (True, 64), (False, 0), (False, 64)])
def test_merged_logits_equal_the_adapters(tmp_path, corpus, tied, spare_rows):
    base = build_tiny_qwen3(tmp_path / "base", tied, spare_rows)
    train(corpus, tmp_path / "out", base, token_learning_rate=0.03, held_out_sentences=0)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "out/merged")
    prompt = chat_prompt(tokenizer, pnm_ray.label("the cat sat", format="tokens"))
    adapter = AutoPeftModelForCausalLM.from_pretrained(tmp_path / "out/adapter")
    merged = AutoModelForCausalLM.from_pretrained(tmp_path / "out/merged")
    assert merged.dtype == torch.bfloat16
    assert merged.config.vocab_size == len(tokenizer) + max(0, spare_rows - 44)
    expected = adapter(**prompt).logits
    torch.testing.assert_close(
        load_causal_lm(tmp_path / "out/adapter", "cpu", torch.float32)[0](**prompt).logits, expected, atol=1e-4, rtol=0
    )
    # Rounding the weights to 16 bits is the only difference.
    torch.testing.assert_close(merged.float()(**prompt).logits, expected, atol=0.06, rtol=0)
    with adapter.disable_adapter():
        assert (adapter(**prompt).logits - expected).abs().max() > 1


@pytest.mark.parametrize(
    "settings",
    [
        {"lora": {"dropout": 0.1}},
        {"optimizer": "muon", "eval_share": 0},
        {"method": "full"},
        {"optimizer": "adamw_8bit", "method": "full"},
    ],
)
def test_a_resumed_run_gives_the_uninterrupted_runs_weights(tmp_path, corpus, base, settings):
    def interrupt(phase, done, total, detail):
        if (phase, done) == ("train", 2):
            raise KeyboardInterrupt

    settings |= {"checkpoint_seconds": 0, "eval_steps": 2}
    train(corpus, tmp_path / "whole", base, **settings)
    with pytest.raises(KeyboardInterrupt):
        train(corpus, tmp_path / "cut", base, progress=interrupt, **settings)
    with pytest.raises(PnmError, match="has not finished"):
        load_causal_lm(tmp_path / "cut")
    seen = []
    train(corpus, tmp_path / "cut", base, progress=lambda *report: seen.append(report[:2]), **settings)
    assert [step for phase, step in seen if phase == "train"] == [3, 4]
    assert metrics(tmp_path / "cut", "loss") == metrics(tmp_path / "whole", "loss")
    for file in (tmp_path / "whole").glob("*/*.safetensors"):
        resumed = tmp_path / "cut" / file.parent.name / file.name
        torch.testing.assert_close(load_file(resumed), load_file(file), rtol=0, atol=0)


def test_two_workers_on_s3_give_one_workers_loss(ray_cluster, bucket, tmp_path, corpus, base):
    # An odd batch, so that the workers' shares differ.
    settings = {"batch_size": 5, "gradient_accumulation": 1}
    storage.write_bytes(f"{bucket}/corpus.txt", corpus.read_bytes())
    copy_folder(base, f"{bucket}/base")
    one = train(corpus, tmp_path / "one", base, **settings)
    two = train(f"{bucket}/corpus.txt", f"{bucket}/two", f"{bucket}/base", RunOptions(workers=2, gpus=0), **settings)
    assert (two["runner"], two["workers"]) == ("ray", 2)
    for name in ("loss", "eval_loss"):
        assert metrics(f"{bucket}/two", name) == pytest.approx(metrics(tmp_path / "one", name), rel=1e-4)
    assert two["scores"] == one["scores"]
    for entry in storage.list_files(f"{bucket}/two"):
        assert os.environ["AWS_SECRET_ACCESS_KEY"].encode() not in storage.read_bytes(entry.url)
    logits = [
        load_causal_lm(f"{output}/adapter")[0](torch.tensor([[5, 6]])).logits
        for output in (f"{bucket}/two", tmp_path / "one")
    ]
    torch.testing.assert_close(*logits, atol=0.01, rtol=0)


def test_the_command_trains_once_and_refuses_other_settings(pnm, tmp_path, corpus, base):
    arguments = ("train", corpus, tmp_path / "out", "--model", base, "--runner", "local", "--set", "batch_size=2")
    done = pnm(*arguments, "--max-steps", 2)
    assert done.returncode == 0
    assert "tokens/s" in done.stderr
    assert "2 steps" in done.stderr
    names = {path.name for path in (tmp_path / "out").iterdir() if not path.name.startswith("_")}
    assert names == {"adapter", "merged", "README.md", "metrics.jsonl", "loss.png"}
    assert "tokens/s" not in pnm(*arguments, "--max-steps", 2, "--set", "pass_tokens=99").stderr
    assert "max_steps was 2" in pnm(*arguments, "--max-steps", 3).stderr
    assert "other input" in pnm("train", "-", *arguments[2:], "--max-steps", 2, stdin="a cat\n").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "./missing"], "is not a model folder"),
        (["--text-column", "line"], "no column 'line'"),
        (["--phonemes-column", "labels"], "no column 'labels'"),
        (["--set", "max_length=4096"], "at most 2048 tokens"),
        (["--set", "lora.target_modules=[lm_head]"], "not lm_head"),
        (["--recipe", "qwen"], "no recipe qwen"),
    ],
)
def test_a_mistake_is_found_before_output_is_made(pnm, tmp_path, corpus, base, arguments, message):
    done = pnm("train", corpus, tmp_path / "out", "--model", base, "--runner", "local", *arguments)
    assert done.returncode == 2
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_corpus_without_a_usable_row_is_an_error(tmp_path, base):
    (tmp_path / "in.csv").write_text("text,phonemes\nle chat,l ə | ʃ a\n")
    with pytest.raises(PnmError, match=r"nothing to train on.*unknown phone.*line 2"):
        train(tmp_path / "in.csv", tmp_path / "out", base)
