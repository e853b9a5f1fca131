"""How well `score` tells right transcripts from wrong ones, on speakers and in rooms that no model was fitted to.

Usage: python -m benchmarks.align_hmm_scores [--model FOLDER]
"""

import argparse
from collections import defaultdict
from functools import cache
from random import Random

import numpy as np

from benchmarks.align_hmm_measures import TEST, is_held_out_room, read_rows, samples_of, split_of
from benchmarks.harness import data_dir, print_table
from pnm_ray.alignment.hmm.engine import HmmAligner
from pnm_ray.alignment.records import LOW_SCORE, Alignment
from pnm_ray.errors import RowError
from pnm_ray.lang import registry
from pnm_ray.training.aligner.backgrounds import from_direct_sound, reverberate

HEADINGS = ["speech", "clips", "words untimed", "right ones pass", "in a room", "AUC: swapped", "one word", "its own"]


def auc(right: list[float], wrong: list[float]) -> str:
    """The chance that a right one scores above a wrong one."""
    return f"{(np.sign(np.subtract.outer(right, wrong)).mean() + 1) / 2:.3f}"


def corpora() -> dict[str, list[dict]]:
    speech = data_dir() / "speech"
    volunteers, learners = (
        [row for row in read_rows(speech / name) if split_of(row) == TEST and registry.named(row["language"])]
        for name in ("common_voice.jsonl", "speechocean.jsonl")
    )
    return {
        "Common Voice, English": [row for row in volunteers if row["language"] == "en"],
        "Common Voice, other languages": [row for row in volunteers if row["language"] != "en"],
        "learners": learners,
        "LibriSpeech test-other": [row | {"language": "en"} for row in read_rows(speech / "librispeech_test.jsonl")],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    model, random = parser.parse_args().model, Random(0)
    aligner = cache(lambda language: HmmAligner(model, language=registry.find(language)))
    rooms = read_rows(data_dir() / "speech/rooms.jsonl")
    rooms = [from_direct_sound(samples_of(room)) for number, room in enumerate(rooms) if is_held_out_room(number)]

    def aligned(row: dict, text: str, samples: np.ndarray) -> Alignment:
        try:
            return aligner(row["language"]).align(text, [samples])
        except RowError:
            return Alignment([], [], 0.0)

    def measure(rows: list[dict]) -> tuple[object, ...]:
        clips = [*map(samples_of, rows)]
        right = [aligned(row, row["text"], clip) for row, clip in zip(rows, clips, strict=True)]
        texts, words, scores = defaultdict(list), defaultdict(list), defaultdict(list)
        for row, found in zip(rows, right, strict=True):
            texts[row["language"]].append(row["text"])
            words[row["language"]] += [word.word for word in found.words]
        for row, clip, found in zip(rows, clips, right, strict=True):
            text, language = row["text"], row["language"]
            scores["room"].append(aligned(row, text, reverberate(clip, random.choice(rooms))).score)
            if others := [other for other in texts[language] if other != text]:
                scores["swapped"].append(aligned(row, random.choice(others), clip).score)
            for old in random.choices(found.words, k=3 if found.words else 0):
                new = random.choice([word for word in words[language] if word.lower() != old.word.lower()])
                spoilt = aligned(row, text[: old.text_start] + new + text[old.text_end :], clip)
                scores["one"].append(spoilt.score)
                scores["own"] += [word.score for word in spoilt.words if word.text_start == old.text_start]
        own, every = [found.score for found in right], [word for found in right for word in found.words]
        passing = (f"{np.mean(np.array(part) >= LOW_SCORE):.0%}" for part in (own, scores["room"]))
        untimed = f"{sum(word.start is None for word in every)} of {len(every):,}"
        by_word = auc([word.score for word in every], scores["own"])
        return len(rows), untimed, *passing, auc(own, scores["swapped"]), auc(own, scores["one"]), by_word

    print_table(HEADINGS, ((name, *measure(rows)) for name, rows in corpora().items()))


if __name__ == "__main__":
    main()
