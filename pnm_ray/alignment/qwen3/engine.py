"""Prepared clips to word times, in batches by length that fit the device's memory."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from pnm_ray.alignment.qwen3.feeder import Prepared
from pnm_ray.alignment.qwen3.network import Qwen3Network
from pnm_ray.alignment.qwen3.timestamps import best_path, reference_repair, word_scores
from pnm_ray.alignment.records import AlignedWord, Alignment
from pnm_ray.errors import RowError
from pnm_ray.faults import is_out_of_memory

# Tokens of padding that cost as much as another batch would, for reading the weights or launching the kernels.
_MOST_PADDING = {"cpu": 48, "cuda": 2048}


class Qwen3Aligner:
    def __init__(self, model: Any, processor: Any, timestamps: str = "path", batch_mb: float = 2048) -> None:
        self._network, self._processor, self._repairs = Qwen3Network(model), processor, timestamps == "reference"
        self._audio_id, self._slot_id = model.config.audio_token_id, model.config.timestamp_token_id
        self._classes: int = model.num_labels
        self._class_seconds: float = processor.timestamp_segment_time / 1000
        self._most_padding = _MOST_PADDING[model.device.type]
        self.batch_tokens = int(batch_mb * 2**20 / self._network.bytes_per_token())

    def align(self, clips: Sequence[Prepared | RowError]) -> list[Alignment | RowError]:
        checked = [clip if isinstance(clip, RowError) else self._checked(clip) for clip in clips]
        outcomes: dict[int, Alignment | RowError]
        outcomes = {index: error for index, error in enumerate(checked) if isinstance(error, RowError)}
        ready = {index: clip for index, clip in enumerate(checked) if isinstance(clip, Prepared)}
        ids = {index: self._token_ids(clip) for index, clip in ready.items()}
        waiting = sorted(ready, key=lambda index: -len(ids[index]))
        while waiting:
            longest = len(ids[waiting[0]])
            batch = waiting[: max(1, self.batch_tokens // longest)]
            padding = itertools.accumulate(longest - len(ids[index]) for index in batch)
            batch = batch[: sum(total <= self._most_padding for total in padding)]
            try:
                aligned = self._run([ready[index] for index in batch], [ids[index] for index in batch])
            except (MemoryError, RuntimeError) as error:
                if len(batch) == 1 or not is_out_of_memory(error):
                    raise
                self.batch_tokens = len(batch) * longest // 2
                continue
            outcomes |= zip(batch, aligned, strict=True)
            del waiting[: len(batch)]
        return [outcomes[index] for index in range(len(clips))]

    def _last_class(self, clip: Prepared) -> int:
        return round(clip.seconds / self._class_seconds)

    def _checked(self, clip: Prepared) -> Prepared | RowError:
        if self._last_class(clip) >= self._classes:
            return RowError(f"audio too long: this model times {self._classes * self._class_seconds:g} s at most")
        if not self._last_class(clip):
            return RowError(f"audio too short: {clip.seconds * 1000:.0f} ms cannot hold a word")
        if len(clip.words) > self._last_class(clip):
            return RowError(
                f"text too long for the audio: {clip.seconds:.2f} s cannot hold {len(clip.words):,} words"
                f" of {self._class_seconds * 1000:g} ms, the model's step"
            )
        return clip

    def _token_ids(self, clip: Prepared) -> np.ndarray:
        processor = self._processor
        audio = [self._audio_id] * self._network.audio_tokens(len(clip.mels))
        words = processor.tokenizer([word.for_model for word in clip.words], add_special_tokens=False)["input_ids"]
        text = itertools.chain.from_iterable((*word, self._slot_id, self._slot_id) for word in words)
        return np.array([processor.audio_bos_token_id, *audio, processor.audio_eos_token_id, *text])

    def _run(self, clips: list[Prepared], ids: list[np.ndarray]) -> list[Alignment | RowError]:
        scores = self._network([clip.mels for clip in clips], ids)
        # Only the classes inside the longest clip leave the device.
        likeliest = scores.argmax(1).cpu().numpy()
        log_probs = scores[:, : max(map(self._last_class, clips)) + 1].cpu().numpy()
        cuts = np.cumsum([2 * len(clip.words) for clip in clips])[:-1]
        return list(map(self._decode, clips, np.split(log_probs, cuts), np.split(likeliest, cuts)))

    def _decode(self, clip: Prepared, log_probs: np.ndarray, likeliest: np.ndarray) -> Alignment | RowError:
        log_probs = np.ascontiguousarray(log_probs[:, : self._last_class(clip) + 1])
        if not np.isfinite(log_probs).all():
            return RowError("model overflow: its scores are not finite numbers; give --dtype float32")
        if self._repairs:
            times = reference_repair(likeliest * self._processor.timestamp_segment_time) / 1000
            classes = np.rint(times / self._class_seconds).astype(np.int64)
        else:
            classes = best_path(log_probs)
            times = np.minimum(classes * self._class_seconds, clip.seconds)
        scores = word_scores(log_probs, classes).tolist()
        spans = zip(clip.words, times[::2].tolist(), times[1::2].tolist(), scores, strict=True)
        return Alignment([AlignedWord(word.written, *rest) for word, *rest in spans], [], sum(scores) / len(scores))
