"""The packed step against the same model run by plain transformers and peft, an example at a time."""

import pytest
import torch
import torch.nn.functional as F
from torch._dynamo.testing import CompileCounterWithBackend

from benchmarks.gpu.counting import count_operations
from pnm_ray.errors import PnmError
from pnm_ray.llm import attention
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.llm.packing import Pack
from pnm_ray.llm.prompts import PromptStyle
from pnm_ray.llm.vocabulary import extend_model
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.llm import loss
from pnm_ray.training.llm.learner import FlatLearner, load_learner
from pnm_ray.training.llm.loop import compile_if_possible
from pnm_ray.training.llm.lora import with_lora
from pnm_ray.training.llm.recipe import SftRecipe
from pnm_ray.training.llm.step import BatchStepper, own_share, passes
from tests.sft.tiny import build_tiny


def one_step(learner, examples):
    """Its loss and its gradient."""
    stepper, gradients = BatchStepper(learner, TrainContext(None)), []
    stepper.optimisers[0].register_step_pre_hook(lambda *_: gradients.append(stepper._gradients.clone()))
    stepper.learn(examples)
    return stepper.take_loss(), gradients[0]


def learner_and_examples(base, **settings):
    recipe = SftRecipe(**{"precision": "fp32"} | settings)
    learner = load_learner(base, recipe, PromptStyle(), "cpu")
    generator = torch.Generator().manual_seed(1)
    for weight in learner.weights.values():
        weight.data += 0.05 * torch.randn(weight.shape, generator=generator)
    chat = learner.chat
    texts = chat.encode(["the cat", "the cat sat", "the cat", "a", "we see my big red dog run home now " * 3])
    phones = [bytes([10, 3, 40, 20, 2, 31]), bytes([10, 3, 40, 20, 2, 31, 40, 29]), bytes([10, 3, 40, 20, 2, 31])]
    pairs = zip(texts, [*phones, b"\3", bytes(range(1, 41)) + b"\1"], strict=True)
    return recipe, learner, [task(*pair) for pair in pairs for task in (chat.t2p, chat.p2t)]


@pytest.mark.parametrize(
    ("model_type", "config", "settings"),
    [
        ("qwen3", {"tie_word_embeddings": True}, {}),
        ("qwen3", {"tie_word_embeddings": True}, {"method": "full", "gradient_checkpointing": True}),
        ("qwen3", {}, {"method": "full"}),
        ("qwen3", {}, {"gradient_checkpointing": True, "lora": {"use_rslora": True}}),
        ("qwen2", {}, {"lora": {"target_modules": ["v_proj", "q_proj", "up_proj"]}}),
        ("llama", {"attention_bias": True, "mlp_bias": True}, {"method": "full"}),
        ("mistral", {}, {}),
        ("smollm3", {"no_rope_layers": [1, 0]}, {}),
        ("phi3", {}, {}),
    ],
)
def test_loss_and_gradients_are_those_of_each_example_alone(tmp_path, monkeypatch, model_type, config, settings):
    monkeypatch.setitem(loss._CHUNK_LOGITS, "cpu", 5000)
    # As on a T4.
    monkeypatch.setattr(attention, "shares_key_heads", lambda _: model_type != "mistral")
    base = build_tiny(tmp_path, model_type, **config)
    recipe, learner, examples = learner_and_examples(base, **settings)
    assert isinstance(learner, FlatLearner) == (model_type != "phi3")
    packed = learner.loss(examples)
    packed.backward()

    plain, tokenizer = load_causal_lm(base, "cpu", torch.float32)
    token_ids = extend_model(plain, tokenizer, PromptStyle())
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
        _, learner, examples = learner_and_examples(base, pass_tokens=pass_tokens)
        expected = learner.loss(examples).item() / sum(len(example.response) for example in examples)
        found, gradient = one_step(learner, examples)
        assert found == pytest.approx(expected, rel=1e-5)
        results.append(gradient)
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("workers", [1, 3, 16])
def test_each_example_goes_to_one_worker_and_one_pass(base, workers):
    _, _, examples = learner_and_examples(base)
    parts = [part for rank in range(workers) for part in passes(own_share(examples, rank, workers), 70)]
    assert sorted(example for part in parts for example in part) == sorted(examples)
    assert all(len(part) == 1 or sum(example.length for example in part) <= 70 for part in parts)


@pytest.mark.parametrize(("method", "half"), [("lora", "bf16"), ("full", "bf16"), ("lora", "fp16")])
def test_16_bits_stay_close_and_keep_float32_weights(base, method, half):
    steps = []
    for precision in ("fp32", half):
        _, learner, examples = learner_and_examples(base, method=method, precision=precision)
        steps.append(one_step(learner, examples))
        assert {weight.dtype for weight in learner.weights.values()} == {torch.float32}
    assert steps[1][0] == pytest.approx(steps[0][0], rel=0.01)
    assert F.cosine_similarity(steps[0][1], steps[1][1], dim=0) > 0.99


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_divergence_is_an_error(base, optimizer):
    _, learner, examples = learner_and_examples(base, optimizer=optimizer)
    learner.token_rows[0].data[:] = torch.nan
    with pytest.raises(PnmError, match="diverged"):
        one_step(learner, examples)


def test_the_whole_loss_is_one_graph(base):
    _, learner, examples = learner_and_examples(base)
    expected = learner.loss(examples)
    compiled = torch.compile(learner.packed_loss, fullgraph=True, backend="eager")
    torch.testing.assert_close(compiled(Pack.of(examples, "cpu")), expected)


def test_one_compiled_layer_serves_every_layer_and_batch(base):
    _, learner, examples = learner_and_examples(base)
    weights, batches = [*learner.weights.values()], (examples, examples[:1], examples[2:7])
    expected = [torch.autograd.grad(learner.loss(batch), weights) for batch in batches]
    torch.compiler.reset()
    compiler = CompileCounterWithBackend("aot_eager")
    assert compile_if_possible(learner, compiler)
    for batch, gradients in zip(batches, expected, strict=True):
        torch.testing.assert_close(torch.autograd.grad(learner.loss(batch), weights), gradients, rtol=1e-3, atol=1e-3)
    assert compiler.frame_count == 1


def test_training_goes_on_without_a_compiler(base):
    def broken(*_):
        raise RuntimeError("no C compiler")

    _, learner, examples = learner_and_examples(base)
    assert not compile_if_possible(learner, broken)
    assert one_step(learner, examples)[0] > 0


def test_a_step_takes_few_operations_and_never_waits_for_the_device(tmp_path):
    base = build_tiny(tmp_path, "qwen3", num_hidden_layers=28, tie_word_embeddings=True)
    _, learner, examples = learner_and_examples(base, precision="bf16")
    stepper = BatchStepper(learner, TrainContext(None))
    stepper.learn(examples)
    counts = count_operations(lambda: stepper.learn(examples))
    assert counts.total() < 4000
    assert not {"_local_scalar_dense", "nonzero"} & counts.keys()


def test_lora_on_the_embeddings_is_refused(base):
    with pytest.raises(PnmError, match="not embed_tokens, lm_head"):
        learner_and_examples(base, lora={"target_modules": ["q_proj", "lm_head", "embed_tokens"]})
