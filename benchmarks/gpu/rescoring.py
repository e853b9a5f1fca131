"""The readings of a trial, which differ in a word or two, scored by the language model."""

import itertools
import random
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence

from benchmarks.gpu.bench import Bench, Check, Speed, sentences
from pnm_ray.decoding.causal_lm import StepwiseModel
from pnm_ray.llm.loading import load_causal_lm

_WORDS, _READINGS = 8, 32


def _readings(text: str, draw: random.Random) -> list[str]:
    words = text.split()[:_WORDS]
    doubtful = draw.sample(range(len(words)), 3)
    choices = [[word, *draw.sample(words, 3 * (at in doubtful))] for at, word in enumerate(words)]
    return [" ".join(reading) for reading in draw.sample([*itertools.product(*choices)], _READINGS)]


def _costs(model: StepwiseModel, texts: list[str]) -> torch.Tensor:
    """As the fused search reads them: a token at a time, and each shared beginning once."""
    rows, opening = [model.encode(text) for text in texts], model.begin()
    steps, costs = dict.fromkeys(range(len(rows)), (0, opening)), torch.zeros(len(rows))
    for depth in range(max(map(len, rows))):
        found = model.step(list(steps.values()), [[rows[at][depth]] for at in steps])
        costs[list(steps)] += torch.tensor(found)[:, 0]
        steps = {at: (row, rows[at][depth]) for row, at in enumerate(steps) if depth + 1 < len(rows[at])}
    return costs


def run(bench: Bench) -> Iterator[Check | Speed]:
    model, tokenizer = load_causal_lm(bench.model, bench.device)
    draw, count = random.Random(0), 256 if bench.device == "cuda" else 4
    groups = [_readings(text, draw) for text, _ in itertools.islice(sentences(3), count)]
    texts = [f"\n{text}" for group in groups for text in group]

    @torch.inference_mode()
    def plain(size: int) -> None:
        rows = sorted(tokenizer(texts)["input_ids"], key=len)
        for start in range(0, len(rows), size):
            tokens = pad_sequence([*map(torch.tensor, rows[start : start + size])], True).to(bench.device)
            logits = model(tokens, use_cache=False).logits[:, :-1].flatten(0, 1).float()
            F.cross_entropy(logits, tokens[:, 1:].flatten(), reduction="none").cpu()

    plain(64)
    peer = len(texts) / min(bench.seconds(lambda size=size: plain(size)) for size in (64, 256))
    stepwise, flat = StepwiseModel(model, tokenizer, "\n"), [text for group in groups for text in group]
    found = _costs(stepwise, groups[0])
    parts = [flat[start : start + stepwise.rows_at_once] for start in range(0, len(flat), stepwise.rows_at_once)]
    seconds = bench.seconds(lambda: [_costs(stepwise, part) for part in parts])
    yield Speed("rescoring", "sentences", len(texts) / seconds, peer)
    expected = _costs(StepwiseModel(*load_causal_lm(bench.model, "cpu", torch.float32), "\n"), groups[0])
    yield Check("rescoring", "worst score, in nats", float(abs(found - expected).max()), 0.5)
