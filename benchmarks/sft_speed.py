"""Fine-tuning and generation of a real model on real text, beside their peers. It needs no Ray.

python -m benchmarks.sft_speed train [--model M] [--steps N] [--trl]
python -m benchmarks.sft_speed generate --model TRAINED
"""

import argparse
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

import peft
import torch
import transformers

import pnm_ray
from benchmarks.gpu.bench import Bench
from benchmarks.gpu.training import RECIPE, Batch, plain_step, stepper_of, tokens_per_second
from benchmarks.harness import print_table, read_lines, trials
from pnm_ray.devices import choose_device, fast_dtype
from pnm_ray.llm.converter import Converter
from pnm_ray.llm.drafts import Acceptance
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.llm.prompts import ChatFormat, PromptStyle
from pnm_ray.llm.vocabulary import extend_model
from pnm_ray.training.llm.learner import load_learner
from pnm_ray.tuned.labels import split_sentences


def labelled(chat: ChatFormat, texts: list[str]) -> list[tuple[list[int], bytes]]:
    phones = pnm_ray.label(texts, rules="g2p_en", format="ids")
    return list(zip(chat.encode(texts), map(chat.style.tidy, phones), strict=True))


def batches_of(chat: ChatFormat, steps: int) -> list[Batch]:
    """Four examples to warm up on, then the card's batches of sentences from all over Dolly, as both tasks."""
    size = RECIPE.step_examples
    texts = [split_sentences(line)[0] for line in read_lines("english/dolly.txt.gz")[::7] if " " in line]
    pairs = labelled(chat, texts[: size * (steps + 1)])
    examples = [task(*pair) for task, pair in zip(itertools.cycle((chat.t2p, chat.p2t)), pairs)]
    return [examples[:4], *(examples[start : start + size] for start in range(size, len(examples), size))]


def trl(bench: Bench, batches: list[Batch], batch_size: int, **settings: Any) -> float:
    """No checkpointing, and frozen embeddings, which is less work than ours."""
    import datasets
    from trl import SFTConfig, SFTTrainer

    model, tokenizer = load_causal_lm(bench.model, bench.device)
    extend_model(model, tokenizer, PromptStyle())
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
                bf16=fast_dtype(bench.device) == torch.bfloat16, use_cpu=bench.device == "cpu", save_strategy="no",
                logging_strategy="no", disable_tqdm=True, **settings,
            )  # fmt: skip
            trainer = SFTTrainer(
                tuned, config, train_dataset=datasets.Dataset.from_list(rows), processing_class=tokenizer
            )
            trainer.remove_callback(transformers.PrinterCallback)
            return sum(example.length for example in examples) / bench.seconds(trainer.train)

    datasets.disable_progress_bars()
    tuned = peft.get_peft_model(model, lora)
    train(batches[0][:4])
    return train([example for batch in batches[1:] for example in batch])


def training(bench: Bench, steps: int, with_trl: bool) -> Iterator[tuple[str, float]]:
    batches = batches_of(bench.chat(), steps)
    ours = stepper_of(load_learner(bench.model, RECIPE, PromptStyle(), bench.device))
    yield "pnm train", tokens_per_second(bench, ours.learn, batches)
    del ours
    for size in (4, 12):
        speed = tokens_per_second(bench, plain_step(bench.model, bench.device, size), batches)
        yield f"transformers and peft, batches of {size} by length", speed
        if with_trl:
            grouped = trl(bench, batches, size, train_sampling_strategy="group_by_length")
            yield f"TRL, batches of {size} by length", grouped


def generation(bench: Bench) -> Iterator[tuple[object, ...]]:
    converter = Converter.load(bench.model)
    chat, (model, tokenizer) = converter.chat, load_causal_lm(bench.model)
    pairs = sorted(labelled(chat, [row["text"] for row in trials()[:128]]), key=lambda pair: len(pair[1]))

    def plain() -> list[bytes]:
        found = []
        for start in range(0, len(pairs), 32):
            part = pairs[start : start + 32]
            prompts = [{"input_ids": chat.t2p(*pair).prompt} for pair in part]
            inputs = tokenizer.pad(prompts, padding_side="left", return_tensors="pt").to(bench.device)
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
        seconds = bench.seconds(lambda run=run: answers.append(run()))
        speed, equal = sum(map(len, answers[-1])) / seconds, sum(map(bytes.__eq__, answers[-1], answers[0]))
        yield name, speed, f"{equal} of {len(pairs)}", f"{converter.t2p.acceptance.rate:.1%}"


def main() -> None:
    device = choose_device()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("train", "generate"))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--steps", type=int, default=2 if device == "cpu" else 30)
    parser.add_argument("--trl", action="store_true")
    options = parser.parse_args()
    bench, unit = Bench(device, True, options.model), f"tokens per {'CPU-' * (device == 'cpu')}second"
    if options.what == "generate":
        print_table(["text to phonemes", unit, "answers equal to generate's", "accepted"], generation(bench))
    else:
        print_table([f"training in {fast_dtype(device)}", unit], training(bench, options.steps, options.trl))


if __name__ == "__main__":
    main()
