"""`pnm label --model` and `pnm decode --model`."""

import json
import random
import shutil

import numpy as np
import peft
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch

import pnm_ray
from pnm_ray.errors import PnmError
from pnm_ray.llm import generate
from pnm_ray.llm.choosing import sample
from pnm_ray.llm.converter import Converter
from pnm_ray.llm.drafts import realign
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.llm.prompts import PromptStyle
from pnm_ray.llm.sampling import Sampling
from pnm_ray.llm.vocabulary import extend_model
from pnm_ray.phones import TOKENS
from tests.sft.tiny import sentences

KNOWN = ["red fish", "the cat", "go", "my dog"]


@pytest.fixture(scope="module")
def untrained(tmp_path_factory, base):
    folder = tmp_path_factory.mktemp("untrained")
    model, tokenizer = load_causal_lm(base, "cpu", torch.float32)
    extend_model(model, tokenizer, PromptStyle())
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def plain_greedy(model, answer, allowed, stop):
    prompt = torch.tensor([answer.prompt])
    output = model.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=answer.limit,
        eos_token_id=stop,
        prefix_allowed_tokens_fn=lambda _, tokens: allowed(tokens[-1]),
    )
    return [token for token in output[0, len(answer.prompt) :].tolist() if token != stop]


@pytest.mark.parametrize("which", ["trained", "untrained"])
@pytest.mark.parametrize("path", ["cpu", "gpu", "general"])
def test_any_draft_and_batch_gives_plain_greedy_decoding(request, monkeypatch, which, path):
    if path == "general":
        monkeypatch.setattr("pnm_ray.llm.converter.has_fast_path", lambda _: False)
    monkeypatch.setattr("pnm_ray.llm.loading.fast_dtype", lambda *_, **__: torch.float32)
    monkeypatch.setitem(generate._CAPACITIES, "cpu", generate._Capacity(5, 1000, 16, path == "gpu"))
    folder = request.getfixturevalue(which)
    converter, (model, _) = Converter.load(str(folder)), load_causal_lm(folder)
    chat, generator = converter.chat, random.Random(0)
    rows = [*sentences(6, longest=5), "zebra"]
    texts, phones = chat.encode(rows), [bytes(ids) for ids in pnm_ray.label(rows, format="ids")]
    damaged = [bytes(generator.choice([number] * 4 + [40, 9]) for number in ids[1:]) for ids in phones]

    def after(token):
        return chat.phone_tokens + ([] if token in (chat.start, chat.silence) else [chat.silence, chat.end])

    for guesses, draft in ((phones, True), (damaged, True), (phones, False)):
        for answer in converter.to_phones(texts, guesses, draft):
            assert answer.output == plain_greedy(model, answer, after, chat.end)
    text_tokens = [chat.turn_end, *set(range(chat.size)) - set(chat.control_tokens)]
    expected = [
        plain_greedy(model, answer, lambda _: text_tokens, chat.turn_end) for answer in converter.to_text(phones)
    ]
    for drafts in (None, texts, texts[::-1]):
        assert [answer.output for answer in converter.to_text(phones, drafts)] == expected


def test_a_gpu_meets_few_attention_shapes(untrained, monkeypatch):
    shapes, attend = [], torch.nn.functional.scaled_dot_product_attention

    def recorded(query, key, *rest):
        shapes.append((query.shape, key.shape))
        return attend(query, key, *rest)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", recorded)
    monkeypatch.setitem(generate._CAPACITIES, "cpu", generate._CAPACITIES["cuda"])
    converter = Converter.load(str(untrained))
    converter.to_text([bytes([1, 2, 3] * size) for size in range(1, 21)])
    assert len(shapes) > 100 and len(set(shapes)) <= 12


def test_an_accepted_draft_takes_one_pass(trained):
    converter = Converter.load(str(trained))
    passes = []
    converter.t2p._backbone._decoder.rotary_emb.register_forward_hook(lambda *_: passes.append(1))
    guess = bytes(pnm_ray.label("red fish", format="ids"))
    [answer] = converter.to_phones(converter.chat.encode(["red fish"]), [guess])
    assert (converter.chat.phone_ids(answer.output), len(passes), converter.t2p.acceptance.rate) == (guess, 1, 1)


@pytest.mark.parametrize(("output", "place"), [([1, 2, 9], 3), ([1, 2, 4], 4), ([1, 2, 9, 3], 3), ([1, 2, 6, 7], 7)])
def test_a_draft_is_taken_up_after_a_substitution_deletion_or_insertion(output, place):
    assert realign([1, 2, 3, 4, 5, 6, 7, 8], len(output), output) == place


@pytest.mark.parametrize("part", ["", "adapter", "merged"])
def test_the_python_api_takes_each_kind_of_folder(trained, part):
    phones = pnm_ray.label(KNOWN)
    assert pnm_ray.label(KNOWN, model=trained / part) == phones
    assert pnm_ray.decode(phones, model=trained / part) == KNOWN


def test_formats_and_rows_without_an_answer(trained):
    for options in ({"format": "ids", "rules": "b2t"}, {"format": "tokens"}, {"silence": False}):
        assert pnm_ray.label(["the cat", "", "?"], model=trained, **options) == pnm_ray.label(
            ["the cat", "", "?"], **options
        )
    table = pnm_ray.label(pa.table({"text": ["go", None, "cat " * 700, "go 你好"]}), model=trained).to_pydict()
    assert table["phonemes"][:3] == ["G OW", None, None]
    assert [error and error.split(":")[0] for error in table["error"][:3]] == [None, "missing value", "too long"]
    ids = pnm_ray.label("my dog", format="ids")
    logits = 9 * np.eye(41, dtype=np.float32)[[frame for number in ids for frame in (number, number, 0)]]
    assert pnm_ray.decode(logits, model=trained) == "my dog"
    assert pnm_ray.decode(["G OW", "", "QQ", "G " * 3000], model=trained) == ["go", "", None, None]


def test_rows_longer_than_the_training_length_go_in_pieces(trained, tmp_path):
    shutil.copytree(trained / "merged", tmp_path / "short")
    length = Converter.load(str(trained)).chat.overhead + 10
    (tmp_path / "short/pnm_sft.json").write_text(json.dumps({"max_length": length}))
    text = "red fish\nmy dog\nthe cat"
    assert pnm_ray.label(text, model=tmp_path / "short") == pnm_ray.label(text)
    assert pnm_ray.decode(pnm_ray.label(text), model=tmp_path / "short") == "red fish my dog the cat"


def test_an_answer_that_never_ends_is_an_error_and_not_a_result(untrained):
    table = pnm_ray.decode(pa.table({"phonemes": ["DH AH | K AE T"]}), model=untrained).to_pydict()
    assert table["decoded"] == [None]
    assert table["error"][0].startswith("no end")


def test_the_commands_label_then_decode(pnm, trained, tmp_path):
    labelled = pnm(
        "label", "-", tmp_path / "phones.jsonl", "--model", trained, "--runner", "local", stdin="\n".join(KNOWN)
    )
    # Each phone and silence, and each row's end.
    tokens = sum(len(line.split()) + 1 for line in pnm_ray.label(KNOWN) if line)
    assert f"draft tokens: {tokens}; accepted ({tokens})" in labelled.stderr
    card = ("--temperature", 0.3, "--min-p", 0.15, "--repetition-penalty", 1.05)
    assert pnm("decode", tmp_path / "phones.jsonl", "--model", trained, *card).stdout.splitlines() == KNOWN


def test_ray_actors_give_the_same_rows(ray_cluster, pnm, trained, tmp_path):
    done = pnm(
        "label", "-", tmp_path / "out", "--model", trained, "--runner", "ray", "--workers", 1, stdin="\n".join(KNOWN)
    )
    assert done.returncode == 0
    assert pq.read_table(tmp_path / "out")["phonemes"].to_pylist() == pnm_ray.label(KNOWN)


def test_sampling_is_seeded_and_ignores_the_batch(trained):
    rows = ["zebra", "quick", "jumps", "over"]
    first = pnm_ray.label(rows, model=trained, temperature=2.0)
    assert pnm_ray.label(rows[::-1], model=trained, temperature=2.0)[::-1] == first
    assert pnm_ray.label(rows, model=trained, temperature=2.0, seed=1) != first


def test_sampling_follows_the_cards_three_settings():
    logits = torch.tensor([[0.6, 0.3, 0.1, 0.0]]).log().repeat(3000, 1)
    histories = [[9, row] for row in range(3000)]
    drawn = sample(logits, torch.arange(4), histories, Sampling(temperature=0.5, min_p=0.15))
    assert (drawn.bincount(minlength=4) / 3000).tolist() == pytest.approx([0.8, 0.2, 0, 0], abs=0.02)
    assert sample(torch.tensor([[2.0, 1.95]]), torch.arange(2), [[0]], Sampling(repetition_penalty=1.05)).item() == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["label", "--words"], "--words cannot be used with --model"),
        (["label", "--language", "fr"], "trained for the language en"),
        (["decode", "--nbest", 3], "--nbest cannot be used with --model"),
        (["decode", "--temperature", -1], "--temperature must be"),
        (["label"], "knows no phones"),
    ],
)
def test_what_a_model_cannot_do_is_refused(pnm, base, arguments, message):
    done = pnm(arguments[0], "-", "--model", base, *arguments[1:], stdin="G OW\n")
    assert done.returncode == 2
    assert message in done.stderr


def test_sampling_options_need_a_model(pnm):
    assert "--temperature needs a model" in pnm("label", "-", "--temperature", 1, stdin="go\n").stderr


@pytest.mark.parametrize(("part", "pickled"), [("merged", "pytorch_model.bin"), ("adapter", "adapter_model.bin")])
def test_pickled_weights_are_never_read(trained, tmp_path, part, pickled):
    shutil.copytree(trained / part, tmp_path / part, ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save({}, tmp_path / part / pickled)
    with pytest.raises(PnmError, match="safetensors"):
        load_causal_lm(tmp_path / part)


def test_an_adapter_made_the_cards_way_merges_without_damage(base, tmp_path):
    model, tokenizer = load_causal_lm(base, "cpu", torch.float32)
    tokenizer.add_special_tokens({"extra_special_tokens": list(TOKENS)})
    model.resize_token_embeddings(len(tokenizer))
    config = peft.LoraConfig(target_modules=["q_proj", "lm_head", "embed_tokens"], init_lora_weights=False)
    with pytest.warns(UserWarning):
        adapter = peft.get_peft_model(model, config)
        adapter.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    tokens = torch.tensor([tokenizer.encode("the cat<|PNM_AA|>")])
    merged, _ = load_causal_lm(tmp_path, "cpu", torch.float32)
    torch.testing.assert_close(merged(tokens).logits, adapter(tokens).logits, atol=1e-3, rtol=0)
