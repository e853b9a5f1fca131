"""Fine-tuning and generation beside their peers, on one device, model and data. It needs no Ray.

    python -m benchmarks.sft_speed train [--model M | --random-qwen3] [--steps N] [--peers card trl]
    python -m benchmarks.sft_speed generate --model TRAINED

Only real tokens count, not padding. The first step of each side is not timed. `--random-qwen3` builds Qwen3-0.6B's
architecture with random weights and a small tokenizer, so that nothing is downloaded.
"""

import argparse
import itertools
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import peft
import torch
import transformers

import pnm_ray
from benchmarks.harness import print_table, read_lines, trials
from pnm_ray.llm.converter import Converter
from pnm_ray.llm.drafts import Acceptance
from pnm_ray.llm.loading import best_device, fast_dtype, load_causal_lm, load_tokenizer
from pnm_ray.llm.prompts import ChatFormat, Example, tidy_phones
from pnm_ray.llm.vocabulary import extend_model, extend_tokenizer
from pnm_ray.training.llm.learner import Learner, with_lora
from pnm_ray.training.llm.prepare import split_sentences
from pnm_ray.training.llm.recipe import SftRecipe
from pnm_ray.training.llm.step import Stepper

DEVICE = best_device()
RECIPE = SftRecipe()
QWEN3_SIZES = {
    "vocab_size": 151_936, "hidden_size": 1024, "intermediate_size": 3072, "num_hidden_layers": 28,
    "num_attention_heads": 16, "num_key_value_heads": 8, "head_dim": 128, "tie_word_embeddings": True,
}  # fmt: skip
Batch = list[Example]


def now() -> float:
    """CPU time on a CPU, so that other work on the machine does not count."""
    if DEVICE == "cpu":
        return time.process_time()
    torch.cuda.synchronize()
    return time.perf_counter()


def random_qwen3(folder: str) -> str:
    from tests.sft.tiny import tiny_tokenizer

    transformers.Qwen3ForCausalLM(transformers.Qwen3Config(**QWEN3_SIZES)).bfloat16().save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return folder


def labelled(chat: ChatFormat, texts: list[str]) -> list[tuple[list[int], bytes]]:
    phones = pnm_ray.label(texts, rules="g2p_en", format="ids")
    return list(zip(chat.encode(texts), map(tidy_phones, phones), strict=True))


def batches_of(model: str, steps: int) -> list[Batch]:
    """Sentences from all over Dolly, each as both tasks, in the card's batches."""
    tokenizer = load_tokenizer(model)
    extend_tokenizer(tokenizer)
    chat, size = ChatFormat(tokenizer.backend_tokenizer.to_str()), RECIPE.step_examples
    texts = [split_sentences(line)[0] for line in read_lines("english/dolly.txt.gz")[::7] if " " in line]
    pairs = labelled(chat, texts[: size * (steps + 1)])
    examples = [task(*pair) for task, pair in zip(itertools.cycle((chat.t2p, chat.p2t)), pairs)]
    return [examples[start : start + size] for start in range(0, len(examples), size)]


def timed_steps(step: Callable[[Batch], Any], batches: list[Batch]) -> float:
    step(batches[0][:4])
    started = now()
    for batch in batches[1:]:
        step(batch)
    return sum(example.length for batch in batches[1:] for example in batch) / (now() - started)


def ours(model: str, batches: list[Batch]) -> float:
    return timed_steps(Stepper(Learner.load(model, RECIPE, DEVICE), RECIPE).step, batches)


def card(source: str, batches: list[Batch]) -> float:
    """Padded batches of 24, gradient checkpointing, and the embeddings trained through peft."""
    model, tokenizer = load_causal_lm(source, DEVICE)
    model = with_lora(model, RECIPE, extend_model(model, tokenizer)).train()
    model.activation_checkpointing_enable()
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad])

    def padded(rows: Iterator[list[int]], filling: int) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence([*map(torch.tensor, rows)], True, filling).to(DEVICE)

    def step(batch: Batch) -> None:
        for start in range(0, len(batch), RECIPE.batch_size):
            part = batch[start : start + RECIPE.batch_size]
            ids = padded((prompt + response for prompt, response in part), 0)
            mask = padded(([1] * example.length for example in part), 0)
            labels = padded(([-100] * len(prompt) + response for prompt, response in part), -100)
            with torch.autocast(DEVICE, torch.bfloat16, enabled=fast_dtype(DEVICE) == torch.bfloat16):
                model(input_ids=ids, attention_mask=mask, labels=labels, use_cache=False).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return timed_steps(step, batches)


def trl(source: str, batches: list[Batch], batch_size: int, **settings: Any) -> float:
    """No checkpointing, and frozen embeddings, which is less work than ours."""
    import datasets
    from trl import SFTConfig, SFTTrainer

    model, tokenizer = load_causal_lm(source, DEVICE)
    extend_model(model, tokenizer)
    lora = peft.LoraConfig(r=32, lora_alpha=32, target_modules=list(RECIPE.lora.target_modules), task_type="CAUSAL_LM")

    def train(examples: Batch) -> float:
        rows = [
            {"input_ids": ask + answer, "completion_mask": [0] * len(ask) + [1] * len(answer)}
            for ask, answer in examples
        ]
        with tempfile.TemporaryDirectory() as folder:
            config = SFTConfig(
                folder, per_device_train_batch_size=batch_size, num_train_epochs=1, gradient_checkpointing=False,
                gradient_accumulation_steps=RECIPE.step_examples // batch_size, completion_only_loss=True,
                bf16=fast_dtype(DEVICE) == torch.bfloat16, use_cpu=DEVICE == "cpu", save_strategy="no",
                logging_strategy="no", disable_tqdm=True, **settings,
            )  # fmt: skip
            trainer = SFTTrainer(
                tuned, config, train_dataset=datasets.Dataset.from_list(rows), processing_class=tokenizer
            )
            trainer.remove_callback(transformers.PrinterCallback)
            started = now()
            trainer.train()
        return sum(example.length for example in examples) / (now() - started)

    datasets.disable_progress_bars()
    tuned = peft.get_peft_model(model, lora)
    train(batches[0][:4])
    return train([example for batch in batches[1:] for example in batch])


def training(model: str, steps: int, peers: list[str]) -> Iterator[tuple[str, float]]:
    batches = batches_of(model, steps)
    yield "pnm train", ours(model, batches)
    if "card" in peers:
        yield "the card's way", card(model, batches)
    for size in (4, 12) if "trl" in peers else ():
        grouped = trl(model, batches, size, train_sampling_strategy="group_by_length")
        yield f"TRL, batches of {size} grouped by length", grouped
    if "trl" in peers:
        yield "TRL, batches of 4 without padding", trl(model, batches, 4, padding_free=True, max_length=None)


def generation(source: str) -> Iterator[tuple[object, ...]]:
    converter = Converter.load(source)
    chat, (model, tokenizer) = converter.chat, load_causal_lm(source)
    pairs = sorted(labelled(chat, [row["text"] for row in trials()[:128]]), key=lambda pair: len(pair[1]))

    def plain() -> list[bytes]:
        found = []
        for start in range(0, len(pairs), 32):
            part = pairs[start : start + 32]
            prompts = [{"input_ids": chat.t2p(*pair).prompt} for pair in part]
            inputs = tokenizer.pad(prompts, padding_side="left", return_tensors="pt").to(DEVICE)
            outputs = model.generate(**inputs, do_sample=False, max_new_tokens=2 * len(part[-1][1]))
            found += map(chat.phone_ids, outputs[:, inputs["input_ids"].shape[1] :].tolist())
        return found

    def drafted(guesses: Sequence[bytes], draft: bool = True) -> list[bytes]:
        converter.t2p.acceptance = Acceptance()
        return [chat.phone_ids(answer.output) for answer in converter.to_phones(texts, guesses, draft)]

    texts, lexicon = zip(*pairs, strict=True)
    answers: list[list[bytes]] = []
    runs = {
        "generate, batches of 32": plain,
        "pnm, no draft": lambda: drafted(lexicon, False),
        "pnm, the lexicon's draft": lambda: drafted(lexicon),
    }
    for name, run in runs.items():
        started = now()
        answers.append(run())
        speed, equal = sum(map(len, answers[-1])) / (now() - started), sum(map(bytes.__eq__, answers[-1], answers[0]))
        yield name, speed, f"{equal} of {len(pairs)}", f"{converter.t2p.acceptance.rate:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("train", "generate"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--random-qwen3", action="store_true")
    parser.add_argument("--steps", type=int, default=2 if DEVICE == "cpu" else 30)
    parser.add_argument("--peers", nargs="*", choices=("card", "trl"), default=["card", "trl"])
    options = parser.parse_args()
    unit = "tokens per CPU-second" if DEVICE == "cpu" else "tokens per second"
    if options.what == "generate":
        print_table(["text to phonemes", unit, "answers equal to generate's", "accepted"], generation(options.model))
        return
    with tempfile.TemporaryDirectory() as folder:
        model = random_qwen3(folder) if options.random_qwen3 else options.model
        print_table([f"training in {fast_dtype(DEVICE)}", unit], training(model, options.steps, options.peers))


if __name__ == "__main__":
    main()
