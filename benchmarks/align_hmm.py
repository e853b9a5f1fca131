"""The hmm engine's accuracy and speed beside pocketsphinx's, on the TIMIT sample and LibriSpeech test-other.

Usage: python -m benchmarks.align_hmm [--model FOLDER]
"""

import argparse
import tempfile
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import soxr

import pnm_ray
from benchmarks.align_hmm_measures import Pocketsphinx, babble, errors, read_rows, samples_of
from benchmarks.harness import PNM, cpu_seconds, data_dir, print_table, run_process
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.audio.clip import Clip
from pnm_ray.audio.reader import AudioReader


def accuracy(rows: list[dict], clips: list[np.ndarray], align: Callable) -> tuple[str, ...]:
    words, phones = (np.abs(part) for part in errors(rows, map(align, (row["text"] for row in rows), clips)))
    timed = len(words) / sum(len(row["gold_words"]) for row in rows)
    return f"{words.mean():.1f}", f"{phones.mean():.1f}", f"{np.mean(words <= 50):.1%}", f"{timed:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    model = parser.parse_args().model
    pa.set_cpu_count(1)
    manifests = {
        "TIMIT": data_dir() / "speech/timit.jsonl",
        "LibriSpeech": data_dir() / "speech/librispeech_test.jsonl",
    }
    corpora = {name: read_rows(manifest) for name, manifest in manifests.items()}
    ours, peer, reader, rng = HmmAligner(model), Pocketsphinx(), AudioReader(), np.random.default_rng(0)

    clean, voices = ([*map(samples_of, rows)] for rows in corpora.values())
    conditions = {
        "clean": clean,
        "10 dB babble": [babble(voices, clip, 10, rng) for clip in clean],
        "8 kHz": [soxr.resample(soxr.resample(clip, 2, 1), 1, 2) for clip in clean],
    }
    engines = {"hmm": lambda text, samples: ours.align(text, [samples]), "pocketsphinx": peer.align}
    print_table(
        ["TIMIT", "engine", "word ms", "phone ms", "word edges within 50 ms", "words timed"],
        (
            (condition, name, *accuracy(corpora["TIMIT"], clips, align))
            for condition, clips in conditions.items()
            for name, align in engines.items()
        ),
    )

    def speeds(rows: list[dict]) -> tuple[float, ...]:
        paths, texts = [row["path"] for row in rows], [row["text"] for row in rows]
        # It gives up at once on a text with a word that it lacks, which must not count as speed.
        aligned: list[float] = []
        peer_seconds = cpu_seconds(
            lambda: aligned.extend(row["duration"] for row in rows[:40] if peer.align(row["text"], samples_of(row)))
        )
        calls = (
            lambda: [ours.align(row["text"], reader.blocks(Clip(row["path"]))) for row in rows],
            lambda: pnm_ray.align(paths, texts, model=model),
            lambda: [pnm_ray.align(path, text, model=model) for path, text in zip(paths, texts, strict=True)],
        )
        audio = sum(row["duration"] for row in rows)
        return *(audio / cpu_seconds(call, 3) for call in calls), sum(aligned) / peer_seconds

    print_table(
        ["audio-seconds per CPU-second", "engine", "align(list)", "align(one) each", "pocketsphinx"],
        ((name, *speeds(rows)) for name, rows in corpora.items()),
    )

    def command(source: object) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as folder:
            usage = run_process(*PNM, "align", source, f"{folder}/out.jsonl", *(["--model", model] if model else []))
        return usage.cpu_seconds, usage.peak_mb

    inputs = {"one sentence": "examples/speech.flac", "LibriSpeech, 13 minutes": manifests["LibriSpeech"]}
    print_table(["pnm align", "CPU-seconds", "peak MB"], ((name, *command(source)) for name, source in inputs.items()))


if __name__ == "__main__":
    main()
