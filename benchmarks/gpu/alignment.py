"""The qwen3 engine beside transformers' pipeline. Both start from samples in memory and end with word times."""

import itertools
from collections.abc import Iterator

import numpy as np
import torch

from benchmarks.align_qwen3_model import REAL_SIZES, TINY_SIZES, random_aligner, reference_align
from benchmarks.gpu.bench import Bench, Check, Speed, relative_error, sentences
from pnm_ray.alignment.qwen3.engine import Qwen3Aligner
from pnm_ray.alignment.qwen3.feeder import Prepared
from pnm_ray.alignment.qwen3.mels import log_mels
from pnm_ray.alignment.qwen3.network import Qwen3Network
from pnm_ray.alignment.qwen3.words import split_words
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.devices import fast_dtype

_WORDS_PER_SECOND = 2.7


def run(bench: Bench) -> Iterator[Check | Speed]:
    generator, count = np.random.default_rng(0), 256 if bench.device == "cuda" else 4
    lengths = np.geomspace(1, 20 if bench.full else 4, count)
    words = (word for text, _ in sentences(4) for word in text.split())
    texts = [" ".join(itertools.islice(words, round(length * _WORDS_PER_SECOND))) for length in lengths]
    clips = [0.1 * generator.standard_normal(round(length * SAMPLE_RATE), np.float32) for length in lengths]
    model, processor = random_aligner(texts, REAL_SIZES if bench.full else TINY_SIZES)
    pairs = [(clips[at], texts[at]) for at in (0, count // 2)]
    expected = torch.cat([reference_align(model, processor, [clip], [text])[1] for clip, text in pairs]).log_softmax(1)

    for weight in model.to(bench.device).parameters():
        weight.data = weight.data.to(fast_dtype(bench.device, float16=True))
    ids = [processor.prepare_forced_aligner_inputs(*pair)[0]["input_ids"][0].numpy() for pair in pairs]
    found = Qwen3Network(model)([log_mels(clip) for clip, _ in pairs], ids)
    centred = (scores - scores.mean(1, keepdim=True) for scores in (found, expected))
    yield Check("alignment", "scores' relative error", relative_error(*centred), 0.1)

    def plain(size: int) -> None:
        for start in range(0, count, size):
            reference_align(model, processor, clips[start : start + size], texts[start : start + size])

    def prepared() -> list[Prepared]:
        return [*map(Prepared, (split_words(text, "en") for text in texts), map(log_mels, clips), lengths)]

    aligner, ready, total = Qwen3Aligner(model, processor), prepared(), float(lengths.sum())
    aligner.align(ready)
    peer = total / min(bench.seconds(lambda size=size: plain(size)) for size in (count // 4, count // 8 or 2))
    yield Speed("alignment", "audio seconds", total / bench.seconds(lambda: aligner.align(prepared())), peer)
    yield Speed(
        "alignment, fed by other CPUs", "audio seconds", total / bench.seconds(lambda: aligner.align(ready)), peer
    )
