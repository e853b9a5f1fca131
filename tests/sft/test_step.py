"""The packed step against the same model run by plain transformers and peft, an example at a time."""

import pytest
import torch
import torch.nn.functional as F

from pnm_ray.errors import PnmError
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.llm.packing import Pack
from pnm_ray.llm.prompts import ChatFormat
from pnm_ray.llm.vocabulary import extend_model
from pnm_ray.training.llm import loss
from pnm_ray.training.llm.learner import Learner, with_lora
from pnm_ray.training.llm.recipe import SftRecipe
from pnm_ray.training.llm.step import Stepper, own_share, passes
from tests.sft.tiny import build_tiny_qwen3


def learner_and_examples(base, **settings):
    recipe = SftRecipe(**{"precision": "fp32"} | settings)
    learner = Learner.load(base, recipe, "cpu")
    generator = torch.Generator().manual_seed(1)
    for weight in learner.weights.values():
        weight.data += 0.05 * torch.randn(weight.shape, generator=generator)
    chat = ChatFormat(learner.tokenizer.backend_tokenizer.to_str())
    texts = chat.encode(["the cat", "the cat sat", "the cat", "a", "we see my big red dog run home now " * 3])
    phones = [bytes([10, 3, 40, 20, 2, 31]), bytes([10, 3, 40, 20, 2, 31, 40, 29]), bytes([10, 3, 40, 20, 2, 31])]
    pairs = zip(texts, [*phones, b"\3", bytes(range(1, 41)) + b"\1"], strict=True)
    return recipe, learner, [task(*pair) for pair in pairs for task in (chat.t2p, chat.p2t)]


@pytest.mark.parametrize("tied", [True, False])
@pytest.mark.parametrize("settings", [{}, {"method": "full"}, {"gradient_checkpointing": True}])
def test_loss_and_gradients_are_those_of_each_example_alone(tmp_path, monkeypatch, tied, settings):
    monkeypatch.setitem(loss._CHUNK_LOGITS, "cpu", 5000)
    base = build_tiny_qwen3(tmp_path, tied)
    recipe, learner, examples = learner_and_examples(base, **settings)
    packed = learner.loss(examples)
    packed.backward()

    plain, tokenizer = load_causal_lm(base, "cpu", torch.float32)
    token_ids = extend_model(plain, tokenizer)
    plain = with_lora(plain, recipe, token_ids) if recipe.method == "lora" else plain
    plain.load_state_dict(learner.weights, strict=False)
    alone = 0
    for prompt, response in examples:
        logits = plain(torch.tensor([prompt + response])).logits[0, len(prompt) - 1 : -1]
        alone += F.cross_entropy(logits, torch.tensor(response), reduction="sum")
    alone.backward()
    torch.testing.assert_close(packed, alone, rtol=1e-5, atol=0)
    for name, weight in learner.weights.items():
        torch.testing.assert_close(weight.grad, plain.get_parameter(name).grad, rtol=1e-3, atol=2e-3)


def test_a_shared_prefix_is_computed_once(base):
    _, _, examples = learner_and_examples(base)
    sequences = [tuple(prompt + response[:-1]) for prompt, response in examples]
    prefixes = {sequence[:end] for sequence in sequences for end in range(1, len(sequence) + 1)}
    assert len(Pack.of(examples, "cpu").tokens) == len(prefixes)


def test_accumulation_does_not_change_the_loss_or_gradient(base):
    results = []
    for pass_tokens in (10_000, 60):
        recipe, learner, examples = learner_and_examples(base, pass_tokens=pass_tokens)
        expected = learner.loss(examples).item() / sum(len(example.response) for example in examples)
        assert Stepper(learner, recipe).step(examples) == pytest.approx(expected, rel=1e-5)
        results.append([weight.grad for weight in learner.weights.values()])
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("workers", [1, 3, 16])
def test_each_example_goes_to_one_worker_and_one_pass(base, workers):
    _, _, examples = learner_and_examples(base)
    parts = [part for rank in range(workers) for part in passes(own_share(examples, rank, workers), 70)]
    assert sorted(example for part in parts for example in part) == sorted(examples)
    assert all(len(part) == 1 or sum(example.length for example in part) <= 70 for part in parts)


@pytest.mark.parametrize("method", ["lora", "full"])
def test_bfloat16_stays_close_and_keeps_float32_weights(base, method):
    steps = []
    for precision in ("fp32", "bf16"):
        recipe, learner, examples = learner_and_examples(base, method=method, precision=precision)
        value = Stepper(learner, recipe).step(examples)
        assert {weight.dtype for weight in learner.weights.values()} == {torch.float32}
        steps.append((value, torch.cat([weight.grad.ravel() for weight in learner.weights.values()])))
    assert steps[1][0] == pytest.approx(steps[0][0], rel=0.01)
    assert F.cosine_similarity(steps[0][1], steps[1][1], dim=0) > 0.99


def test_divergence_is_an_error(base):
    recipe, learner, examples = learner_and_examples(base)
    learner.token_rows[0].data[:] = torch.nan
    with pytest.raises(PnmError, match="diverged"):
        Stepper(learner, recipe).step(examples)


def test_lora_on_the_embeddings_is_refused(base):
    with pytest.raises(PnmError, match="not embed_tokens, lm_head"):
        learner_and_examples(base, lora={"target_modules": ["q_proj", "lm_head", "embed_tokens"]})
