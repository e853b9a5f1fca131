"""Boundary errors against a labelled corpus, and pocketsphinx as the peer."""

import json
import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from pnm_ray.alignment.records import AlignedWord, Alignment, Phone
from pnm_ray.audio.clip import Clip
from pnm_ray.audio.reader import AudioReader

TRAINING, CALIBRATION, TEST = "training", "calibration", "test"


def split_of(row: dict) -> str:
    """A twelfth of the speakers are for fitting the scores, and another twelfth for the figures alone."""
    return {0: CALIBRATION, 6: TEST}.get(zlib.crc32(row["speaker"].encode()) % 12, TRAINING)


def is_held_out_room(number: int) -> bool:
    return number % 4 == 1


def read_rows(manifest: Path) -> list[dict]:
    rows = [json.loads(line) for line in manifest.read_text(encoding="utf-8").splitlines()]
    return [row | {"path": str(manifest.parent / row["audio_filepath"])} for row in rows]


def samples_of(row: dict) -> np.ndarray:
    return AudioReader().read(Clip(row["path"]))


def offsets(gold: Sequence[Sequence], found: Sequence[Sequence]) -> np.ndarray:
    """Milliseconds from each gold start and end to ours, for the labels that an edit alignment finds equal."""
    blocks = Levenshtein.opcodes([item[0] for item in gold], [item[0] for item in found]).as_matching_blocks()
    pairs = [(gold[block.a + n], found[block.b + n]) for block in blocks for n in range(block.size)]
    times = [np.subtract(ours[1:3], theirs[1:3]) for theirs, ours in pairs if ours[1] is not None]
    return 1000 * np.reshape(times, (-1, 2))


def errors(rows: Iterable[dict], alignments: Iterable[Alignment | None]) -> tuple[np.ndarray, np.ndarray]:
    """Signed word and phone offsets over a corpus. A row without an alignment adds none."""
    pairs = [(row, found) for row, found in zip(rows, alignments, strict=True) if found]
    words = np.concatenate([offsets(row["gold_words"], found.words) for row, found in pairs])
    return words, np.concatenate([offsets(row["gold_phones"], found.phones) for row, found in pairs])


def babble(voices: Sequence[np.ndarray], samples: np.ndarray, decibels: float, rng: np.random.Generator) -> np.ndarray:
    """`samples` over six other speakers."""
    chosen = [voices[index] for index in rng.choice(len(voices), 6, replace=False)]
    noise = sum(np.resize(np.roll(voice, rng.integers(len(voice))), len(samples)) / voice.std() for voice in chosen)
    return (samples + noise * samples.std() / np.std(noise) * 10 ** (-decibels / 20)).astype(np.float32)


class Pocketsphinx:
    def __init__(self) -> None:
        import pocketsphinx

        self._decoder = pocketsphinx.Decoder(bestpath=False, lm=None, loglevel="FATAL")

    def _listen(self, audio: bytes) -> None:
        self._decoder.start_utt()
        self._decoder.process_raw(audio, full_utt=True)
        self._decoder.end_utt()

    def align(self, text: str, samples: np.ndarray) -> Alignment | None:
        """None when a word is not in its dictionary, or its search fails."""
        audio = (np.clip(samples, -1, 1) * 32767).astype(np.int16).tobytes()
        try:
            self._decoder.set_align_text(text)
            self._listen(audio)
            self._decoder.set_alignment()
            self._listen(audio)
        except RuntimeError:
            return None
        words, phones = [], []
        for word in self._decoder.get_alignment():
            if word.name[0] not in "<[":
                words.append(
                    AlignedWord(
                        re.sub(r"\(\d+\)", "", word.name), word.start / 100, (word.start + word.duration) / 100, 1
                    )
                )
                phones += [Phone(phone.name, phone.start / 100, (phone.start + phone.duration) / 100) for phone in word]
        return Alignment(words, phones, 1.0)
