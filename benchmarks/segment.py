"""`pnm align` and `pnm segment` on a long recording whose text has a fault in a tenth of its sentences.

Usage: python -m benchmarks.segment [--corpus librispeech|common_voice] [--draws 5] [--hours 6] [--model FOLDER]
With --hours, the recording is repeated to that length, and only speed and memory are measured.
"""

import argparse
import itertools
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import soundfile

import pnm_ray
from benchmarks.harness import PNM, data_dir, print_table, read_records, run_process
from pnm_ray.audio.clip import SAMPLE_RATE, Clip
from pnm_ray.audio.reader import AudioReader

FAULTY_SHARE = 0.1
# A clip that takes in or leaves out this much of a word does not hold exactly its text.
CUT_WORD_SECONDS = 0.04


def sentences(corpus: str) -> list[tuple[np.ndarray, str]]:
    """Defaults are chosen on Common Voice, and reported on LibriSpeech's test set."""
    rows = read_records("speech/librispeech_test.jsonl" if corpus == "librispeech" else "speech/common_voice.jsonl")
    rows = [row for row in rows if row.get("language", "en") == "en"][:300]
    texts = [row["text"].capitalize() + "." if corpus == "librispeech" else row["text"] for row in rows]
    audio = (AudioReader().read(Clip(str(data_dir() / "speech" / row["audio_filepath"]))) for row in rows)
    return list(zip(audio, texts, strict=True))


def with_faults(texts: list[str], seed: int) -> list[str]:
    """A word is replaced by another from the text, or left out, in turn."""
    rng, texts = random.Random(seed), list(texts)
    vocabulary = re.findall(r"\b[a-z]+\b(?!')", " ".join(texts))
    for turn, index in enumerate(rng.sample(range(len(texts)), round(FAULTY_SHARE * len(texts)))):
        word = rng.choice(list(re.finditer(r"[\w']+", texts[index])))
        other = next(other for other in iter(lambda: rng.choice(vocabulary), None) if other != word[0].lower())
        texts[index] = texts[index][: word.start()] + other * (turn % 2) + texts[index][word.end() :]
    return texts


def said_words(corpus: list[tuple[np.ndarray, str]], model: str | None = None) -> list[tuple[str, float, float]]:
    """Each word's time, from aligning its own short clip with its right text."""
    found = pnm_ray.align([(samples, SAMPLE_RATE) for samples, _ in corpus], [text for _, text in corpus], model=model)
    starts = itertools.accumulate((len(samples) / SAMPLE_RATE for samples, _ in corpus), initial=0)
    words = []
    for start, row in zip(starts, found, strict=False):
        time = next((word["start"] for word in row["words"] if word["start"] is not None), 0)
        for word in row["words"]:
            first, time = (time, time) if word["start"] is None else (word["start"], word["end"])
            words.append((word["word"], start + first, start + time))
    return words


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def judge(clips: list[dict], words: list[tuple[str, float, float]]) -> Counter[str]:
    starts, ends = (np.array([word[side] for word in words]) for side in (1, 2))
    counts = Counter(words=len(words), clips=len(clips))
    for clip in clips:
        first, last = clip["source_start"], clip["source_end"]
        inside = np.flatnonzero(((starts + ends) / 2 >= first) & ((starts + ends) / 2 <= last))
        is_cut = any(
            ((starts < edge - CUT_WORD_SECONDS) & (ends > edge + CUT_WORD_SECONDS)).any() for edge in (first, last)
        )
        counts["exact"] += not is_cut and letters(clip["text"]) == letters("".join(words[at][0] for at in inside))
        counts["kept"] += len(inside)
    return counts


def run(folder: Path, texts: list[str], model: str | None) -> tuple[list[dict], float, float, float]:
    """The clips, each command's CPU-seconds, and the peak memory."""
    (folder / "book.txt").write_text(" ".join(texts))
    flags = ("--overwrite", "--runner", "local")
    aligning = run_process(
        *PNM, "align", folder / "book.flac", folder / "aligned", *flags, *(["--model", model] if model else [])
    )
    cutting = run_process(*PNM, "segment", folder / "aligned", folder / "clips", *flags)
    clips = pq.read_table(folder / "clips", columns=["text", "source_start", "source_end"]).to_pylist()
    return clips, aligning.cpu_seconds, cutting.cpu_seconds, max(aligning.peak_mb, cutting.peak_mb)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", choices=("librispeech", "common_voice"), default="librispeech")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--hours", type=float)
    parser.add_argument("--model")
    options = parser.parse_args()
    corpus = sentences(options.corpus)
    if options.hours:
        repeats = round(options.hours * 3600 * SAMPLE_RATE / sum(len(samples) for samples, _ in corpus) - 0.5)
        corpus = [pair for seed in range(repeats) for pair in random.Random(seed).sample(corpus, len(corpus))]
    seconds = sum(len(samples) for samples, _ in corpus) / SAMPLE_RATE
    with tempfile.TemporaryDirectory() as name:
        with soundfile.SoundFile(f"{name}/book.flac", "w", SAMPLE_RATE, 1, compression_level=0) as file:
            for samples, _ in corpus:
                file.write(samples)
        texts = [text for _, text in corpus]
        runs = [
            run(Path(name), with_faults(texts, seed), options.model)
            for seed in range(1 if options.hours else options.draws)
        ]
        summary = json.loads(Path(name, "clips/_summary.json").read_bytes())
    _, aligning, cutting, peak = min(runs, key=lambda one: one[1] + one[2])
    header = ("hours", "hours kept", "align CPU-s", "segment CPU-s", "x real time", "peak MB")
    print_table(
        header, [(seconds / 3600, summary["hours_kept"], aligning, cutting, seconds / (aligning + cutting), peak)]
    )
    if not options.hours:
        words = said_words(corpus, options.model)
        counts = sum((judge(clips, words) for clips, *_ in runs), Counter())
        shares = f"{counts['exact'] / counts['clips']:.1%}", f"{counts['kept'] / counts['words']:.1%}"
        print_table(("clips", "hold exactly their text", "words kept"), [(counts["clips"], *shares)])


if __name__ == "__main__":
    main()
