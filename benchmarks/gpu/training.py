"""A LoRA step of the model card's recipe."""

import functools
import importlib.util
import itertools
from collections.abc import Callable, Iterator, Sequence

import peft
import torch
from torch.nn.utils.rnn import pad_sequence

from benchmarks.gpu.bench import Bench, Check, Speed, relative_error, sentences
from benchmarks.gpu.counting import count_operations
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.llm.prompts import Example, PromptStyle
from pnm_ray.llm.vocabulary import extend_model
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.llm.learner import FlatLearner, Learner, load_learner
from pnm_ray.training.llm.loop import compile_if_possible
from pnm_ray.training.llm.recipe import SftRecipe
from pnm_ray.training.llm.step import BatchStepper

RECIPE = SftRecipe()
Batch = Sequence[Example]
Step = Callable[[Batch], object]


def stepper_of(learner: Learner) -> BatchStepper:
    return BatchStepper(learner, TrainContext(lambda *_: None, device=learner.device))


def plain_step(source: str, device: str, size: int) -> Step:
    """transformers and peft at their best: batches of `size` by length, frozen embeddings, no checkpointing."""
    model, tokenizer = load_causal_lm(source, device)
    extend_model(model, tokenizer, PromptStyle())
    config = peft.LoraConfig(r=RECIPE.lora.r, target_modules=list(RECIPE.lora.target_modules), task_type="CAUSAL_LM")
    model = peft.get_peft_model(model, config).train()
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], fused=True)

    def padded(rows: Iterator[list[int]], filling: int) -> torch.Tensor:
        return pad_sequence([*map(torch.tensor, rows)], True, filling).to(device)

    def step(batch: Batch) -> None:
        batch = sorted(batch, key=lambda example: example.length)
        for part in (batch[start : start + size] for start in range(0, len(batch), size)):
            tokens = padded((prompt + response for prompt, response in part), 0)
            labels = padded(([-100] * len(prompt) + response for prompt, response in part), -100)
            with torch.autocast(device, model.dtype, enabled=model.dtype != torch.float32):
                model(input_ids=tokens, labels=labels, use_cache=False).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def tokens_per_second(bench: Bench, step: Step, batches: Sequence[Batch]) -> float:
    """Real tokens, without padding. The first batch is not timed."""
    step(batches[0])
    tokens = sum(example.length for batch in batches[1:] for example in batch)
    return tokens / bench.seconds(lambda: [step(batch) for batch in batches[1:]])


def _learner(bench: Bench, device: str, **settings: object) -> Learner:
    learner = load_learner(bench.model, RECIPE.model_copy(update=settings), PromptStyle(), device)
    generator = torch.Generator().manual_seed(0)
    for name, weight in learner.weights.items():
        # The same on every device, and not zero, which would leave half the gradients at zero.
        if "lora_" in name:
            weight.data.copy_(0.01 * torch.randn(weight.shape, generator=generator))
    return learner


def _gradient(learner: Learner, batch: Batch) -> torch.Tensor:
    weights = [*learner.weights.values()]
    return torch.cat([part.ravel() for part in torch.autograd.grad(learner.loss(batch), weights)]).cpu()


def run(bench: Bench) -> Iterator[Check | Speed]:
    chat, size, device = bench.chat(), RECIPE.step_examples if bench.full else 8, bench.device
    tasks = zip(itertools.cycle((chat.t2p, chat.p2t)), sentences(1))
    examples = (task(chat.encode([text])[0], phones) for task, (text, phones) in tasks)
    batches = [[*itertools.islice(examples, size)] for _ in range(21 if device == "cuda" else 2)]
    few = sorted(batches[0], key=lambda example: example.length)[:4]
    expected = _gradient(_learner(bench, "cpu", precision="fp32"), few)

    def check(path: str, learner: Learner, most: float = 0.1) -> Check:
        return Check(
            f"training, {path}", "gradient's relative error", relative_error(_gradient(learner, few), expected), most
        )

    yield check("float32", _learner(bench, device, precision="fp32"), 0.01)
    yield check("float16 with checkpointing", _learner(bench, device, precision="fp16", gradient_checkpointing=True))
    if importlib.util.find_spec("bitsandbytes"):
        # Rounding random weights to 4 bits moves a deep model's gradient far. An unrelated one would be at 1.4.
        yield check("general path in 4 bits", _learner(bench, device, load_in_4bit=True), 0.8)

    sizes = (12, 24, 48) if device == "cuda" else (4,)
    peer = max(tokens_per_second(bench, plain_step(bench.model, device, size), batches) for size in sizes)
    learner = _learner(bench, device)
    assert isinstance(learner, FlatLearner)
    yield check("default", learner)
    stepper = stepper_of(learner)
    yield Speed("training", "tokens", tokens_per_second(bench, stepper.learn, batches), peer)
    yield Check(
        "training",
        "eager operations in a step",
        count_operations(functools.partial(stepper.learn, batches[1])).total(),
        8300,
    )

    del stepper
    learner = _learner(bench, device)
    assert isinstance(learner, FlatLearner)
    # Generating C++ would take CI minutes, and the graph is the same.
    if not compile_if_possible(learner, "inductor" if bench.full else "aot_eager"):
        raise RuntimeError("the layer does not compile")
    yield check("compiled", learner)
    yield Speed("training, compiled", "tokens", tokens_per_second(bench, stepper_of(learner).learn, batches), peer)
