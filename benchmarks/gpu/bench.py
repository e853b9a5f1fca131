"""What the parts of the benchmark share: the device, the models, the sentences and a clock."""

import itertools
import json
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import tokenizers
import torch
import transformers
from transformers.initialization import no_init_weights

from benchmarks.align_qwen3_model import randomise
from pnm_ray.lang import registry
from pnm_ray.llm.prompts import TURN_END, TURN_START, ChatFormat, PromptStyle
from pnm_ray.llm.vocabulary import extend_tokenizer

QWEN3_SIZES = {
    "vocab_size": 151_936, "hidden_size": 1024, "intermediate_size": 3072, "num_hidden_layers": 28,
    "num_attention_heads": 16, "num_key_value_heads": 8, "head_dim": 128,
}  # fmt: skip
SMALL_SIZES = QWEN3_SIZES | {"vocab_size": 4096, "hidden_size": 64, "intermediate_size": 192, "num_hidden_layers": 2}
# Qwen3's vocabulary is padded by this many rows, which the new tokens take.
_SPARE_ROWS = 267


class Check(NamedTuple):
    path: str
    measure: str
    value: float
    most: float


class Speed(NamedTuple):
    work: str
    unit: str
    ours: float
    peer: float


@dataclass(frozen=True)
class Bench:
    device: str
    # Whether the models have the real sizes, and the inputs are enough to fill a GPU.
    full: bool
    # A folder with Qwen3 and a tokenizer of its size.
    model: str

    def seconds(self, action: Callable[[], Any]) -> float:
        """CPU time on a CPU, so that other work on the machine does not count."""
        clock = time.process_time if self.device == "cpu" else time.perf_counter
        wait = getattr(torch, self.device).synchronize
        wait()
        started = clock()
        action()
        wait()
        return clock() - started

    def chat(self) -> ChatFormat:
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.model)
        extend_tokenizer(tokenizer, PromptStyle())
        return ChatFormat(tokenizer.backend_tokenizer.to_str(), PromptStyle())


def sentences(seed: int = 0) -> Iterator[tuple[str, bytes]]:
    """Of 4 to 28 of the dictionary's short words, with their phones' ids. With its prompt, one has some 125 tokens."""
    english, style, generator = registry.find("en"), PromptStyle(), random.Random(seed)
    words = [word for word in english.dictionary if word.isalpha() and len(word) < 6][::10]
    while True:
        chosen = generator.choices(words, k=generator.randint(4, 28))
        phones = " | ".join(english.inventory.unmarked(english.dictionary[word].partition("|")[0]) for word in chosen)
        yield " ".join(chosen), style.ids(phones.split())


def save_random_qwen3(folder: str, sizes: dict[str, int]) -> None:
    size, pairs = sizes["vocab_size"] - _SPARE_ROWS, tokenizers.ByteLevelBPETokenizer()
    texts = [text for text, _ in itertools.islice(sentences(), 1000)]
    pairs.train_from_iterator(texts, size, 1, show_progress=False, special_tokens=[TURN_START, TURN_END])
    stored = json.loads(pairs.to_str())
    stored["model"]["vocab"] |= {f"unused{number}": number for number in range(pairs.get_vocab_size(), size)}
    backend = tokenizers.Tokenizer.from_str(json.dumps(stored))
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token=TURN_END).save_pretrained(folder)
    with no_init_weights():
        model = transformers.Qwen3ForCausalLM(transformers.Qwen3Config(tie_word_embeddings=True, **sizes))
    model.tie_weights()
    randomise(model).bfloat16().save_pretrained(folder)


def relative_error(found: torch.Tensor, expected: torch.Tensor) -> float:
    return float((found.cpu().double() - expected.double()).norm() / expected.double().norm())
