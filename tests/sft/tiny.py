"""A tiny real Qwen3 and its tokenizer, built offline."""

import random

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM

from pnm_ray.run.options import RunOptions
from pnm_ray.training.llm.job import run_training
from pnm_ray.training.llm.recipe import SftRecipe

WORDS = "the a cat dog sat ran on red big sun we see it is my you go home now fish".split()
PROMPTS = ["user\nConvert to ARPABET phonemes:\n", "Convert ARPABET phonemes to text:\n", "assistant\n"]
# Like Qwen3's own template, this one adds a block that the trained format must not have.
THINKING_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n\n</think>\n\n{% endif %}"
)


def tiny_tokenizer():
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=400,
        special_tokens=["<|endoftext|>", "<|im_start|>", "<|im_end|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    bpe.train_from_iterator([*PROMPTS, *WORDS, *(f" {word}" for word in WORDS)], trainer)
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe, eos_token="<|im_end|>", pad_token="<|endoftext|>", chat_template=THINKING_TEMPLATE
    )


def build_tiny_qwen3(folder, tied=True, spare_rows=0, hidden=64, layers=2):
    """Save a random base model to `folder` and return its path. `spare_rows` pads the vocabulary, as Qwen3's is."""
    tokenizer = tiny_tokenizer()
    config = Qwen3Config(
        vocab_size=len(tokenizer) + spare_rows,
        hidden_size=hidden,
        intermediate_size=2 * hidden,
        num_hidden_layers=layers,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=hidden // 4,
        max_position_embeddings=2048,
        tie_word_embeddings=tied,
        initializer_range=0.1,
        eos_token_id=tokenizer.eos_token_id,
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        Qwen3ForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def sentences(count, seed=0, longest=3):
    generator = random.Random(seed)
    return [" ".join(generator.choices(WORDS, k=generator.randint(1, longest))) for _ in range(count)]


def train(corpus, output, model, options=None, progress=lambda *_: None, validation=None, **settings):
    usual = {"max_steps": 4, "batch_size": 4, "learning_rate": 1e-2, "warmup_steps": 1, "log_steps": 1}
    held_out = {"eval_share": 0.1, "test_share": 0.1, "held_out_sentences": 3}
    recipe = SftRecipe(model=str(model), **{"precision": "fp32"} | usual | held_out | settings)
    return run_training(
        str(corpus), str(output), recipe, options or RunOptions(runner="local", gpus=0), progress, validation
    )


def chat_prompt(tokenizer, message):
    """As the model card asks it."""
    conversation = [{"role": "user", "content": message}]
    return tokenizer.apply_chat_template(
        conversation, add_generation_prompt=True, return_tensors="pt", return_dict=True
    )


def build_tiny(folder, model_type, **settings):
    """Save a random model of any of transformers' causal types to `folder`, and return its path."""
    tokenizer = tiny_tokenizer()
    if settings.pop("opens", False):
        tokenizer.bos_token, tokenizer.add_bos_token = "<|endoftext|>", True
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 2048}
    if model_type != "gpt2":
        sizes |= {"intermediate_size": 64, "num_key_value_heads": 2, "head_dim": 8}
    tokens = {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 2}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = AutoConfig.for_model(model_type, initializer_range=0.1, **sizes | tokens | settings)
        model = AutoModelForCausalLM.from_config(config)
        for weight in model.parameters():
            # Biases and norms begin as zeros and ones, which would hide their being left out.
            weight.data += 0.1 * torch.randn(weight.shape) * (weight.ndim == 1)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
