"""Praat's long text format, with tiers named as the Montreal Forced Aligner names them."""

from collections.abc import Iterable, Iterator

from pnm_ray.alignment.export.recordings import ExportedRecording, Segment

Interval = tuple[str, float, float]


def textgrid(recording: ExportedRecording, seconds: float) -> str:
    """`seconds` is the recording's length, or 0 where that is not known."""
    tiers = list(_tiers(recording.segments))
    ends = [end for _, intervals in tiers for _, _, end in intervals[-1:]]
    ends += [segment.offset + (segment.duration or 0) for segment in recording.segments if not seconds]
    last = round(max(seconds, *ends, 0.01), 6)
    lines = ['File type = "ooTextFile"\nObject class = "TextGrid"\n', f"xmin = 0\nxmax = {_time(last)}"]
    lines.append(f"tiers? <exists>\nsize = {len(tiers)}\nitem []:")
    for number, (name, intervals) in enumerate(tiers, 1):
        filled = list(_with_gaps(intervals, last))
        lines.append(
            f'    item [{number}]:\n        class = "IntervalTier"\n        name = {_quoted(name)}\n'
            f"        xmin = 0\n        xmax = {_time(last)}\n        intervals: size = {len(filled)}"
        )
        lines += (
            f"        intervals [{index}]:\n            xmin = {_time(start)}\n            xmax = {_time(end)}\n"
            f"            text = {_quoted(label)}"
            for index, (label, start, end) in enumerate(filled, 1)
        )
    return "\n".join(lines) + "\n"


def _tiers(segments: list[Segment]) -> Iterator[tuple[str, list[Interval]]]:
    """Words and phones for each speaker. A tier's intervals cannot overlap, so segments that do get further tiers."""
    lanes: dict[str, list[tuple[list[Interval], list[Interval]]]] = {}
    for segment in segments:
        words = _with_length(word[:3] for word in segment.timed_words())
        own = lanes.setdefault(segment.voice, [])
        lane = next((lane for lane in own if not (words and lane[0]) or lane[0][-1][2] <= words[0][1]), None)
        if lane is None:
            own.append(lane := ([], []))
        lane[0].extend(words)
        lane[1].extend(phone[:3] for phone in segment.alignment.phones)
    for speaker, own in lanes.items():
        for number, (words, phones) in enumerate(own, 1):
            before = f"{speaker} - " if speaker and len(lanes) > 1 else ""
            after = f" {number}" if number > 1 else ""
            yield f"{before}words{after}", words
            if phones:
                yield f"{before}phones{after}", phones


def _with_length(intervals: Iterable[Interval]) -> list[Interval]:
    """Praat has no empty intervals, which Qwen's own repair can give: such a word shares its neighbour's."""
    kept: list[Interval] = []
    waiting, end = "", 0.0
    for label, start, end in intervals:
        if end > start:
            kept.append((waiting + label, start, end))
            waiting = ""
        elif kept:
            kept[-1] = (f"{kept[-1][0]} {label}", *kept[-1][1:])
        else:
            waiting += f"{label} "
    return [(waiting.strip(), end, round(end + 0.001, 6))] if waiting else kept


def _with_gaps(intervals: list[Interval], last: float) -> Iterator[Interval]:
    at = 0.0
    for label, start, end in intervals:
        if start > at:
            yield "", at, start
        if end > at:
            yield label, max(at, start), end
            at = end
    if last > at:
        yield "", at, last


def _time(seconds: float) -> str:
    return f"{seconds:.6f}".rstrip("0").rstrip(".")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
