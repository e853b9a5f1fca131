"""Long and imperfect recordings, made by joining labelled clips in random order, through `pnm align`.

Usage: python -m benchmarks.align_hmm_long [--manifest M] [--model FOLDER] [--music FILE]
"""

import argparse
import gzip
import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.align_hmm_measures import babble, read_rows, samples_of
from benchmarks.harness import PNM, data_dir, print_table, run_process
from pnm_ray.audio.clip import SAMPLE_RATE, Clip
from pnm_ray.audio.reader import AudioReader
from pnm_ray.training.aligner.backgrounds import music

# Audio, and the transcript's words for it, with their times in it. A word that is not said has NaN.
Part = tuple[np.ndarray, Sequence[Sequence]]


def measure(parts: list[Part], model: str | None) -> tuple[object, ...]:
    starts = np.cumsum([0, *(len(samples) / SAMPLE_RATE for samples, _ in parts)])
    gold = [
        (word, at + start, at + end)
        for at, (_, words) in zip(starts, parts, strict=False)
        for word, start, end in words
    ]
    with tempfile.TemporaryDirectory() as folder:
        with soundfile.SoundFile(f"{folder}/long.flac", "w", SAMPLE_RATE, 1) as file:
            for samples, _ in parts:
                file.write(samples)
        Path(folder, "long.lab").write_text(" ".join(word for word, _, _ in gold))
        usage = run_process(
            *PNM, "align", f"{folder}/long.flac", f"{folder}/out.jsonl", *(["--model", model] if model else [])
        )
        row = json.loads(Path(folder, "out.jsonl").read_bytes())
    true, found = np.array([word[1:] for word in gold]), np.array([(w["start"], w["end"]) for w in row["words"]], float)
    said, timed = ~np.isnan(true[:, 0]), ~np.isnan(found[:, 0])
    misses = np.abs(true - found)[said & timed]
    return (
        f"{1000 * misses.mean():.1f}",
        f"{(misses.max(axis=1) > 0.5).sum() + (said & ~timed).sum()} of {said.sum():,}",
        f"{(timed & ~said).sum()} of {(~said).sum()}" if not said.all() else "",
        float(np.nanmax(np.diff(found))),
        f"{row['score']:.2f}",
        usage.cpu_seconds,
        usage.peak_mb,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--music", help="A recording. By default random notes, of the kind that the model trained on.")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    rows = read_rows(options.manifest or data_dir() / "speech/timit.jsonl")
    clips = [(samples_of(row), row["gold_words"]) for row in rows]
    others = read_rows(data_dir() / "speech/librispeech_test.jsonl")
    voices, level = [*map(samples_of, others)], np.mean([samples.std() for samples, _ in clips])
    tune = AudioReader().read(Clip(options.music)) if options.music else music(120 * SAMPLE_RATE, rng)

    def speech(minutes: float) -> list[Part]:
        order = np.concatenate([rng.permutation(len(clips)) for _ in range(100)])
        ends = np.cumsum([len(clips[index][0]) for index in order])
        return [clips[index] for index in order[ends <= minutes * 60 * SAMPLE_RATE]]

    def aside(samples: np.ndarray, minutes: int) -> list[Part]:
        return [(np.resize(samples * np.float32(level / samples.std()), minutes * 60 * SAMPLE_RATE), [])]

    def unsaid(first: int, count: int) -> list[Part]:
        words = " ".join(row["text"] for row in others).split()[first : first + count]
        return [(np.zeros(0, np.float32), [(word, np.nan, np.nan) for word in words])]

    def book(first: int, count: int) -> list[Part]:
        with gzip.open(data_dir() / "english/dolly.txt.gz", "rt", encoding="utf-8") as lines:
            words = re.findall(r"\b[A-Za-z]+\b", lines.read(1_000_000))[first : first + count]
        return [(np.zeros(0, np.float32), [(word, np.nan, np.nan) for word in words])]

    played, talk = aside(tune, 2), aside(np.concatenate(voices[:40]), 3)
    cases = {
        "15 minutes": speech(15),
        "an hour": speech(60),
        "15 minutes in 10 dB babble": [(babble(voices, clip, 10, rng), words) for clip, words in speech(15)],
        "2 minutes of music before, inside and after": played + speech(3) + played + speech(3) + played,
        "3 minutes of untranscribed speech before and inside": talk + speech(3) + talk + speech(3),
        "paragraphs of 40 and 600 words that are not said": speech(3)
        + unsaid(0, 40)
        + speech(2)
        + unsaid(99, 600)
        + speech(3),
        "15 minutes against 100,000 words": book(0, 60_000) + speech(15) + book(60_000, 37_500),
        "one sentence inside 8 minutes of other audio": talk + played + clips[1:2] + talk,
    }
    print_table(
        [
            "recording",
            "word ms",
            "untimed or 0.5 s off",
            "unsaid but timed",
            "longest word s",
            "score",
            "CPU-s",
            "peak MB",
        ],
        ((name, *measure(parts, options.model)) for name, parts in cases.items()),
    )


if __name__ == "__main__":
    main()
