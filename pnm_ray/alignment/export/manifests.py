"""The formats that hold a whole corpus in one file: NIST's CTM and Lhotse's manifests."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import orjson

from pnm_ray.alignment.export.recordings import ExportedRecording, Segment
from pnm_ray.alignment.export.utterances import utterances

if TYPE_CHECKING:
    from pnm_ray.audio.reader import AudioInfo


def word_ctm(recording: ExportedRecording) -> bytes:
    return _ctm(recording, [(segment, segment.timed_words()) for segment in recording.segments])


def phone_ctm(recording: ExportedRecording) -> bytes:
    return _ctm(recording, [(part, [phone[:3] for phone in part.alignment.phones]) for part in recording.segments])


def _ctm(recording: ExportedRecording, segments: Iterable[tuple[Segment, Sequence[Any]]]) -> bytes:
    """Channels count from 1, as Kaldi writes them. A word has its score, and a phone none."""
    entries = [((segment.channel or 0) + 1, item) for segment, items in segments for item in items]
    entries.sort(key=lambda entry: (entry[0], entry[1][1]))
    name = recording.id
    return "".join(
        f"{name} {channel} {start:.3f} {round(end, 3) - round(start, 3):.3f} {'_'.join(label.split())}"
        + (f" {score[0]:.4f}\n" if score else "\n")
        for channel, (label, start, end, *score) in entries
    ).encode()


def lhotse_recording(recording: ExportedRecording, info: "AudioInfo") -> bytes:
    source, channels = recording.source or "", list(range(info.channels))
    item = {
        "id": recording.id,
        "sources": [{"type": "url" if "://" in source else "file", "channels": channels, "source": source}],
        "sampling_rate": info.rate,
        "num_samples": info.frames,
        "duration": info.frames / info.rate,
        "channel_ids": channels,
    }
    return orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE)


def lhotse_supervisions(recording: ExportedRecording, info: "AudioInfo") -> bytes:
    has_others = len(recording.segments) > 1
    split = (
        utterances(segment, has_others and segment.duration is None and not segment.offset)
        for segment in recording.segments
    )
    parts = sorted(itertools.chain.from_iterable(split), key=lambda part: part.offset)
    return b"".join(
        orjson.dumps(_supervision(recording, part, info), option=orjson.OPT_APPEND_NEWLINE) for part in parts
    )


def _supervision(recording: ExportedRecording, segment: Segment, info: "AudioInfo") -> dict[str, Any]:
    left = info.frames / info.rate - segment.offset
    mixed = list(range(info.channels)) if segment.channel is None else segment.channel
    alignment = {
        "word": [(word, start, round(end - start, 6), score) for word, start, end, score in segment.timed_words()],
        "phone": [(phone, start, round(end - start, 6), None) for phone, start, end, _ in segment.alignment.phones],
    }
    return {
        "id": segment.id,
        "recording_id": recording.id,
        "start": segment.offset,
        "duration": round(min(segment.duration or left, left), 8),
        "channel": mixed if info.channels > 1 else 0,
        "text": segment.text,
        **{name: segment.labels[name] for name in ("language", "speaker", "gender") if name in segment.labels},
        "custom": {"score": segment.alignment.score},
        "alignment": {kind: items for kind, items in alignment.items() if items},
    }
