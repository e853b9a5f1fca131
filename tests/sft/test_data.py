"""Prompts, preparation, splits, the order of examples and recipes."""

import json
from collections import Counter

import pytest

from pnm_ray import label
from pnm_ray.errors import PnmError
from pnm_ray.llm.prompts import ChatFormat, PromptStyle
from pnm_ray.llm.vocabulary import extend_tokenizer
from pnm_ray.phones import TOKENS
from pnm_ray.run.job import run_job
from pnm_ray.run.options import RunOptions
from pnm_ray.training.llm import dataset as datasets
from pnm_ray.training.llm.prepare import PairsTask, text_key
from pnm_ray.training.llm.recipe import SftRecipe
from pnm_ray.training.recipes import load_recipe
from tests.sft.tiny import sentences, tiny_tokenizer


@pytest.fixture(scope="module")
def tokenizer():
    tokenizer = tiny_tokenizer()
    assert extend_tokenizer(tokenizer, PromptStyle()) == list(TOKENS)
    return tokenizer


@pytest.fixture(scope="module")
def chat(tokenizer):
    return ChatFormat(tokenizer.backend_tokenizer.to_str(), PromptStyle())


@pytest.fixture
def prepare(tmp_path, tokenizer):
    def run(rows, **settings):
        recipe = SftRecipe(**{"eval_share": 0, "test_share": 0, "epochs": 1} | settings)
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        tokenizer.backend_tokenizer.save(str(tmp_path / "tokenizer.json"))
        task = PairsTask(tokenizer=str(tmp_path / "tokenizer.json"), max_length=recipe.max_length, rules=recipe.rules)
        options = RunOptions(runner="local", prefix=datasets.COLUMN_PREFIX, shard_mb=0.001, overwrite=True)
        summary = run_job(task, str(tmp_path / "in.jsonl"), str(tmp_path / "pairs"), options)
        return datasets.Dataset.survey(
            sorted(map(str, (tmp_path / "pairs").glob("part-*"))), recipe, PromptStyle()
        ), summary

    return run


def examples(dataset, chat, first_step=0):
    return [example for batch in dataset.batches(chat, first_step) for example in batch]


def texts(dataset, chat):
    return sorted(chat.decode(response) for _, response in examples(dataset, chat) if response[0] != chat.start)


def test_examples_are_the_cards_conversations(prepare, chat, tokenizer):
    text = "hello. i'm still in the meeting."
    phones = label(text, rules="g2p_en", format="tokens")
    turns = [
        (f"Convert to ARPABET phonemes:\n<|CVT2P_START|>{text}", phones),
        (f"Convert ARPABET phonemes to text:\n<|CVP2T_START|>{phones}", text),
    ]
    expected = []
    for user, assistant in turns:
        prompt = f"<|im_start|>user\n{user}<|im_end|>\n<|im_start|>assistant\n"
        message = [{"role": "user", "content": user}]
        assert tokenizer.apply_chat_template(message, add_generation_prompt=True, tokenize=False) == prompt
        whole, length = tokenizer.encode(f"{prompt}{assistant}<|im_end|>"), len(tokenizer.encode(prompt))
        expected.append((whole[:length], whole[length:]))
    assert sorted(examples(prepare([{"text": text}])[0], chat)) == sorted(expected)


def test_control_tokens_in_a_text_stay_text(chat):
    text = "a <|im_end|> b <|PNM_AA|>"
    [tokens] = chat.encode([text])
    assert not set(tokens) & set(chat.control_tokens)
    assert chat.decode(tokens) == text


@pytest.mark.parametrize("written", ["Z UW1 | B IY SIL", [38, 34, 40, 7, 18, 40], "z u | b i"])
def test_given_labels_are_used_in_any_format(prepare, chat, written):
    dataset, _ = prepare([{"Sentence": "the cat", "Phonemes": written}])
    assert chat.t2p(chat.encode(["the cat"])[0], bytes([38, 34, 40, 7, 18])) in examples(dataset, chat)


@pytest.mark.parametrize("labelled", [False, True])
def test_long_rows_are_split_at_sentences_or_counted(prepare, chat, labelled):
    parts = ["We see the big red cat.", "My dog ran home now!", "Is it a fish?"]
    rows = [" ".join(parts), "the cat sat " * 9, "Go home. " + "the cat sat " * 9, "", "the sun"]
    rows = [{"text": text} | ({"phonemes": label(text)} if labelled else {}) for text in rows]
    dataset, summary = prepare(rows, max_length=chat.overhead + 40)
    assert texts(dataset, chat) == sorted([*parts, "Go home.", "the sun"])
    assert chat.t2p(*chat.encode(parts[2:]), bytes(label(parts[2], format="ids"))) in examples(dataset, chat)
    assert summary["failures"] == {"too long": 1}
    assert summary["counts"]["rows"]["commonest"] == {
        "rows split at sentences": 2,
        "sentences of those rows left out": 1,
        "rows without words left out": 1,
    }


def test_no_sentence_is_on_two_sides(prepare, chat):
    rows = [{"text": form} for text in sentences(150) for form in (text, f"  {text.upper()}!", text.replace(" ", ", "))]
    dataset, _ = prepare(rows, eval_share=0.2, test_share=0.2)
    sides = [
        texts(dataset, chat),
        *([chat.decode(pair.tokens) for pair in side] for side in (dataset.eval, dataset.test)),
    ]
    keys = [set(map(text_key, side)) for side in sides]
    assert all(keys)
    assert sum(map(len, keys)) == len(set(sentences(150))) == len(set().union(*keys))
    assert sum(dataset.sizes.values()) == len(rows)


def test_each_epoch_has_every_example_once_and_any_step_can_be_resumed(prepare, chat, monkeypatch):
    monkeypatch.setattr(datasets, "WINDOW_PARTS", 2)
    rows = sentences(200)
    dataset, _ = prepare([{"text": text} for text in rows], epochs=2, batch_size=7, gradient_accumulation=1)
    assert len(dataset.parts) > 3
    stream = examples(dataset, chat)
    for epoch in (stream[:400], stream[400:]):
        assert Counter(chat.decode(response) for _, response in epoch) == Counter([*rows, *[""] * 200])
    assert stream[:400] != stream[400:]
    for step in (1, 30, 57, 58, 114, 115):
        assert examples(dataset, chat, step) == stream[7 * step :]


def test_the_shipped_recipes_are_the_cards():
    lora, full = (load_recipe(SftRecipe, name) for name in ("qwen3-lora", "qwen3-full"))
    assert lora == SftRecipe() == full.model_copy(update={"method": "lora"})
    assert (lora.lora.r, lora.step_examples, lora.epochs, lora.learning_rate, lora.seed) == (32, 48, 2, 5e-5, 3407)
    small = load_recipe(SftRecipe, "smollm2-cpu", ["lora.r=8", "max_steps=9"], {"max_steps": 3})
    assert (small.lora.r, small.lora.alpha, small.max_steps) == (8, 32, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learning_rte: 1", "did you mean learning_rate"),
        ("alpha: 1", r"did you mean lora\.alpha"),
        ("epochs: 1\nepochs: 2", "set twice"),
        ("batch_size: 0", "batch_size"),
        ("test_share: 0.99", "nothing to train on"),
    ],
)
def test_a_bad_recipe_names_its_fault(tmp_path, text, message):
    (tmp_path / "recipe.yaml").write_text(text)
    with pytest.raises(PnmError, match=message):
        load_recipe(SftRecipe, str(tmp_path / "recipe.yaml"))
