"""The hmm engine beyond read English, on sets that nothing was trained on or fitted to.

Usage: python -m benchmarks.align_hmm_languages [--model FOLDER]
"""

import argparse

import numpy as np

import pnm_ray
from benchmarks.align_hmm_measures import offsets, read_rows, samples_of
from benchmarks.harness import data_dir, print_table
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.lang import registry

# Of a clip's length, the most that another speaker may talk in it.
MAX_CROSSTALK = 0.05


def german(model: str | None) -> tuple[str, str]:
    rows = [row for row in read_rows(data_dir() / "speech/emodb.jsonl") if "gold_words" in row]
    aligner = HmmAligner(model, language=registry.find("de"))
    found = [aligner.align(row["text"], [samples_of(row)]).words for row in rows]
    spans = [[(word.word.lower(), word.start, word.end) for word in words] for words in found]
    errors = np.concatenate([offsets(row["gold_words"], ours) for row, ours in zip(rows, spans, strict=True)])
    untimed = sum(word.start is None for words in found for word in words)
    return "German words, EmoDB", f"{np.abs(errors).mean():.1f} ms; {untimed} of {sum(map(len, found)):,} untimed"


def unseen(model: str | None) -> tuple[str, str]:
    rows, aligner = (
        read_rows(data_dir() / "speech/voxangeles.jsonl"),
        HmmAligner(model, language=registry.for_training(None)),
    )
    found = [aligner.align("", [samples_of(row)], row["phonemes"]).phones for row in rows]
    errors = np.concatenate([offsets(row["gold_phones"], ours) for row, ours in zip(rows, found, strict=True)])
    return "given phones of 27 other languages, VoxAngeles", f"{np.abs(errors).mean():.1f} ms"


def casual(model: str | None) -> list[tuple[str, str]]:
    rows = read_rows(data_dir() / "speech/casual.jsonl")
    rows = [row for row in rows if row.get("other_speech_share", 0) < MAX_CROSSTALK]
    found = pnm_ray.align([row["path"] for row in rows], [row["text"] for row in rows], model=model)
    words = [word for row in found for word in row["words"]]
    untimed = [word["word"] for word in words if word["start"] is None]
    fillers = [w["end"] - w["start"] for w in words if w["word"].lower() in ("uh", "um") and w["start"] is not None]
    return [
        ("casual English: untimed", f"{len(untimed)} of {len(words)}: {' '.join(untimed)}"),
        ("casual English: uh and um", f"median {np.median(fillers):.2f} s, shortest {min(fillers):.2f} s"),
    ]


def unsaid(model: str | None) -> tuple[str, str]:
    aligner, rng, timed = HmmAligner(model), np.random.default_rng(0), []
    for row in read_rows(data_dir() / "speech/librispeech_test.jsonl"):
        words = row["text"].split()
        at = rng.integers(len(words) + 1)
        found = aligner.align(" ".join([*words[:at], "very", *words[at:]]), [samples_of(row)])
        timed.append(found.words[at].start is not None)
    return 'an added "very" gets a time, LibriSpeech', f"{sum(timed)} of {len(timed)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    model = parser.parse_args().model
    print_table(["measure", "hmm"], [german(model), unseen(model), *casual(model), unsaid(model)])


if __name__ == "__main__":
    main()
