"""The qwen3 engine beside transformers' own pipeline, on one device and the same weights. It needs no Ray.

    python -m benchmarks.align_qwen3 [--model Qwen/Qwen3-ForcedAligner-0.6B-hf] [--clips 256]

Without --model it builds the real architecture with random weights, which take as long as trained ones.
Both sides start from samples in memory and end with word times.
"""

import argparse
import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.align_qwen3_model import REAL_SIZES, random_aligner, reference_align
from benchmarks.harness import print_table
from pnm_ray.alignment.qwen3.engine import Qwen3Aligner
from pnm_ray.alignment.qwen3.feeder import prepare
from pnm_ray.alignment.qwen3.loading import choose_device, load_checkpoint
from pnm_ray.alignment.requests import QWEN3, Request
from pnm_ray.audio.clip import SAMPLE_RATE, Clip, Samples
from pnm_ray.audio.reader import AudioReader

EXAMPLE = Path(__file__).parents[1] / "examples" / "speech"
WORDS_PER_SECOND = 2.7


def mixed_clips(count: int, shortest: float, longest: float) -> tuple[list[np.ndarray], list[str]]:
    """Speech whose lengths are spread evenly on a log scale, in a seeded random order."""
    speech = AudioReader().read(Clip(f"{EXAMPLE}.flac"))
    words = itertools.cycle(EXAMPLE.with_suffix(".lab").read_text().split())
    lengths = np.random.default_rng(0).permutation(np.geomspace(shortest, longest, count))
    texts = [" ".join(itertools.islice(words, max(1, round(length * WORDS_PER_SECOND)))) for length in lengths]
    return [np.resize(speech, round(length * SAMPLE_RATE)) for length in lengths], texts


def main() -> None:
    device, dtype = choose_device()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model")
    parser.add_argument("--clips", type=int, default=256 if device == "cuda" else 8)
    parser.add_argument("--seconds", type=float, nargs=2, default=(1, 20), metavar=("SHORTEST", "LONGEST"))
    parser.add_argument("--batches", type=int, nargs="+", default=(32, 8, 1), help="the reference's batch sizes")
    options = parser.parse_args()

    clips, texts = mixed_clips(options.clips, *options.seconds)
    model, processor = load_checkpoint(options.model) if options.model else random_aligner(texts, REAL_SIZES)
    model = model.to(device, dtype)
    audio_seconds = sum(map(len, clips)) / SAMPLE_RATE
    on_one_core = device == "cpu" and torch.get_num_threads() == 1
    clock = time.process_time if on_one_core else time.perf_counter

    def measure(align: Callable[[list[np.ndarray], list[str]], list[Any]]) -> tuple[float, list[Any]]:
        if device == "cuda":
            align(clips, texts)
        started = clock()
        times = align(clips, texts)
        return audio_seconds / (clock() - started), times

    def reference(size: int, clips: list[np.ndarray], texts: list[str]) -> list[Any]:
        batches = (slice(start, start + size) for start in range(0, len(clips), size))
        rows = (row for batch in batches for row in reference_align(model, processor, clips[batch], texts[batch])[0])
        return [(word["start_time"], word["end_time"]) for row in rows for word in row]

    def ours(clips: list[np.ndarray], texts: list[str]) -> list[Any]:
        sources = (Clip(Samples(clip, SAMPLE_RATE)) for clip in clips)
        requests = [Request(clip, text, "en", QWEN3) for clip, text in zip(sources, texts, strict=True)]
        rows = aligner.align(prepare(requests, AudioReader()))
        return [(word.start, word.end) for row in rows for word in row.words]

    # The reference goes first, since the engine lays the weights out anew.
    sizes = sorted({min(size, len(clips)) for size in options.batches}, reverse=True)
    peers = {size: measure(lambda *batch, size=size: reference(size, *batch)) for size in sizes}
    aligner = Qwen3Aligner(model, processor, timestamps="reference")
    speed, times = measure(ours)

    print(f"{len(clips)} clips, {audio_seconds:,.0f} s of audio, {device}, {dtype}\n")
    unit = "audio-seconds per " + ("CPU-second" if on_one_core else "second")
    rows: list[tuple[object, ...]] = [("pnm", speed, "", "")]
    for size, (peer_speed, peer_times) in peers.items():
        same = np.isclose(times, peer_times).mean()
        rows.append((f"transformers, batches of {size}", peer_speed, f"{speed / peer_speed:.2f}x", f"{same:.1%}"))
    print_table(("", unit, "pnm's speed (target 2x)", "times equal to pnm's"), rows)


if __name__ == "__main__":
    main()
